//! Rounding a clip as coarsely as its tolerance allows, which is found by posing it.
//!
//! Each joint is rounded toward the rotation that makes up for its parent's error. Errors then do not add up along a
//! chain, and a joint's own is felt only as far as the next joint that moves.

use fearless_simd::dispatch;
use glam::{Quat, Vec3, Vec4};

use super::frames::{Frames, Sum};
use super::grid::Between;
use crate::math::{JointMatrix, SimdLevel, quat};
use crate::pose::{BlockSet, LocalMatrices, Pose, local_to_model};
use crate::rig::Rig;

/// Poses are compared at frames and halfway between them. This share of the tolerance is kept for the times in between.
const MARGIN: f32 = 0.04;
const MOST_TRIES: usize = 6;

/// Every joint's exact rotation in every frame.
pub(super) struct Turns<'a> {
    pub rig: &'a Rig,
    pub frames: usize,
    /// For each joint, one rotation or one for each frame. Each lies on the side of the one before.
    pub of_joints: Vec<Vec<Quat>>,
    /// The least and the most of each joint's four numbers.
    pub bounds: Vec<[Vec4; 2]>,
}

impl<'a> Turns<'a> {
    pub fn new(rig: &'a Rig, frames: usize, of_joints: Vec<Vec<Quat>>) -> Self {
        let bounds = |turns: &Vec<Quat>| {
            // Adding zero settles the sign of a zero, which `min` and `max` leave to the platform.
            let numbers = turns.iter().map(|&turn| Vec4::from(turn) + 0.0);
            [numbers.clone().fold(Vec4::MAX, Vec4::min), numbers.fold(Vec4::MIN, Vec4::max)]
        };
        Self { rig, frames, bounds: of_joints.iter().map(bounds).collect(), of_joints }
    }

    pub fn moves(&self, joint: usize) -> bool {
        self.of_joints.get(joint).is_some_and(|turns| turns.len() > 1)
    }

    /// A lane that has no joint is not turned.
    pub fn at(&self, joint: usize, frame: usize) -> Quat {
        self.of_joints.get(joint).map_or(Quat::IDENTITY, |turns| turns[frame.min(turns.len() - 1)])
    }

    /// Has `store` round each moving joint in each frame, parents first. It is given the joint, the frame and the rotation
    /// to aim at, and returns what will be sampled.
    pub fn round(&self, mut store: impl FnMut(usize, usize, Quat) -> Quat) {
        // Half of the small turn by which each joint is off in model space, about its own axes.
        let mut errors = vec![Vec3::ZERO; self.of_joints.len()];
        for frame in 0..self.frames {
            for (joint, parent) in self.rig.hierarchy().parents_first() {
                let exact = self.at(joint, frame);
                errors[joint] = parent.map_or(Vec3::ZERO, |parent| quat::rotate(exact.conjugate(), errors[parent]));
                if self.moves(joint) {
                    let wanted = quat::mul(exact, Quat::from_vec4((-errors[joint]).extend(1.0)));
                    let off = quat::mul(wanted.conjugate(), store(joint, frame, wanted));
                    errors[joint] = off.xyz() * off.w.signum();
                }
            }
        }
    }
}

/// The nearest whole number, without a call to the maths library.
pub(super) fn nearest(number: f32) -> i32 {
    (number + 0.5_f32.copysign(number)) as i32
}

/// Frames, and the farthest that they put a point from where it should be.
pub(super) type Packed = (Frames, f32);

/// Compares rounded frames with exact ones.
pub(super) struct Judge<'a> {
    pub rig: &'a Rig,
    pub exact: &'a Frames,
    pub times: Vec<f64>,
    /// How far each joint is off before rounding, how far it may be, and how far from it that is measured.
    pub spent: Vec<f32>,
    pub tolerance: f32,
    pub shell: f32,
}

