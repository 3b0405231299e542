//! Hiding a jump in a character's pose, as after a correction from a server, with an inertial fade over its whole graph.
//!
//! The fade belongs to what shows and not to the logic, so it changes no event, root motion or checksum.

use std::sync::Arc;

use super::Character;
use super::posing::Request;
use crate::base::coder::{Coder, NOT_NEGATIVE, Reader, Writer};
use crate::base::error::{Result, check_range};
use crate::base::limits;
use crate::math::{INSTANT, SimdLevel};
use crate::node::{Pools, Tables, Workspace};
use crate::plan::{Op, Plan};
use crate::pose::inertia::{MOMENT, Offset};
use crate::pose::{BlockSet, Pose, mix};
use crate::rig::Rig;

#[derive(Clone, Copy, Default)]
struct Timing {
    seconds: f64,
    elapsed: f64,
}

impl Timing {
    fn code(self, coder: &mut impl Coder) -> Self {
        let seconds = coder.number("a correction's length", self.seconds, NOT_NEGATIVE);
        Self { seconds, elapsed: coder.number("a correction's time", self.elapsed, NOT_NEGATIVE) }
    }

    fn is_running(self) -> bool {
        self.seconds > 0.0 && self.elapsed < self.seconds
    }
}

/// A character that has once been corrected keeps the memory, as it will be again.
#[derive(Clone, Default)]
pub(super) struct Smoothing(Option<Box<(Timing, Offset<Pose>)>>);

impl Smoothing {
    #[inline]
    fn running(&self) -> Option<(Timing, Offset<&Pose>)> {
        self.0.as_deref().filter(|(timing, _)| timing.is_running()).map(|(timing, offset)| (*timing, offset.as_ref()))
    }

    fn set(&mut self, fade: Option<(Timing, Offset<&Pose>)>) {
        if let Some((timing, offset)) = fade {
            let own = self.0.get_or_insert_default();
            own.0 = timing;
            own.1.start.clone_from(offset.start);
            own.1.drift.clone_from(offset.drift);
        } else if let Some(own) = &mut self.0 {
            own.0 = Timing::default();
        }
    }

    /// As `clone_from`, reusing its memory.
    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        if self.0.is_some() || source.0.is_some() {
            self.set(source.running());
        }
    }

    #[inline]
    pub fn tick(&mut self, dt: f64) {
        if let Some(own) = &mut self.0 {
            own.0.elapsed += dt;
        }
    }

    /// Adds what is left of the offset to the top pose.
    #[inline]
    pub fn plan<'a>(&'a self, plan: &mut Plan<'a>) {
        if let Some((Timing { seconds, elapsed }, offset)) = self.running() {
            let progress = ((elapsed - plan.rewind) / seconds).clamp(-1.0, 1.0) as f32;
            plan.push(Op::Inertia { offset, progress });
        }
    }

    /// Writes nothing unless a fade is running.
    pub fn save(&self, rig: &Rig, writer: &mut Writer) {
        if let Some((timing, Offset { start, drift })) = self.running() {
            timing.code(writer);
            [start, drift].into_iter().for_each(|pose| pose.save(rig.counts(), writer));
        }
    }

    pub fn assign(&mut self, staged: Option<&StagedSmoothing>) {
        self.set(staged.map(|staged| (staged.timing, staged.offset.as_ref())));
    }
}

/// A fade in poses that are lent by the pools, and go back when it is dropped.
pub(super) struct StagedSmoothing {
    timing: Timing,
    offset: Offset<Pose>,
    pools: Arc<Pools>,
}

impl StagedSmoothing {
    fn new(tables: &Tables) -> Self {
        let pools = tables.pools.clone();
        Self { timing: Timing::default(), offset: Offset { start: pools.take_pose(), drift: pools.take_pose() }, pools }
    }

