//! Choosing a symmetric tree's questions, one depth at a time.

use rand::RngExt;
use seed::Rng;

use super::SymmetricBoosting;
use super::questions::{BinQuestion, LANES, LaneBlock, QuestionPool, is_within};

/// A number for each candidate of a block.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct PerLane([f32; LANES]);

/// The rows that choose a tree's questions.
pub(super) struct GradientSample<'a> {
    pub rows: &'a [u32],
    /// For each row of the training set, `terms` numbers: its mean Hessian, then each raw score's gradient.
    pub derivatives: &'a [f32],
    pub terms: usize,
}

/// Finds trees' questions, with the vector instructions of its caller. It keeps its buffers from one tree to the next.
#[derive(Default)]
pub(super) struct QuestionSearch {
    /// The leaf of each row of the training set, in the tree so far.
    pub leaves: Vec<u8>,
    /// For each leaf and term, the sum over the sample's rows.
    totals: Vec<f32>,
    /// The same over the rows that answer yes: to each candidate of a block, and to the best so far.
    sums: Vec<PerLane>,
    best_sums: Vec<f32>,
}

impl QuestionSearch {
    /// Chooses a question for each depth, and leaves each row's leaf in [`Self::leaves`].
    #[inline(always)]
    pub fn choose(
        &mut self,
        settings: &SymmetricBoosting,
        pool: &QuestionPool,
        sample: &GradientSample,
        rng: &mut Rng,
    ) -> Vec<BinQuestion> {
        self.leaves.clear();
        self.leaves.resize(sample.derivatives.len() / sample.terms, 0);
        self.totals.clear();
        self.totals.resize(sample.terms, 0.0);
        for &row in sample.rows {
            let terms = &sample.derivatives[row as usize * sample.terms..][..sample.terms];
            self.totals.iter_mut().zip(terms).for_each(|(total, term)| *total += term);
        }
        let mut questions = Vec::with_capacity(settings.depth);
        while questions.len() < settings.depth
            && let Some(question) = self.best_question(settings, pool, sample, rng)
        {
            self.split_leaves(pool, question, sample.terms);
            questions.push(question);
        }
        questions
    }

    /// Tries a run of blocks, from a random one on. None if no column varies.
    #[inline(always)]
    fn best_question(
        &mut self,
        settings: &SymmetricBoosting,
        pool: &QuestionPool,
        sample: &GradientSample,
        rng: &mut Rng,
    ) -> Option<BinQuestion> {
        let first = rng.random_range(0..pool.blocks.len().max(1));
        let tried = settings.candidates.div_ceil(LANES).min(pool.blocks.len());
        let (mut best, mut best_score) = (None, f32::NEG_INFINITY);
        for block in pool.blocks.iter().cycle().skip(first).take(tried) {
            let candidates = pool.draw(block, rng);
            self.sum_yes_rows(block, &candidates, sample);
            let scores = self.scores(sample.terms, settings.l2 as f32);
            let lane = (1..LANES).fold(0, |best, lane| if scores[lane] > scores[best] { lane } else { best });
            if scores[lane] > best_score {
                (best, best_score) = (Some(candidates[lane]), scores[lane]);
                self.best_sums.clear();
                self.best_sums.extend(self.sums.iter().map(|sums| sums.0[lane]));
            }
        }
        best
    }

    /// Fills [`Self::sums`].
    #[inline(always)]
    fn sum_yes_rows(
        &mut self,
        block: &LaneBlock,
        candidates: &[BinQuestion; LANES],
        sample: &GradientSample,
    ) {
        let terms = sample.terms;
        let (lows, widths) = (candidates.map(|it| it.low), candidates.map(|it| it.width));
        self.sums.clear();
        self.sums.resize(self.totals.len(), PerLane([0.0; LANES]));
        let (all_sums, leaves) = (&mut self.sums[..], &self.leaves[..]);
        for &row in sample.rows {
            let (row, bins) = (row as usize, block.rows[row as usize]);
            let sums = &mut all_sums[leaves[row] as usize * terms..][..terms];
            for (sums, &term) in sums.iter_mut().zip(&sample.derivatives[row * terms..][..terms]) {
                for lane in 0..LANES {
                    sums.0[lane] += if is_within(bins[lane], lows[lane], widths[lane]) { term } else { 0.0 };
                }
            }
        }
    }

    /// Scores each candidate by Σ G² / (H + λ) over the leaves that it would make: twice the fall in the loss, to
    /// second order.
    #[inline(always)]
    fn scores(&self, terms: usize, l2: f32) -> [f32; LANES] {
        let mut scores = [0.0; LANES];
        for (totals, sums) in self.totals.chunks_exact(terms).zip(self.sums.chunks_exact(terms)) {
            if totals[0] == 0.0 {
                continue;
            }
            let (mut yes_squares, mut no_squares) = ([0.0; LANES], [0.0; LANES]);
            for (total, PerLane(yes)) in totals[1..].iter().zip(&sums[1..]) {
                for lane in 0..LANES {
                    yes_squares[lane] += yes[lane] * yes[lane];
                    no_squares[lane] += (total - yes[lane]) * (total - yes[lane]);
                }
            }
            for lane in 0..LANES {
                let hessian = sums[0].0[lane];
                scores[lane] +=
                    yes_squares[lane] / (hessian + l2) + no_squares[lane] / (totals[0] - hessian + l2);
            }
        }
        scores
    }

    /// Sends the rows of leaf l to leaf 2l + 1 if they answer yes, and else to 2l.
    #[inline(always)]
    fn split_leaves(&mut self, pool: &QuestionPool, question: BinQuestion, terms: usize) {
        for (leaf, &bin) in self.leaves.iter_mut().zip(&pool.columns[question.column].bins) {
            *leaf = 2 * *leaf + u8::from(is_within(bin, question.low, question.width));
        }
        let parents = self.totals.len() / terms;
        self.totals.resize(2 * parents * terms, 0.0);
        // From the last parent down, so that none is overwritten before it is read.
        for parent in (0..parents).rev() {
            for term in 0..terms {
                let (total, yes) =
                    (self.totals[parent * terms + term], self.best_sums[parent * terms + term]);
                self.totals[2 * parent * terms + term] = total - yes;
                self.totals[(2 * parent + 1) * terms + term] = yes;
            }
        }
    }
}
