//! How any model is staged: which joints are drawn, and on what floor. A `size` is the longest side of its box.

use std::iter::successors;

use playgraph::{Joint, Rig};

/// Each bone, with the nearest bone above it. In a rig with none, every joint counts.
pub fn bones(rig: &Rig) -> Vec<(Joint, Option<Joint>)> {
    let any_bones = rig.joints().any(|joint| rig.raw_joint(joint).is_bone);
    let is_bone = |joint: &Joint| !any_bones || rig.raw_joint(*joint).is_bone || rig.raw_joint(*joint).part.is_some();
    let above = |joint| successors(rig.parent(joint), |&joint| rig.parent(joint)).find(is_bone);
    rig.joints().filter(is_bone).map(|joint| (joint, above(joint))).collect()
}

/// The floor is at 0 unless the model plainly does not stand on it.
pub fn floor_height(lowest: f32, size: f32) -> f32 {
    if lowest.abs() < 0.2 * size { 0.0 } else { lowest }
}

/// The power of ten that suits a grid under the model.
pub fn grid_spacing(size: f32) -> f32 {
    10f32.powf((size.max(1e-6) / 2.0).log10().round())
}