    /// Reads what [`Smoothing::save`] wrote, which is the rest of the reader.
    pub fn read(tables: &Tables, mut reader: Reader) -> Result<Option<Self>> {
        let staged = reader.has_more().then(|| {
            let mut staged = Self::new(tables);
            staged.timing = staged.timing.code(&mut reader);
            let Offset { start, drift } = &mut staged.offset;
            for pose in [&mut *start, &mut *drift] {
                pose.load(tables.rig.rest().layout(), tables.rig.counts(), &mut reader);
            }
            start.share_moved(drift);
            staged
        });
        reader.finish().map(|()| staged)
    }
}

impl Drop for StagedSmoothing {
    fn drop(&mut self) {
        let Offset { start, drift } = std::mem::take(&mut self.offset);
        [start, drift].into_iter().for_each(|pose| self.pools.give_back(pose));
    }
}

impl Character {
    /// Makes a change that would make its pose jump, and lets the difference in pose and velocity die away over
    /// `seconds`. The change may be a [load](Self::load_state) or a [restore](Self::restore) with the steps that catch
    /// up after it, a seek, or any other. Only the pose is smoothed: states, events, root motion and checksums are not.
    ///
    /// It costs four poses, or nothing if its [output](Self::set_output) is none. A jump to other joints is not hidden.
    ///
    /// ```
    /// # use playgraph::{Character, GraphDef, StateForm};
    /// # let def = GraphDef::load("graphs/hero.ron")?;
    /// # let (server, mut client, mut packet) = (Character::new(&def), Character::new(&def), Vec::new());
    /// # server.save_state(StateForm::Logic, &mut packet)?;
    /// client.hide_jump(0.2, |client| {
    ///     let _ = client.load_state(&packet)?;
    ///     client.advance(0.1) // the time that the packet took to come
    /// })?;
    /// # Ok::<(), playgraph::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `seconds` is negative, not finite or over an hour, and nothing changes. The change's own error, after hiding
    /// whatever it had done by then.
    pub fn hide_jump<R>(&mut self, seconds: impl Into<f64>, change: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let seconds = seconds.into();
        check_range("the fade", seconds, 0.0..=limits::STEP_SECONDS)?;
        self.smooth_over(seconds, change)
    }

    /// As [`hide_jump`](Self::hide_jump), over a time that is in range.
    pub(super) fn smooth_over<R>(&mut self, seconds: f64, change: impl FnOnce(&mut Self) -> R) -> R {
        if seconds <= INSTANT || !self.shown.wants_pose() {
            return change(self);
        }
        let (mut staged, rig) = (StagedSmoothing::new(self.tables()), self.rig().clone());
        Workspace::with(SimdLevel::best(), |workspace| {
            staged.offset.start.clone_from(self.capture(0.0, workspace));
            staged.offset.drift.clone_from(self.capture(MOMENT, workspace));
        });
        let result = change(self);
        self.smoothing.set(None);
        self.recorder.note_change();
        if rig.has_joints_of(self.rig()) {
            Workspace::with(SimdLevel::best(), |workspace| {
                self.capture(0.0, workspace);
                workspace.incoming.clone_from(workspace.poser.runner.top());
                self.capture(MOMENT, workspace);
                if !(rig.accepts(self.rig()) && self.rig().accepts(&rig)) {
                    staged.offset.start.take_floats(&workspace.incoming);
                    staged.offset.drift.take_floats(workspace.poser.runner.top());
                }
                let (poser, moments) = (&mut workspace.poser, (seconds / MOMENT) as f32);
                staged.offset.subtract(poser.scratch.level, &workspace.incoming, poser.runner.top(), moments);
            });
            staged.timing = Timing { seconds, elapsed: 0.0 };
            self.smoothing.assign(Some(&staged));
        }
        result
    }

    /// Its whole pose of `rewind` seconds ago, with unit rotations.
    pub(super) fn capture<'a>(&mut self, rewind: f64, workspace: &'a mut Workspace) -> &'a Pose {
        let request = Request { dt: 0.0, wanted: BlockSet::ALL, rewind, smoothing: &self.smoothing };
        self.logic.pose(request, self.is_edited, workspace);
        let poser = &mut workspace.poser;
        mix::normalize(poser.scratch.level, poser.runner.top(), BlockSet::ALL);
        poser.runner.top()
    }
}
