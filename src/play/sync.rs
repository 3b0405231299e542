//! Places in a cycle, by which one clip starts in step with another.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::clip::Clip;
use crate::retarget::Mirror;

/// Where in its cycle a node is, or is to start.
#[derive(Clone, Default)]
pub(crate) struct Phase {
    /// The fraction of a pass.
    pub fraction: f64,
    /// Used in place of `fraction` by a clip that has such a marker.
    pub marker: Option<MarkerPosition>,
    /// Used in place of both by a motion matcher.
    pub pose: Option<ClipPose>,
}

impl Phase {
    pub fn at(fraction: f64) -> Self {
        Self { fraction, marker: None, pose: None }
    }
}

/// A point between two of a clip's markers, such as a third of the way from the left footfall to the right.
#[derive(Clone)]
pub(crate) struct MarkerPosition {
    pub clip: Clip,
    /// The index of the marker last passed.
    pub passed: usize,
    /// How much of the way to the next marker lies behind.
    pub fraction: f64,
}

impl MarkerPosition {
    /// The index of the marker of `clip` that corresponds to the one passed.
    pub fn marker_in(&self, clip: &Clip) -> Option<usize> {
        let (own, other) = (self.clip.marks(), clip.marks());
        match own.shift_to(other) {
            Some(_) if self.clip == *clip => Some(self.passed),
            Some(shift) => Some((self.passed + shift) % own.cycle),
            None => other.markers.iter().position(|marker| marker.name == own.markers[self.passed].name),
        }
    }
}

/// A moment of a clip that is playing, perhaps in a mirror.
#[derive(Clone, Debug)]
pub(crate) struct ClipPose {
    pub clip: Clip,
    pub seconds: f64,
    pub is_loop: bool,
    pub mirror: Option<Arc<Mirror>>,
}

impl ClipPose {
    /// The velocity of its root motion over the ground, if it has any.
    pub fn velocity(&self) -> Option<Vec2> {
        const MOMENT: f64 = 1.0 / 60.0;
        let end = if self.is_loop { self.seconds + MOMENT } else { self.clip.seconds().min(self.seconds + MOMENT) };
        let velocity = (self.clip.travel_between(end - MOMENT, end).translation / MOMENT).as_vec3();
        Some(self.reflected(velocity).xz()).filter(|velocity| self.clip.has_root_motion() && velocity.is_finite())
    }

    fn reflected(&self, vector: Vec3) -> Vec3 {
        self.mirror.as_ref().map_or(vector, |mirror| vector - mirror.normal * (2.0 * vector.dot(mirror.normal)))
    }

    /// Where these joints are so many seconds on, in model space.
    pub fn places<const N: usize>(&self, joints: [usize; N], later: f64) -> [Vec3; N] {
        let seconds = if self.is_loop { self.clip.unwrap(self.seconds + later).1 } else { self.seconds + later };
        let twins = joints.map(|joint| self.mirror.as_ref().map_or(joint, |mirror| mirror.twin(joint)));
        let places = self.clip.places_at(twins, seconds);
        places.map(|place| self.reflected(place))
    }
}
