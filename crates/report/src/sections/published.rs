//! A paper's tables, with each published figure beside the one that this run reproduced.

use artifact::records::Published;
use error::Result;

use crate::document::{Block, Cell, Section, Table, Tone};
use crate::results::Results;
use crate::words::{P, Style, capitalised, count, listed, stopped};
use frame::groups::{distinct, grouped};

/// Pairs of columns in one table. More would not fit a sheet of paper.
const PAIRS: usize = 4;

pub fn tables(results: &Results) -> Result<Section> {
    let published = results.run.read::<Published>()?;
    let mut section = Section::new("Against the paper");
    for (_, all) in grouped(&published, |cell| &*cell.table) {
        let layout = Layout::of(&all);
        for (part, headings) in distinct(all.iter().map(|cell| layout.across(cell))).chunks(PAIRS).enumerate()
        {
            let cells: Vec<_> =
                all.iter().copied().filter(|cell| headings.contains(&layout.across(cell))).collect();
            section.add(side_by_side(results, layout, &cells, name_and_caption(&all, part)));
        }
    }
    Ok(section.introduced("Each figure that the paper gives stands beside the one from this run."))
}

/// What runs down a table; the rest runs across.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Models,
    Tasks,
    Quantities,
}

impl Layout {
    /// The longer list runs down.
    fn of(cells: &[&Published]) -> Self {
        let quantities = distinct(cells.iter().map(|cell| &cell.quantity)).len();
        if quantities == 1 && cells.iter().any(|cell| cell.model.is_some()) {
            Self::Models
        } else if quantities > distinct(cells.iter().map(|cell| subject(cell))).len().max(PAIRS) {
            Self::Quantities
        } else {
            Self::Tasks
        }
    }

    fn title(self) -> &'static str {
        ["Model", "Task", "Quantity"][self as usize]
    }

    /// A row's name, and its model where that needs a column of its own.
    fn down(self, cell: &Published) -> (&str, Option<&str>) {
        match self {
            Self::Models => (cell.model.as_deref().unwrap_or_default(), None),
            Self::Tasks => (&cell.task, cell.model.as_deref()),
            Self::Quantities => (&cell.quantity, None),
        }
    }

    fn across(self, cell: &Published) -> String {
        match self {
            Self::Models => cell.task.clone(),
            Self::Tasks => cell.quantity.clone(),
            Self::Quantities => subject(cell),
        }
    }
}

fn subject(cell: &Published) -> String {
    cell.model.as_ref().map_or_else(|| cell.task.clone(), |model| format!("{}, {model}", cell.task))
}

fn agreement(cells: &[&Published]) -> String {
    let judged: Vec<_> = cells.iter().filter_map(|cell| cell.agrees).collect();
    let agreeing = judged.iter().filter(|agrees| **agrees).count();
    match judged.len() {
        0 => String::new(),
        all => {
            format!(" {} of {} comparable figures agree within their tolerance.", count(agreeing), count(all))
        }
    }
}

