//! Which joints stand for a creature's motion. A humanoid's are known; any other's are found from its clips.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::spot::yaw_between;
use crate::clip::{Clip, Sampler};
use crate::math::{JointMatrix, quat};
use crate::retarget::Mirror;
use crate::rig::{Part, Rig};

/// The poses of each clip, and the clips, that are looked at to find a creature's feet.
const GLANCES: usize = 23;
const MOST_CLIPS: usize = 16;

#[derive(Clone, Debug)]
pub(crate) struct Anatomy {
    /// The joint that the root goes under: the hips, or the middle of the trunk.
    pub body: usize,
    /// The two joints that are matched. They are twins if there is an `across`.
    pub feet: [usize; 2],
    /// What touches the ground under each.
    pub toes: [usize; 2],
    /// The axis across the mirror, 0 or 2, if it has a left and a right.
    pub across: Option<usize>,
    pub humanoid: Option<Humanoid>,
    /// A length to measure others by: about its height.
    pub size: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Humanoid {
    /// The way that its clips face.
    pub forward: Vec2,
    /// Left and right, in each.
    pub sockets: [usize; 2],
    pub knees: [usize; 2],
    pub shoulders: [usize; 2],
    pub hands: [usize; 2],
    pub leg: f32,
}

impl Anatomy {
    pub fn new(rig: &Rig, clips: &[Clip], mirror: &Mirror) -> Self {
        let mut found = Self::of_humanoid(rig).unwrap_or_else(|| Self::of_creature(rig, clips, mirror));
        let are_twins = mirror.twin(found.feet[0]) == found.feet[1] && found.feet[0] != found.feet[1];
        found.across = Some(mirror.normal.abs().max_position()).filter(|&axis| are_twins && axis != 1);
        found
    }

    pub fn of_humanoid(rig: &Rig) -> Option<Self> {
        let body = rig.body()?;
        let both = |left: Part| Some([body.joint(left)?, body.joint(left.mirrored())?]);
        let humanoid = Humanoid {
            forward: body.facing.xz().try_normalize()?,
            sockets: both(Part::LeftUpperLeg)?,
            knees: both(Part::LeftLowerLeg)?,
            shoulders: both(Part::LeftUpperArm)?,
            hands: both(Part::LeftHand)?,
            leg: Some(body.leg).filter(|leg| leg.is_normal())?,
        };
        let feet = both(Part::LeftFoot)?;
        let toes = both(Part::LeftToes).unwrap_or(feet);
        // The box round the bones would also count a prop, or arms that are spread.
        Some(Self {
            body: body.joint(Part::Hips)?,
            feet,
            toes,
            across: None,
            size: 2.1 * body.leg,
            humanoid: Some(humanoid),
        })
    }

    /// Its feet are the pair of joints that swing most against its trunk, and low ones count for more.
    fn of_creature(rig: &Rig, clips: &[Clip], mirror: &Mirror) -> Self {
        let (body, size) = (trunk(rig), if rig.size() > 0.0 { rig.size() } else { 1.0 });
        let mut swings = vec![0.0; rig.joint_count()];
        for clip in clips.iter().step_by(clips.len().div_ceil(MOST_CLIPS)) {
            let (mut sampler, mut before) = (Sampler::new(clip), Vec::new());
            for glance in 0..GLANCES {
                let matrices = sampler.at(clip.seconds() * (glance + 1) as f64 / GLANCES as f64).0;
                let to_body = rig.rest_matrices()[body] * matrices[body].inverse().unwrap_or_default();
                let now = Vec::from_iter(matrices.iter().map(|matrix| to_body.transform_point(matrix.translation())));
                swings.iter_mut().zip(now.iter().zip(&before)).for_each(|(sum, (a, b))| *sum += a.distance(*b));
                before = now;
            }
        }
        let height = |joint: usize| rig.rest_matrices()[joint].translation().y;
        let floor = bones(rig).map(height).fold(f32::INFINITY, f32::min);
        let score = |joint: usize| swings[joint] / (0.1 + (height(joint) - floor) / size);
        let best = |joints: &mut dyn Iterator<Item = usize>| joints.max_by(|&a, &b| score(a).total_cmp(&score(b)));
        let paired = best(&mut bones(rig).filter(|&joint| mirror.twin(joint) > joint && swings[joint] > 0.0));
        let feet = paired.map(|foot| [foot, mirror.twin(foot)]).unwrap_or_else(|| {
            let first = best(&mut bones(rig)).unwrap_or(body);
            [first, best(&mut bones(rig).filter(|&joint| joint != first)).unwrap_or(first)]
        });
        Self { body, feet, toes: feet, across: None, humanoid: None, size }
    }

    /// The body's turn in one pose. A humanoid's goes by its hips and shoulders, which swing against each other.
    pub(super) fn turn(&self, rig: &Rig, matrices: &[JointMatrix]) -> glam::Quat {
        let Some(Humanoid { forward, sockets, shoulders, .. }) = &self.humanoid else {
            return quat::mul(matrices[self.body].rotation(), rig.rest_matrices()[self.body].rotation().conjugate());
        };
        let leftward = |[left, right]: [usize; 2]| {
            (matrices[left].translation() - matrices[right].translation()).normalize_or_zero()
        };
        let facing = (leftward(*sockets) + leftward(*shoulders)).cross(Vec3::Y);
        quat::from_axis_angle(Vec3::Y, yaw_between(*forward, facing.xz()))
    }

    /// Whether it stands with straight arms held out sideways, as actors do to calibrate.
    pub(super) fn is_t_pose(&self, matrices: &[JointMatrix]) -> bool {
        self.humanoid.as_ref().is_some_and(|Humanoid { shoulders, hands, leg, .. }| {
            let at = |joint: usize| matrices[joint].translation();
            let leftward = (at(shoulders[0]) - at(shoulders[1])).normalize_or_zero();
            [(0, leftward), (1, -leftward)].into_iter().all(|(side, outward)| {
                let arm = at(hands[side]) - at(shoulders[side]);
                arm.length() > 0.4 * leg && arm.dot(outward) > 0.93 * arm.length()
            })
        })
    }
}

pub(super) fn bones(rig: &Rig) -> impl Iterator<Item = usize> {
    (0..rig.joint_count()).filter(|&joint| rig.raw_joints()[joint].is_bone)
}

/// The deepest joint that carries most of the bones.
fn trunk(rig: &Rig) -> usize {
    let mut carried = Vec::from_iter(rig.raw_joints().iter().map(|joint| usize::from(joint.is_bone)));
    let all = carried.iter().sum::<usize>();
    for (joint, parent) in rig.hierarchy().parents_first().rev() {
        if 5 * carried[joint] > 3 * all {
            return joint;
        }
        parent.into_iter().for_each(|parent| carried[parent] += carried[joint]);
    }
    (0..carried.len()).max_by_key(|&joint| carried[joint]).unwrap_or(0)
}
