//! Posing a character less often than it is stepped, and spreading such characters evenly over the steps.

use super::Character;
use crate::base::error::{Result, check_range};
use crate::math::unit_random;

/// How often a step poses a character. It never changes states, events or root motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PoseRate {
    /// On every `n`-th step, from 1 to 255. A new character is posed in its first.
    Every(u32),
    /// Only when the host calls [`Character::pose`].
    Never,
}

impl PoseRate {
    /// 0 for never.
    pub(crate) fn steps(self) -> Result<u8> {
        match self {
            Self::Every(steps) => check_range("the pose rate", steps.into(), 1.0..=255.0).map(|()| steps as u8),
            Self::Never => Ok(0),
        }
    }
}

/// The most times that a frame budget halves a character's rate, so that none starves.
const MOST_HALVINGS: f32 = 3.0;
/// The pressure at which even the most important character is at its lowest rate.
pub(crate) const FULL_PRESSURE: f32 = 1.7;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lod {
    /// The steps between poses that the host asked for, and those that the budget leaves. 0 for never.
    asked: u8,
    rate: u8,
    importance: f32,
    /// Its level in a policy.
    pub level: u8,
    /// Interpolation has yet to move on in this step.
    pub may_coast: bool,
    /// The last pose had none before it to glide from.
    jumped: bool,
    /// Steps to skip before the next pose. None until the character has a place among those of its rate.
    wait: Option<u8>,
    /// Steps since the last pose; the most, if there has been none.
    stale: u8,
    /// The last step is one to pose.
    pub is_due: bool,
    posed: bool,
    /// Interpolation has moved the matrices in this step, or they were new at its start.
    pub moved: bool,
    /// No step has followed the making, restoring or reloading of its matrices.
    pub is_new: bool,
    pub unposed_seconds: f64,
}

impl Default for Lod {
    fn default() -> Self {
        Self {
            asked: 1,
            rate: 1,
            importance: 0.5,
            level: 0,
            may_coast: false,
            jumped: true,
            wait: None,
            stale: u8::MAX,
            is_due: false,
            posed: false,
            moved: false,
            is_new: true,
            unposed_seconds: 0.0,
        }
    }
}

impl Lod {
    /// Decides whether the coming step poses.
    #[inline]
    pub fn count_step(&mut self, stagger: Option<&mut Stagger>, seed: u64) {
        let mut rate = self.asked;
        if let Some(pressure @ 1e-9..) = stagger.as_ref().map(|stagger| stagger.pressure) {
            // Characters of equal importance give way a few at a time, by their seeds.
            let halvings = (pressure - self.importance - 0.1 * unit_random(!seed)) * 6.0;
            rate = rate.saturating_mul(1 << halvings.ceil().clamp(0.0, MOST_HALVINGS) as u8);
        }
        if rate != self.rate {
            (self.rate, self.wait) = (rate, None);
        }
        (self.stale, self.may_coast) = (if rate == 0 { u8::MAX } else { self.stale.saturating_add(1) }, true);
        if self.rate <= 1 {
            self.is_due = self.rate == 1;
            return;
        }
        let last = self.rate - 1;
        let wait = self.wait.map(|wait| wait.checked_sub(1).unwrap_or(last));
        let placed = stagger.map_or(wait.unwrap_or(last), |stagger| stagger.place(self.rate, wait));
        // One that has just changed its rate takes its turn, so that a crowd changing together makes no spike.
        self.is_due = wait.unwrap_or(placed) == last || (wait.is_none() && self.stale > last);
        self.wait = Some(placed);
    }

    #[inline]
    pub fn clear_reports(&mut self) {
        (self.posed, self.moved) = (false, std::mem::take(&mut self.is_new));
    }

    /// Notes a pose, and returns the seconds since the one before.
    #[inline]
    pub fn count_pose(&mut self) -> f64 {
        self.jumped = std::mem::take(&mut self.stale) == u8::MAX;
        (self.is_due, self.posed, self.may_coast) = (false, true, false);
        std::mem::take(&mut self.unposed_seconds)
    }

