//! A clip as plain keys again, as it plays after all its conversions.

use glam::{Quat, Vec4};

use super::raw::{RawClip, RawTrack, Target};
use super::{Clip, MotionTrack};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::math::{JointMatrix, Transform, quat};
use crate::pose::Pose;
use crate::rig::Rig;

/// The frames of 24, 30 and 60 a second are all among these.
const RATE: f64 = 120.0;
/// A key is left out if a straight line passes within this many radians of it, or this fraction of the rig's size.
const ERROR: f32 = 5e-5;
/// No line spans more frames, which bounds the time that it takes to check one.
const LONGEST_LINE: usize = 60;

impl Clip {
    /// Its keys as it plays: cut, retargeted, mirrored and re-based, with its root motion put back into the pose. They are
    /// linear, start at 0, and are taken 120 times a second, less those that a straight line passes through.
    ///
    /// # Errors
    /// If that would be more keys than `limits` allow.
    pub fn to_raw(&self, limits: &Limits) -> Result<RawClip> {
        let (rig, count) = (self.rig(), (self.seconds() * RATE - 0.01).ceil().max(0.0) as usize);
        let (joints, channels) = rig.counts();
        let what = format!("clip `{}` has too many keys to be written out", self.name());
        limits.on_keys().check((count + 1).saturating_mul(joints + channels), what)?;
        let times = Vec::from_iter((0..count).map(|frame| frame as f64 / RATE).chain([self.seconds()]));
        let targets = Vec::from_iter((0..joints).flat_map(Target::all_of).chain((0..channels).map(Target::Float)));
        let (mut columns, mut pose) = (Columns { rig, targets, values: Vec::new() }, Pose::default());
        columns.values.resize(columns.targets.len(), Vec::new());
        for (frame, &time) in times.iter().enumerate() {
            self.sample(rig, time, &mut pose);
            (0..joints).for_each(|joint| columns.set_local(joint, frame, pose.local(rig.rest(), joint)));
            (0..channels).for_each(|own| columns.set(3 * joints + own, frame, Vec4::X * pose.float(rig.rest(), own)));
        }
        if let Some(motion) = self.motion() {
            columns.add_travel(motion, times.iter().map(|time| self.start() + time));
        }
        let tracks = (0..columns.targets.len()).filter_map(|column| columns.track(column, &times));
        Ok(RawClip { min_seconds: self.seconds() as f32, ..RawClip::new(self.name(), tracks.collect()) })
    }
}

/// Each target's value in each frame. A list ends where its value has stopped changing, and is empty if that is at rest.
struct Columns<'a> {
    rig: &'a Rig,
    targets: Vec<Target>,
    values: Vec<Vec<Vec4>>,
}

