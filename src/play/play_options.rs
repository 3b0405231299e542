//! What the host can say about one play in a slot.

use serde::{Deserialize, Serialize};

use super::fade::Fade;
use crate::base::checksum::Checksum;
use crate::base::coder::{Coder, FINITE};
use crate::base::error::{Result, check_range};
use crate::base::limits;

/// How one clip plays in a slot. By default it plays once, with the slots' fades and its own base weight.
///
/// Its serde form is the one in [recordings](crate::Recording), and is kept as theirs is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct PlayOptions {
    pub(crate) fade_in: Option<Fade>,
    pub(crate) fade_out: Option<Fade>,
    pub(crate) speed: f64,
    pub(crate) start_seconds: Option<f64>,
    pub(crate) weight: Option<f32>,
    pub(crate) looping: bool,
    pub(crate) hold: bool,
    /// The index of the window that it repeats. Asking for the play sets it from the clip.
    #[serde(skip)]
    pub(crate) section: Option<u8>,
}

impl Default for PlayOptions {
    fn default() -> Self {
        Self {
            fade_in: None,
            fade_out: None,
            speed: 1.0,
            start_seconds: None,
            weight: None,
            looping: false,
            hold: false,
            section: None,
        }
    }
}

impl PlayOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The fade from whatever is showing.
    pub fn fade_in(self, fade: impl Into<Fade>) -> Self {
        Self { fade_in: Some(fade.into()), ..self }
    }

    /// The fade back to the input.
    pub fn fade_out(self, fade: impl Into<Fade>) -> Self {
        Self { fade_out: Some(fade.into()), ..self }
    }

    /// Its speed. A negative one plays it backward, from its end.
    pub fn speed(self, speed: impl Into<f64>) -> Self {
        Self { speed: speed.into(), ..self }
    }

    /// The time in the clip to start from.
    pub fn start_seconds(self, seconds: impl Into<f64>) -> Self {
        Self { start_seconds: Some(seconds.into()), ..self }
    }

    /// How much of its share it takes, from 0 to 1, in place of the clip's base weight.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight: Some(weight), ..self }
    }

    /// Loops until it is stopped or replaced.
    pub fn looping(self) -> Self {
        Self { looping: true, ..self }
    }

    /// Holds its last frame until it is stopped or replaced.
    pub fn hold(self) -> Self {
        Self { hold: true, ..self }
    }

    pub(crate) fn add_to(&self, sum: &mut Checksum) {
        let Self { fade_in, fade_out, speed, start_seconds, weight, looping, hold, section } = *self;
        section.into_iter().for_each(|section| sum.word(section));
        sum.bytes(&[fade_in.is_some(), fade_out.is_some(), looping, hold].map(u8::from));
        fade_in.into_iter().chain(fade_out).for_each(|fade| fade.add_to(sum));
        sum.numbers(&[speed, start_seconds.unwrap_or(-1.0), weight.map_or(-1.0, f64::from)]);
    }

    pub(crate) fn code(self, coder: &mut impl Coder) -> Self {
        let Self { fade_in, fade_out, speed, start_seconds, weight, looping, hold, section } = self;
        let [fades_in, fades_out, has_start, has_weight, looping, hold, repeats] = coder.flags([
            fade_in.is_some(),
            fade_out.is_some(),
            start_seconds.is_some(),
            weight.is_some(),
            looping,
            hold,
            section.is_some(),
        ]);
        let options = Self {
            fade_in: fades_in.then(|| fade_in.unwrap_or_default().code(coder)),
            fade_out: fades_out.then(|| fade_out.unwrap_or_default().code(coder)),
            speed: coder.number("a play's speed", speed, FINITE),
            start_seconds: has_start.then(|| coder.number("a play's start", start_seconds.unwrap_or(0.0), FINITE)),
            weight: has_weight.then(|| coder.single("a play's weight", weight.unwrap_or(0.0))),
            looping,
            hold,
            section: repeats.then(|| coder.raw([section.unwrap_or(0)])[0]),
        };
        coder.check(options.check());
        options
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.fade_in.into_iter().chain(self.fade_out).try_for_each(Fade::check)?;
        check_range("the play's speed", self.speed, -limits::SPEED..=limits::SPEED)?;
        check_range("the play's start", self.start_seconds.unwrap_or(0.0), 0.0..=f64::INFINITY)?;
        check_range("the play's weight", self.weight.unwrap_or(1.0).into(), 0.0..=1.0)
    }
}
