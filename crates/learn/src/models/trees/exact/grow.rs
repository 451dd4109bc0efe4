//! Growing a classification tree level by level.

use std::ops::Range;

use numeric::{Matrix, simd};
use rand::RngExt;
use seed::{Rng, Seed};

use super::criterion::{Criterion, RankSplit, TIE_TOLERANCE};
use super::examples::Examples;
use super::nodes::{Branch, DecisionNode, TreeFit};
use super::scan::{ScanColumn, Scanner};
use super::screen::{Histogram, Screen};
use crate::TrainingSet;
use crate::data::ranks::{CPU_CACHE_BYTES, PackedRanks, RankedRows};

/// The depth at which the ranks of a tall table are packed.
const PACKING_DEPTH: usize = 5;
/// Rounded weights can feign a gain, though never as much as this share of the node's weight.
const MIN_RELATIVE_GAIN: f64 = 1e-18;

/// The rules by which a tree grows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GrowthRules {
    pub criterion: Criterion,
    /// A node with fewer rows is a leaf: scikit-learn's `min_samples_split`.
    pub min_parent: usize,
    /// How many columns to draw at each node: scikit-learn's `max_features`. Unset to search them all.
    pub columns_per_split: Option<usize>,
}

/// Grows one tree after another, and keeps its buffers between them.
pub(crate) struct Grower<'a> {
    ranks: &'a RankedRows,
    /// A copy of the ranks in the order of the examples, whose rows are then indices into it.
    packed: Option<PackedRanks>,
    /// Whether making that copy pays, and fits in memory.
    should_pack: bool,
    classes: usize,
    rules: GrowthRules,
    scanner: Scanner,
    screen: Option<Screen<'a>>,
    /// The columns, in the order in which they are searched.
    column_order: Vec<usize>,
    /// A bit for each column that may split the node in hand.
    splittable_columns: Vec<u64>,
    /// The examples of this level, with those of each node side by side.
    examples: Examples,
    /// The same for the next level.
    next_examples: Examples,
    /// The ranks, in the chosen column, of the examples that are being split.
    split_ranks: Vec<u32>,
    nodes: Vec<DecisionNode>,
    /// The weight of each class in each node.
    totals: Vec<f64>,
}

/// A leaf that may yet be split.
struct OpenLeaf {
    node: usize,
    examples: Range<usize>,
    histogram: Option<Histogram>,
}

/// The best split of a node.
#[derive(Clone, Copy)]
struct ColumnSplit {
    column: usize,
    rank: u32,
    gain: f64,
}

/// A leaf whose best split has been found.
struct PendingSplit {
    leaf: OpenLeaf,
    split: ColumnSplit,
}

impl<'a> Grower<'a> {
    /// Makes a grower for examples of the training rows that have so many classes.
    pub fn new(train: &'a TrainingSet, classes: usize, mut rules: GrowthRules) -> Self {
        let ranks = train.ranks();
        rules.columns_per_split = rules.columns_per_split.filter(|&drawn| drawn < ranks.columns.len());
        let uses_histograms = rules.criterion == Criterion::Gini && rules.columns_per_split.is_none();
        // Packing copies every column, so it pays only if a good share of them is read at each node.
        let reads_many_columns =
            rules.columns_per_split.is_some_and(|drawn| ranks.columns.len() <= 10 * drawn);
        Self {
            ranks,
            packed: None,
            should_pack: reads_many_columns && (CPU_CACHE_BYTES..train.memory / 4).contains(&ranks.bytes()),
            classes,
            rules,
            scanner: Scanner::new(rules.criterion),
            screen: uses_histograms.then(|| Screen::new(ranks.bins(), classes, train.memory / 4)),
            column_order: Vec::new(),
            splittable_columns: Vec::new(),
            examples: Examples::default(),
            next_examples: Examples::default(),
            split_ranks: Vec::new(),
            nodes: Vec::new(),
            totals: Vec::new(),
        }
    }

    /// Grows a tree level by level. The seed draws the columns.
    ///
    /// Within a level the largest gains are split first, so a tree with a lower limit is the start of a tree
    /// with a higher one. Without a limit a split need not gain anything, since its children's splits may.
    pub fn grow(&mut self, examples: Examples, max_splits: Option<usize>, seed: Seed) -> TreeFit {
        let mut rng = seed.rng();
        let mut splits_left = max_splits.unwrap_or(usize::MAX);
        let mut level = vec![self.init_root(examples)];
        let mut pending = Vec::new();
        for depth in 0.. {
            if splits_left == 0 || level.is_empty() {
                break;
            }
            if self.should_pack && depth == PACKING_DEPTH {
                self.pack_ranks();
            }
            for mut leaf in level.drain(..) {
                match self.best_split(&mut leaf, max_splits.is_some(), &mut rng) {
                    Some(split) => pending.push(PendingSplit { leaf, split }),
                    None => self.release(leaf),
                }
            }
            if max_splits.is_some() {
                pending.sort_by(|a, b| b.split.gain.total_cmp(&a.split.gain));
                pending
                    .drain(splits_left.min(pending.len())..)
                    .for_each(|dropped| self.release(dropped.leaf));
                splits_left -= pending.len();
            }
            for PendingSplit { leaf: mut parent, split } in pending.drain(..) {
                let mut children = self.apply_split(&parent, split);
                if splits_left > 0 {
                    self.subtract_histogram(&mut parent, &mut children);
                    level.extend(children);
                }
                self.release(parent);
            }
            std::mem::swap(&mut self.examples, &mut self.next_examples);
        }
        self.finish()
    }