    /// What shows is out of date, so the next step poses whatever the rate, and does not glide there.
    pub fn start_over(&mut self, unposed_seconds: f64) {
        (self.stale, self.wait, self.is_due, self.unposed_seconds) = (u8::MAX, None, self.asked != 0, unposed_seconds);
    }

    /// The steps over which to glide to the pose just made, this one included.
    pub fn steps_to_cover(&self) -> u8 {
        self.wait.filter(|_| !self.jumped).map_or(1, |wait| wait + 1)
    }
}

/// How many characters of each rate have each wait. It is counted anew in every pass, so it follows whoever comes,
/// goes or changes rate. Characters are placed in their order, which no thread changes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stagger {
    /// For each rate, by wait: as the last pass left them, and as this one is leaving them.
    rates: Vec<[Vec<u32>; 2]>,
    /// From a frame budget: characters whose importance is below this are posed less often.
    pub pressure: f32,
}

impl Stagger {
    /// As `clone_from`, reusing its memory.
    pub fn copy_from(&mut self, source: &Self) {
        self.rates.clone_from(&source.rates);
        self.pressure = source.pressure;
    }

    pub fn begin_pass(&mut self) {
        for [expected, counted] in &mut self.rates {
            std::mem::swap(expected, counted);
            counted.fill(0);
            if !expected.is_empty() {
                expected.rotate_left(1);
            }
        }
    }

    /// The wait that a character is to have, given the one that it would have.
    fn place(&mut self, rate: u8, wait: Option<u8>) -> u8 {
        let rate = usize::from(rate);
        if self.rates.len() <= rate {
            self.rates.resize_with(rate + 1, Default::default);
        }
        if self.rates[rate][0].is_empty() {
            self.rates[rate] = [vec![0; rate], vec![0; rate]];
        }
        let [expected, counted] = &mut self.rates[rate];
        let mut placed = wait.map(usize::from);
        // Only one that is being posed moves, so that none ever waits longer than its rate.
        if placed.is_none_or(|wait| wait == rate - 1) {
            let emptiest = (0..rate).rev().min_by_key(|&wait| expected[wait]).unwrap_or(0);
            if placed.is_none_or(|wait| expected[wait] > expected[emptiest] + 1) {
                if let Some(left) = placed.replace(emptiest) {
                    expected[left] -= 1;
                }
                expected[emptiest] += 1;
            }
        }
        let placed = placed.unwrap_or(0);
        counted[placed] += 1;
        placed as u8
    }
}

impl Character {
    /// Sets how often steps pose it. It can change on any step.
    ///
    /// # Errors
    /// If the rate is outside `1..=255`.
    pub fn set_pose_rate(&mut self, rate: PoseRate) -> Result<()> {
        rate.steps().map(|steps| self.lod.asked = steps)
    }

    /// How often the host asked for it to be posed. A frame budget may make it up to eight times less.
    pub fn pose_rate(&self) -> PoseRate {
        if self.lod.asked == 0 { PoseRate::Never } else { PoseRate::Every(self.lod.asked.into()) }
    }

    /// Sets how late, from 0 to 1, a [frame budget](crate::Scheduler::set_budget) lowers its rate. The default is 0.5.
    /// Infinity exempts it, as for the player.
    ///
    /// # Errors
    /// If it is none of those.
    pub fn set_importance(&mut self, importance: f32) -> Result<()> {
        if importance != f32::INFINITY {
            check_range("the importance", importance.into(), 0.0..=1.0)?;
        }
        self.lod.importance = importance;
        Ok(())
    }

    /// Whether it has been posed since its last step began.
    pub fn was_posed(&self) -> bool {
        self.lod.posed
    }

    /// Whether its matrices or floats may differ from those after the step before, and so need uploading: it was posed
    /// or interpolated, or is new, restored or reloaded.
    pub fn matrices_changed(&self) -> bool {
        self.lod.posed || self.lod.moved || self.lod.is_new
    }

    #[inline]
    pub(crate) fn count_step(&mut self, stagger: &mut Stagger) {
        self.lod.count_step(Some(stagger), self.seed());
    }
}
