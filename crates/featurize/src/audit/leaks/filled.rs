//! Missing values that were filled in with the mean or the median of each row's class.
//!
//! Such a value is a spike at the centre of its class, and nearly all its rows have that class, while the values on
//! either side are shared with the others. A model reads the label off it, which no new row will allow.

use stats::describe::{mean, sorted, standard_deviation};
use stats::distribution::binomial_tail;

use crate::audit::likeness::evenly_spaced;
use crate::audit::thresholds::{ALPHA, CENTRE_WIDTH, FILLED_ODDS, FILLED_SPIKE, MIN_SERIAL_VALUES};
use crate::labels::Labels;
use crate::levels::share;

/// A longer column is judged on this many rows.
const EXAMINED_ROWS: usize = 10_000;
/// A spike's labels are set against those of at least this many rows on each side.
const ADJACENT_ROWS: usize = 30;

/// A cell and its row's class.
#[derive(Clone, Copy)]
struct LabelledValue {
    value: f64,
    class: u32,
}

/// Finds the values with which a column was filled, judging on `independent` rows. The test is one of `tests`.
pub fn values(numbers: &[f64], labels: &Labels, independent: &[u32], tests: usize) -> Vec<f64> {
    let cell = |&row: &u32| LabelledValue { value: numbers[row as usize], class: labels.codes[row as usize] };
    let mut cells: Vec<LabelledValue> =
        evenly_spaced(independent, EXAMINED_ROWS).map(cell).filter(|cell| cell.value.is_finite()).collect();
    cells.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
    let runs: Vec<&[LabelledValue]> = cells.chunk_by(|a, b| a.value == b.value).collect();
    if runs.len() < MIN_SERIAL_VALUES {
        return Vec::new();
    }
    // A floor or a ceiling is often the commonest value of all.
    let mut spikes = spikes(&runs[1..runs.len() - 1], labels.classes.len());
    spikes.retain(|&spike| is_central(spike, &cells));
    let mut values = sorted(spikes.iter().map(|spike| spike.value).collect());
    values.dedup();
    // One class may have a common value of its own. Filling gives one to each.
    let alpha = ALPHA / (tests * spikes.len().max(1)) as f64;
    let is_filled = values.len() >= 2 && spikes.iter().any(|&spike| marks_its_class(spike, &cells, alpha));
    if is_filled { values } else { Vec::new() }
}

fn count(cells: &[LabelledValue], class: u32) -> usize {
    cells.iter().filter(|cell| cell.class == class).count()
}

/// Lists each class's commonest value, where that is far commoner than the next.
fn spikes(runs: &[&[LabelledValue]], classes: usize) -> Vec<LabelledValue> {
    #[derive(Clone, Copy, Default)]
    struct Mode {
        value: f64,
        count: usize,
        next_count: usize,
    }
    let mut modes = vec![Mode { count: 1, ..Mode::default() }; classes];
    for run in runs.iter().filter(|run| run.len() > 1) {
        for class in frame::groups::distinct(run.iter().map(|cell| cell.class)) {
            let (mode, count) = (&mut modes[class as usize], count(run, class));
            if count > mode.count {
                *mode = Mode { value: run[0].value, count, next_count: mode.count };
            } else {
                mode.next_count = mode.next_count.max(count);
            }
        }
    }
    let is_spike = |(mode, _): &(Mode, u32)| mode.count > FILLED_SPIKE * mode.next_count.max(1);
    modes
        .into_iter()
        .zip(0..)
        .filter(is_spike)
        .map(|(mode, class)| LabelledValue { value: mode.value, class })
        .collect()
}

/// Whether a spike lies at the median or the mean of the other values of its class.
fn is_central(spike: LabelledValue, cells: &[LabelledValue]) -> bool {
    let others = cells.iter().filter(|cell| cell.class == spike.class && cell.value != spike.value);
    let others: Vec<f64> = others.map(|cell| cell.value).collect();
    let share_below = share(others.partition_point(|&value| value < spike.value), others.len());
    others.len() > 1
        && ((share_below - 0.5).abs() <= CENTRE_WIDTH
            || (spike.value - mean(&others)).abs() <= CENTRE_WIDTH * standard_deviation(&others))
}

/// Whether the rows with a spike's value have its class far more often than the rows on either side do.
fn marks_its_class(spike: LabelledValue, cells: &[LabelledValue], alpha: f64) -> bool {
    let start = cells.partition_point(|cell| cell.value < spike.value);
    let end = cells.partition_point(|cell| cell.value <= spike.value);
    let width = ADJACENT_ROWS.max((end - start) / 2);
    let (at, around) =
        (&cells[start..end], &cells[start.saturating_sub(width)..cells.len().min(end + width)]);
    let own = count(at, spike.class);
    // Laplace's rule keeps both shares off 0 and 1.
    let share_at = share(own + 1, at.len() + 2);
    let share_beside = share(count(around, spike.class) - own + 1, around.len() - at.len() + 2);
    let odds = |share: f64| share / (1.0 - share);
    odds(share_at) >= FILLED_ODDS * odds(share_beside)
        && binomial_tail(own, at.len(), share_beside).value() < alpha
}
