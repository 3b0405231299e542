//! The timing of a fade, which state machines, choosers and slots share.

use super::fade::{Ease, Fade};
use crate::base::checksum::Checksum;
use crate::base::coder::{Coder, VAST};
use crate::math::INSTANT;

/// How far the latest fade of a node has got.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fader {
    /// The magnitude of the node's speed, which the fade runs on.
    pub rate: f64,
    /// The fade's length, or 0 when there is none.
    seconds: f64,
    elapsed: f64,
    ease: Ease,
    /// Its time is up, and the node has yet to [`finish`](Self::finish) it.
    has_ended: bool,
}

impl Fader {
    pub fn begin(&mut self, fade: Fade) {
        let seconds = if fade.is_cut() { 0.0 } else { fade.seconds };
        *self = Self { rate: self.rate, seconds, elapsed: 0.0, ease: fade.ease, has_ended: false };
    }

    #[inline]
    pub fn is_fading(&self) -> bool {
        self.seconds > 0.0
    }

    /// The incoming share, as it was `rewind` seconds ago. It is 1 unless a cross-fade is running.
    #[inline]
    pub fn incoming(&self, rewind: f64) -> f32 {
        if self.is_fading() { self.incoming_at(self.elapsed - rewind * self.rate) } else { 1.0 }
    }

    fn incoming_at(&self, elapsed: f64) -> f32 {
        let u = (elapsed / self.seconds).clamp(0.0, 1.0);
        match self.ease {
            Ease::Linear => u as f32,
            Ease::Smooth => (u * u * (3.0 - 2.0 * u)) as f32,
            Ease::Inertial => 1.0,
        }
    }

    /// The mean of the incoming share over the next `span` seconds, in which the fade does not end.
    pub fn mean_incoming(&self, span: f64) -> f32 {
        if !self.is_fading() {
            return 1.0;
        }
        let [start, middle, end] = [0.0, 0.5, 1.0].map(|part| self.incoming_at(self.elapsed + part * span * self.rate));
        // Simpson's rule is exact for both eases.
        (start + 4.0 * middle + end) / 6.0
    }

    /// Seconds until the fade ends.
    #[inline]
    pub fn due(&self) -> f64 {
        if self.is_fading() { (self.seconds - self.elapsed) / self.rate } else { f64::INFINITY }
    }

    /// Moves the fade on, and says whether it has ended.
    #[inline]
    pub fn tick(&mut self, span: f64) -> bool {
        if !self.is_fading() {
            return false;
        }
        self.elapsed += span * self.rate;
        self.has_ended = self.elapsed >= self.seconds - INSTANT * self.rate;
        self.has_ended
    }

    /// Clears a fade that has ended, and returns its ease.
    #[inline]
    pub fn finish(&mut self) -> Option<Ease> {
        let ease = self.has_ended.then_some(self.ease)?;
        self.begin(Fade::NONE);
        Some(ease)
    }

    /// Between steps, a fade whose time is up has been finished.
    pub fn code(self, coder: &mut impl Coder) -> Self {
        let Fade { seconds, ease } = Fade::new(self.seconds, self.ease).code(coder);
        let elapsed = if seconds > 0.0 { coder.number("a fade's time", self.elapsed, 0.0..=seconds) } else { 0.0 };
        Self { rate: coder.derived("a fade's rate", self.rate, 0.0..=VAST), seconds, elapsed, ease, has_ended: false }
    }

    pub fn add_to(&self, sum: &mut Checksum) {
        let Self { rate, seconds, elapsed, ease, has_ended: _ } = *self;
        sum.numbers(&[rate, seconds, elapsed]);
        sum.word(ease as u8);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fader(seconds: f64, ease: Ease, rate: f64) -> Fader {
        let mut fader = Fader { rate, ..Fader::default() };
        fader.begin(Fade::new(seconds, ease));
        fader
    }

    #[test]
    fn the_incoming_share_follows_the_ease() {
        for (ease, quarter_way) in [(Ease::Linear, 0.25), (Ease::Smooth, 0.15625), (Ease::Inertial, 1.0)] {
            let mut fader = fader(0.5, ease, 1.0);
            assert!(!fader.tick(0.125));
            assert_eq!(fader.incoming(0.0), quarter_way);
        }
    }

    #[test]
    fn a_fade_runs_on_the_nodes_speed() {
        let mut fader = fader(1.0, Ease::Linear, 4.0);
        assert_eq!(fader.due(), 0.25);
        fader.tick(0.125);
        assert_eq!((fader.incoming(0.0), fader.incoming(0.0625), fader.due()), (0.5, 0.25, 0.125));
        fader.rate = 0.0;
        assert_eq!((fader.tick(100.0), fader.incoming(0.0), fader.due()), (false, 0.5, f64::INFINITY));
    }

    #[test]
    fn the_mean_share_is_the_integral_of_the_ease() {
        // From 0 to 1/2, 3u² − 2u³ integrates to 3/32.
        assert_eq!(fader(2.0, Ease::Smooth, 1.0).mean_incoming(1.0), 3.0 / 16.0);
        assert_eq!(fader(2.0, Ease::Linear, 1.0).mean_incoming(1.0), 0.25);
    }

    #[test]
    fn a_fade_ends_once_and_within_an_instant_of_its_length() {
        let mut fader = fader(0.2, Ease::Smooth, 1.0);
        assert!(!fader.tick(0.2 - 2e-6));
        assert_eq!(fader.finish(), None);
        assert!(fader.tick(1.5e-6));
        assert_eq!((fader.finish(), fader.finish()), (Some(Ease::Smooth), None));
        assert_eq!((fader.is_fading(), fader.incoming(0.0), fader.tick(1.0)), (false, 1.0, false));
    }

    #[test]
    fn a_fade_shorter_than_an_instant_is_a_cut() {
        assert!(!fader(1e-7, Ease::Linear, 1.0).is_fading());
    }
}
