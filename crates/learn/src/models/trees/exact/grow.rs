//! The exact tree grower behind single trees, boosting and bagging.

use std::ops::Range;

use rand::RngExt;
use seed::{Rng, Seed};

use super::criterion::Criterion;
use super::examples::Examples;
use super::nodes::{Branch, DecisionNode, TreeFit};
use super::scan::{Scanner, ScoredCut, TIE};
use super::screen::{Histogram, Screen};
use crate::TrainingSet;
use crate::data::ranks::{CACHE_BYTES, Codes, Packed, RankedRows};
use numeric::Matrix;
use numeric::simd;

/// The layer at which the ranks of a tall table are packed.
const PACKING_LAYER: usize = 5;

/// The rules by which a tree grows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Growth {
    pub criterion: Criterion,
    /// A node with fewer rows is a leaf.
    pub min_parent: usize,
    /// How many columns to draw at each node; unset to search them all.
    pub draw: Option<usize>,
}

/// Grows one tree after another, and keeps its buffers between them.
pub(crate) struct Grower<'a> {
    ranks: &'a RankedRows,
    /// The ranks in the order of the examples, whose rows are then places in this.
    packed: Option<Packed>,
    packs: bool,
    classes: usize,
    growth: Growth,
    scanner: Scanner,
    screen: Option<Screen<'a>>,
    /// The columns, in the order in which they are searched.
    order: Vec<usize>,
    /// A bit for each column that may split the node in hand.
    raised: Vec<u64>,
    /// The examples of this layer and of the next, with those of each node side by side.
    examples: Examples,
    next: Examples,
    /// The ranks that a split compares with its cut.
    compared: Vec<u32>,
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

impl<'a> Grower<'a> {
    pub fn new(train: &'a TrainingSet, classes: usize, mut growth: Growth) -> Self {
        let ranks = train.ranks();
        growth.draw = growth.draw.filter(|&draw| draw < ranks.columns.len());
        let screened = growth.criterion == Criterion::Gini && growth.draw.is_none();
        Self {
            ranks,
            packed: None,
            packs: growth.draw.is_some_and(|draw| ranks.columns.len() <= 10 * draw)
                && (CACHE_BYTES..train.memory / 4).contains(&ranks.bytes()),
            classes,
            growth,
            scanner: Scanner::new(growth.criterion),
            screen: screened.then(|| Screen::new(ranks.bins(), classes, train.memory / 4)),
            order: Vec::new(),
            raised: Vec::new(),
            examples: Examples::default(),
            next: Examples::default(),
            compared: Vec::new(),
            nodes: Vec::new(),
            totals: Vec::new(),
        }
    }

    /// Grows a tree layer by layer. Within a layer the largest gains are split first, so a tree with
    /// a lower limit is the start of a tree with a higher one. Without a limit a split need not gain
    /// anything, since its children's splits may. The seed draws the columns.
    pub fn grow(&mut self, examples: Examples, max_splits: Option<usize>, seed: Seed) -> TreeFit {
        let mut rng = seed.rng();
        let mut budget = max_splits.unwrap_or(usize::MAX);
        let (mut layer, mut splits) = (vec![self.plant(examples)], Vec::new());
        for depth in 0.. {
            if budget == 0 || layer.is_empty() {
                break;
            }
            if self.packs && depth == PACKING_LAYER {
                self.pack();
            }
            for mut bud in layer.drain(..) {
                match self.best_split(&mut bud, max_splits.is_some(), &mut rng) {
                    Some((column, cut)) => splits.push((bud, column, cut)),
                    None => self.release(bud),
                }
            }
            if max_splits.is_some() {
                splits.sort_by(|a, b| b.2.gain.total_cmp(&a.2.gain));
                splits.drain(budget.min(splits.len())..).for_each(|(bud, ..)| self.release(bud));
                budget -= splits.len();
            }
            for (mut parent, column, cut) in splits.drain(..) {
                let mut children = self.split(&parent, column, cut.rank);
                if budget > 0 {
                    self.hand_down(&mut parent, &mut children);
                    layer.extend(children);
                }
                self.release(parent);
            }
            std::mem::swap(&mut self.examples, &mut self.next);
        }
        self.harvest()
    }

    /// Makes the root. Weights become whole numbers with a total near 2⁵², so that every sum and
    /// difference of them is exact, in any order.
    fn plant(&mut self, mut examples: Examples) -> OpenLeaf {
        let total: f64 = examples.weights.iter().sum();
        let scale = libm::scalbn(1.0, 51 - libm::ilogb(total));
        simd::dispatch(
            #[inline(always)]
            || examples.weights.iter_mut().for_each(|weight| *weight = (*weight * scale).floor().max(1.0)),
        );
        self.order = (0..self.ranks.columns.len()).collect();
        self.totals.clear();
        self.totals.resize(self.classes, 0.0);
        self.nodes.clear();
        self.nodes.push(DecisionNode {
            rows: examples.run(0..examples.len()).add_up(&mut self.totals),
            branch: None,
        });
        self.next.resize(examples.len());
        (self.examples, self.packed) = (examples, None);
        OpenLeaf { node: 0, examples: 0..self.examples.len(), histogram: None }
    }

    /// A node's rows lie all over a tall table, and each costs a trip to memory for each column. After
    /// this, those of a whole branch lie together.
    fn pack(&mut self) {
        self.packed = Some(self.ranks.pack(&self.examples.rows));
        self.examples.rows.iter_mut().zip(0..).for_each(|(row, place)| *row = place);
    }

