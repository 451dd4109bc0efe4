//! The exact tree grower behind single trees, boosting and bagging.

use std::ops::Range;

use rand::RngExt;
use seed::{Rng, Seed};

use super::criterion::Criterion;
use super::nodes::{Branch, Node, TreeFit, partition};
use super::scan::{Cut, Scanner, TIE};
use super::screen::{Histogram, Screen};
use crate::ranks::Ranks;
use crate::{Matrix, Train};

/// One of the distinct rows, as a tree is asked to learn it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Example {
    pub row: u32,
    pub class: u32,
    /// How many rows it counts for in a node's size.
    pub copies: u32,
    pub weight: f64,
}

impl Example {
    /// The distinct rows of which `copies` holds any, each copy with its class's weight.
    pub fn list(ranks: &Ranks, copies: &[u32], class_weights: &[f64]) -> Vec<Self> {
        let rows = (0..).zip(copies).zip(&ranks.labels).filter(|&((_, &copies), _)| copies > 0);
        rows.map(|((row, &copies), &class)| Self {
            row,
            class,
            copies,
            weight: f64::from(copies) * class_weights[class as usize],
        })
        .collect()
    }
}

/// The rules by which a tree grows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Growth {
    pub criterion: Criterion,
    /// Without a limit a split need not gain anything, since its children's splits may.
    pub max_splits: Option<usize>,
    /// A node with fewer rows is a leaf.
    pub min_parent: usize,
    /// How many columns to draw at each node; unset to search them all.
    pub draw: Option<usize>,
}

/// Grows one tree after another, and keeps its buffers between them.
pub(crate) struct Grower<'a> {
    ranks: &'a Ranks,
    classes: usize,
    growth: Growth,
    scanner: Scanner,
    screen: Option<Screen<'a>>,
    /// The columns, in the order in which they are searched.
    order: Vec<usize>,
    /// A bit for each column that may split the node in hand.
    raised: Vec<u64>,
    /// The examples, with those of each node side by side.
    examples: Vec<Example>,
    spare: Vec<Example>,
    nodes: Vec<Node>,
    /// The weight of each class in each node.
    totals: Vec<f64>,
}

/// A leaf that may yet be split.
struct Bud {
    node: usize,
    examples: Range<usize>,
    histogram: Option<Histogram>,
}

impl<'a> Grower<'a> {
    pub fn new(train: &'a Train, classes: usize, mut growth: Growth) -> Self {
        let ranks = train.ranks();
        growth.draw = growth.draw.filter(|&draw| draw < ranks.columns.len());
        let screened = growth.criterion == Criterion::Gini && growth.draw.is_none();
        Self {
            ranks,
            classes,
            growth,
            scanner: Scanner::new(growth.criterion),
            screen: screened.then(|| Screen::new(ranks.bins(), classes, train.memory / 4)),
            order: Vec::new(),
            raised: Vec::new(),
            examples: Vec::new(),
            spare: Vec::new(),
            nodes: Vec::new(),
            totals: Vec::new(),
        }
    }

