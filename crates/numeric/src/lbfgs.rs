//! Limited-memory BFGS (Nocedal and Wright, chapter 7), and OWL-QN, its form for an L1 penalty (Andrew and
//! Gao 2007).
//!
//! It is written out here because it takes a preconditioner and allocates nothing in a step. On 3,201
//! parameters a step takes 50 µs, where argmin's takes 400 µs: more than a small network's gradient.

use std::collections::VecDeque;

use crate::linalg::{Cholesky, add_scaled, dot};

/// The number of past steps from which the Hessian is estimated.
const HISTORY_LENGTH: usize = 10;
/// The constant c₁ of Wolfe's first condition (Armijo's).
const SUFFICIENT_DECREASE: f64 = 1e-4;
/// The constant c₂ of Wolfe's second condition.
const CURVATURE: f64 = 0.9;
const MAX_LINE_SEARCH_STEPS: usize = 30;

/// A function to minimise. It takes a point, writes the gradient there into its second argument, and returns
/// the value.
pub type ObjectiveFunction<'a> = dyn FnMut(&[f64], &mut [f64]) -> f64 + 'a;

/// Minimises objective(x) + Σ λⱼ·|xⱼ|, one step at a time. The caller decides when to stop.
pub struct Lbfgs<'a> {
    objective: &'a mut ObjectiveFunction<'a>,
    /// The λⱼ. Empty if there is no L1 penalty.
    l1_penalties: &'a [f64],
    current: Iterate,
    trial: Iterate,
    /// The gradient at `current` with the L1 penalty's part. It is zero for a coordinate that the penalty
    /// holds at zero.
    pseudo_gradient: Vec<f64>,
    direction: Vec<f64>,
    scratch: Vec<f64>,
    /// The latest steps, oldest first.
    history: VecDeque<CorrectionPair>,
    /// The Hessian that the estimate starts from. The identity if unset.
    preconditioner: Option<Cholesky>,
}

/// A point, with the objective's value and gradient there.
#[derive(Clone)]
struct Iterate {
    point: Vec<f64>,
    value: f64,
    gradient: Vec<f64>,
}

/// A step s, the change y in the gradient over it, and sᵀy.
#[derive(Default)]
struct CorrectionPair {
    step: Vec<f64>,
    gradient: Vec<f64>,
    curvature: f64,
}

impl<'a> Lbfgs<'a> {
    /// Estimates the bytes that a search over so many parameters holds: two vectors for each step of the
    /// history, and seven more.
    pub fn memory(parameters: f64) -> f64 {
        (2 * HISTORY_LENGTH + 7) as f64 * 8.0 * parameters
    }

    /// Evaluates `objective` at `start`. `l1_penalties` has a λ for each coordinate, or is empty.
    pub fn new(objective: &'a mut ObjectiveFunction<'a>, start: Vec<f64>, l1_penalties: &'a [f64]) -> Self {
        let zeros = vec![0.0; start.len()];
        let iterate = Iterate { point: start, value: 0.0, gradient: zeros.clone() };
        let mut search = Self {
            objective,
            l1_penalties,
            current: iterate.clone(),
            trial: iterate,
            pseudo_gradient: zeros.clone(),
            direction: zeros.clone(),
            scratch: zeros,
            history: VecDeque::with_capacity(HISTORY_LENGTH),
            preconditioner: None,
        };
        search.evaluate_trial();
        search.move_to_trial();
        search
    }

    /// Takes one step downhill. Returns false if no step lowers the objective by more than rounding.
    pub fn step(&mut self) -> bool {
        self.choose_direction();
        if self.line_search() {
            self.update_history();
            self.move_to_trial();
            return true;
        }
        // The estimate of the Hessian may be what failed, so try once more along the plain gradient.
        let had_curvature = self.preconditioner.take().is_some() || !self.history.is_empty();
        self.history.clear();
        had_curvature && self.step()
    }

