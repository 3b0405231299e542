//! Moving motion between humanoids, and from one side of a rig to the other.
//!
//! An [`Avatar`] knows how each joint of a rig is turned when the rig stands in a T-pose. Reading a pose gives each
//! part's turn away from that T-pose, which means the same on every rig; writing it is the reverse.

mod avatar;
mod body;
mod calibrate;
mod corrections;
mod detect;
mod feet;
mod footsteps;
mod human_clip;
mod human_pose;
mod mirror;
mod muscle;
mod riders;
mod solve;
mod stance;
mod travel;

pub use avatar::Avatar;
pub(crate) use corrections::doubts;
pub(crate) use footsteps::Footstep;
pub use human_clip::HumanClip;
pub use human_pose::HumanPose;
pub(crate) use mirror::Mirror;
pub use muscle::Muscle;
pub(crate) use muscle::standard_range;
pub(crate) use stance::{Stance, half_turn};

use crate::rig::Part;

/// A value for each part of the body.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Parts<T>([T; Part::COUNT]);

impl<T: Copy> Parts<T> {
    fn all(value: T) -> Self {
        Self([value; Part::COUNT])
    }
}

impl<T> std::ops::Index<Part> for Parts<T> {
    type Output = T;

    fn index(&self, part: Part) -> &T {
        &self.0[part as usize]
    }
}

impl<T> std::ops::IndexMut<Part> for Parts<T> {
    fn index_mut(&mut self, part: Part) -> &mut T {
        &mut self.0[part as usize]
    }
}

/// The joint of each part that a rig has.
type Mapping = Parts<Option<usize>>;
