//! A fade's length and shape.

use serde::{Deserialize, Serialize};

use crate::base::checksum::Checksum;
use crate::base::coder::{Coder, NOT_NEGATIVE};
use crate::base::error::{Result, check_range};
use crate::math::INSTANT;
use crate::param::Scalar;

/// How a fade's incoming share rises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ease {
    /// At an even pace.
    #[default]
    Linear,
    /// Slowly at both ends: `3u² − 2u³`.
    Smooth,
    /// At once, while the difference in pose and velocity dies away. Only the incoming side is evaluated.
    Inertial,
}

/// A fade's length and ease. A plain number of seconds converts into a linear one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fade {
    pub(crate) seconds: f64,
    pub(crate) ease: Ease,
}

impl Fade {
    /// A cut.
    pub const NONE: Self = Self::new(0.0, Ease::Linear);

    /// A fade of this length.
    pub const fn new(seconds: f64, ease: Ease) -> Self {
        Self { seconds, ease }
    }

    /// Its length.
    pub const fn seconds(self) -> f64 {
        self.seconds
    }

    /// How its incoming share rises.
    pub const fn ease(self) -> Ease {
        self.ease
    }

    /// With the length that an expression now gives it, if it has one.
    pub(crate) fn lasting(self, by: Option<&Scalar>, cells: &[f64]) -> Self {
        by.map_or(self, |by| Self { seconds: by.evaluate(cells).max(0.0) + 0.0, ..self })
    }

    pub(crate) fn check(self) -> Result<()> {
        check_range("`fade`", self.seconds, 0.0..=f64::INFINITY)
    }

    pub(crate) fn add_to(self, sum: &mut Checksum) {
        sum.numbers(&[self.seconds]);
        sum.word(self.ease as u8);
    }

    pub(crate) fn code(self, coder: &mut impl Coder) -> Self {
        let ease = coder.choice("a fade's ease", self.ease, &[Ease::Linear, Ease::Smooth, Ease::Inertial]);
        Self { seconds: coder.number("a fade's length", self.seconds, NOT_NEGATIVE), ease }
    }

    pub(crate) fn is_cut(self) -> bool {
        self.seconds <= INSTANT
    }

    pub(crate) fn is_inertial(self) -> bool {
        self.ease == Ease::Inertial && !self.is_cut()
    }

    /// Whether what was showing goes on showing for a while.
    pub(crate) fn crosses(self) -> bool {
        self.ease != Ease::Inertial && !self.is_cut()
    }
}

/// Linear, over 0.2 s.
impl Default for Fade {
    fn default() -> Self {
        0.2.into()
    }
}

macro_rules! from_seconds {
    ($($type:ty),*) => {
        $(impl From<$type> for Fade {
            fn from(seconds: $type) -> Self {
                Self::new(seconds.into(), Ease::Linear)
            }
        })*
    };
}

from_seconds!(f32, f64, i32);
