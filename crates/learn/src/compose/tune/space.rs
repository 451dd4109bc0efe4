//! The mapping between a learner's settings and points of the unit cube, on which the searches work.

use rand::RngExt;
use seed::{Rng, Seed};
use serde_json::{Value, json};

use crate::compose::learner_model::LearnerModel;
use crate::error::require;
use crate::search_space::{Dimension, Domain};
use crate::{Error, LearnerSettings, Result};

/// The value of a coordinate whose setting has no effect.
const INACTIVE: f64 = 0.5;
/// How many points stand for a space when it is checked, or its cost is estimated.
const SAMPLE_POINTS: usize = 64;

/// A search space. A point has a coordinate from 0 to 1 for each dimension, and then a 0 or 1 for each
/// predictor whose use is searched.
pub(super) struct SearchSpace {
    dimensions: Vec<Dimension>,
    /// For each dimension, what must hold for it to be varied.
    conditions: Vec<Vec<ChoiceCondition>>,
    /// How many predictors can be switched on and off.
    predictors: usize,
}

/// The condition that an earlier dimension has one of some choices.
struct ChoiceCondition {
    axis: usize,
    /// Indices into that dimension's choices.
    choices: Vec<usize>,
}

impl SearchSpace {
    /// Refuses an empty range, and a condition on anything but an earlier list of choices.
    pub fn new(dimensions: Vec<Dimension>, predictors: usize) -> Result<Self> {
        require(
            dimensions.iter().all(|dimension| dimension.over.is_valid()),
            "a range in tune.space must rise, from above 0 on a log scale, and a list of choices must have one",
        )?;
        let mut conditions = Vec::new();
        for (axis, dimension) in dimensions.iter().enumerate() {
            let condition = |(key, values): (&String, &Vec<Value>)| {
                ChoiceCondition::new(&dimensions[..axis], key, values)
            };
            conditions.push(dimension.when.iter().map(condition).collect::<Result<_>>()?);
        }
        Ok(Self { dimensions, conditions, predictors })
    }

    /// The number of coordinates of a point.
    pub fn len(&self) -> usize {
        self.dimensions.len() + self.predictors
    }

    /// Whether a coordinate's values have no order.
    pub fn is_choice(&self, axis: usize) -> bool {
        self.dimensions.get(axis).is_none_or(|dimension| matches!(dimension.over, Domain::Choices(_)))
    }

    /// Draws a random point or, with `grid`, a random node of a grid with so many values of each number.
    pub fn draw(&self, rng: &mut Rng, grid: Option<u32>) -> Vec<f64> {
        let coordinate = |axis: usize| match grid.filter(|_| !self.is_choice(axis)) {
            Some(values) => f64::from(rng.random_range(0..values)) / f64::from(values - 1),
            None => rng.random(),
        };
        self.snap((0..self.len()).map(coordinate).collect())
    }

    /// Returns a fixed sample of the space.
    pub fn random_points(&self) -> Vec<Vec<f64>> {
        let mut rng = Seed::new(0).rng();
        (0..SAMPLE_POINTS).map(|_| self.draw(&mut rng, None)).collect()
    }

    /// Returns a fixed sample of the points whose numbers are all at an end of their ranges, and the point
    /// where all are highest.
    pub fn corners(&self) -> Vec<Vec<f64>> {
        let mut rng = Seed::new(0).rng();
        let mut corners: Vec<_> = (0..SAMPLE_POINTS).map(|_| self.draw(&mut rng, Some(2))).collect();
        corners.push(self.snap(vec![1.0; self.len()]));
        corners
    }

    /// Moves a point to the one that stands for its settings, so that equal settings are equal points.
    pub fn snap(&self, mut point: Vec<f64>) -> Vec<f64> {
        for axis in 0..self.len() {
            let coordinate = point[axis];
            point[axis] = match self.dimensions.get(axis).map(|dimension| &dimension.over) {
                None => coordinate.round(),
                Some(_) if !self.is_active(axis, &point) => INACTIVE,
                Some(Domain::Real(_) | Domain::LogReal(_)) => coordinate.clamp(0.0, 1.0),
                Some(discrete) => discrete.coordinate_of(discrete.number_at(coordinate.clamp(0.0, 1.0))),
            };
        }
        point
    }

    /// Returns the point nearest to some settings, with every predictor in use.
    pub fn locate(&self, settings: &LearnerSettings) -> Vec<f64> {
        let settings = json!(settings);
        let coordinates =
            self.dimensions.iter().map(|dimension| dimension.locate(&settings).unwrap_or(INACTIVE));
        self.snap(coordinates.chain(std::iter::repeat_n(1.0, self.predictors)).collect())
    }

