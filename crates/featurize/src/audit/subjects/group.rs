//! The group: sets of rows that every split keeps together.

use frame::{Column, MISSING, Values};
use rand::seq::IndexedRandom;

use crate::audit::seed;
use crate::audit::thresholds::MAX_GROUP_SHARE;
use crate::levels::Levels;

/// A division of the rows into subjects, or into whatever stands for them.
#[derive(Clone)]
pub struct Group {
    /// Text, and never missing.
    pub column: Column,
    /// Each row's subject, from 0.
    pub codes: Vec<u32>,
    pub count: usize,
}

impl Group {
    /// Groups the rows by a column.
    pub fn by(column: &Column) -> Self {
        let values = subjects(&column.values, 0);
        let levels = Levels::of(&values);
        Self { column: Column::new(&column.name, values), count: levels.count(), codes: levels.codes }
    }

    /// Makes a column of the audit's own from each row's set. A set is named for its first row.
    pub fn made(name: &str, sets: Vec<u32>) -> Self {
        let Levels { codes, firsts, .. } = Levels::of_codes(sets);
        let levels = firsts.iter().map(|row| format!("row {row}")).collect();
        Self {
            column: Column::new(name, Values::Text { levels, codes: codes.clone() }),
            codes,
            count: firsts.len(),
        }
    }

    /// Makes the finest group that keeps both the `sets` and any `earlier` group's subjects together.
    pub fn joined(name: &str, sets: &[u32], earlier: Option<&Self>) -> Self {
        let mut joined = DisjointSets::new(sets.len());
        joined.join_equal(sets);
        if let Some(earlier) = earlier {
            joined.join_equal(&earlier.codes);
        }
        Self::made(name, joined.codes())
    }

    /// Whether joining has left the subjects small enough for folds. Chains of links can join nearly all rows.
    pub fn is_divisible(&self, earlier: Option<&Self>) -> bool {
        let largest =
            |group: &Self| Levels::of_codes(group.codes.clone()).sizes.into_iter().max().unwrap_or(0);
        largest(self) as f64
            <= 2.0 * (MAX_GROUP_SHARE * self.codes.len() as f64).max(earlier.map_or(0, largest) as f64)
    }

    /// Picks one row of each subject, in the order of the table. It is drawn, since the first of many comes early.
    pub fn one_row_each(&self) -> Vec<u32> {
        let (members, mut rng) = (Levels::of(&self.column.values).members(), seed("one row each").rng());
        let mut rows: Vec<u32> = members.iter().filter_map(|rows| rows.choose(&mut rng)).copied().collect();
        rows.sort_unstable();
        rows
    }
}

/// Spells the values as text. A row that names no subject becomes a subject of its own, named for its number.
pub fn subjects(values: &Values, first_row: usize) -> Values {
    let mut text = frame::as_text(values);
    if let Values::Text { levels, codes } = &mut text {
        for (code, row) in codes.iter_mut().zip(first_row..).filter(|(code, _)| **code == MISSING) {
            *code = levels.len() as u32;
            levels.push(format!("(row {row})"));
        }
    }
    text
}

/// Union-find: sets of items that can be joined.
#[derive(Clone)]
pub struct DisjointSets {
    parents: Vec<u32>,
    /// The size of each root's set.
    sizes: Vec<u32>,
}

impl DisjointSets {
    /// Puts each of so many items in a set of its own.
    pub fn new(items: usize) -> Self {
        Self { parents: (0..items as u32).collect(), sizes: vec![1; items] }
    }

    /// Finds the item that stands for an item's set.
    pub fn root(&mut self, mut item: u32) -> u32 {
        while self.parents[item as usize] != item {
            let grandparent = self.parents[self.parents[item as usize] as usize];
            self.parents[item as usize] = grandparent;
            item = grandparent;
        }
        item
    }

    /// The number of items in an item's set.
    pub fn size(&mut self, item: u32) -> usize {
        let root = self.root(item);
        self.sizes[root as usize] as usize
    }

    /// Joins the sets of two items, and returns the root of the result.
    pub fn join(&mut self, a: u32, b: u32) -> u32 {
        let (a, b) = (self.root(a), self.root(b));
        let (smaller, larger) = if self.sizes[a as usize] < self.sizes[b as usize] { (a, b) } else { (b, a) };
        if smaller != larger {
            self.parents[smaller as usize] = larger;
            self.sizes[larger as usize] += self.sizes[smaller as usize];
        }
        larger
    }

    /// Joins the items that have the same code.
    fn join_equal(&mut self, codes: &[u32]) {
        let levels = Levels::of_codes(codes.to_vec());
        for (&level, item) in levels.codes.iter().zip(0..) {
            self.join(levels.firsts[level as usize], item);
        }
    }

    /// Lists each item's root.
    pub fn codes(&mut self) -> Vec<u32> {
        (0..self.parents.len() as u32).map(|item| self.root(item)).collect()
    }
}