impl Columns<'_> {
    fn get(&self, column: usize, frame: usize) -> Vec4 {
        let values = &self.values[column];
        values.get(frame).or(values.last()).copied().unwrap_or_else(|| self.targets[column].rest(self.rig))
    }

    /// Frames are set in order.
    fn set(&mut self, column: usize, frame: usize, value: Vec4) {
        let held = self.get(column, frame);
        if value != held {
            self.values[column].resize(frame, held);
            self.values[column].push(value);
        }
    }

    fn local(&self, joint: usize, frame: usize) -> Transform {
        let [translation, rotation, scale] = [0, 1, 2].map(|part| self.get(3 * joint + part, frame));
        Transform::new(translation.truncate(), rotation, scale.truncate())
    }

    fn set_local(&mut self, joint: usize, frame: usize, Transform { translation, rotation, scale }: Transform) {
        let rotation = quat::toward(Quat::from_vec4(self.get(3 * joint + 1, frame)), quat::normalize(rotation));
        for (part, value) in [translation.extend(0.0), rotation.into(), scale.extend(0.0)].into_iter().enumerate() {
            self.set(3 * joint + part, frame, value);
        }
    }

    fn leaves_rest(&self, column: usize) -> bool {
        let (target, unit) = (self.targets[column], self.unit(column));
        self.values[column].iter().any(|&value| distance(target, value, target.rest(self.rig)) > ERROR * unit)
    }

    /// What an error in a column is measured against: the rig's size in a translation's own space, or else 1.
    fn unit(&self, column: usize) -> f32 {
        let Target::Translation(joint) = self.targets[column] else { return 1.0 };
        let parent = self.rig.hierarchy().parent(joint).map(|parent| self.rig.rest_matrices()[parent]);
        let scale = parent.unwrap_or_default().to_transform().scale.abs().max_element();
        Some(0.5 * self.rig.size() / scale).filter(|unit| unit.is_normal()).unwrap_or(1.0)
    }

    /// Puts root motion on its own joint, if that carries all that moves, and otherwise on the joints at the top.
    fn add_travel(&mut self, motion: &MotionTrack, times: impl Iterator<Item = f64> + Clone) {
        let hierarchy = self.rig.hierarchy();
        let moving = (0..self.rig.joint_count()).filter(|joint| (0..3).any(|part| self.leaves_rest(3 * joint + part)));
        let beside =
            Vec::from_iter(moving.filter(|&joint| !hierarchy.upward(joint).any(|above| above == motion.joint)));
        let tops = beside.iter().chain([&motion.joint]).filter_map(|&joint| hierarchy.upward(joint).last());
        let carriers =
            if beside.is_empty() { [motion.joint].into() } else { std::collections::BTreeSet::from_iter(tops) };
        for joint in carriers {
            let parent = hierarchy.parent(joint).map(|parent| self.rig.rest_matrices()[parent]).unwrap_or_default();
            let moved = |(frame, time): (usize, f64)| {
                let by: JointMatrix = parent.inverse().unwrap_or_default() * motion.at(time).matrix() * parent;
                let local = self.local(joint, frame);
                let rotation = quat::mul(by.to_transform().rotation, local.rotation);
                Transform { translation: by.transform_point(local.translation), rotation, ..local }
            };
            let locals = Vec::from_iter(times.clone().enumerate().map(moved));
            self.values[3 * joint..][..3].iter_mut().for_each(Vec::clear);
            locals.into_iter().enumerate().for_each(|(frame, local)| self.set_local(joint, frame, local));
        }
    }

    /// None if it stays at rest.
    fn track(&self, column: usize, times: &[f64]) -> Option<RawTrack> {
        let (target, allowed, mut kept) = (self.targets[column], ERROR * self.unit(column), vec![0]);
        let changes = self.leaves_rest(column).then(|| self.values[column].len() - 1)?;
        let passes = |from: usize, to: usize| {
            let (first, last) = (self.get(column, from), self.get(column, to));
            (from + 1..to).all(|frame| {
                let share = ((times[frame] - times[from]) / (times[to] - times[from])) as f32;
                let turned = || quat::slerp(Quat::from_vec4(first), Quat::from_vec4(last), share).into();
                let on_line = if target.is_rotation() { turned() } else { first + (last - first) * share };
                distance(target, on_line, self.get(column, frame)) <= allowed
            })
        };
        while let Some(&from) = kept.last().filter(|&&from| from < changes) {
            let reached = (from + 2..=changes.min(from + LONGEST_LINE)).take_while(|&to| passes(from, to)).last();
            kept.push(reached.unwrap_or(from + 1));
        }
        let values = kept.iter().flat_map(|&frame| self.get(column, frame).to_array().into_iter().take(target.width()));
        let times = kept.iter().map(|&frame| times[frame] as f32).collect();
        Some(RawTrack::new(target, Default::default(), times, values.collect()))
    }
}

fn distance(target: Target, a: Vec4, b: Vec4) -> f32 {
    if target.is_rotation() {
        quat::small_angle(Quat::from_vec4(a), Quat::from_vec4(b))
    } else {
        (a - b).truncate().length()
    }
}
