//! Splits a thread's time among kinds of work, while the profiler is on.

use std::time::Duration;

use crate::base::wall_clock::Instant;

macro_rules! work {
    ($($kind:ident $name:literal),* $(,)?) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Work {
            $($kind),*
        }

        pub(crate) const WORK_NAMES: &[&str] = &[$($name),*];
    };
}

work! {
    Other "other", Clip "clip logic", Mixer "mixer logic", Blend "blend logic", Layers "layers logic",
    Machine "machine logic", Slots "slots logic", JobLogic "job logic", Mirror "mirror logic",
    Matching "motion matching",
    Planning "planning", Sampling "clip sampling",
    Mixing "mixing", Layering "layering", Inertia "inertial fades", Mirroring "mirroring", JobPose "job posing",
    LocalToModel "local to model",
}

pub(crate) type WorkTimes = [Duration; WORK_NAMES.len()];

/// While it is off, which is the default, switching is one predictable branch.
#[derive(Default)]
pub(crate) struct Timer(Option<(Work, Instant, WorkTimes)>);

impl Timer {
    pub fn start(&mut self) {
        self.0 = Some((Work::Other, Instant::now(), WorkTimes::default()));
    }

    pub fn stop(&mut self) -> WorkTimes {
        self.switch(Work::Other);
        self.0.take().map(|(.., times)| times).unwrap_or_default()
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// Counts time from now on as `work`, and returns what it was counted as.
    #[inline(always)]
    pub fn switch(&mut self, work: Work) -> Work {
        if self.is_on() { self.charge(work) } else { Work::Other }
    }

    /// As [`switch`](Self::switch), finding out what the work is only if it is on.
    #[inline(always)]
    pub fn switch_with(&mut self, work: impl FnOnce() -> Work) -> Work {
        if self.is_on() { self.charge(work()) } else { Work::Other }
    }

    #[cold]
    fn charge(&mut self, next: Work) -> Work {
        let Some((work, since, times)) = &mut self.0 else { return Work::Other };
        let now = Instant::now();
        times[*work as usize] += now - std::mem::replace(since, now);
        std::mem::replace(work, next)
    }
}
