//! What a user can say about a rig's humanoid mapping.

use std::collections::BTreeMap;

use glam::Vec3;

use super::Part;

/// Corrections to what [`Avatar::new`](crate::Avatar::new) finds by itself. A rig carries them, once
/// [`Model::with_avatar`](crate::Model::with_avatar) has put them there.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct AvatarSettings {
    pub(crate) joints: BTreeMap<Part, Option<String>>,
    pub(crate) root: Option<String>,
    pub(crate) facing: Option<Vec3>,
    /// The least and the most bend, spread and twist.
    pub(crate) ranges: BTreeMap<Part, [Vec3; 2]>,
    pub(crate) clamp: bool,
}
