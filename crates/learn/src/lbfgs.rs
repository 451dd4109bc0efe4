//! Limited-memory BFGS (Nocedal and Wright, chapter 7), and its orthant-wise form for a lasso
//! penalty (Andrew and Gao 2007).
//!
//! It is written out here because it takes a preconditioner and allocates nothing in a step. On 3,201
//! parameters a step takes 50 µs, where argmin's takes 400 µs: more than a small network's gradient.

use std::collections::VecDeque;

use crate::linalg::{Cholesky, add_scaled, dot};

/// How many steps are remembered.
const MEMORY: usize = 10;
/// Wolfe's conditions: the shares of the first slope that a step must gain, and may keep.
const DECREASE: f64 = 1e-4;
const CURVATURE: f64 = 0.9;
const MOST_TRIALS: usize = 30;

/// Returns a function's value at a point, and writes its gradient.
pub(crate) type Objective<'a> = dyn FnMut(&[f64], &mut [f64]) -> f64 + 'a;

/// A search for the minimum of objective(x) + Σ lassoⱼ·|xⱼ|. The caller decides when to stop.
pub(crate) struct Lbfgs<'a> {
    objective: &'a mut Objective<'a>,
    /// Empty if there is no such penalty.
    lasso: &'a [f64],
    here: Place,
    trial: Place,
    /// The gradient with the lasso's share: zero for a coordinate that the penalty holds at zero.
    slope: Vec<f64>,
    direction: Vec<f64>,
    scratch: Vec<f64>,
    /// Oldest first.
    history: VecDeque<Change>,
    hessian: Option<Cholesky>,
}

#[derive(Clone)]
struct Place {
    point: Vec<f64>,
    value: f64,
    gradient: Vec<f64>,
}

/// A step s, the change y in the gradient over it, and sᵀy.
#[derive(Default)]
struct Change {
    step: Vec<f64>,
    gradient: Vec<f64>,
    curvature: f64,
}

impl<'a> Lbfgs<'a> {
    pub fn new(objective: &'a mut Objective<'a>, start: Vec<f64>, lasso: &'a [f64]) -> Self {
        let zeros = vec![0.0; start.len()];
        let place = Place { point: start, value: 0.0, gradient: zeros.clone() };
        let mut search = Self {
            objective,
            lasso,
            here: place.clone(),
            trial: place,
            slope: zeros.clone(),
            direction: zeros.clone(),
            scratch: zeros,
            history: VecDeque::with_capacity(MEMORY),
            hessian: None,
        };
        search.evaluate_trial();
        search.move_to_trial();
        search
    }

    /// Moves downhill. Returns false if no step gains anything that the arithmetic can see.
    pub fn step(&mut self) -> bool {
        self.choose_direction();
        if self.search_line() {
            self.remember();
            self.move_to_trial();
            return true;
        }
        // What was learned of the curvature may mislead, so the plain gradient gets the last word.
        let misled = self.hessian.take().is_some() || !self.history.is_empty();
        self.history.clear();
        misled && self.step()
    }

    /// Starts afresh from this Hessian, which makes the next step Newton's.
    pub fn precondition(&mut self, hessian: Cholesky) {
        self.hessian = Some(hessian);
        self.history.clear();
    }

    pub fn point(&self) -> &[f64] {
        &self.here.point
    }

    pub fn value(&self) -> f64 {
        self.here.value
    }

    /// The gradient's largest entry in size. It is zero at a minimum.
    pub fn steepness(&self) -> f64 {
        self.slope.iter().fold(0.0, |largest, slope| slope.abs().max(largest))
    }

