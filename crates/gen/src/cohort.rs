//! A synthetic cohort of infected patients. Ilgi, Gemikonakli and Ever (2021) give no data, so the
//! effects here are made up, and known: they show what each test should and should not find.

use crate::Run;
use artifact::Output;
use artifact::records::{Truth, table_path};
use error::Result;
use frame::{Column, Table, Values};
use pipeline::CohortSource;
use rand::RngExt;
use rand_distr::{Poisson, StandardNormal};
use seed::{Rng, Seed};

/// Each age group's name, its oldest age, and its women's mean number of contacts.
const AGE_GROUPS: [(&str, f64, f64); 3] = [("18-39", 39.0, 5.0), ("40-64", 64.0, 4.0), ("65+", 89.0, 2.5)];

/// Writes every cohort, and returns each one's ceiling.
pub(crate) fn run(run: &Run, output: &Output) -> Result<Vec<Truth>> {
    let write = |cohort: &CohortSource| {
        let patients = simulate(cohort, run.seed().child("cohort").child(&cohort.name));
        output.write_table(&table_path(&cohort.name), &table(&patients))?;
        // No classifier does better than one that knows each patient's risk.
        let right: f64 = patients.iter().map(|patient| patient.risk.max(1.0 - patient.risk)).sum();
        Ok(Truth {
            task: cohort.name.clone(),
            quantity: "ceiling".into(),
            value: right / patients.len() as f64,
        })
    };
    run.settings.cohort.iter().map(write).collect()
}

fn simulate(cohort: &CohortSource, seed: Seed) -> Vec<Patient> {
    let mut rng = seed.rng();
    (0..cohort.patients).map(|_| Patient::draw(cohort, &mut rng)).collect()
}

struct Patient {
    is_male: bool,
    age: f64,
    age_group: &'static str,
    month: f64,
    contacts: f64,
    /// The cycle threshold of the first swab: lower means more virus.
    ct: f64,
    /// Two tests of a later swab.
    pcr: bool,
    antigen: bool,
    /// The chance of infecting a contact.
    risk: f64,
    transmitted: bool,
}

impl Patient {
    /// Sex and age act through contacts alone, and the month acts on nothing.
    fn draw(cohort: &CohortSource, rng: &mut Rng) -> Self {
        let is_male = rng.random_bool(0.5);
        let age = f64::from(rng.random_range(18..=89_u32));
        let (age_group, _, contacts) = AGE_GROUPS[AGE_GROUPS.partition_point(|group| group.1 < age)];
        let contacts = Poisson::new(contacts * if is_male { cohort.contact_ratio } else { 1.0 });
        let contacts: f64 = rng.sample(contacts.expect("the mean is positive"));
        let ct = (250.0 + 50.0 * rng.sample::<f64, _>(StandardNormal)).round() / 10.0;
        let risk = logistic(0.45 * (contacts - 4.5) + 0.25 * (25.0 - ct));
        Self {
            is_male,
            age,
            age_group,
            month: rng.random_range(1..=cohort.months) as f64,
            contacts,
            ct,
            pcr: rng.random_bool(logistic(0.4 * (31.0 - ct))),
            antigen: rng.random_bool(logistic(0.4 * (27.0 - ct))),
            risk,
            transmitted: rng.random_bool(risk),
        }
    }
}

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-x))
}

fn table(patients: &[Patient]) -> Table {
    let number = |name, cell: fn(&Patient) -> f64| {
        Column::new(name, Values::Number(patients.iter().map(cell).collect()))
    };
    let text = |name, cell: fn(&Patient) -> &'static str| {
        Column::new(name, Values::text(patients.iter().map(|patient| Some(cell(patient)))))
    };
    fn yes_or_no(is_so: bool) -> &'static str {
        if is_so { "yes" } else { "no" }
    }
    let columns = vec![
        text("sex", |patient| if patient.is_male { "male" } else { "female" }),
        number("age", |patient| patient.age),
        text("age_group", |patient| patient.age_group),
        number("month", |patient| patient.month),
        number("contacts", |patient| patient.contacts),
        number("ct", |patient| patient.ct),
        text("pcr", |patient| yes_or_no(patient.pcr)),
        text("antigen", |patient| yes_or_no(patient.antigen)),
        text(CohortSource::TARGET, |patient| yes_or_no(patient.transmitted)),
    ];
    Table { columns }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sexes_differ_in_contacts_by_the_ratio_and_not_in_viral_load() {
        let patients = simulate(&CohortSource { patients: 40_000, ..CohortSource::default() }, Seed::new(1));
        let ratio = |cell: fn(&Patient) -> f64| {
            let [men, women] = [true, false].map(|is_male| {
                let values: Vec<_> = patients.iter().filter(|one| one.is_male == is_male).map(cell).collect();
                values.iter().sum::<f64>() / values.len() as f64
            });
            men / women
        };
        assert!((ratio(|patient| patient.contacts) - 1.3).abs() < 0.03);
        assert!((ratio(|patient| patient.ct) - 1.0).abs() < 0.01);
    }
}
