//! How far something has played, counted in passes.

use crate::base::checksum::Checksum;
use crate::base::coder::{Coder, VAST};
use crate::math::INSTANT;

/// How far a node has played, and how fast that is rising.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    /// Infinite for a pose, or a one-shot clip at its end.
    pub passes: f64,
    pub passes_a_second: f64,
    /// Seconds until `passes` becomes infinite.
    pub ends_in: f64,
}

impl Progress {
    pub const DONE: Self = Self { passes: f64::INFINITY, passes_a_second: 0.0, ends_in: f64::INFINITY };

    /// The passes that one instant covers.
    pub fn slack(self) -> f64 {
        self.passes_a_second * INSTANT + 1e-12 * self.passes.clamp(1.0, 1e9)
    }

    pub fn has_reached(self, passes: f64) -> bool {
        self.passes + self.slack() >= passes
    }

    /// Seconds until it reaches `passes`; infinite if it already has.
    pub fn due(self, passes: f64) -> f64 {
        if self.has_reached(passes) {
            f64::INFINITY
        } else {
            ((passes - self.passes) / self.passes_a_second).min(self.ends_in)
        }
    }
}

/// A running sum of passes that stays as precise after a week as after a second.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Passes {
    whole: f64,
    part: f64,
}

impl Passes {
    pub fn new(passes: f64) -> Self {
        Self { whole: 0.0, part: passes }
    }

    #[inline]
    pub fn add(&mut self, passes: f64) {
        self.part += passes;
        if self.part >= 1.0 {
            self.carry();
        }
    }

    #[cold]
    fn carry(&mut self) {
        self.whole += self.part.floor();
        self.part = self.part.fract();
    }

    pub fn total(self) -> f64 {
        self.whole + self.part
    }

    /// The fraction of this pass. A rounding error short of its end is the start of the next.
    pub fn phase(self) -> f64 {
        if self.part < 1.0 - 1e-9 { self.part } else { 0.0 }
    }

    pub fn code(self, coder: &mut impl Coder) -> Self {
        let whole = coder.number("a blend's passes", self.whole, 0.0..=VAST);
        Self { whole, part: coder.number("a blend's phase", self.part, 0.0..=1.0) }
    }

    pub fn add_to(self, sum: &mut Checksum) {
        sum.numbers(&[self.whole, self.part]);
    }
}
