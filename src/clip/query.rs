//! Asking a clip about itself, with no character.

use std::cell::RefCell;

use super::{Clip, EventData, Travel};
use crate::math::{JointMatrix, Transform};
use crate::pose::Pose;
use crate::rig::{Channel, Joint};

/// One of a clip's events, markers or windows. Its times count from the start of the clip's range.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipMark<'a> {
    /// Its name.
    pub name: &'a str,
    /// When it is, or opens.
    pub seconds: f64,
    /// When a window closes, which is earlier if it spans the seam. For the others, it is `seconds`.
    pub end_seconds: f64,
    /// What it carries.
    pub data: &'a EventData,
}

thread_local! {
    static SAMPLED: RefCell<Pose> = RefCell::default();
}

impl super::marks::Mark {
    fn public(&self) -> ClipMark<'_> {
        ClipMark { name: &self.name, seconds: self.time, end_seconds: self.time, data: &self.data }
    }
}

impl Clip {
    /// Its events, in order of time.
    pub fn events(&self) -> impl ExactSizeIterator<Item = ClipMark<'_>> {
        self.marks().events.iter().map(|event| event.public())
    }

    /// Its markers, in order of time.
    pub fn markers(&self) -> impl ExactSizeIterator<Item = ClipMark<'_>> {
        self.marks().markers.iter().map(|marker| marker.public())
    }

    /// Its windows, as written.
    pub fn windows(&self) -> impl ExactSizeIterator<Item = ClipMark<'_>> {
        let windows = self.marks().windows.iter();
        windows.map(|own| ClipMark { name: &own.name, seconds: own.from, end_seconds: own.to, data: &own.data })
    }

    /// A curve's or a morph's value at a time, held at either end. None if the clip does not animate that channel.
    pub fn curve_at(&self, channel: Channel, seconds: f64) -> Option<f32> {
        let index = self.rig().has_channel(channel).then(|| channel.index())?;
        let (mut offset, mut coverage) = (0.0, 0.0);
        self.for_each_part(self.within(seconds), 1.0, |clip, time, weight| {
            let [own, covered] = clip.float_at(index, time);
            (offset, coverage) = (offset + own * weight, coverage + covered * weight);
        });
        (coverage > 0.0).then(|| self.rig().raw_channels()[index].rest + offset)
    }

    /// A joint's transform relative to its parent at a time, held at either end.
    ///
    /// # Panics
    /// If the joint belongs to another rig.
    pub fn local_transform_at(&self, joint: Joint, seconds: f64) -> Transform {
        let index = self.rig().joint_index(joint);
        self.with_pose(seconds, |pose| pose.local(self.rig().rest(), index))
    }

    /// A joint's model-space matrix at a time, held at either end. Like a character's, it leaves out root motion.
    ///
    /// ```
    /// # let model = playgraph::Model::load("assets/mannequin.glb")?;
    /// let punch = model.clip("punch")?;
    /// let reach = punch.joint_matrix_at(model.rig().joint("hand.L")?, 0.2).translation().z;
    /// assert!(reach > 0.6);
    /// # Ok::<(), playgraph::Error>(())
    /// ```
    ///
    /// # Panics
    /// If the joint belongs to another rig.
    pub fn joint_matrix_at(&self, joint: Joint, seconds: f64) -> JointMatrix {
        let index = self.rig().joint_index(joint);
        self.with_pose(seconds, |pose| self.model_matrix(pose, index))
    }

    /// Where some joints are at a time, in model space.
    pub(crate) fn places_at<const N: usize>(&self, joints: [usize; N], seconds: f64) -> [glam::Vec3; N] {
        self.with_pose(seconds, |pose| joints.map(|joint| self.model_matrix(pose, joint).translation()))
    }

    fn model_matrix(&self, pose: &Pose, joint: usize) -> JointMatrix {
        let rig = self.rig();
        let locals = rig.hierarchy().upward(joint).map(|joint| JointMatrix::from(pose.local(rig.rest(), joint)));
        locals.reduce(|below, local| local * below).unwrap_or_default()
    }

    fn within(&self, seconds: f64) -> f64 {
        if seconds > 0.0 { seconds.min(self.seconds()) } else { 0.0 }
    }

    fn with_pose<R>(&self, seconds: f64, read: impl FnOnce(&Pose) -> R) -> R {
        SAMPLED.with_borrow_mut(|pose| {
            self.sample(self.rig(), self.within(seconds), pose);
            read(pose)
        })
    }

    /// A float channel's difference from its rest at a time in the clip, and 1 if the clip animates it.
    pub(crate) fn float_at(&self, channel: usize, time: f64) -> [f32; 2] {
        if channel >= self.rig().channel_count() {
            return [0.0; 2];
        }
        self.0.frames.float(channel, (self.start() + time, self.locate(time)))
    }

    /// The whole passes before a time on a loop's unwrapped clock, and the time in the pass after those.
    pub(crate) fn unwrap(&self, seconds: f64) -> (f64, f64) {
        if (0.0..=self.seconds()).contains(&seconds) || self.seconds() == 0.0 || !seconds.is_finite() {
            return (0.0, self.within(seconds));
        }
        let passes = (seconds / self.seconds()).floor();
        (passes, self.within(seconds - passes * self.seconds()))
    }

    /// Its root motion between two times. Outside its length it loops.
    pub(crate) fn travel_between(&self, from: f64, to: f64) -> Travel {
        let Some(path) = self.motion() else { return Travel::default() };
        let ((first, from), (last, to)) = (self.unwrap(from), self.unwrap(to));
        let at = |time: f64| path.at(self.start() + time);
        if first == last {
            return at(from).to(at(to));
        }
        let pass = if last > first { at(self.seconds()) } else { at(self.seconds()).to(Travel::default()) };
        at(from).to(pass.repeated((last - first).abs() as u64).then(at(to)))
    }
}
