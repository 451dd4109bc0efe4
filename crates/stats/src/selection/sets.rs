//! Comparing the best model of one set with the best of another, when neither is known in advance.

use std::ops::Range;

use super::differences::Differences;
use super::{Contestant, Selection};
use crate::distribution::{t_critical, t_tail};

/// How far the best model of one set is ahead of the best of another. More is better, whatever the metric.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lead {
    /// The least and the most that the true lead could be.
    pub interval: [f64; 2],
    /// The two-sided p of no lead. It is below alpha just where the interval excludes zero.
    pub p: f64,
}

impl Selection<'_> {
    /// Compares two sets of at least one contestant each. None where there is only one unit.
    ///
    /// Set `a` is ahead only if, for every model of `b`, some model of `a` beats it by more than the luckiest of `a`
    /// would. Whichever model of `b` is truly the best is among those tested, so choosing within `b` needs no
    /// allowance (Berger 1982), and Dunnett's critical value allows for choosing within `a`.
    pub fn lead(&self, a: &[&Contestant], b: &[&Contestant]) -> Option<Lead> {
        let one_sided = Selection { alpha: self.alpha / 2.0, ..*self };
        let differences = Differences::new(&one_sided, &[a, b].concat(), self.units.degrees_of_freedom()?);
        let (a, b) = (0..a.len(), a.len()..a.len() + b.len());
        let ahead = least_lead(&differences, a.clone(), b.clone(), one_sided.alpha);
        let behind = least_lead(&differences, b, a, one_sided.alpha);
        Some(Lead { interval: [ahead.bound, -behind.bound], p: (2.0 * ahead.p.min(behind.p)).min(1.0) })
    }
}

/// A one-sided confidence bound on a lead, and the p of that lead's being no more than zero.
struct LeastLead {
    bound: f64,
    p: f64,
}

fn least_lead(
    differences: &Differences,
    leaders: Range<usize>,
    rivals: Range<usize>,
    alpha: f64,
) -> LeastLead {
    let tail = |t: f64| t_tail(t, differences.df).value();
    let mut least = LeastLead { bound: f64::INFINITY, p: 0.0 };
    for rival in rivals {
        let contrasts: Vec<_> = leaders.clone().map(|leader| Differences::between(leader, rival)).collect();
        // One contrast needs no simulation, and no more of them can ask for less.
        let plain = t_critical(2.0 * alpha, differences.df);
        let critical =
            if contrasts.len() == 1 { plain } else { differences.critical_value(&contrasts).max(plain) };
        let bounds = contrasts
            .iter()
            .map(|&pair| differences.lead(pair) - critical * differences.standard_error(pair));
        let largest_t = contrasts.iter().map(|&pair| differences.t(pair)).fold(f64::NEG_INFINITY, f64::max);
        // Šidák's correction, for as many independent tests as would have this critical value.
        let tests = libm::log1p(-alpha) / libm::log1p(-tail(critical));
        least.bound = least.bound.min(bounds.fold(f64::NEG_INFINITY, f64::max));
        least.p = least.p.max(-libm::expm1(tests * libm::log1p(-tail(largest_t))));
    }
    least
}