    /// Grows a tree layer by layer. Within a layer the largest gains are split first, so a tree with
    /// a lower limit is the start of a tree with a higher one. The seed draws the columns.
    pub fn grow(&mut self, examples: Vec<Example>, seed: Seed) -> TreeFit {
        let mut rng = seed.rng();
        let mut budget = self.growth.max_splits.unwrap_or(usize::MAX);
        let (mut layer, mut splits) = (vec![self.plant(examples)], Vec::new());
        while budget > 0 && !layer.is_empty() {
            for mut bud in layer.drain(..) {
                match self.best_split(&mut bud, &mut rng) {
                    Some((column, cut)) => splits.push((bud, column, cut)),
                    None => self.release(bud),
                }
            }
            if self.growth.max_splits.is_some() {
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
        }
        self.harvest()
    }

    /// Makes the root. Weights become whole numbers with a total near 2⁵², so that every sum and
    /// difference of them is exact, in any order.
    fn plant(&mut self, mut examples: Vec<Example>) -> Bud {
        let total: f64 = examples.iter().map(|example| example.weight).sum();
        let scale = libm::scalbn(1.0, 51 - libm::ilogb(total));
        examples
            .iter_mut()
            .for_each(|example| example.weight = ((example.weight * scale) as i64).max(1) as f64);
        self.order = (0..self.ranks.columns.len()).collect();
        self.totals = vec![0.0; self.classes];
        self.nodes = vec![Node { rows: add_up(&examples, &mut self.totals), branch: None }];
        self.examples = examples;
        Bud { node: 0, examples: 0..self.examples.len(), histogram: None }
    }

    fn may_split(&self, node: usize) -> bool {
        let totals = &self.totals[node * self.classes..][..self.classes];
        self.nodes[node].rows as usize >= self.growth.min_parent
            && totals.iter().filter(|&&total| total > 0.0).count() > 1
    }

    /// The column and cut with the largest gain. Of equals, the column searched first wins. If no
    /// drawn column can split the node, more are drawn.
    fn best_split(&mut self, bud: &mut Bud, rng: &mut Rng) -> Option<(usize, Cut)> {
        if !self.may_split(bud.node) {
            return None;
        }
        let examples = &self.examples[bud.examples.clone()];
        let totals = &self.totals[bud.node * self.classes..][..self.classes];
        self.scanner.enter(examples.len(), totals);
        let screened = self.screen.as_mut().and_then(|screen| {
            bud.histogram = bud.histogram.take().or_else(|| screen.histogram(examples));
            let histogram = bud.histogram.as_deref()?;
            screen.enter(histogram, totals);
            Some((&*screen, histogram))
        });
        if screened.is_none() {
            self.ranks.raised_in(examples.iter().map(|example| example.row), &mut self.raised);
        }
        // Rounded weights can feign a gain, though never as much as 1e-18 of the node's weight.
        let weight: f64 = totals.iter().sum();
        let mut bar = if self.growth.max_splits.is_some() { 1e-18 * weight } else { -1.0 };
        let impurity = weight - totals.iter().map(|total| total * total).sum::<f64>() / weight;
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
            let column = &self.ranks.columns[index];
            let cut = match screened {
                Some((screen, histogram)) => screen.best_cut(histogram, index, bar, |span, beyond, bar| {
                    scanner.best_cut(examples, column, span, beyond, bar)
                }),
                None if self.raised[index / 64] >> (index % 64) & 1 == 0 => None,
                None => scanner.best_cut(examples, column, 1..column.values.len() as u32, |_| 0.0, bar),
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
    fn split(&mut self, parent: &Bud, index: usize, rank: u32) -> [Bud; 2] {
        let (column, Range { start, end }) = (&self.ranks.columns[index], parent.examples.clone());
        // Subtraction wraps for the left side alone, so its highest rank gives the largest offset.
        let mut offset = 0;
        let middle = start
            + partition(&mut self.examples[start..end], &mut self.spare, |example| {
                let own = column.ranks.get(example.row);
                offset = offset.max(own.wrapping_sub(rank));
                own < rank
            });
        let (cut, first) = (column.cut_between(offset.wrapping_add(rank), rank), self.nodes.len());
        let children = [first as u32, first as u32 + 1];
        self.nodes[parent.node].branch = Some(Branch { column: index as u32, cut, children });

        let mut buds = [(first, start..middle), (first + 1, middle..end)].map(|(node, examples)| Bud {
            node,
            examples,
            histogram: None,
        });
        buds.sort_by_key(|bud| bud.examples.len());
        let ([small, large], k) = (&buds, self.classes);
        self.totals.resize((first + 2) * k, 0.0);
        let rows = add_up(&self.examples[small.examples.clone()], &mut self.totals[small.node * k..][..k]);
        for class in 0..k {
            self.totals[large.node * k + class] =
                self.totals[parent.node * k + class] - self.totals[small.node * k + class];
        }
        self.nodes.extend([Node { rows, branch: None }; 2]);
        self.nodes[large.node].rows = self.nodes[parent.node].rows - rows;
        buds
    }

    /// The larger child's histogram is its parent's, less its sibling's examples.
    fn hand_down(&mut self, parent: &mut Bud, [small, large]: &mut [Bud; 2]) {
        let wanted = [small.node, large.node].map(|node| self.may_split(node));
        if let (Some(screen), Some(whole), true) = (&mut self.screen, &mut parent.histogram, wanted[1]) {
            small.histogram = screen.split_off(whole, &self.examples[small.examples.clone()], wanted[0]);
            large.histogram = parent.histogram.take();
        }
    }

    fn release(&mut self, bud: Bud) {
        if let Some(screen) = &mut self.screen {
            screen.release(bud.histogram);
        }
    }

    fn harvest(&mut self) -> TreeFit {
        let mut scores = Matrix::new(self.nodes.len(), self.classes, std::mem::take(&mut self.totals));
        for totals in scores.iter_rows_mut() {
            let weight: f64 = totals.iter().sum();
            totals.iter_mut().for_each(|total| *total /= weight);
        }
        TreeFit { nodes: std::mem::take(&mut self.nodes), scores }
    }
}

/// Adds each example's weight to its class's total, and counts the rows.
fn add_up(examples: &[Example], totals: &mut [f64]) -> u32 {
    examples.iter().fold(0, |rows, example| {
        totals[example.class as usize] += example.weight;
        rows + example.copies
    })
}