    /// Starts a tree with all the examples in its root.
    ///
    /// The weights become whole numbers with a total near 2⁵², so that every sum and difference of them is
    /// exact, in any order.
    fn init_root(&mut self, mut examples: Examples) -> OpenLeaf {
        let total: f64 = examples.weights.iter().sum();
        let scale = libm::scalbn(1.0, 51 - libm::ilogb(total));
        simd::dispatch(
            #[inline(always)]
            || examples.weights.iter_mut().for_each(|weight| *weight = (*weight * scale).floor().max(1.0)),
        );
        self.column_order = (0..self.ranks.columns.len()).collect();
        self.totals.clear();
        self.totals.resize(self.classes, 0.0);
        let rows = examples.slice(0..examples.len()).add_to_totals(&mut self.totals);
        self.nodes.clear();
        self.nodes.push(DecisionNode { rows, branch: None });
        self.next_examples.resize(examples.len());
        self.examples = examples;
        self.packed = None;
        OpenLeaf { node: 0, examples: 0..self.examples.len(), histogram: None }
    }

    /// Copies the ranks into the order of the examples. A node's rows lie all over a tall table, and each
    /// costs a cache miss for each column. After this, those of a whole branch lie together.
    fn pack_ranks(&mut self) {
        self.packed = Some(self.ranks.pack(&self.examples.rows));
        self.examples.rows.iter_mut().zip(0..).for_each(|(row, index)| *row = index);
    }

    /// Whether a node has enough rows to be split, and more than one class.
    fn may_split(&self, node: usize) -> bool {
        let totals = &self.totals[node * self.classes..][..self.classes];
        self.nodes[node].rows as usize >= self.rules.min_parent
            && totals.iter().filter(|&&total| total > 0.0).count() > 1
    }

    /// Finds the split with the largest gain. Of equals, the column that is searched first wins. If none of
    /// the drawn columns can split the node, more are drawn.
    fn best_split(&mut self, leaf: &mut OpenLeaf, must_gain: bool, rng: &mut Rng) -> Option<ColumnSplit> {
        if !self.may_split(leaf.node) {
            return None;
        }
        let examples = self.examples.slice(leaf.examples.clone());
        let totals = &self.totals[leaf.node * self.classes..][..self.classes];
        self.scanner.start_node(examples, totals);
        let screened = self.screen.as_mut().and_then(|screen| {
            leaf.histogram = leaf.histogram.take().or_else(|| screen.histogram(examples));
            let histogram = leaf.histogram.as_deref()?;
            screen.start_node(histogram, totals);
            Some((&*screen, histogram))
        });
        if screened.is_none() {
            let nonzero = self.packed.as_ref().map_or(&self.ranks.nonzero, |packed| &packed.nonzero);
            nonzero.columns_among(examples.rows, &mut self.splittable_columns);
        }

        let weight = self.scanner.weight();
        let perfect_gain = self.scanner.weighted_impurity() + 1e-15 * weight;
        let mut gain_to_beat = if must_gain { MIN_RELATIVE_GAIN * weight } else { -1.0 };
        let mut best = None;
        for searched in 0..self.column_order.len() {
            if let Some(columns_per_split) = self.rules.columns_per_split {
                if searched >= columns_per_split && best.is_some() {
                    break;
                }
                let drawn = rng.random_range(searched as u32..self.column_order.len() as u32);
                self.column_order.swap(searched, drawn as usize);
            }
            let (index, scanner) = (self.column_order[searched], &mut self.scanner);
            let column = scan_column(self.ranks, self.packed.as_ref(), index);
            let found = match screened {
                Some((screen, histogram)) => {
                    screen.best_split(histogram, index, gain_to_beat, |span, beyond, to_beat| {
                        scanner.best_split(examples, column, span, beyond, to_beat)
                    })
                }
                None if self.splittable_columns[index / 64] >> (index % 64) & 1 == 0 => None,
                None => scanner.best_split(
                    examples,
                    column,
                    1..column.ranked.values.len() as u32,
                    |_| 0.0,
                    gain_to_beat,
                ),
            };
            if let Some(RankSplit { rank, gain }) = found {
                best = Some(ColumnSplit { column: index, rank, gain });
                gain_to_beat = gain * (1.0 + TIE_TOLERANCE);
                // Nothing beats a split that leaves both sides pure.
                if self.rules.criterion == Criterion::Gini && gain_to_beat > perfect_gain {
                    break;
                }
            }
        }
        best
    }