    /// The two-loop recursion: direction = −(estimated Hessian)⁻¹·slope.
    fn choose_direction(&mut self) {
        let Self { direction, history, hessian, scratch, slope, .. } = self;
        let solve = |vector: &mut [f64]| hessian.iter().for_each(|hessian| hessian.solve(vector));
        direction.iter_mut().zip(&*slope).for_each(|(direction, slope)| *direction = -slope);
        let mut shares = [0.0; MEMORY];
        for (change, share) in history.iter().zip(&mut shares).rev() {
            *share = dot(&change.step, direction) / change.curvature;
            add_scaled(direction, -*share, &change.gradient);
        }
        solve(direction);
        let scale = match history.back() {
            Some(last) => {
                scratch.copy_from_slice(&last.gradient);
                solve(scratch);
                last.curvature / dot(&last.gradient, scratch)
            }
            None if hessian.is_some() => 1.0,
            None => dot(slope, slope).sqrt().recip(),
        };
        direction.iter_mut().for_each(|direction| *direction *= scale);
        for (change, share) in history.iter().zip(shares) {
            let excess = dot(&change.gradient, direction) / change.curvature;
            add_scaled(direction, share - excess, &change.step);
        }
    }

    /// Brackets a length that meets Wolfe's weak conditions, and leaves its place in `trial`.
    fn search_line(&mut self) -> bool {
        let first_slope = dot(&self.slope, &self.direction);
        if first_slope >= 0.0 || !first_slope.is_finite() {
            return false;
        }
        let (mut length, mut short, mut long) = (1.0, 0.0, f64::INFINITY);
        for _ in 0..MOST_TRIALS {
            self.try_length(length);
            let gain = self.trial.value - self.here.value;
            if gain <= DECREASE * length * first_slope {
                let flatter = dot(&self.trial.gradient, &self.direction) >= CURVATURE * first_slope;
                if flatter || !self.lasso.is_empty() {
                    return true;
                }
                short = length;
                length = (4.0 * length).min(short.midpoint(long));
            } else {
                long = length;
                // The lowest point of the parabola through what is known, kept well inside the bracket.
                let share = -first_slope * length / (2.0 * (gain - first_slope * length));
                length = short + (long - short) * if share > 0.1 { share.min(0.5) } else { 0.1 };
            }
        }
        if short > 0.0 {
            self.try_length(short);
        }
        short > 0.0
    }

    fn try_length(&mut self, length: f64) {
        self.trial.point.copy_from_slice(&self.here.point);
        add_scaled(&mut self.trial.point, length, &self.direction);
        // A penalised coordinate stops at zero, and leaves zero only downhill.
        for (j, _) in self.lasso.iter().enumerate().filter(|(_, penalty)| **penalty > 0.0) {
            let side = if self.here.point[j] == 0.0 { -self.slope[j] } else { self.here.point[j] };
            if self.trial.point[j] * side <= 0.0 {
                self.trial.point[j] = 0.0;
            }
        }
        self.evaluate_trial();
    }

    fn evaluate_trial(&mut self) {
        let Place { point, value, gradient } = &mut self.trial;
        let penalty: f64 = self.lasso.iter().zip(&*point).map(|(penalty, x)| penalty * x.abs()).sum();
        *value = (self.objective)(point, gradient) + penalty;
    }

    fn remember(&mut self) {
        let oldest = if self.history.len() == MEMORY { self.history.pop_front() } else { None };
        let mut change = oldest.unwrap_or_default();
        change.step.clone_from(&self.trial.point);
        add_scaled(&mut change.step, -1.0, &self.here.point);
        change.gradient.clone_from(&self.trial.gradient);
        add_scaled(&mut change.gradient, -1.0, &self.here.gradient);
        // Coordinates that the lasso holds at zero take no part in the curvature of the others.
        for j in (0..self.lasso.len()).filter(|&j| change.step[j] == 0.0) {
            change.gradient[j] = 0.0;
        }
        change.curvature = dot(&change.step, &change.gradient);
        if change.curvature > 0.0 {
            self.history.push_back(change);
        }
    }

    fn move_to_trial(&mut self) {
        std::mem::swap(&mut self.here, &mut self.trial);
        self.slope.copy_from_slice(&self.here.gradient);
        for ((slope, &penalty), &x) in self.slope.iter_mut().zip(self.lasso).zip(&self.here.point) {
            *slope += if x == 0.0 { -slope.clamp(-penalty, penalty) } else { penalty.copysign(x) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minimise<'a>(objective: &'a mut Objective<'a>, start: Vec<f64>, lasso: &'a [f64]) -> Vec<f64> {
        let mut search = Lbfgs::new(objective, start, lasso);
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