impl Judge<'_> {
    /// The smallest that passes of what `pack` makes when it is given various shares of the tolerance for each joint. It
    /// stops once a share makes no difference to the size.
    pub fn smallest(&self, mut share: f32, pack: impl Fn(f32) -> Option<Frames>) -> Option<Packed> {
        let (mut best, mut passed, mut failed, mut last_bytes) = (None::<Packed>, 0.0_f32, f32::INFINITY, 0);
        for _ in 0..MOST_TRIES {
            let Some(frames) = pack(share) else { break };
            if std::mem::replace(&mut last_bytes, frames.bytes()) == last_bytes && best.is_some() {
                break;
            }
            let (used, error) = self.measure(&frames);
            if used <= 1.0 {
                (passed, best) =
                    (share, best.filter(|(best, _)| best.bytes() < frames.bytes()).or(Some((frames, error))));
            } else {
                failed = share;
            }
            if (0.85..=1.0).contains(&used) || failed < 1.25 * passed {
                break;
            }
            share *= (0.93 / used).clamp(0.25, if used > 1.0 { 0.85 } else { 2.0 });
            if !(passed < share && share < failed) {
                share = (passed * failed).sqrt();
            }
        }
        best
    }

    /// The largest share of what a joint has left that rounding takes, and the largest error in all.
    fn measure(&self, rounded: &Frames) -> (f32, f32) {
        let mut posers = [self.exact, rounded].map(|frames| Poser::new(self.rig, frames));
        let mut errors = vec![0.0_f32; self.spent.len()];
        let intervals = self.times.len() - 1;
        let moments = (0..intervals).flat_map(|frame| [(frame, 0.0), (frame, 0.5)]).chain([(intervals - 1, 1.0)]);
        for (frame, fraction) in moments {
            let time = self.times[frame] + (self.times[frame + 1] - self.times[frame]) * f64::from(fraction);
            posers.iter_mut().for_each(|poser| poser.pose(time, Between { frame, fraction }));
            for ((exact, rounded), most) in posers[0].joints.iter().zip(&posers[1].joints).zip(&mut errors) {
                let error = distance(exact, rounded, self.shell);
                *most = if error.is_nan() { f32::INFINITY } else { most.max(error) };
            }
        }
        errors.iter().zip(&self.spent).fold((0.0, 0.0), |(used, most), (error, spent)| {
            let (error, left) = (error / (1.0 - MARGIN), (self.tolerance - spent).max(0.0));
            (if error > used * left { error / left } else { used }, most.max(spent + error))
        })
    }
}

/// The farthest that a point within `shell` of a joint lies from where it should.
fn distance(exact: &JointMatrix, rounded: &JointMatrix, shell: f32) -> f32 {
    let (mut off, mut size) = (Vec4::ZERO, Vec4::ZERO);
    for (exact, rounded) in exact.rows.iter().zip(&rounded.rows) {
        let (exact, rounded) = (Vec4::from(*exact), Vec4::from(*rounded));
        (off, size) = (off + (rounded - exact) * (rounded - exact), size + exact * exact);
    }
    // A small turn moves three unit axes by squares that add up to twice its own.
    let radians = (1.5 * (off.x + off.y + off.z) / (size.x + size.y + size.z + f32::MIN_POSITIVE)).sqrt();
    off.w.sqrt() + shell * radians
}

struct Poser<'a> {
    rig: &'a Rig,
    frames: &'a Frames,
    pose: Pose,
    locals: LocalMatrices,
    joints: Vec<JointMatrix>,
}

impl<'a> Poser<'a> {
    fn new(rig: &'a Rig, frames: &'a Frames) -> Self {
        let mut pose = Pose::default();
        pose.clear(frames.layout);
        Self { rig, frames, pose, locals: LocalMatrices::default(), joints: rig.rest_matrices().to_vec() }
    }

    fn pose(&mut self, time: f64, between: Between) {
        let (Self { rig, frames, pose, locals, joints }, level) = (self, SimdLevel::best());
        let sum = Sum { pose, empty: true, blocks: BlockSet::ALL };
        dispatch!(level.0, simd => frames.add_to(simd, sum, (time, between), 1.0));
        local_to_model(level, pose, rig.rest(), rig.hierarchy(), None, locals, joints);
    }
}
