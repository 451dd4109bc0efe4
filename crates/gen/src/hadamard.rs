//! The tables of Ling (2020): columns of a Hadamard matrix, one of them the label.

use crate::Run;
use artifact::Output;
use artifact::records::{Truth, table_path};
use error::Result;
use frame::{Column, Table, Values};
use pipeline::HadamardSource;
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use seed::Seed;

/// Writes every task's table, and returns its number of attributes.
pub(crate) fn run(run: &Run, output: &Output) -> Result<Vec<Truth>> {
    let tables: Vec<_> = run
        .settings
        .hadamard
        .iter()
        .flat_map(|source| source.tables().map(move |table| (source, table)))
        .collect();
    let write = |(source, (name, attributes)): (&HadamardSource, (String, usize))| {
        output.write_table(&table_path(&name), &table(source, attributes, run.seed().child(&name)))?;
        Ok(Truth { task: name, quantity: "attributes".into(), value: attributes as f64 })
    };
    tables.into_par_iter().map(write).collect()
}

fn table(source: &HadamardSource, attributes: usize, seed: Seed) -> Table {
    let mut rng = seed.rng();
    // Column 0 is constant: it may be an attribute, as in the paper, but not the label.
    let label = rng.random_range(1..source.order);
    let mut others: Vec<usize> = (0..source.order).filter(|&column| column != label).collect();
    others.shuffle(&mut rng);
    let mut columns: Vec<_> = HadamardSource::attribute_columns(attributes)
        .into_iter()
        .zip(others)
        .map(|(name, column)| {
            let cell = |row| if source.noise { sign(rng.random()) } else { sylvester(row, column) };
            Column::new(name, Values::Number((0..source.order).map(cell).collect()))
        })
        .collect();
    let labels = (0..source.order).map(|row| sylvester(row, label)).collect();
    columns.push(Column::new(HadamardSource::LABEL, Values::Number(labels)));
    Table { columns }
}

/// H₂ₙ = [H H; H −H], so the sign flips once for each bit that the row and the column share.
fn sylvester(row: usize, column: usize) -> f64 {
    sign((row & column).count_ones().is_multiple_of(2))
}

fn sign(is_positive: bool) -> f64 {
    if is_positive { 1.0 } else { -1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The dot product of each column with each later one.
    fn products(noise: bool) -> Vec<f64> {
        let table = table(
            &HadamardSource { order: 32, attributes: vec![31], replicates: 1, noise },
            31,
            Seed::new(1),
        );
        let columns: Vec<_> = table.columns.iter().map(|column| column.values.numbers().unwrap()).collect();
        let pairs = (0..32).flat_map(|a| (a + 1..32).map(move |b| (a, b)));
        pairs.map(|(a, b)| columns[a].iter().zip(columns[b]).map(|(a, b)| a * b).sum()).collect()
    }

    #[test]
    fn all_columns_are_orthogonal_and_the_controls_are_not() {
        assert!(products(false).iter().all(|&product| product == 0.0));
        assert!(products(true).iter().filter(|&&product| product != 0.0).count() > 300);
    }
}