fn side_by_side(
    results: &Results,
    layout: Layout,
    cells: &[&Published],
    (name, caption): (String, String),
) -> Block {
    let reasons = distinct(cells.iter().filter_map(|cell| cell.note.as_deref()));
    let notes: Vec<_> = reasons.into_iter().zip(('a'..='z').cycle()).collect();
    let paper = |cell: &Published| {
        let note = notes.iter().find(|(reason, _)| Some(*reason) == cell.note.as_deref());
        let mark = note.map(|(_, letter)| letter.to_string()).unwrap_or_default();
        number(results, cell, cell.published).toned(Tone::Muted, note.is_some()).marked(mark)
    };
    let ours = |cell: &Published| match cell.agrees {
        Some(false) => number(results, cell, cell.reproduced).toned(Tone::Flagged, true).marked("†"),
        _ => number(results, cell, cell.reproduced),
    };
    let ceiling = |cell: &Published| number(results, cell, cell.ceiling);

    let mut rows = grouped(cells.iter().copied(), |cell| layout.down(cell));
    // With models down the side, the ceilings make a last row, which has no cells of its own.
    if layout == Layout::Models && cells.iter().any(|cell| cell.ceiling.is_some()) {
        rows.push((("ceiling", None), Vec::new()));
    }
    let mut table = Table::of(name, caption, &rows)
        .marking(|(_, row)| row.is_empty())
        .column(layout.title(), |((name, _), row)| Cell::from(*name).toned(Tone::Strong, row.is_empty()))
        .column("Model", |((_, model), _)| *model);
    for (heading, column) in grouped(cells.iter().copied(), |cell| layout.across(cell)) {
        let find = |down| column.iter().copied().find(|cell| layout.down(cell) == down);
        let group = title(results, &heading);
        table = table
            .column_under(&group, "paper", |(down, _)| find(*down).map(paper))
            .column_under(&group, "this run", |(down, row)| match row.as_slice() {
                [] => Some(ceiling(column[0]).toned(Tone::Strong, true)),
                _ => find(*down).map(ours),
            })
            .column_under(&group, "ceiling", |(down, _)| {
                find(*down).filter(|_| layout != Layout::Models).map(ceiling)
            });
    }
    let differs = cells.iter().any(|cell| cell.agrees == Some(false));
    table
        .notes(tolerances(results, cells))
        .notes(notes.iter().map(|(reason, letter)| format!("({letter}) {}", stopped(&capitalised(reason)))))
        .notes(differs.then_some("(†) Further from the paper than its tolerance."))
        .into()
}

/// Says how far a figure may lie from the paper's and still agree.
fn tolerances(results: &Results, cells: &[&Published]) -> Option<String> {
    let judged = cells.iter().filter(|cell| cell.tolerance.is_some());
    let describe = |(quantity, cells): (&str, Vec<&&Published>)| {
        let (least, greatest) = crate::figure::extent(cells.iter().filter_map(|cell| cell.tolerance));
        let (scale, unit) =
            if results.style(quantity) == Style::Percent { (100.0, " points") } else { (1.0, "") };
        let sizes = distinct([least, greatest].map(|size| Style::General.show(scale * size))).join(" to ");
        format!("{sizes}{unit} for {}", results.label(quantity))
    };
    let each: Vec<_> = grouped(judged, |cell| &*cell.quantity).into_iter().map(describe).collect();
    (!each.is_empty()).then(|| format!("The tolerance is {}.", listed(&each)))
}

/// `Table 3: accuracy` is filed as `published-table-3`.
fn name_and_caption(cells: &[&Published], part: usize) -> (String, String) {
    let table = &cells[0].table;
    let words: Vec<_> =
        table.split(':').take(1).flat_map(str::split_whitespace).map(str::to_lowercase).collect();
    let name = format!("published-{}", words.join("-"));
    match part {
        0 => (name, stopped(table) + &agreement(cells)),
        _ => (format!("{name}-part-{}", part + 1), format!("{table}, continued.")),
    }
}

fn title(results: &Results, heading: &str) -> String {
    match heading {
        "tp" => "True positives".into(),
        "fn" => "False negatives".into(),
        "fp" => "False positives".into(),
        "tn" => "True negatives".into(),
        _ if results.metric(heading).is_some() => results.heading(heading),
        _ => heading.into(),
    }
}

fn number(results: &Results, cell: &Published, value: Option<f64>) -> Cell {
    match &*cell.quantity {
        // A paper that prints p as 0 has rounded it, and is quoted as it stands.
        "p" if value.is_some_and(|p| p > 0.0) => value.map(P::new).into(),
        quantity if results.metric(quantity).is_some() => Cell::number(value, results.style(quantity)),
        _ if cell.published.is_some_and(|value| value.fract() != 0.0) => {
            Cell::number(value, Style::Decimals(if cell.quantity == "t" { 3 } else { 4 }))
        }
        _ => Cell::number(value, Style::General),
    }
}
