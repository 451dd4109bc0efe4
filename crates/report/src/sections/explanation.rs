//! What the winner relies on, and a simple model that does as well.

use artifact::privacy::MIN_PEOPLE;
use artifact::records::{
    Coefficient, ColumnSelection, Dependence, Importance, OddsRatio, SavedMember, TreeNode,
};
use error::Result;

use super::levels::Levels;
use crate::document::{Block, Cell, Figure, Section, Table, Tone};
use crate::figure::{self, Axis, Estimate, Mark, Pen, Plot, Series};
use crate::results::TaskResults;
use crate::words::{Interval, P, Style, clipped, counted};
use frame::groups::grouped;

/// The most lines in a figure of named estimates.
const MAX_LINES: usize = 15;

pub fn importance(task: &TaskResults) -> Result<Section> {
    let (importance, dependence) = (task.read::<Importance>()?, task.read::<Dependence>()?);
    let mut section = Section::new("Importance");
    let mut ranked: Vec<_> = importance.iter().collect();
    ranked.sort_by(|a, b| b.importance.total_cmp(&a.importance));
    if let Some(Importance { model, metric, .. }) = ranked.first() {
        let (label, style) = (task.results.label(metric), task.results.style(metric));
        let estimate = |row: &&Importance| Estimate {
            label: row.column.clone(),
            value: row.importance,
            interval: row.low.zip(row.high),
            is_marked: row.stands_out || row.low.is_none(),
        };
        let estimates: Vec<_> = ranked.iter().take(MAX_LINES).map(estimate).collect();
        let marks = match (ranked[0].low, ranked.iter().any(|row| row.stands_out)) {
            (None, _) => "",
            (Some(_), true) => {
                " The bars are 95% intervals, and a filled point stands out from what luck would give."
            }
            (Some(_), false) => {
                " The bars are 95% intervals. No column stands out from what luck would give."
            }
        };
        let caption = format!(
            "How much worse the {label} of {model} gets on held-out rows when a column is shuffled.{marks} Columns \
             that carry the same information hide each other's worth."
        );
        let drawing = figure::intervals(&estimates, &format!("Loss of {label}"), style, Some(0.0));
        section.add(Figure::new("importance", caption, drawing));
        let table = Table::of(
            "importances",
            format!("Permutation importance for {model}, as a loss of {label}."),
            &ranked,
        )
        .column("Column", |row| Cell::from(&*row.column))
        .column("Importance", |row| Cell::number(row.importance, Style::Decimals(4)))
        .column("Low", |row| Cell::number(row.low, Style::Decimals(4)))
        .column("High", |row| Cell::number(row.high, Style::Decimals(4)));
        section.add(Section::new("Importance as a table").with(table));
    }
    members(task)?.into_iter().chain(selections(task)?).for_each(|table| section.add(table));
    let levels = Levels::of(task)?;
    let is_shown =
        |point: &&Dependence| point.level.as_ref().is_none_or(|level| levels.is_common(&point.column, level));
    let columns = grouped(dependence.iter().filter(is_shown), |point| &*point.column);
    section.add(
        columns.iter().take(6).filter_map(|(_, points)| partial_dependence(task, points)).collect::<Vec<_>>(),
    );
    Ok(section)
}

/// What the saved model is made of, if it is the ensemble.
fn members(task: &TaskResults) -> Result<Option<Block>> {
    let members = task.read::<SavedMember>()?;
    Ok(members.iter().any(|member| member.member != member.model).then(|| {
        Table::of("ensemble-members", "The members of the saved ensemble.", &members)
            .column("Member", |row| Cell::from(&*row.member))
            .column("Weight", |row| Cell::number(row.weight, Style::Decimals(2)))
            .into()
    }))
}

/// How often each column was among the best, where only those were kept.
fn selections(task: &TaskResults) -> Result<Option<Block>> {
    const MAX_ROWS: usize = 40;
    let selections = task.read::<ColumnSelection>()?;
    Ok(selections.first().map(|first| {
        let caption = format!(
            "The columns that were selected most often, in {} training sets. {} columns were selected at least once.",
            first.splits,
            selections.len()
        );
        Table::of("selected-columns", caption, &selections[..selections.len().min(MAX_ROWS)])
            .column("Column", |row| Cell::from(&*row.column))
            .column("Selected", |row| Cell::number(row.chosen as f64 / row.splits as f64, Style::Percent)).into()
    }))
}

