//! Grows a tree on the loss's derivatives, always splitting the leaf that gains most.

use std::ops::Range;

use super::GradientBoosting;
use super::bins::{BinKind, Binned};
use super::nodes::{RegressionNode, RegressionTree, SplitRule};
use super::split::{CandidateSplit, GradientSums, LeftBins, SplitFinder};
use crate::data::ranks::Slots;
use crate::models::trees::partition::partition;
use numeric::simd;

/// Grows one tree after another, and keeps its buffers between them.
pub(super) struct HistogramGrower<'a> {
    settings: &'a GradientBoosting,
    min_leaf: usize,
    binned: &'a Binned,
    /// The rows, with those of each leaf side by side.
    rows: Vec<RowGradient>,
    spare_rows: Vec<RowGradient>,
    spare_histograms: Vec<Vec<GradientSums>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct RowGradient {
    pub index: u32,
    /// The first and second derivatives of its loss.
    pub derivatives: [f32; 2],
}

struct Leaf {
    node: usize,
    rows: Range<usize>,
    sums: GradientSums,
    /// Its best split and its histogram, if it can be split.
    prospect: Option<(CandidateSplit, Vec<GradientSums>)>,
}

impl<'a> HistogramGrower<'a> {
    pub fn new(settings: &'a GradientBoosting, min_leaf: usize, binned: &'a Binned) -> Self {
        Self {
            settings,
            min_leaf,
            binned,
            rows: Vec::new(),
            spare_rows: Vec::new(),
            spare_histograms: Vec::new(),
        }
    }

    /// Grows a tree, and adds its output for each of the rows to that row's margin.
    pub fn grow(&mut self, rows: impl Iterator<Item = RowGradient>, margins: &mut [f64]) -> RegressionTree {
        self.rows.clear();
        self.rows.extend(rows);
        let sums = self
            .rows
            .iter()
            .fold(GradientSums::default(), |sums, row| sums + GradientSums::of_row(row.derivatives));
        let mut root = Leaf { node: 0, rows: 0..self.rows.len(), sums, prospect: None };
        let histogram = self.histogram(&root);
        self.search(&mut root, histogram);
        let (mut leaves, mut nodes) = (vec![root], vec![RegressionNode::Leaf(0.0)]);
        while leaves.len() < self.settings.max_leaves {
            let gains =
                leaves.iter().enumerate().filter_map(|(i, leaf)| Some((i, leaf.prospect.as_ref()?.0.gain)));
            let Some((best, _)) = gains.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            let mut parent = leaves.swap_remove(best);
            let (split, histogram) = parent.prospect.take().expect("the leaf was chosen for its split");
            let mut children = self.split(&parent, split, &mut nodes);
            if leaves.len() + 2 < self.settings.max_leaves {
                self.hand_down(histogram, &mut children);
            } else {
                self.spare_histograms.push(histogram);
            }
            leaves.extend(children);
        }
        for leaf in leaves {
            let output = self.settings.learning_rate * leaf.sums.step(self.settings.l2);
            self.rows[leaf.rows].iter().for_each(|row| margins[row.index as usize] += output);
            nodes[leaf.node] = RegressionNode::Leaf(output);
            self.spare_histograms.extend(leaf.prospect.map(|(_, histogram)| histogram));
        }
        RegressionTree(nodes)
    }

    /// Turns a leaf into a branch, and returns its children with the smaller first.
    fn split(&mut self, parent: &Leaf, split: CandidateSplit, nodes: &mut Vec<RegressionNode>) -> [Leaf; 2] {
        let column = &self.binned.columns[split.column];
        let mut goes_left = vec![false; column.slots.len()];
        goes_left[column.slots.len() - 1] = split.missing_left;
        let left = match (split.left, &column.kind) {
            (LeftBins::Below(bin), BinKind::Number { cuts }) => {
                goes_left[..bin].fill(true);
                SplitRule::Below(cuts.get(bin - 1).copied().unwrap_or(f64::MAX))
            }
            (LeftBins::Among(levels), _) => {
                levels.iter().for_each(|&level| goes_left[level as usize] = true);
                SplitRule::Among(levels)
            }
            (LeftBins::Below(_), BinKind::Category) => unreachable!("levels have no order"),
        };
        let (Range { start, end }, first) = (parent.rows.clone(), nodes.len());
        let side = |row: &RowGradient| goes_left[column.bins.get(row.index) as usize];
        let middle = start + partition(&mut self.rows[start..end], &mut self.spare_rows, side);
        let children = [first as u32, first as u32 + 1];
        nodes[parent.node] = RegressionNode::Branch {
            column: split.column as u32,
            left,
            missing_left: split.missing_left,
            children,
        };
        nodes.resize(first + 2, RegressionNode::Leaf(0.0));
        let mut leaves = [
            Leaf { node: first, rows: start..middle, sums: split.left_sums, prospect: None },
            Leaf { node: first + 1, rows: middle..end, sums: parent.sums - split.left_sums, prospect: None },
        ];
        leaves.sort_by_key(|leaf| leaf.rows.len());
        leaves
    }

    /// Searches two children. The larger's histogram is their parent's less the smaller's.
    fn hand_down(&mut self, mut whole: Vec<GradientSums>, [small, large]: &mut [Leaf; 2]) {
        if self.may_split(small) {
            let part = self.histogram(small);
            simd::dispatch(
                #[inline(always)]
                || whole.iter_mut().zip(&part).for_each(|(whole, &part)| *whole = *whole - part),
            );
            self.search(small, part);
        } else if self.may_split(large) {
            self.tally(small, &mut whole, |slot, row| slot - row);
        }
        self.search(large, whole);
    }

    fn may_split(&self, leaf: &Leaf) -> bool {
        leaf.rows.len() / 2 >= self.min_leaf
    }

    fn search(&mut self, leaf: &mut Leaf, histogram: Vec<GradientSums>) {
        let search =
            || SplitFinder::new(leaf.sums, self.min_leaf, self.settings.l2).run(self.binned, &histogram);
        match self.may_split(leaf).then(search).flatten() {
            Some(split) => leaf.prospect = Some((split, histogram)),
            None => self.spare_histograms.push(histogram),
        }
    }

    fn histogram(&mut self, leaf: &Leaf) -> Vec<GradientSums> {
        let mut histogram = self.spare_histograms.pop().unwrap_or_default();
        histogram.clear();
        histogram.resize(self.binned.width, GradientSums::default());
        self.tally(leaf, &mut histogram, |slot, row| slot + row);
        histogram
    }

    fn tally(
        &self,
        leaf: &Leaf,
        histogram: &mut [GradientSums],
        combine: impl Fn(GradientSums, GradientSums) -> GradientSums,
    ) {
        let (rows, slots) = (&self.rows[leaf.rows.clone()], &self.binned.slots);
        simd::dispatch(
            #[inline(always)]
            move || {
                let histogram = &mut histogram[..];
                for rows in rows.chunks(Slots::BATCH) {
                    slots.fetch(rows.iter().map(|row| row.index));
                    for row in rows {
                        let sums = GradientSums::of_row(row.derivatives);
                        slots.for_each(row.index, |slot| histogram[slot] = combine(histogram[slot], sums));
                    }
                }
            },
        );
    }
}
