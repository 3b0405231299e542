//! Clips as files hold them: keys at any times, sampled exactly and slowly.

use glam::{Quat, Vec4};

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::math::{INSTANT, count_until, quat, widen_seconds};
use crate::rig::Rig;

/// What a track animates, by index in its rig.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Target {
    /// A joint's translation: three numbers a value.
    Translation(usize),
    /// A joint's rotation: `x, y, z, w`.
    Rotation(usize),
    /// A joint's scale: three numbers a value.
    Scale(usize),
    /// A float channel: one number a value.
    Float(usize),
}

impl Target {
    pub(crate) fn all_of(joint: usize) -> [Self; 3] {
        [Self::Translation(joint), Self::Rotation(joint), Self::Scale(joint)]
    }

    pub(crate) fn width(self) -> usize {
        match self {
            Self::Translation(_) | Self::Scale(_) => 3,
            Self::Rotation(_) => 4,
            Self::Float(_) => 1,
        }
    }

    pub(crate) fn joint(self) -> Option<usize> {
        match self {
            Self::Translation(joint) | Self::Rotation(joint) | Self::Scale(joint) => Some(joint),
            Self::Float(_) => None,
        }
    }

    pub(crate) fn is_rotation(self) -> bool {
        matches!(self, Self::Rotation(_))
    }

    pub(crate) fn with_index(self, index: usize) -> Self {
        match self {
            Self::Translation(_) => Self::Translation(index),
            Self::Rotation(_) => Self::Rotation(index),
            Self::Scale(_) => Self::Scale(index),
            Self::Float(_) => Self::Float(index),
        }
    }

    /// The rest value, padded with zeros.
    pub(crate) fn rest(self, rig: &Rig) -> Vec4 {
        let joints = rig.raw_joints();
        match self {
            Self::Translation(joint) => joints[joint].rest.translation.extend(0.0),
            Self::Rotation(joint) => joints[joint].rest.rotation.into(),
            Self::Scale(joint) => joints[joint].rest.scale.extend(0.0),
            Self::Float(channel) => Vec4::X * rig.raw_channels()[channel].rest,
        }
    }

    fn describe(self, rig: &Rig) -> Option<String> {
        let joint = |what, index| Some(format!("the {what} of `{}`", rig.raw_joints().get::<usize>(index)?.name));
        match self {
            Self::Translation(index) => joint("translation", index),
            Self::Rotation(index) => joint("rotation", index),
            Self::Scale(index) => joint("scale", index),
            Self::Float(index) => Some(format!("channel `{}`", rig.raw_channels().get(index)?.name)),
        }
    }
}

/// How a track goes from key to key, as glTF 2.0 defines it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// Holds each key until the next.
    Step,
    /// Straight lines; rotations take the shorter arc at an even speed.
    #[default]
    Linear,
    /// Hermite curves. Each key has three values: its incoming tangent, itself, and its outgoing tangent.
    CubicSpline,
}

/// The keys of one translation, rotation, scale or float channel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RawTrack {
    /// What it animates.
    pub target: Target,
    /// How it goes from key to key.
    pub interpolation: Interpolation,
    /// Seconds, in rising order.
    pub times: Vec<f32>,
    /// The keys' numbers, one after another.
    pub values: Vec<f32>,
}

impl RawTrack {
    /// A track from plain arrays.
    pub fn new(target: Target, interpolation: Interpolation, times: Vec<f32>, values: Vec<f32>) -> Self {
        Self { target, interpolation, times, values }
    }

    /// A [`Linear`](Interpolation::Linear) track from `(time, value)` pairs.
    pub fn linear<const N: usize>(target: Target, keys: impl IntoIterator<Item = (f32, [f32; N])>) -> Self {
        let (times, values): (_, Vec<_>) = keys.into_iter().unzip();
        Self::new(target, Interpolation::Linear, times, values.into_flattened())
    }

    fn values_in_a_key(&self) -> usize {
        if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 }
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        let expected = self.times.len() * self.values_in_a_key() * self.target.width();
        if self.times.is_empty() {
            Err("has no keys".to_owned())
        } else if self.values.len() != expected {
            Err(format!("has {} numbers for {} keys; it needs {expected}", self.values.len(), self.times.len()))
        } else if let Some(key) = self.times.iter().position(|time| !time.is_finite()) {
            Err(format!("has a time that is not finite, at key {key}"))
        } else if let Some(key) = self.times.windows(2).position(|pair| pair[1] < pair[0]) {
            Err(format!("goes back in time at key {}", key + 1))
        } else if let Some(number) = self.values.iter().position(|value| !value.is_finite()) {
            Err(format!("has a value that is not finite, at key {}", number / (expected / self.times.len())))
        } else if let Some(number) = self.values.iter().position(|value| value.abs() > limits::POSE_NUMBER) {
            let (key, most) = (number / (expected / self.times.len()), limits::POSE_NUMBER);
            Err(format!("has a value beyond {most:e}, at key {key}"))
        } else {
            Ok(())
        }
    }
}

/// A clip as plain data, for the rig that its tracks' indices refer to.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RawClip {
    /// Its name.
    pub name: String,
    /// Where two have the same target, the later one counts.
    pub tracks: Vec<RawTrack>,
    /// It lasts at least this many seconds, even if its keys end sooner.
    pub min_seconds: f32,
}

impl RawClip {
    /// A clip that runs from 0 to its last key.
    pub fn new(name: impl Into<String>, tracks: Vec<RawTrack>) -> Self {
        Self { name: name.into(), tracks, min_seconds: 0.0 }
    }

