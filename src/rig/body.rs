//! What clips and jobs need to know of a rig that is a humanoid.

use glam::Vec3;

use super::Part;

/// Finding it is retargeting's work. A rig keeps it from the first time that it is asked for.
#[derive(Debug)]
pub(crate) struct Body {
    pub joints: [Option<usize>; Part::COUNT],
    /// The way that its clips face, in model space.
    pub facing: Vec3,
    /// The way that it faces at rest, which for VRM 0.x is the opposite.
    pub resting_forward: Vec3,
    /// From hip socket to ankle.
    pub leg: f32,
}

impl Body {
    pub fn joint(&self, part: Part) -> Option<usize> {
        self.joints[part as usize]
    }

    pub fn part_of(&self, joint: usize) -> Option<Part> {
        Part::all().find(|&part| self.joint(part) == Some(joint))
    }
}
