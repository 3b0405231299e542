//! The feedback that keeps frames within a time budget.

use std::time::Duration;

use crate::character::FULL_PRESSURE;

#[derive(Clone, Debug)]
pub(super) struct Budget {
    allowed: Duration,
    /// In this frame so far.
    spent: Duration,
}

impl Budget {
    pub fn new(allowed: Duration) -> Self {
        Self { allowed, spent: Duration::ZERO }
    }

    /// The pressure rises quickly with the overrun and falls slowly, and holds between 85% and 100% of the budget, so
    /// that rates do not swing.
    pub fn spend(&mut self, time: Duration, ends_frame: bool, pressure: &mut f32) {
        self.spent += time;
        if ends_frame {
            let used = std::mem::take(&mut self.spent).as_secs_f32() / self.allowed.as_secs_f32().max(1e-12);
            let change =
                if used > 1.0 { (0.1 * (used - 1.0)).min(0.05) + 0.002 } else { 0.02 * (used - 0.85).min(0.0) };
            *pressure = (*pressure + change).clamp(0.0, FULL_PRESSURE);
        }
    }
}