    /// Gives a node two children, and returns them with the smaller first. The threshold falls midway between
    /// values that the node holds.
    fn apply_split(
        &mut self,
        parent: &OpenLeaf,
        ColumnSplit { column: index, rank, .. }: ColumnSplit,
    ) -> [OpenLeaf; 2] {
        let Range { start, end } = parent.examples;
        let column = scan_column(self.ranks, self.packed.as_ref(), index);
        column.codes.gather(&self.examples.rows[start..end], &mut self.split_ranks);
        let (highest_left_rank, left_size) = simd::dispatch(
            #[inline(always)]
            || {
                let left_size = self.examples.partition_into(
                    start..end,
                    &self.split_ranks,
                    rank,
                    &mut self.next_examples,
                );
                (highest_below(&self.split_ranks, rank), left_size)
            },
        );
        let threshold = column.ranked.threshold_between(highest_left_rank, rank);
        let left = self.nodes.len();
        self.nodes[parent.node].branch =
            Some(Branch { column: index as u32, threshold, children: [left as u32, left as u32 + 1] });

        let middle = start + left_size;
        let mut children = [
            OpenLeaf { node: left, examples: start..middle, histogram: None },
            OpenLeaf { node: left + 1, examples: middle..end, histogram: None },
        ];
        children.sort_by_key(|child| child.examples.len());
        self.add_nodes(parent.node, &children);
        children
    }

    /// Adds the nodes of two children. The smaller's totals are summed, and the larger gets the rest of its
    /// parent's.
    fn add_nodes(&mut self, parent: usize, [small, large]: &[OpenLeaf; 2]) {
        let k = self.classes;
        self.totals.resize((self.nodes.len() + 2) * k, 0.0);
        let small_totals = &mut self.totals[small.node * k..][..k];
        let rows = self.next_examples.slice(small.examples.clone()).add_to_totals(small_totals);
        for class in 0..k {
            self.totals[large.node * k + class] =
                self.totals[parent * k + class] - self.totals[small.node * k + class];
        }
        self.nodes.extend([DecisionNode { rows, branch: None }; 2]);
        self.nodes[large.node].rows = self.nodes[parent].rows - rows;
    }

    /// Gives the larger child its parent's histogram, less the examples of the smaller.
    fn subtract_histogram(&mut self, parent: &mut OpenLeaf, [small, large]: &mut [OpenLeaf; 2]) {
        if parent.histogram.is_none() || !self.may_split(large.node) {
            return;
        }
        let small_may_split = self.may_split(small.node);
        if let (Some(screen), Some(histogram)) = (&mut self.screen, &mut parent.histogram) {
            small.histogram =
                screen.subtract(histogram, self.next_examples.slice(small.examples.clone()), small_may_split);
            large.histogram = parent.histogram.take();
        }
    }

    /// Closes a leaf, and lets its histogram be used again.
    fn release(&mut self, leaf: OpenLeaf) {
        if let Some(screen) = &mut self.screen {
            screen.release(leaf.histogram);
        }
    }

    /// Returns the tree, with each node's class shares as its scores.
    fn finish(&self) -> TreeFit {
        let mut shares = Vec::with_capacity(self.totals.len());
        simd::dispatch(
            #[inline(always)]
            || {
                for totals in self.totals.chunks(self.classes) {
                    let weight: f64 = totals.iter().sum();
                    shares.extend(totals.iter().map(|total| total / weight));
                }
            },
        );
        TreeFit { nodes: self.nodes.clone(), scores: Matrix::new(self.nodes.len(), self.classes, shares) }
    }
}

fn scan_column<'a>(ranks: &'a RankedRows, packed: Option<&'a PackedRanks>, index: usize) -> ScanColumn<'a> {
    let ranked = &ranks.columns[index];
    ScanColumn { ranked, codes: packed.map_or(&ranked.ranks, |packed| &packed.columns[index]) }
}

/// Returns the highest of the ranks that are below `limit`, of which there must be one.
#[inline(always)]
fn highest_below(ranks: &[u32], limit: u32) -> u32 {
    // Subtraction wraps for the lower ranks alone, so the highest of them gives the largest difference.
    ranks.iter().fold(0, |largest, rank| largest.max(rank.wrapping_sub(limit))).wrapping_add(limit)
}
