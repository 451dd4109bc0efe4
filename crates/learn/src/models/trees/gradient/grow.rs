//! Growing one regression tree on gradients and Hessians, always splitting the leaf that gains most.

use std::ops::Range;

use numeric::simd;

use super::fit::{RegressionNode, RegressionTree, SplitRule};
use super::settings::GradientBoosting;
use super::split::{CandidateSplit, GradientSums, LeftBins, SplitFinder};
use crate::data::ranks::RowSlots;
use crate::models::trees::bins::{BinKind, Binned};
use crate::models::trees::partition::partition;

/// Grows one tree after another, and keeps its buffers between them.
pub(super) struct HistogramGrower<'a> {
    settings: &'a GradientBoosting,
    min_leaf: usize,
    binned: &'a Binned,
    /// The rows, with those of each leaf side by side.
    rows: Vec<RowGradient>,
    scratch_rows: Vec<RowGradient>,
    /// Histograms that no leaf holds.
    free_histograms: Vec<Vec<GradientSums>>,
}

/// A row, with the first and second derivatives of its loss.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct RowGradient {
    pub row: u32,
    pub gradient: f32,
    pub hessian: f32,
}

impl RowGradient {
    #[inline(always)]
    fn sums(&self) -> GradientSums {
        GradientSums::of_row(self.gradient, self.hessian)
    }
}

/// A leaf of the tree so far.
struct GrowingLeaf {
    node: usize,
    rows: Range<usize>,
    sums: GradientSums,
    /// Unset if it cannot be split.
    candidate: Option<LeafCandidate>,
}

/// A leaf's best split, and the histogram that its children would inherit.
struct LeafCandidate {
    split: CandidateSplit,
    histogram: Vec<GradientSums>,
}

impl<'a> HistogramGrower<'a> {
    pub fn new(settings: &'a GradientBoosting, min_leaf: usize, binned: &'a Binned) -> Self {
        Self {
            settings,
            min_leaf,
            binned,
            rows: Vec::new(),
            scratch_rows: Vec::new(),
            free_histograms: Vec::new(),
        }
    }

    /// Grows a tree on the given rows, and adds its value for each of them to that row's raw score.
    pub fn grow(
        &mut self,
        rows: impl Iterator<Item = RowGradient>,
        raw_scores: &mut [f64],
    ) -> RegressionTree {
        let mut leaves = vec![self.init_root(rows)];
        let mut nodes = vec![RegressionNode::Leaf(0.0)];
        while leaves.len() < self.settings.max_leaves {
            let Some(best) = leaf_with_best_gain(&leaves) else { break };
            let mut parent = leaves.swap_remove(best);
            let LeafCandidate { split, histogram } =
                parent.candidate.take().expect("the leaf was chosen for its split");
            let mut children = self.apply_split(&parent, split, &mut nodes);
            if leaves.len() + 2 < self.settings.max_leaves {
                self.find_splits_of_children(histogram, &mut children);
            } else {
                self.free_histograms.push(histogram);
            }
            leaves.extend(children);
        }
        for leaf in leaves {
            let value = self.settings.learning_rate * leaf.sums.newton_step(self.settings.l2);
            self.rows[leaf.rows].iter().for_each(|row| raw_scores[row.row as usize] += value);
            nodes[leaf.node] = RegressionNode::Leaf(value);
            self.free_histograms.extend(leaf.candidate.map(|candidate| candidate.histogram));
        }
        RegressionTree { nodes }
    }

    /// Puts all the rows in the root, and finds its best split.
    fn init_root(&mut self, rows: impl Iterator<Item = RowGradient>) -> GrowingLeaf {
        self.rows.clear();
        self.rows.extend(rows);
        let sums = self.rows.iter().fold(GradientSums::default(), |sums, row| sums + row.sums());
        let mut root = GrowingLeaf { node: 0, rows: 0..self.rows.len(), sums, candidate: None };
        let histogram = self.build_histogram(&root);
        self.find_split(&mut root, histogram);
        root
    }