    /// Returns `model` with the settings and the predictors of a point.
    pub fn model_at(&self, point: &[f64], model: &LearnerModel) -> Result<LearnerModel> {
        let mut settings = json!(model.settings);
        for axis in (0..self.dimensions.len()).filter(|&axis| self.is_active(axis, point)) {
            let dimension = &self.dimensions[axis];
            let Some(setting) = settings.pointer_mut(&dimension.json_pointer()) else {
                let (key, family) = (&dimension.key, model.settings.family());
                return Err(Error::Setting(format!(
                    "tune.space names `{key}`, which the family `{family}` does not have"
                )));
            };
            *setting = dimension.over.value_at(point[axis]);
        }
        let settings = serde_json::from_value(settings)
            .map_err(|cause| Error::Setting(format!("tune.space: {cause}")))?;

        let mut preprocess = model.preprocess.clone();
        let used = (0..self.predictors).filter(|predictor| point[self.dimensions.len() + predictor] == 1.0);
        preprocess.subset = (self.predictors > 0).then(|| used.collect());
        Ok(LearnerModel { settings, preprocess })
    }

    /// Whether a dimension is varied, given the point's earlier choices.
    fn is_active(&self, axis: usize, point: &[f64]) -> bool {
        self.conditions[axis].iter().all(|condition| {
            let choice = self.dimensions[condition.axis].over.number_at(point[condition.axis]);
            condition.choices.contains(&(choice as usize))
        })
    }
}

impl ChoiceCondition {
    fn new(earlier: &[Dimension], key: &str, values: &[Value]) -> Result<Self> {
        if let Some(axis) = earlier.iter().position(|dimension| dimension.key == key)
            && let Domain::Choices(all) = &earlier[axis].over
        {
            return Ok(Self {
                axis,
                choices: (0..all.len()).filter(|&index| values.contains(&all[index])).collect(),
            });
        }
        Err(Error::Setting(format!(
            "`when` names `{key}`; it must name an earlier list of choices in tune.space"
        )))
    }
}

impl Dimension {
    /// Where the setting is in the JSON of a learner's settings.
    fn json_pointer(&self) -> String {
        format!("/{}", self.key.replace('.', "/"))
    }

    /// Returns the coordinate of the setting's value in `settings`, if it has one.
    fn locate(&self, settings: &Value) -> Option<f64> {
        let value = settings.pointer(&self.json_pointer())?;
        let number = match &self.over {
            Domain::Choices(choices) => choices.iter().position(|choice| choice == value)? as f64,
            _ => value.as_f64().or(self.start)?,
        };
        Some(self.over.coordinate_of(number))
    }
}

impl Domain {
    /// Returns the number, or the index of the choice, at a coordinate.
    fn number_at(&self, coordinate: f64) -> f64 {
        let linear = |[low, high]: [f64; 2]| low + coordinate * (high - low);
        let geometric =
            |[low, high]: [f64; 2]| libm::exp(linear([low, high].map(libm::log))).clamp(low, high);
        match self {
            Self::Choices(choices) => {
                (coordinate * choices.len() as f64).floor().min(choices.len() as f64 - 1.0)
            }
            Self::Real(range) => linear(*range),
            Self::LogReal(range) => geometric(*range),
            Self::Integer(range) => linear(*range).round(),
            Self::LogInteger(range) => geometric(*range).round(),
        }
    }

    /// Returns the coordinate of a number, or of the index of a choice.
    fn coordinate_of(&self, number: f64) -> f64 {
        let fraction = |x: f64, [low, high]: [f64; 2]| {
            if high > low { ((x - low) / (high - low)).clamp(0.0, 1.0) } else { INACTIVE }
        };
        match *self {
            Self::Choices(ref choices) => (number + 0.5) / choices.len() as f64,
            Self::Real(range) | Self::Integer(range) => fraction(number, range),
            Self::LogReal([low, high]) | Self::LogInteger([low, high]) => {
                fraction(libm::log(number.max(low)), [low, high].map(libm::log))
            }
        }
    }

    /// Returns the setting's value at a coordinate.
    fn value_at(&self, coordinate: f64) -> Value {
        let number = self.number_at(coordinate);
        match self {
            Self::Choices(choices) => choices[number as usize].clone(),
            Self::Real(_) | Self::LogReal(_) => json!(number),
            Self::Integer(_) | Self::LogInteger(_) => json!(number as i64),
        }
    }

    /// Whether there is a value to draw.
    fn is_valid(&self) -> bool {
        match *self {
            Self::Choices(ref choices) => !choices.is_empty(),
            Self::Real([low, high]) | Self::Integer([low, high]) => low <= high && (high - low).is_finite(),
            Self::LogReal([low, high]) | Self::LogInteger([low, high]) => {
                0.0 < low && low <= high && high.is_finite()
            }
        }
    }
}
