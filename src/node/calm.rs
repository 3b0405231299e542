//! Stretches in which nothing happens to a tree but that its clocks run evenly, so that steps need not visit it.

use super::{Kind, Node};

impl Node {
    /// Seconds for which no weight changes, no clock turns round or starts over, and no root motion or job needs a
    /// step. It leaves out what `depart` finds to be due.
    pub fn calm_seconds(&self) -> f64 {
        let own = match &self.kind {
            Kind::Clip(playback) => return playback.calm_seconds(),
            Kind::Switch(switch) if switch.fader.is_calm() => return self.inputs[switch.current].calm_seconds(),
            Kind::Switch(_) => 0.0,
            Kind::Slots(slots) => slots.calm_seconds(),
            Kind::Job(job) if job.has_logic => 0.0,
            Kind::Mirror(mirror) if mirror.is_fading() => 0.0,
            _ => f64::INFINITY,
        };
        let below = |least: f64, input: &Node| if least > 0.0 { least.min(input.calm_seconds()) } else { least };
        self.inputs.iter().fold(own, below)
    }

    /// Moves the clocks on by such a stretch.
    pub fn catch_up(&mut self, seconds: f64) {
        match &mut self.kind {
            Kind::Clip(playback) => return playback.catch_up(seconds),
            Kind::Switch(switch) => return self.inputs[switch.catch_up(seconds)].catch_up(seconds),
            Kind::Blend(blend) => blend.catch_up(seconds),
            Kind::Slots(slots) => slots.catch_up(seconds),
            _ => {}
        }
        self.inputs.iter_mut().for_each(|input| input.catch_up(seconds));
    }
}