    /// Its length.
    pub fn seconds(&self) -> f64 {
        let ends = self.tracks.iter().filter_map(|track| track.times.last().copied());
        widen_seconds(ends.fold(self.min_seconds.max(0.0), f32::max))
    }

    pub(crate) fn check(&self, rig: &Rig) -> Result<()> {
        let fault = |fault: String| Error::invalid(format!("clip `{}`: {fault}", self.name));
        if !self.min_seconds.is_finite() {
            return Err(fault("its length is not finite".to_owned()));
        }
        self.tracks.iter().try_for_each(|track| {
            let Some(target) = track.target.describe(rig) else {
                return Err(fault(format!("a track animates {:?}, which the rig lacks", track.target)));
            };
            track.check().map_err(|cause| fault(format!("{target} {cause}")))
        })
    }
}

/// A checked track in the form that is edited and sampled: wide times, values padded to four numbers, unit rotations.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Curve {
    pub is_rotation: bool,
    pub interpolation: Interpolation,
    pub times: Vec<f64>,
    pub values: Vec<Vec4>,
    /// Incoming and outgoing, for each key of a spline.
    pub tangents: Vec<[Vec4; 2]>,
}

impl Curve {
    pub fn new(track: &RawTrack) -> Self {
        let pad = |numbers: &[f32]| Vec4::from_array(std::array::from_fn(|i| numbers.get(i).copied().unwrap_or(0.0)));
        let mut values: Vec<Vec4> = track.values.chunks(track.target.width()).map(pad).collect();
        let mut tangents = Vec::new();
        if track.interpolation == Interpolation::CubicSpline {
            (values, tangents) = values.chunks(3).map(|key| (key[1], [key[0], key[2]])).unzip();
        }
        // A step is due at its key, so a clock that arrives a rounding error early has to see it.
        let early = if track.interpolation == Interpolation::Step { INSTANT } else { 0.0 };
        let times = track.times.iter().map(|&time| widen_seconds(time) - early).collect();
        let is_rotation = track.target.is_rotation();
        if is_rotation {
            values.iter_mut().for_each(|value| *value = quat::normalize(Quat::from_vec4(*value)).into());
        }
        Self { is_rotation, interpolation: track.interpolation, times, values, tangents }
    }

    pub fn linear(target: Target, times: Vec<f64>, values: Vec<Vec4>) -> Self {
        let interpolation = Interpolation::Linear;
        Self { is_rotation: target.is_rotation(), interpolation, times, values, tangents: Vec::new() }
    }

    pub fn constant(target: Target, value: Vec4) -> Self {
        Self::linear(target, vec![0.0], vec![value])
    }

    pub fn sample(&self, time: f64) -> Vec4 {
        let next = count_until(&self.times, time);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return self.values[next.saturating_sub(1)];
        }
        let (from, to) = (self.values[next - 1], self.values[next]);
        let span = self.times[next] - self.times[next - 1];
        let t = ((time - self.times[next - 1]) / span) as f32;
        if self.interpolation == Interpolation::CubicSpline {
            let (leave, arrive) = (self.tangents[next - 1][1], self.tangents[next][0]);
            let (rest, rise) = (1.0 - t, t * t * (3.0 - 2.0 * t));
            let value = from * (1.0 - rise) + to * rise + (leave * rest - arrive * t) * (t * rest * span as f32);
            if self.is_rotation { quat::normalize(Quat::from_vec4(value)).into() } else { value }
        } else if t == 0.0 {
            from
        } else if self.is_rotation {
            quat::slerp(Quat::from_vec4(from), Quat::from_vec4(to), t).into()
        } else {
            from * (1.0 - t) + to * t
        }
    }

    /// Radians between two rotations, or else the distance between two values.
    pub fn distance(&self, a: Vec4, b: Vec4) -> f32 {
        if self.is_rotation {
            quat::small_angle(Quat::from_vec4(a), Quat::from_vec4(b))
        } else {
            (a - b).truncate().length()
        }
    }

    /// A bound on how far the curve strays from `value`.
    pub fn spread(&self, value: Vec4) -> f32 {
        let keys = self.values.iter().map(|&key| self.distance(key, value)).fold(0.0, f32::max);
        keys + self.bulge()
    }

    /// A bound on the size of any of its numbers.
    pub fn bound(&self) -> f32 {
        self.values.iter().map(|key| key.abs().max_element()).fold(0.0, f32::max) + self.bulge()
    }

    /// A bound on how far a spline strays from its keys.
    fn bulge(&self) -> f32 {
        let bulges = self.tangents.windows(2).zip(self.times.windows(2)).map(|(tangents, times)| {
            (tangents[0][1].abs() + tangents[1][0].abs()).max_element() * (times[1] - times[0]) as f32
        });
        bulges.fold(0.0, f32::max)
    }

    /// Replaces each value `v` by `linear(v) + offset`, which every kind of interpolation follows exactly.
    pub fn transform(&mut self, linear: impl Fn(Vec4) -> Vec4, offset: Vec4) {
        self.values.iter_mut().for_each(|value| *value = linear(*value) + offset);
        self.tangents.as_flattened_mut().iter_mut().for_each(|tangent| *tangent = linear(*tangent));
    }
}

/// A clip's curves, in an order that does not depend on the file's.
pub(crate) type Curves = std::collections::BTreeMap<Target, Curve>;