fn partial_dependence(task: &TaskResults, points: &[&Dependence]) -> Option<Figure> {
    let Dependence { model, column, level, .. } = points.first()?;
    let is_shown =
        |point: &&Dependence| task.task.positive.as_ref().is_none_or(|class| *class == point.class);
    let mut classes = grouped(points.iter().copied().filter(is_shown), |point| &*point.class);
    let swing = |points: &[&Dependence]| {
        let (least, greatest) = figure::extent(points.iter().map(|point| point.probability));
        greatest - least
    };
    let (all, room) = (classes.len(), if level.is_some() { 1 } else { Pen::SERIES.len() });
    let mut caption = format!("Partial dependence of {model} on {}", clipped(column, 80));
    if all > room {
        classes.sort_by(|a, b| swing(&b.1).total_cmp(&swing(&a.1)));
        classes.truncate(room);
        caption += &format!(", for the {} that it moves most", if room == 1 { "class" } else { "classes" });
    }
    let label = match classes.as_slice() {
        [] => return None,
        [(class, _)] => format!("Probability of {class}"),
        _ => "Probability".into(),
    };
    let drawing = if level.is_some() {
        let estimate = |point: &&Dependence| {
            Some(Estimate {
                label: point.level.clone()?,
                value: point.probability,
                interval: None,
                is_marked: true,
            })
        };
        let estimates: Vec<_> = classes[0].1.iter().filter_map(estimate).take(MAX_LINES).collect();
        figure::intervals(&estimates, &label, Style::General, Some(0.0))
    } else {
        let line = |((class, points), pen): (&(&str, Vec<&Dependence>), Pen)| {
            let points = points.iter().filter_map(|point| Some((point.value?, point.probability)));
            Series::new(if all > 1 { *class } else { "" }, points, pen, Mark::Line)
        };
        let series: Vec<_> = classes.iter().zip(Pen::SERIES).map(line).collect();
        let drawn = || series.iter().flat_map(|series| &series.points);
        let x = Axis::over(column, drawn().map(|point| point.0), Style::General);
        let y = Axis::over(label, drawn().map(|point| point.1).chain([0.0]), Style::General).rounded();
        Plot { x, y, series }.draw()
    };
    Some(Figure::new(format!("dependence-{column}"), caption + ".", drawing))
}

pub fn odds_ratios(task: &TaskResults) -> Result<Section> {
    let (ratios, mut section) = (task.read::<OddsRatio>()?, Section::new("Odds ratios"));
    let (Some(first), Some(positive)) = (ratios.first(), &task.task.positive) else { return Ok(section) };
    let caption = format!(
        "Adjusted odds ratios for {} = {positive}, from one unpenalised logistic regression on the {} with no missing value.",
        task.task.target,
        counted(first.rows, "row")
    );
    let against = |row: &OddsRatio| {
        ratios.iter().find(|other| other.column == row.column && other.reference)?.level.as_ref()
    };
    let comparison = |row: &OddsRatio| match row.level.as_ref().zip(against(row)) {
        Some((level, _)) if row.reference => format!("{level} (reference)"),
        Some((level, reference)) => format!("{level} against {reference}"),
        None => "one unit more".into(),
    };
    let style = |row: &OddsRatio| match row.low.zip(row.high) {
        Some((low, high)) if high - low < 0.01 || low < 0.01 || high > 1e3 => Style::General,
        Some((low, high)) if high - low < 0.1 => Style::Decimals(3),
        _ => Style::Decimals(2),
    };
    let is_unknown = |row: &OddsRatio| !row.reference && row.ratio.is_none();
    let table = Table::of("odds-ratios", caption, &ratios)
 .column("Predictor", |row| Cell::from(&*row.column))
 .column("Comparison", |row| Cell::from(comparison(row)).toned(Tone::Muted, row.reference))
 .column("Odds ratio", |row| Cell::number(row.ratio, style(row)).marked(if is_unknown(row) { "a" } else { "" }))
 .column(&task.results.interval(), |row| Cell::range(Interval::new(row.ratio, row.low, row.high), style(row)))
 .column("p", |row| row.p.map(P::floored))
 .notes(["Each ratio holds the other predictors fixed. It describes an association in these rows, not a cause, and \
        need not be how the leading model works. Predictors that are mostly missing, or that name people, are left out."])
 .notes(task.task.group.as_ref().map(|group| format!("The intervals are cluster-robust, by {group}.")))
 .notes(ratios.iter().any(is_unknown).then_some("(a) No estimate: other predictors determine this term, or it separates the classes."));
    section.add(if ratios.len() <= 24 {
        table.into()
    } else {
        Block::from(Section::new("The odds ratios").with(table))
    });
    Ok(section)
}

