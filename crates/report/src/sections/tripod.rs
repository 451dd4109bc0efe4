//! The topics of the TRIPOD+AI checklist, in our own words: what this run answers, and what its author must add.

use artifact::records::{SampleSize, Subgroup};
use error::Result;

use super::citations::COLLINS;
use crate::document::{Block, Section, Table};
use crate::results::TaskResults;

pub fn section(task: &TaskResults) -> Result<Section> {
    let section = Section::new("Reporting checklist");
    if task.task.positive.is_none() || task.task.synthetic {
        return Ok(section);
    }
    let when = |holds: bool, text: &'static str| if holds { text } else { "" };
    let (is_external, has_subgroups) = (task.task.external_rows > 0, !task.read::<Subgroup>()?.is_empty());
    let has_sizes = !task.read::<SampleSize>()?.is_empty();
    #[rustfmt::skip]
    let items = [
        ("1, 2", "Title and abstract", "Verdict: the model and its expected score", "Write both, naming the population and the outcome"),
        ("3, 4", "Background and aims", "", "The clinical need, the intended use and users, known inequalities"),
        ("5", "Sources of data", "", "Where and when the rows were collected, and why they represent the population"),
        ("6", "Participants", "", "The setting, who was eligible, and any treatment"),
        ("7", "Preparing the data", "Findings and Methods: what was checked, dropped and transformed", "Whatever was done before the table was read"),
        ("8", "Outcome", "Methods: its column and its positive class", "Its definition and timing, who assessed it, and whether blind"),
        ("9", "Predictors", "Data: the columns used and those set aside", "Why these, how and when they were measured, and whether blind"),
        ("10", "Sample size", when(has_sizes, "Sample size: Riley's criteria, after the event"), "How the size was decided beforehand"),
        ("11", "Missing values", "Data: their counts. Methods: their imputation", "Why values are missing"),
        ("12", "Analysis", "Methods: splits, models, tuning, metrics and intervals", "Why these, and any analysis made elsewhere"),
        ("13", "Class imbalance", "Methods: any weights or costs", "Any resampling before the table was read"),
        ("14", "Fairness", when(has_subgroups, "Subgroups: scores within each"), "Which groups matter, and what was done about differences"),
        ("15", "The model's output", "Performance: the threshold, and how it was set", "Why that threshold suits the decision"),
        ("16", "Development against evaluation data", when(is_external, "External validation: the tables side by side"), if is_external { "Differences in setting, eligibility and measurement" } else { "That there was no external evaluation" }),
        ("17", "Ethics", "", "Approval and consent"),
        ("18", "Open science", "Methods: the version, the seed and the command", "Funding, conflicts, protocol, registration, and access to data and code"),
        ("19", "Patient and public involvement", "", "What there was, or that there was none"),
        ("20", "Who was studied", "Data: the flow of rows and their characteristics", "Exclusions before the table was made, and follow-up"),
        ("21", "Numbers in each analysis", "Data: the rows and events", ""),
        ("22", "The full model", "The run folder holds the saved model", "How others can get it"),
        ("23", "Performance", "Performance and Curves: discrimination, calibration and net benefit", when(!has_subgroups, "Scores in key subgroups")),
        ("24", "Updating", "", "Any updating of the model; this run made none"),
        ("25 to 27", "Discussion", "", "Interpretation, limitations, and use in practice"),
    ];
    let table = Table::of("tripod-ai", "TRIPOD+AI's topics, and where this report speaks to them.", &items)
        .column("Item", |item| item.0)
        .column("Topic", |item| item.1)
        .column("This report gives", |item| item.2)
        .column("The author must add", |item| item.3)
        .notes([COLLINS.entry]);
    let caution = "A help in filling in the TRIPOD+AI checklist for a clinical prediction model. It is our summary, not the \
                   checklist, and does not make a paper comply with it.";
    Ok(section
        .with(Block::Paragraph(caution.into()))
        .with(Section::new("What the run answers, and what it cannot").with(table)))
}
