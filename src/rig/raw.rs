//! A rig as plain data, before it is checked.

use glam::Vec3;

use super::Part;
use crate::math::{JointMatrix, Transform};

/// One joint, as given to [`Rig::new`](crate::Rig::new).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RawJoint {
    /// May be empty or repeated; the rig makes it unique.
    pub name: String,
    /// The parent's index in the list. It may come before or after its child.
    pub parent: Option<usize>,
    /// The rest pose, relative to the parent.
    pub rest: Transform,
    /// False for a node that only holds others, a mesh or a socket: one that no skin lists and no clip moves.
    pub is_bone: bool,
    /// The node's index in the file that it came from.
    pub file_node: Option<usize>,
    /// Where it was when a skin was bound to it, in any space that the rig's joints share. Retargeting and mirroring
    /// start from this pose.
    pub bind: Option<JointMatrix>,
    /// The part of the body that its file says it is.
    pub part: Option<Part>,
    /// The middle of the vertices that follow it, in its own space. None if none does.
    pub(crate) flesh: Option<Vec3>,
}

impl RawJoint {
    /// A bone.
    pub fn new(name: impl Into<String>, parent: Option<usize>, rest: Transform) -> Self {
        Self { name: name.into(), parent, rest, is_bone: true, file_node: None, bind: None, part: None, flesh: None }
    }
}

/// One float channel: a morph weight or a named curve.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RawChannel {
    /// The morph target's or curve's name.
    pub name: String,
    /// Its value where no clip animates it.
    pub rest: f32,
    /// The index of the joint that holds its mesh.
    pub joint: Option<usize>,
    /// Another name that the first release gave it, which still finds it.
    pub(crate) former_name: Option<String>,
}

impl RawChannel {
    /// A curve that belongs to no mesh.
    pub fn curve(name: impl Into<String>, rest: f32) -> Self {
        Self { name: name.into(), rest, joint: None, former_name: None }
    }

    /// A morph weight of the mesh at `joint`.
    pub fn morph(name: impl Into<String>, rest: f32, joint: usize) -> Self {
        Self { name: name.into(), rest, joint: Some(joint), former_name: None }
    }
}