pub fn simple_model(task: &TaskResults) -> Result<Section> {
    let (levels, coefficients) = (Levels::of(task)?, task.read::<Coefficient>()?);
    let mut nodes = task.read::<TreeNode>()?.to_vec();
    for condition in nodes.iter_mut().filter_map(|node| node.condition.as_mut()) {
        *condition = levels.masked(condition).unwrap_or_else(|| condition.clone());
    }
    let mut section = Section::new("A simple model");
    let folded = |rows: usize, title: String, table: Block| match rows {
        0..=20 => table,
        _ => Section::new(title).with(table).into(),
    };
    for (model, rows) in grouped(coefficients.iter(), |row| &*row.model) {
        section.add(folded(
            rows.len(),
            format!("The coefficients of {model}"),
            weights(model, &rows, &levels),
        ));
    }
    for (model, nodes) in grouped(nodes.iter(), |node| &*node.model) {
        section.add(folded(nodes.len(), format!("The rules of {model}"), tree(model, &nodes)));
    }
    Ok(section
        .introduced("A model that can be read and cannot be told apart from the leader, fitted on all rows."))
}

fn weights(model: &str, coefficients: &[&Coefficient], levels: &Levels) -> Block {
    const MAX_CLASSES: usize = 8;
    let (terms, withheld): (Vec<_>, Vec<_>) = grouped(coefficients.iter().copied(), |row| &*row.term)
        .into_iter()
        .partition(|(term, _)| levels.masked(term).is_none());
    let withheld = (!withheld.is_empty()).then(|| {
        format!("Left out: {} for levels that are rare or name people.", counted(withheld.len(), "term"))
    });
    let caption = format!("Coefficients of {model}, in log-odds per unit of each term.");
    let mut table =
        Table::of(format!("coefficients-{model}"), caption, &terms).column("Term", |(term, _)| *term);
    let classes = &terms[0].1;
    for Coefficient { class, .. } in classes.iter().take(MAX_CLASSES) {
        table = table.column_under("Class", class, |(_, rows)| {
            rows.iter()
                .find(|row| row.class == *class)
                .map(|row| Cell::number(row.coefficient, Style::General))
        });
    }
    let note = format!("The first {MAX_CLASSES} classes; refit/coefficients.parquet holds them all.");
    let has_levels = terms.iter().any(|(term, _)| term.contains(" = "));
    let levels = "Every level of a category has a coefficient, so the effect of one level against another is the difference of theirs.";
    table
        .notes((classes.len() > MAX_CLASSES).then_some(note))
        .notes(has_levels.then_some(levels))
        .notes(withheld)
        .into()
}

fn tree(model: &str, nodes: &[&TreeNode]) -> Block {
    const INDENT: &str = "\u{2003}";
    let caption = format!("The tree of {model}. Each rule narrows the one that it stands under.");
    Table::of(format!("rules-{model}"), caption, nodes)
        .marking(|node| node.leaf)
        .marked_rows("are leaves")
        .notes(nodes.iter().any(|node| node.pruned).then(|| {
            format!(
                "(…) The tree goes on here, in branches that would set apart fewer than {MIN_PEOPLE} people."
            )
        }))
        .column("Rule", |node| INDENT.repeat(node.depth) + node.condition.as_deref().unwrap_or("all rows"))
        .column("Predicts", |node| {
            Cell::from(&*node.predicted).toned(Tone::Muted, !node.leaf).marked(if node.pruned {
                "…"
            } else {
                ""
            })
        })
        .column("Rows", |node| node.rows)
        .column("Share right", |node| Cell::number(node.share, Style::Percent))
        .into()
}
