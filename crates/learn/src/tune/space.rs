//! A search space: settings as points of the unit cube.

use std::collections::BTreeMap;

use rand::RngExt;
use schemars::JsonSchema;
use seed::Rng;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::require;
use crate::{Error, Learner, Model, Result, Settings};

/// Where a coordinate rests while its setting has no effect.
const IDLE: f64 = 0.5;

/// One setting to vary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dimension {
    /// The setting's name. Dots lead into lists and tables: `hidden.0`.
    pub key: String,
    pub over: Domain,
    /// It is varied only while these earlier choices have one of the listed values.
    #[serde(default)]
    pub when: BTreeMap<String, Vec<Value>>,
    /// The number that the model's own value stands for, where that is a rule or unset.
    pub own: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Domain {
    Choices(Vec<Value>),
    Real([f64; 2]),
    /// Drawn evenly in the logarithm.
    LogReal([f64; 2]),
    Integer([f64; 2]),
    LogInteger([f64; 2]),
}

impl Domain {
    /// The number, or the index of the choice, at a coordinate.
    fn number(&self, unit: f64) -> f64 {
        let even = |[low, high]: [f64; 2]| low + unit * (high - low);
        let geometric = |ends: [f64; 2]| libm::exp(even(ends.map(libm::log))).clamp(ends[0], ends[1]);
        match self {
            Self::Choices(choices) => (unit * choices.len() as f64).floor().min(choices.len() as f64 - 1.0),
            Self::Real(ends) => even(*ends),
            Self::LogReal(ends) => geometric(*ends),
            Self::Integer(ends) => even(*ends).round(),
            Self::LogInteger(ends) => geometric(*ends).round(),
        }
    }

    /// The coordinate of a number, or of the index of a choice.
    fn unit(&self, number: f64) -> f64 {
        let along = |x: f64, [low, high]: [f64; 2]| {
            if high > low { ((x - low) / (high - low)).clamp(0.0, 1.0) } else { IDLE }
        };
        match self {
            Self::Choices(choices) => (number + 0.5) / choices.len() as f64,
            Self::Real(ends) | Self::Integer(ends) => along(number, *ends),
            Self::LogReal(ends) | Self::LogInteger(ends) => {
                along(libm::log(number.max(ends[0])), ends.map(libm::log))
            }
        }
    }

    fn value(&self, unit: f64) -> Value {
        let number = self.number(unit);
        match self {
            Self::Choices(choices) => choices[number as usize].clone(),
            Self::Real(_) | Self::LogReal(_) => json!(number),
            Self::Integer(_) | Self::LogInteger(_) => json!(number as i64),
        }
    }

    fn is_sound(&self) -> bool {
        match *self {
            Self::Choices(ref choices) => !choices.is_empty(),
            Self::Real([low, high]) | Self::Integer([low, high]) => low <= high && (high - low).is_finite(),
            Self::LogReal([low, high]) | Self::LogInteger([low, high]) => {
                0.0 < low && low <= high && high.is_finite()
            }
        }
    }
}

/// The dimensions, then a yes or no for each predictor whose use is searched.
pub(super) struct Space {
    dimensions: Vec<Dimension>,
    /// For each dimension, the earlier ones that it depends on, and the choices that switch it on.
    conditions: Vec<Vec<(usize, Vec<f64>)>>,
    predictors: usize,
}

impl Space {
    pub fn new(dimensions: Vec<Dimension>, predictors: usize) -> Result<Self> {
        let rule = "a range in tune.space must rise, from above 0 on a log scale, and a list of choices must have one";
        require(dimensions.iter().all(|dimension| dimension.over.is_sound()), rule)?;
        let condition = |place: usize, (key, values): (&String, &Vec<Value>)| {
            let earlier = dimensions[..place].iter().position(|other| other.key == *key);
            match earlier.map(|earlier| (earlier, &dimensions[earlier].over)) {
                Some((earlier, Domain::Choices(choices))) => Ok((
                    earlier,
                    (0..choices.len()).filter(|&i| values.contains(&choices[i])).map(|i| i as f64).collect(),
                )),
                _ => Err(Error::Setting(format!(
                    "`when` names `{key}`; it must name an earlier list of choices in tune.space"
                ))),
            }
        };
        let conditions = dimensions
            .iter()
            .enumerate()
            .map(|(place, dimension)| dimension.when.iter().map(|when| condition(place, when)).collect());
        Ok(Self { conditions: conditions.collect::<Result<_>>()?, dimensions, predictors })
    }

