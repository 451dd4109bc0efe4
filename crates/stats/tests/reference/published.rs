//! The worked examples of Demšar (2006), and of García and Herrera (2008).

use stats::Ranking;

/// Ranks a table with a row for each task. A `sign` of −1 makes lower better.
fn ranking(csv: &str, sign: f64) -> Ranking {
    let cells =
        |line: &str| line.split(',').skip(1).map(|cell| sign * cell.parse::<f64>().unwrap()).collect();
    let rows: Vec<Vec<f64>> = csv.lines().skip(1).map(cells).collect();
    let scores: Vec<Vec<_>> = (0..rows[0].len()).map(|j| rows.iter().map(|row| row[j]).collect()).collect();
    Ranking::new(&scores, 0.05).unwrap()
}

#[test]
fn demsars_ranks_give_his_figures() {
    let ranking = ranking(include_str!("../../../../data/published/demsar2006_ranks.csv"), -1.0);
    assert_eq!(format!("{:.3?}", ranking.mean_ranks), "[3.143, 2.000, 2.893, 1.964]");
    let dunn = ranking.bonferroni_dunn(0, 1).effect;
    let figures = [
        ranking.uncorrected(),
        ranking.iman_davenport().statistic,
        ranking.critical_difference,
        dunn.interval.unwrap().1 - dunn.value,
    ];
    // Demšar prints the last, 2.394 × 0.488 = 1.168, as 1.16.
    assert_eq!(format!("{figures:.2?}"), "[9.28, 3.69, 1.25, 1.17]");
}

#[test]
fn demsars_rounded_aucs_need_the_tie_correction() {
    let ranking = ranking(include_str!("../../../../data/published/demsar2006_auc.csv"), 1.0);
    assert_eq!(format!("{:.3?}", [ranking.uncorrected(), ranking.friedman().statistic]), "[9.857, 10.952]");
}

#[test]
fn garcia_and_herreras_accuracies_give_their_figures() {
    let ranking = ranking(include_str!("../../../../data/published/garcia_herrera2008_accuracy.csv"), 1.0);
    let figures = [ranking.uncorrected(), ranking.friedman().statistic, ranking.iman_davenport().statistic];
    assert_eq!(format!("{figures:.3?}"), "[39.647, 39.913, 14.309]");
}
