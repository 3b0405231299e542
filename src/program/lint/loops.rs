//! Loops whose ends do not meet.

use crate::clip::{Clip, Sampler};
use crate::math::JointMatrix;
use crate::rig::Rig;

/// Many tools leave out a loop's last frame, so a gap of a frame or two's movement is no fault.
const FRAME: f64 = 1.0 / 24.0;
/// Nor is one below this fraction of the rig's size.
const SLIGHT: f32 = 0.02;

pub(super) fn loop_warning(rig: &Rig, clip: &Clip) -> Option<String> {
    if clip.stall() > 1e-3 && clip.seconds() > 3.0 * clip.stall() {
        let (name, first, end) = (clip.name(), clip.start() + clip.stall(), clip.start() + clip.seconds());
        let range = format!("`range: ({}, {})`", first as f32, end as f32);
        return Some(format!("loop `{name}` stalls in every pass, since its keys start a frame late; give it {range}"));
    }
    let (end, frame) = (clip.seconds(), FRAME.min(clip.seconds() / 8.0));
    let mut sampler = Sampler::new(clip);
    let [first, second, second_last, last] = [0.0, frame, end - frame, end].map(|time| sampler.at(time).0.to_vec());
    let distance = |a: &[JointMatrix], b: &[JointMatrix], joint: usize| {
        let offset = (a[joint].translation() - b[joint].translation()).as_dvec3();
        offset.length() as f32
    };
    let excess = |joint| {
        let moving = distance(&first, &second, joint).max(distance(&second_last, &last, joint));
        distance(&first, &last, joint) - 2.0 * moving
    };
    let bones = (0..rig.joint_count()).filter(|&joint| rig.raw_joints()[joint].is_bone);
    let worst = bones.max_by(|&a, &b| excess(a).total_cmp(&excess(b)))?;
    (rig.size() > 0.0 && excess(worst) > SLIGHT * rig.size()).then(|| {
        let (name, joint, gap) = (clip.name(), rig.joint_names().name(worst), distance(&first, &last, worst));
        let way_out =
            "cut it with `range`, close it with `seamless`, play it `Once` or, if it travels, give it `root_motion`";
        format!("the ends of loop `{name}` do not meet: joint `{joint}` jumps by {gap:.3}; {way_out}")
    })
}