    /// Refuses a dimension that the model does not have, or whose ends or choices it does not take.
    pub fn check(&self, model: &Model) -> Result<()> {
        let mut rng = seed::Seed::new(0).rng();
        let mut corners = (0..64).map(|_| self.draw(&mut rng, Some(2)));
        corners.try_for_each(|point| self.model_at(&point, model)?.settings.check())
    }

    pub fn len(&self) -> usize {
        self.dimensions.len() + self.predictors
    }

    /// Whether a coordinate's values have no order.
    pub fn is_choice(&self, axis: usize) -> bool {
        self.dimensions.get(axis).is_none_or(|dimension| matches!(dimension.over, Domain::Choices(_)))
    }

    /// A random point, or a random node of a grid with so many values of each number.
    pub fn draw(&self, rng: &mut Rng, grid: Option<u32>) -> Vec<f64> {
        let coordinate = |axis: usize| match grid.filter(|_| !self.is_choice(axis)) {
            Some(values) => f64::from(rng.random_range(0..values)) / f64::from(values - 1),
            None => rng.random(),
        };
        self.snap((0..self.len()).map(coordinate).collect())
    }

    /// The one point that stands for the same settings, so that equal settings are equal points.
    pub fn snap(&self, mut point: Vec<f64>) -> Vec<f64> {
        for axis in 0..self.len() {
            point[axis] = match self.dimensions.get(axis).map(|dimension| &dimension.over) {
                None => point[axis].round(),
                Some(_) if !self.is_active(axis, &point) => IDLE,
                Some(Domain::Real(_) | Domain::LogReal(_)) => point[axis].clamp(0.0, 1.0),
                Some(domain) => domain.unit(domain.number(point[axis].clamp(0.0, 1.0))),
            };
        }
        point
    }

    fn is_active(&self, axis: usize, point: &[f64]) -> bool {
        let holds = |(earlier, choices): &(usize, Vec<f64>)| {
            choices.contains(&self.dimensions[*earlier].over.number(point[*earlier]))
        };
        self.conditions[axis].iter().all(holds)
    }

    /// The point nearest to a model's own settings, with every predictor in use.
    pub fn locate(&self, settings: &Settings) -> Vec<f64> {
        let mut settings = json!(settings);
        let mut coordinate = |dimension: &Dimension| {
            let value = setting(&mut settings, &dimension.key)?;
            let number = match &dimension.over {
                Domain::Choices(choices) => {
                    choices.iter().position(|choice| choice == value).map(|index| index as f64)
                }
                _ => value.as_f64().or(dimension.own),
            };
            Some(dimension.over.unit(number?))
        };
        let coordinates = self.dimensions.iter().map(|dimension| coordinate(dimension).unwrap_or(IDLE));
        self.snap(coordinates.chain(std::iter::repeat_n(1.0, self.predictors)).collect())
    }

    /// `model` with the settings and the predictors of a point.
    pub fn model_at(&self, point: &[f64], model: &Model) -> Result<Model> {
        let mut settings = json!(model.settings);
        for (axis, Dimension { key, over, .. }) in
            self.dimensions.iter().enumerate().filter(|(axis, _)| self.is_active(*axis, point))
        {
            let unknown = || {
                Error::Setting(format!(
                    "tune.space names `{key}`, which the family `{}` does not have",
                    model.settings.family()
                ))
            };
            *setting(&mut settings, key).ok_or_else(unknown)? = over.value(point[axis]);
        }
        let settings = serde_json::from_value(settings)
            .map_err(|cause| Error::Setting(format!("tune.space: {cause}")))?;
        let mut model = Model { settings, ..model.clone() };
        let used = (0..self.predictors).filter(|j| point[self.dimensions.len() + j] == 1.0);
        model.preprocess.subset = (self.predictors > 0).then(|| used.collect());
        Ok(model)
    }
}

fn setting<'a>(settings: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    settings.pointer_mut(&format!("/{}", key.replace('.', "/")))
}
