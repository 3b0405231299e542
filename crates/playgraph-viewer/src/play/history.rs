//! The last twenty seconds, and a cursor to rewind through them.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};

use playgraph::glam::DVec3;
use playgraph_attach::wire::Activity;

pub const STEP_SECONDS: f64 = 1.0 / 60.0;
/// Twenty seconds.
pub const KEPT_STEPS: usize = 1200;
/// After a stall the clock drops time, so that catching up cannot cause the next one.
const MOST_SECONDS_A_FRAME: f64 = 0.25;

/// A character after one step. It reads as its `body`.
#[derive(Clone)]
pub struct Moment<T> {
    pub step: u64,
    /// The root motion so far.
    pub position: DVec3,
    pub yaw: f64,
    pub activity: Activity,
    /// The labels of the inputs given since the step.
    pub labels: Vec<String>,
    pub body: T,
}

impl<T> Moment<T> {
    pub fn first(body: T) -> Self {
        Self { step: 0, position: DVec3::ZERO, yaw: 0.0, activity: Activity::default(), labels: Vec::new(), body }
    }

    pub fn state_of(&self, machine: &str) -> Option<&str> {
        self.activity.states.iter().find(|running| running.machine == machine).map(|running| running.state.as_str())
    }
}

impl<T> Deref for Moment<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.body
    }
}

impl<T> DerefMut for Moment<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.body
    }
}

pub struct History<T> {
    /// Never empty, and with no step missing.
    pub(super) moments: VecDeque<Moment<T>>,
    pub(super) cursor: usize,
    owed_seconds: f64,
    pub is_paused: bool,
    pub speed: f64,
}

impl<T> History<T> {
    pub fn new(first: Moment<T>) -> Self {
        Self { moments: [first].into(), cursor: 0, owed_seconds: 0.0, is_paused: false, speed: 1.0 }
    }

    pub fn moments(&self) -> &VecDeque<Moment<T>> {
        &self.moments
    }

    pub fn now(&self) -> &Moment<T> {
        &self.moments[self.cursor]
    }

    /// The present, and then each moment before it.
    pub fn past(&self) -> impl Iterator<Item = &Moment<T>> + Clone {
        self.moments.range(..=self.cursor).rev()
    }

    pub fn at(&self, step: u64) -> Option<&Moment<T>> {
        self.moments.get(step.checked_sub(self.moments[0].step)? as usize)
    }

    pub fn is_rewound(&self) -> bool {
        self.cursor + 1 < self.moments.len()
    }

    /// Lets real time pass, and returns how many steps are due.
    pub(super) fn steps_in(&mut self, real_seconds: f64) -> usize {
        if self.is_paused {
            return 0;
        }
        self.owed_seconds += real_seconds.min(MOST_SECONDS_A_FRAME) * self.speed;
        // Rounding gives a 60 Hz display one step a frame, in spite of its jitter.
        let steps = (self.owed_seconds / STEP_SECONDS).round().max(0.0);
        self.owed_seconds -= steps * STEP_SECONDS;
        steps as usize
    }

    /// Returns false at the newest moment, where there is none to go on to.
    pub(super) fn go_on(&mut self) -> bool {
        let is_rewound = self.is_rewound();
        self.cursor += usize::from(is_rewound);
        is_rewound
    }

    /// Adds the next moment, and goes there.
    pub(super) fn push(&mut self, next: Moment<T>) {
        self.moments.push_back(next);
        self.moments.drain(..self.moments.len().saturating_sub(KEPT_STEPS));
        self.cursor = self.moments.len() - 1;
    }

    /// Pauses at the kept step that is nearest to this one.
    pub fn seek(&mut self, step: u64) {
        self.cursor = (step.saturating_sub(self.moments[0].step) as usize).min(self.moments.len() - 1);
        self.is_paused = true;
    }
}