    /// Turns a leaf into a branch, and returns its children with the smaller first.
    fn apply_split(
        &mut self,
        parent: &GrowingLeaf,
        split: CandidateSplit,
        nodes: &mut Vec<RegressionNode>,
    ) -> [GrowingLeaf; 2] {
        let column = &self.binned.columns[split.column];
        let mut bin_goes_left = vec![false; column.slots.len()];
        bin_goes_left[column.slots.len() - 1] = split.missing_left;
        let rule = match (split.left, &column.kind) {
            (LeftBins::Below(bin), BinKind::Number { thresholds }) => {
                bin_goes_left[..bin].fill(true);
                // A split above the last bin sends only the missing values right.
                SplitRule::Below(thresholds.get(bin - 1).copied().unwrap_or(f64::MAX))
            }
            (LeftBins::Among(levels), _) => {
                levels.iter().for_each(|&level| bin_goes_left[level as usize] = true);
                SplitRule::Among(levels)
            }
            (LeftBins::Below(_), BinKind::Category) => unreachable!("levels have no order"),
        };

        let Range { start, end } = parent.rows;
        let goes_left = |row: &RowGradient| bin_goes_left[column.bins.get(row.row) as usize];
        let middle = start + partition(&mut self.rows[start..end], &mut self.scratch_rows, goes_left);

        let left = nodes.len();
        nodes[parent.node] = RegressionNode::Branch {
            column: split.column as u32,
            left: rule,
            missing_left: split.missing_left,
            children: [left as u32, left as u32 + 1],
        };
        nodes.resize(left + 2, RegressionNode::Leaf(0.0));
        let mut children = [
            GrowingLeaf { node: left, rows: start..middle, sums: split.left_sums, candidate: None },
            GrowingLeaf {
                node: left + 1,
                rows: middle..end,
                sums: parent.sums - split.left_sums,
                candidate: None,
            },
        ];
        children.sort_by_key(|leaf| leaf.rows.len());
        children
    }

    /// Finds the best splits of two children by histogram subtraction: the larger's histogram is their
    /// parent's, less the smaller's.
    fn find_splits_of_children(
        &mut self,
        mut histogram: Vec<GradientSums>,
        [small, large]: &mut [GrowingLeaf; 2],
    ) {
        if self.may_split(small) {
            let small_histogram = self.build_histogram(small);
            simd::dispatch(
                #[inline(always)]
                || {
                    histogram
                        .iter_mut()
                        .zip(&small_histogram)
                        .for_each(|(slot, &small)| *slot = *slot - small)
                },
            );
            self.find_split(small, small_histogram);
        } else if self.may_split(large) {
            self.accumulate(small, &mut histogram, |slot, row| slot - row);
        }
        self.find_split(large, histogram);
    }

    /// Whether a leaf has enough rows for two children.
    fn may_split(&self, leaf: &GrowingLeaf) -> bool {
        leaf.rows.len() / 2 >= self.min_leaf
    }

    /// Gives a leaf its best split, if it has one. Otherwise the histogram is freed.
    fn find_split(&mut self, leaf: &mut GrowingLeaf, histogram: Vec<GradientSums>) {
        let find =
            || SplitFinder::new(leaf.sums, self.min_leaf, self.settings.l2).find(self.binned, &histogram);
        match self.may_split(leaf).then(find).flatten() {
            Some(split) => leaf.candidate = Some(LeafCandidate { split, histogram }),
            None => self.free_histograms.push(histogram),
        }
    }

    fn build_histogram(&mut self, leaf: &GrowingLeaf) -> Vec<GradientSums> {
        let mut histogram = self.free_histograms.pop().unwrap_or_default();
        histogram.clear();
        histogram.resize(self.binned.histogram_size, GradientSums::default());
        self.accumulate(leaf, &mut histogram, |slot, row| slot + row);
        histogram
    }

    /// Combines each row of a leaf into its slot for each column.
    fn accumulate(
        &self,
        leaf: &GrowingLeaf,
        histogram: &mut [GradientSums],
        combine: impl Fn(GradientSums, GradientSums) -> GradientSums,
    ) {
        let (rows, row_slots) = (&self.rows[leaf.rows.clone()], &self.binned.row_slots);
        simd::dispatch(
            #[inline(always)]
            move || {
                let histogram = &mut histogram[..];
                for rows in rows.chunks(RowSlots::PREFETCH_ROWS) {
                    row_slots.prefetch(rows.iter().map(|row| row.row));
                    for row in rows {
                        let sums = row.sums();
                        row_slots.for_each(row.row, |slot| histogram[slot] = combine(histogram[slot], sums));
                    }
                }
            },
        );
    }
}

/// Returns the index of the leaf whose split gains most, and of equals the last.
fn leaf_with_best_gain(leaves: &[GrowingLeaf]) -> Option<usize> {
    let gains = leaves
        .iter()
        .enumerate()
        .filter_map(|(index, leaf)| Some((index, leaf.candidate.as_ref()?.split.gain)));
    gains.max_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(index, _)| index)
}
