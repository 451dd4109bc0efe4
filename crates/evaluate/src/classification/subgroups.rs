//! The leading models' scores within the subgroups of the columns in `evaluate.by`.

use crate::Run;
use artifact::records::Subgroup;
use error::Result;
use rayon::prelude::*;
use stats::metrics::{Metric, Scorer};

use crate::analysis::strata::Strata;
use crate::out_of_fold::OutOfFold;
use crate::scores::ScoreColumns;

pub(crate) fn scores(run: &Run, main: &OutOfFold, leading: &[usize]) -> Result<Vec<Subgroup>> {
    let settings = &run.settings.evaluate;
    if settings.by.is_empty() {
        return Ok(Vec::new());
    }
    let table = run.read_columns(&main.task.features_path(), |name| {
        settings.by.iter().any(|by| frame::find_name(by, [name]).is_some())
    })?;
    let labelled: Vec<_> = (0..main.task.rows as u32).collect();
    let mut rows = Vec::new();
    for column in
        settings.by.iter().filter_map(|name| Some(&table.columns[frame::find_name(name, table.names())?]))
    {
        let Strata { names, codes } = Strata::of(&column.values.take(&labelled));
        let mut places = vec![Vec::new(); names.len()];
        main.design.rows.iter().zip(0..).for_each(|(&row, place)| places[codes[row as usize]].push(place));
        let levels = names.par_iter().zip(places).filter(|(_, places)| !places.is_empty());
        rows.par_extend(levels.flat_map_iter(|(level, places)| {
            let subgroup =
                Subgroup { column: column.name.clone(), level: level.clone(), ..Subgroup::default() };
            within(main, leading, &places, &subgroup, settings.alpha)
        }));
    }
    Ok(rows)
}

/// The scores on the predictions at these places.
fn within(
    main: &OutOfFold,
    leading: &[usize],
    places: &[u32],
    subgroup: &Subgroup,
    alpha: f64,
) -> Vec<Subgroup> {
    let design = main.design.take(places);
    let confidence = design.units.confidence(alpha);
    let mut rows = Vec::new();
    for (model, predicted) in main.predictions().filter(|(model, _)| leading.contains(model)) {
        let predicted = predicted.take(places);
        let scorer = Scorer::new(&design, &predicted);
        rows.extend(Metric::ALL.iter().map(|&metric| {
            let ScoreColumns { value, low, high } =
                ScoreColumns::new(&confidence, metric, scorer.score(metric).ok());
            let (task, model, metric) = (main.task.task.clone(), main.name(model).into(), metric.name.into());
            Subgroup {
                task,
                model,
                rows: design.units.distinct_rows(),
                metric,
                value,
                low,
                high,
                ..subgroup.clone()
            }
        }));
    }
    rows
}