    /// Forgets the history and starts the estimate afresh from `hessian`, which makes the next step Newton's.
    pub fn precondition(&mut self, hessian: Cholesky) {
        self.preconditioner = Some(hessian);
        self.history.clear();
    }

    /// The best point so far.
    pub fn point(&self) -> &[f64] {
        &self.current.point
    }

    /// The objective at [`Self::point`], the L1 penalty included.
    pub fn value(&self) -> f64 {
        self.current.value
    }

    /// The largest absolute entry of the gradient at [`Self::point`]. It is zero at a minimum.
    pub fn gradient_norm(&self) -> f64 {
        self.pseudo_gradient.iter().fold(0.0, |largest, entry| entry.abs().max(largest))
    }

    /// Sets `direction` to −H⁻¹g by the two-loop recursion, with H the estimated Hessian and g the
    /// pseudo-gradient.
    fn choose_direction(&mut self) {
        let Self { direction, history, preconditioner, scratch, pseudo_gradient, .. } = self;
        let solve = |vector: &mut [f64]| {
            preconditioner.iter().for_each(|preconditioner| preconditioner.solve(vector))
        };
        direction
            .iter_mut()
            .zip(&*pseudo_gradient)
            .for_each(|(direction, pseudo_gradient)| *direction = -pseudo_gradient);
        let mut alphas = [0.0; HISTORY_LENGTH];
        for (pair, alpha) in history.iter().zip(&mut alphas).rev() {
            *alpha = dot(&pair.step, direction) / pair.curvature;
            add_scaled(direction, -*alpha, &pair.gradient);
        }
        solve(direction);
        let scale = match history.back() {
            Some(last) => {
                scratch.copy_from_slice(&last.gradient);
                solve(scratch);
                last.curvature / dot(&last.gradient, scratch)
            }
            None if preconditioner.is_some() => 1.0,
            None => dot(pseudo_gradient, pseudo_gradient).sqrt().recip(),
        };
        direction.iter_mut().for_each(|direction| *direction *= scale);
        for (pair, alpha) in history.iter().zip(alphas) {
            let beta = dot(&pair.gradient, direction) / pair.curvature;
            add_scaled(direction, alpha - beta, &pair.step);
        }
    }

    /// Finds a step length that meets Wolfe's weak conditions, and leaves its iterate in `trial`. Returns
    /// false if no length gives a sufficient decrease.
    fn line_search(&mut self) -> bool {
        let initial_derivative = dot(&self.pseudo_gradient, &self.direction);
        if initial_derivative >= 0.0 || !initial_derivative.is_finite() {
            return false;
        }
        let (mut length, mut too_short, mut too_long) = (1.0, 0.0, f64::INFINITY);
        for _ in 0..MAX_LINE_SEARCH_STEPS {
            self.try_length(length);
            let value_change = self.trial.value - self.current.value;
            if value_change <= SUFFICIENT_DECREASE * length * initial_derivative {
                let meets_curvature_condition =
                    dot(&self.trial.gradient, &self.direction) >= CURVATURE * initial_derivative;
                if meets_curvature_condition || !self.l1_penalties.is_empty() {
                    return true;
                }
                too_short = length;
                length = (4.0 * length).min(too_short.midpoint(too_long));
            } else {
                too_long = length;
                // Quadratic interpolation, kept well inside the bracket.
                let fraction =
                    -initial_derivative * length / (2.0 * (value_change - initial_derivative * length));
                let fraction = if fraction > 0.1 { fraction.min(0.5) } else { 0.1 };
                length = too_short + (too_long - too_short) * fraction;
            }
        }
        if too_short > 0.0 {
            self.try_length(too_short);
        }
        too_short > 0.0
    }

