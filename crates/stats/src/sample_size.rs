//! The fewest rows from which to develop a regression model of a binary outcome (Riley et al. 2019).

/// The expected shrinkage factor that is aimed at.
const SHRINKAGE: f64 = 0.9;
/// The most by which the apparent Nagelkerke's R² may exceed the adjusted one.
const OPTIMISM: f64 = 0.05;
/// The half-width of the 95% interval of the overall risk.
const MARGIN: f64 = 0.05;

/// The rows that each criterion asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Riley {
    /// For coefficients that need shrinking by at most 10%.
    pub shrinkage: usize,
    /// For an apparent Nagelkerke's R² within 0.05 of the adjusted one.
    pub optimism: usize,
    /// For the overall risk to within 0.05.
    pub overall_risk: usize,
}

impl Riley {
    /// Applies the criteria to a model that is expected to reach this Cox-Snell R². None if no model could.
    pub fn new(parameters: usize, prevalence: f64, r_squared: f64) -> Option<Self> {
        let greatest = greatest_r_squared(prevalence);
        // n = p / ((S − 1) · ln(1 − R² / S)) for a shrinkage factor S.
        let rows_for = |shrinkage: f64| {
            (parameters as f64 / ((shrinkage - 1.0) * libm::log(1.0 - r_squared / shrinkage))).ceil() as usize
        };
        (r_squared > 0.0 && r_squared <= greatest).then(|| Self {
            shrinkage: rows_for(SHRINKAGE),
            optimism: rows_for(r_squared / (r_squared + OPTIMISM * greatest)),
            overall_risk: ((1.96 / MARGIN).powi(2) * prevalence * (1.0 - prevalence)).ceil() as usize,
        })
    }

    /// The rows that meet all three criteria.
    pub fn needed(self) -> usize {
        self.shrinkage.max(self.optimism).max(self.overall_risk)
    }
}

/// Cox and Snell's R² of predictions with this mean log loss: 1 − exp(−2 · (null log loss − log loss)).
pub fn cox_snell(prevalence: f64, log_loss: f64) -> f64 {
    let null = -[prevalence, 1.0 - prevalence].map(|share| share * libm::log(share)).iter().sum::<f64>();
    1.0 - libm::exp(-2.0 * (null - log_loss))
}

/// Cox and Snell's R² of perfect predictions.
pub fn greatest_r_squared(prevalence: f64) -> f64 {
    cox_snell(prevalence, 0.0)
}
