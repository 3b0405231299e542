//! Posing a character less often than it is stepped, and spreading such characters evenly over the steps.

use super::character::Character;
use crate::error::{Result, check_range};

/// How often a step poses a character. It never changes states, events or root motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PoseRate {
    /// On every `n`-th step, from 1 to 255. A new character is posed in its first.
    Every(u32),
    /// Only when the host calls [`Character::pose`].
    Never,
}

#[derive(Clone, Debug)]
pub(crate) struct Lod {
    /// 0 for never.
    rate: u8,
    /// Steps to skip before the next pose. None until the character has a place among those of its rate.
    wait: Option<u8>,
    /// Steps since the last pose; the most, if there has been none.
    stale: u8,
    /// The last step is one to pose.
    pub is_due: bool,
    pub posed: bool,
    pub unposed_seconds: f64,
}

impl Default for Lod {
    fn default() -> Self {
        Self { rate: 1, wait: None, stale: u8::MAX, is_due: false, posed: false, unposed_seconds: 0.0 }
    }
}

impl Lod {
    /// Decides whether the coming step poses.
    #[inline]
    pub fn count_step(&mut self, stagger: Option<&mut Stagger>) {
        self.stale = self.stale.saturating_add(1);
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

    /// Notes a pose, and returns the seconds since the one before.
    #[inline]
    pub fn count_pose(&mut self) -> f64 {
        (self.is_due, self.posed, self.stale) = (false, true, 0);
        std::mem::take(&mut self.unposed_seconds)
    }
}

/// How many characters of each rate have each wait. It is counted anew in every pass, so it follows whoever comes,
/// goes or changes rate. Characters are placed in their order, which no thread changes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stagger {
    /// For each rate, by wait: as the last pass left them, and as this one is leaving them.
    rates: Vec<[Vec<u32>; 2]>,
}

impl Stagger {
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
        self.rates[rate].iter_mut().for_each(|counts| counts.resize(rate, 0));
        let [expected, counted] = &mut self.rates[rate];
        let mut placed = wait.map(usize::from);
        // Only one that is being posed moves, so that none ever waits longer than its rate.
        if placed.is_none_or(|wait| wait == rate - 1) {
            let emptiest = (0..rate).rev().min_by_key(|&wait| expected[wait]).unwrap_or(0);
            if placed.is_none_or(|wait| expected[wait] > expected[emptiest] + 1) {
                placed.replace(emptiest).inspect(|&left| expected[left] -= 1);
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
        let rate = match rate {
            PoseRate::Every(steps) => check_range("the pose rate", steps.into(), 1.0..=255.0).map(|()| steps as u8)?,
            PoseRate::Never => 0,
        };
        if rate != self.lod.rate {
            (self.lod.rate, self.lod.wait) = (rate, None);
        }
        Ok(())
    }

    /// How often steps pose it.
    pub fn pose_rate(&self) -> PoseRate {
        if self.lod.rate == 0 { PoseRate::Never } else { PoseRate::Every(self.lod.rate.into()) }
    }

    /// Whether it has been posed since its last step began.
    pub fn was_posed(&self) -> bool {
        self.lod.posed
    }

    #[inline]
    pub(crate) fn count_step(&mut self, stagger: &mut Stagger) {
        self.lod.count_step(Some(stagger));
    }
}