    /// Evaluates the point at `length` along `direction`, into `trial`.
    fn try_length(&mut self, length: f64) {
        self.trial.point.copy_from_slice(&self.current.point);
        add_scaled(&mut self.trial.point, length, &self.direction);
        // A penalised coordinate stops at zero, and leaves zero only downhill.
        for (j, _) in self.l1_penalties.iter().enumerate().filter(|(_, penalty)| **penalty > 0.0) {
            let side =
                if self.current.point[j] == 0.0 { -self.pseudo_gradient[j] } else { self.current.point[j] };
            if self.trial.point[j] * side <= 0.0 {
                self.trial.point[j] = 0.0;
            }
        }
        self.evaluate_trial();
    }

    fn evaluate_trial(&mut self) {
        let Iterate { point, value, gradient } = &mut self.trial;
        let penalty: f64 = self.l1_penalties.iter().zip(&*point).map(|(penalty, x)| penalty * x.abs()).sum();
        *value = (self.objective)(point, gradient) + penalty;
    }

    /// Adds the step from `current` to `trial` to the history, unless its curvature is not positive.
    fn update_history(&mut self) {
        let oldest = if self.history.len() == HISTORY_LENGTH { self.history.pop_front() } else { None };
        let mut pair = oldest.unwrap_or_default();
        pair.step.clone_from(&self.trial.point);
        add_scaled(&mut pair.step, -1.0, &self.current.point);
        pair.gradient.clone_from(&self.trial.gradient);
        add_scaled(&mut pair.gradient, -1.0, &self.current.gradient);
        // Coordinates that the penalty holds at zero take no part in the curvature of the others.
        for j in (0..self.l1_penalties.len()).filter(|&j| pair.step[j] == 0.0) {
            pair.gradient[j] = 0.0;
        }
        pair.curvature = dot(&pair.step, &pair.gradient);
        if pair.curvature > 0.0 {
            self.history.push_back(pair);
        }
    }

    /// Accepts `trial`, and works out the pseudo-gradient there.
    fn move_to_trial(&mut self) {
        std::mem::swap(&mut self.current, &mut self.trial);
        self.pseudo_gradient.copy_from_slice(&self.current.gradient);
        for ((pseudo_gradient, &penalty), &x) in
            self.pseudo_gradient.iter_mut().zip(self.l1_penalties).zip(&self.current.point)
        {
            *pseudo_gradient +=
                if x == 0.0 { -pseudo_gradient.clamp(-penalty, penalty) } else { penalty.copysign(x) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minimise<'a>(
        objective: &'a mut ObjectiveFunction<'a>,
        start: Vec<f64>,
        l1_penalties: &'a [f64],
    ) -> Vec<f64> {
        let mut search = Lbfgs::new(objective, start, l1_penalties);
        for _ in 0..100 {
            search.step();
        }
        search.point().to_vec()
    }

    #[test]
    fn it_follows_rosenbrocks_valley_to_the_bottom() {
        let mut valley = |point: &[f64], gradient: &mut [f64]| {
            let (along, across) = (1.0 - point[0], point[1] - point[0] * point[0]);
            gradient.copy_from_slice(&[-2.0 * along - 400.0 * point[0] * across, 200.0 * across]);
            along * along + 100.0 * across * across
        };
        assert!(minimise(&mut valley, vec![-1.2, 1.0], &[]).iter().all(|x| (x - 1.0).abs() < 1e-7));
    }

    #[test]
    fn the_lasso_shrinks_a_bowls_centre_and_stops_at_exactly_zero() {
        let centre = [3.0, -0.5, -2.0, 0.5];
        let mut bowl = |point: &[f64], gradient: &mut [f64]| {
            (0..4).for_each(|j| gradient[j] = point[j] - centre[j]);
            0.5 * dot(gradient, gradient)
        };
        let found = minimise(&mut bowl, vec![1.0; 4], &[1.0, 1.0, 1.0, 0.0]);
        assert_eq!(found[1], 0.0);
        assert!(found.iter().zip([2.0, 0.0, -1.0, 0.5]).all(|(x, want)| (x - want).abs() < 1e-7));
    }
}