    fn may_split(&self, node: usize) -> bool {
        let totals = &self.totals[node * self.classes..][..self.classes];
        self.nodes[node].rows as usize >= self.growth.min_parent
            && totals.iter().filter(|&&total| total > 0.0).count() > 1
    }

    /// The column and cut with the largest gain. Of equals, the column searched first wins. If no
    /// drawn column can split the node, more are drawn.
    fn best_split(
        &mut self,
        bud: &mut OpenLeaf,
        must_gain: bool,
        rng: &mut Rng,
    ) -> Option<(usize, ScoredCut)> {
        if !self.may_split(bud.node) {
            return None;
        }
        let examples = self.examples.run(bud.examples.clone());
        let totals = &self.totals[bud.node * self.classes..][..self.classes];
        self.scanner.enter(examples, totals);
        let screened = self.screen.as_mut().and_then(|screen| {
            bud.histogram = bud.histogram.take().or_else(|| screen.histogram(examples));
            let histogram = bud.histogram.as_deref()?;
            screen.enter(histogram, totals);
            Some((&*screen, histogram))
        });
        if screened.is_none() {
            let raised = self.packed.as_ref().map_or(&self.ranks.raised, |packed| &packed.raised);
            raised.among(examples.rows, &mut self.raised);
        }
        // Rounded weights can feign a gain, though never as much as 1e-18 of the node's weight.
        let (weight, impurity) = self.scanner.weight_and_impurity();
        let mut bar = if must_gain { 1e-18 * weight } else { -1.0 };
        let mut best = None;
        for searched in 0..self.order.len() {
            if let Some(draw) = self.growth.draw {
                if searched >= draw && best.is_some() {
                    break;
                }
                let drawn = rng.random_range(searched as u32..self.order.len() as u32);
                self.order.swap(searched, drawn as usize);
            }
            let (index, scanner) = (self.order[searched], &mut self.scanner);
            let column = (&self.ranks.columns[index], codes(self.ranks, self.packed.as_ref(), index));
            let cut = match screened {
                Some((screen, histogram)) => screen.best_cut(histogram, index, bar, |span, beyond, bar| {
                    scanner.best_cut(examples, column, span, beyond, bar)
                }),
                None if self.raised[index / 64] >> (index % 64) & 1 == 0 => None,
                None => scanner.best_cut(examples, column, 1..column.0.values.len() as u32, |_| 0.0, bar),
            };
            if let Some(cut) = cut {
                (best, bar) = (Some((index, cut)), cut.gain * (1.0 + TIE));
                // Nothing beats a cut that leaves both sides pure.
                if self.growth.criterion == Criterion::Gini && bar > impurity + 1e-15 * weight {
                    break;
                }
            }
        }
        best
    }

    /// Gives a node two children, and returns them with the smaller first. The cut falls midway
    /// between values that the node holds.
    fn split(&mut self, parent: &OpenLeaf, index: usize, rank: u32) -> [OpenLeaf; 2] {
        let (column, Range { start, end }) = (&self.ranks.columns[index], parent.examples.clone());
        codes(self.ranks, self.packed.as_ref(), index)
            .gather(&self.examples.rows[start..end], &mut self.compared);
        let (below, middle) = simd::dispatch(
            #[inline(always)]
            || {
                // Subtraction wraps for the left side alone, so its highest rank gives the largest offset.
                let offset = self.compared.iter().fold(0, |offset, own| offset.max(own.wrapping_sub(rank)));
                (
                    offset.wrapping_add(rank),
                    start + self.examples.deal(start..end, &self.compared, rank, &mut self.next),
                )
            },
        );
        let (cut, first) = (column.cut_between(below, rank), self.nodes.len());
        let children = [first as u32, first as u32 + 1];
        self.nodes[parent.node].branch = Some(Branch { column: index as u32, threshold: cut, children });

        let mut buds = [(first, start..middle), (first + 1, middle..end)].map(|(node, examples)| OpenLeaf {
            node,
            examples,
            histogram: None,
        });
        buds.sort_by_key(|bud| bud.examples.len());
        let ([small, large], k) = (&buds, self.classes);
        self.totals.resize((first + 2) * k, 0.0);
        let rows = self.next.run(small.examples.clone()).add_up(&mut self.totals[small.node * k..][..k]);
        for class in 0..k {
            self.totals[large.node * k + class] =
                self.totals[parent.node * k + class] - self.totals[small.node * k + class];
        }
        self.nodes.extend([DecisionNode { rows, branch: None }; 2]);
        self.nodes[large.node].rows = self.nodes[parent.node].rows - rows;
        buds
    }

    /// The larger child's histogram is its parent's, less its sibling's examples.
    fn hand_down(&mut self, parent: &mut OpenLeaf, [small, large]: &mut [OpenLeaf; 2]) {
        let wanted = [small.node, large.node].map(|node| parent.histogram.is_some() && self.may_split(node));
        if let (Some(screen), Some(whole), true) = (&mut self.screen, &mut parent.histogram, wanted[1]) {
            small.histogram = screen.split_off(whole, self.next.run(small.examples.clone()), wanted[0]);
            large.histogram = parent.histogram.take();
        }
    }

    fn release(&mut self, bud: OpenLeaf) {
        if let Some(screen) = &mut self.screen {
            screen.release(bud.histogram);
        }
    }

    fn harvest(&self) -> TreeFit {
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

fn codes<'a>(ranks: &'a RankedRows, packed: Option<&'a Packed>, column: usize) -> &'a Codes {
    packed.map_or(&ranks.columns[column].ranks, |packed| &packed.columns[column])
}
