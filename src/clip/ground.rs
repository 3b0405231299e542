//! How fast the ground has to pass under a gait for its feet not to slide.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::{Clip, Sampler};

const SAMPLES: usize = 120;
const LEAST_PLANTED_SAMPLES: usize = 3;
const MOST_FEET: usize = 16;
/// A foot comes within this fraction of the rig's size of the lowest that any bone does.
const FOOT_HEIGHT: f32 = 0.012;
/// It is planted while it is within this fraction of its own lowest.
const PLANTED_HEIGHT: f32 = 0.005;
/// Slower than this, in sizes a second, is standing.
const LEAST_SPEED: f32 = 0.03;

impl Clip {
    /// The velocity at which a character has to move for this gait's feet not to slide: that of its root motion, if it
    /// travels, and otherwise as measured from the bones that touch the ground. It is zero for a clip that stands.
    ///
    /// ```
    /// # let model = playgraph::Model::load("assets/mannequin.glb")?;
    /// assert!((model.clip("walk")?.ground_velocity().z - 1.5).abs() < 0.02);
    /// # Ok::<(), playgraph::Error>(())
    /// ```
    pub fn ground_velocity(&self) -> Vec3 {
        *self.0.ground_velocity.get_or_init(|| {
            let is_moving =
                |velocity: &Vec3| velocity.is_finite() && velocity.length() > LEAST_SPEED * self.rig().size();
            let travel = self.travel_between(0.0, self.seconds()).translation / self.seconds();
            let travel = Some(travel.as_vec3().with_y(0.0)).filter(is_moving);
            travel.or_else(|| self.slide_of_planted_feet().map(|slide| -slide).filter(is_moving)).unwrap_or_default()
        })
    }

    /// The median velocity of the feet while they are planted.
    fn slide_of_planted_feet(&self) -> Option<Vec3> {
        let planted = Gait::new(self, None).planted;
        // Feet that are lowest for a moment only, as in a leading T-pose, are not standing there.
        if BTreeSet::from_iter(planted.keys().map(|(sample, _)| sample)).len() < LEAST_PLANTED_SAMPLES {
            return None;
        }
        let mut slides = Vec::from_iter(planted.into_values());
        let mut median = |axis: usize| {
            slides.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
            slides.get(slides.len() / 2).map(|slide| slide[axis] * SAMPLES as f32 / self.seconds() as f32)
        };
        Some(Vec3::new(median(0)?, 0.0, median(2)?))
    }
}

/// One cycle of a clip, at moments that match those of the clips that it keeps in step with.
pub(crate) struct Gait<'a> {
    clip: &'a Clip,
    times: [f64; SAMPLES + 1],
    /// By sample and joint, how far a foot that is planted has moved since the sample before.
    planted: BTreeMap<(usize, usize), Vec3>,
}

/// The times of a cycle's samples: evenly between markers, from the one that is `marked`'s first, or else over a pass.
fn times_in_step(clip: &Clip, marked: Option<&Clip>) -> [f64; SAMPLES + 1] {
    let (marks, shift) = (clip.marks(), marked.and_then(|marked| marked.marks().shift_to(clip.marks())));
    std::array::from_fn(|sample| {
        let phase = sample as f64 / SAMPLES as f64;
        let Some(shift) = shift else { return phase * clip.seconds() };
        let (count, segments) = (marks.markers.len(), phase * marks.cycle as f64);
        let at = |marker: usize| marks.markers[marker % count].time + (marker / count) as f64 * clip.seconds();
        let [from, to] = [0, 1].map(|next| at(shift + segments as usize + next));
        clip.unwrap(from + (to - from) * segments.fract()).1
    })
}

impl<'a> Gait<'a> {
    /// What an even mix of two gaits in place goes in one cycle, less the mean of what each does. Joints mix by their
    /// rotations, so a sidestep with turned hips and a step back partly cancel. None if they never stand together.
    pub fn stride_gained_with(&self, other: &Self) -> Option<Vec3> {
        let (mut sampler, mut gained, mut count) = (Sampler::new(self.clip), Vec3::ZERO, 0.0);
        for (&(sample, joint), &own) in &self.planted {
            let Some(&others) = other.planted.get(&(sample, joint)) else { continue };
            let [from, to] = [sample - 1, sample].map(|sample| {
                sampler.mixed_at(self.times[sample], (other.clip, other.times[sample])).0[joint].translation()
            });
            (gained, count) = (gained + 0.5 * (own + others) - (to - from), count + 1.0);
        }
        Some(gained.with_y(0.0) * (SAMPLES as f32 / count)).filter(|gained| gained.is_finite())
    }

    pub fn new(clip: &'a Clip, marked: Option<&Clip>) -> Self {
        let (rig, times, mut sampler) = (clip.rig(), times_in_step(clip, marked), Sampler::new(clip));
        let mut visit = |visit: &mut dyn FnMut(usize, usize, Vec3)| {
            for (sample, time) in times.into_iter().enumerate() {
                let places = sampler.at(time).0.iter().map(|matrix| matrix.translation());
                places.enumerate().for_each(|(joint, at)| visit(sample, joint, at));
            }
        };
        let mut bounds = vec![(Vec3::INFINITY, Vec3::NEG_INFINITY); rig.joint_count()];
        visit(&mut |_, joint, at| bounds[joint] = (bounds[joint].0.min(at), bounds[joint].1.max(at)));
        // A root or a control may lie on the floor, but does not swing as the feet do.
        let swing = |joint: usize| (bounds[joint].1 - bounds[joint].0).with_y(0.0).length();
        let bones = || (0..rig.joint_count()).filter(|&joint| rig.raw_joints()[joint].is_bone);
        let bottom = bones().map(|joint| bounds[joint].0.y).fold(f32::INFINITY, f32::min);
        let is_low = |&joint: &usize| bounds[joint].0.y < bottom + 0.2 * rig.size();
        let widest = bones().filter(is_low).map(swing).fold(0.0, f32::max);
        let swings = |joint: usize| rig.raw_joints()[joint].is_bone && swing(joint) > 0.5 * widest;
        let floor = bones().filter(|&joint| swings(joint)).map(|joint| bounds[joint].0.y).fold(f32::INFINITY, f32::min);
        let is_foot = |&joint: &usize| swings(joint) && bounds[joint].0.y < floor + FOOT_HEIGHT * rig.size();
        let feet = Vec::from_iter(bones().filter(is_foot).take(MOST_FEET));
        let (mut last, mut planted) = (vec![None; rig.joint_count()], BTreeMap::new());
        visit(&mut |sample, joint, at| {
            let now =
                Some(at).filter(|at| at.y < bounds[joint].0.y + PLANTED_HEIGHT * rig.size() && feet.contains(&joint));
            planted.extend(
                std::mem::replace(&mut last[joint], now).zip(now).map(|(from, to)| ((sample, joint), to - from)),
            );
        });
        Self { clip, times, planted }
    }
}
