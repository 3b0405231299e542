//! A humanoid's bodies, their capsules and their joints' limits, from its avatar and its mesh.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use crate::base::error::Result;
use crate::math::quat;
use crate::mesh::InfluenceLimit;
use crate::model::Model;
use crate::retarget::Avatar;
use crate::rig::Part::{self, *};
use crate::rig::{Joint, Rig};

/// The parts that are bodies, parents first, each with the part that it points to. Without a mesh, its length and its
/// radius are the two shares of the leg's length. Limbs are those of both sides.
const PARTS: [(Part, Option<Part>, [f32; 2]); 9] = [
    (Hips, Some(Spine), [0.15, 0.15]),
    (Spine, Some(Chest), [0.2, 0.14]),
    (Chest, Some(Head), [0.3, 0.16]),
    (Head, None, [0.28, 0.12]),
    (LeftUpperArm, Some(LeftLowerArm), [0.33, 0.055]),
    (LeftLowerArm, Some(LeftHand), [0.45, 0.045]),
    (LeftUpperLeg, Some(LeftLowerLeg), [0.5, 0.09]),
    (LeftLowerLeg, Some(LeftFoot), [0.5, 0.065]),
    (LeftFoot, None, [0.22, 0.05]),
];

/// The radians that a knee or an elbow may twist or spread. A joint's axes are those of the middle of its range, so more
/// twist than this would bend a straight limb sideways.
const HINGE_PLAY: f32 = 0.1;

/// The bodies of a humanoid's ragdoll, for a physics engine to make. Parents come before their children, and the hips
/// first.
///
/// ```
/// let ragdoll = playgraph::RagdollDef::new(&playgraph::Model::load("assets/mannequin.glb")?)?;
/// assert_eq!(ragdoll.bodies.len(), 14);
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RagdollDef {
    /// Change their shapes, masses and limits as you like, but not their order.
    pub bodies: Vec<RagdollBody>,
}

/// One body. Its space has its joint's position and rotation, and the model's units.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RagdollBody {
    /// What it is.
    pub part: Part,
    /// The rig's joint that it moves.
    pub joint: Joint,
    /// The centres of its capsule's two ends.
    pub capsule: [Vec3; 2],
    /// The capsule's radius.
    pub radius: f32,
    /// Its share of the character's mass.
    pub mass: f32,
    /// How it hangs from its parent. The hips have none.
    pub link: Option<RagdollJoint>,
}

/// A ball joint at a body's origin, with limits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RagdollJoint {
    /// The index of the parent body.
    pub parent: usize,
    /// Where it is in the parent's space, at rest.
    pub anchor: Vec3,
    /// Its frame in the parent's space. The two frames agree in the middle of its range.
    pub parent_frame: Quat,
    /// Its frame in the body's own space. X is along the body, Y the axis of its main bend, and Z that of its spread.
    pub frame: Quat,
    /// How many radians it may turn either way about each of those axes.
    pub limits: Vec3,
}

/// The parts that are bodies, each with its joint and the index of its parent.
pub(super) fn skeleton(avatar: &Avatar) -> Vec<(Part, Joint, Option<usize>)> {
    let mut found: Vec<(Part, Joint, Option<usize>)> = Vec::new();
    let sides = PARTS.iter().flat_map(|&(part, ..)| [Some(part), Some(part.mirrored()).filter(|&other| other != part)]);
    for (part, joint) in sides.flatten().filter_map(|part| Some((part, avatar.joint(part)?))) {
        let mut above = std::iter::successors(part.parent(), |part| part.parent());
        let parent = above.find_map(|above| found.iter().position(|(own, ..)| *own == above));
        found.push((part, joint, parent));
    }
    found
}

/// The model-space vertices of the rest pose that mostly follow each body, or a joint that hangs from it.
fn flesh(model: &Model, joints: &[Joint]) -> Vec<Vec<Vec3>> {
    let (rig, mut owners, mut flesh) =
        (model.rig(), vec![None; model.rig().joint_count()], vec![Vec::new(); joints.len()]);
    for (joint, parent) in rig.hierarchy().parents_first() {
        owners[joint] = joints.iter().position(|own| own.index() == joint).or(parent.and_then(|parent| owners[parent]));
    }
    for mesh in model.meshes().iter().filter(|mesh| mesh.is_skinned()) {
        for (vertex, &position) in mesh.positions().iter().enumerate() {
            let Some((entry, _)) = mesh.influences(vertex, InfluenceLimit::default()).next() else { continue };
            let joint = mesh.skin().joint_indices()[entry];
            let at = (rig.rest_matrices()[joint] * mesh.skin().inverse_binds()[entry]).transform_point(position);
            owners[joint].into_iter().filter(|_| at.is_finite()).for_each(|body| flesh[body].push(at));
        }
    }
    flesh
}

/// The ends and the radius of a capsule along `axis` that holds most of the points. Hair and belts stick out of it.
fn capsule(points: &[Vec3], axis: Vec3) -> ([Vec3; 2], f32) {
    let spread = |measure: &dyn Fn(Vec3) -> f32, shares: [f32; 2]| {
        let mut all = Vec::from_iter(points.iter().map(|&point| measure(point)));
        all.sort_by(f32::total_cmp);
        shares.map(|share| all[(share * (all.len() - 1) as f32) as usize])
    };
    let extent = |way: Vec3| spread(&|point| point.dot(way), [0.02, 0.98]);
    let (across, other) = axis.any_orthonormal_pair();
    let middle: Vec3 = [across, other].map(|way| way * 0.5 * extent(way).iter().sum::<f32>()).iter().sum();
    let [_, radius] = spread(&|point| (point - middle).reject_from_normalized(axis).length(), [0.0, 0.7]);
    let [first, last] = extent(axis);
    let inset = radius.min(0.5 * (last - first));
    ([first + inset, last - inset].map(|along| middle + axis * along), radius)
}

/// Every joint's model-space rotation in the T-pose.
fn t_pose(avatar: &Avatar, rig: &Rig) -> Result<Vec<Quat>> {
    let (mut locals, mut rotations) = (avatar.rest_pose(), vec![Quat::IDENTITY; rig.joint_count()]);
    avatar.write_pose(&Default::default(), &mut locals)?;
    for (joint, parent) in rig.hierarchy().parents_first() {
        rotations[joint] = quat::mul(parent.map_or(Quat::IDENTITY, |parent| rotations[parent]), locals[joint].rotation);
    }
    Ok(rotations)
}

impl RagdollDef {
    /// Fits a capsule to the mesh round each of up to 14 parts, and takes the limits from the avatar's
    /// [ranges](Avatar::range). With no skinned mesh, the capsules have a person's proportions.
    ///
    /// # Errors
    /// If the model is not a humanoid.
    pub fn new(model: &Model) -> Result<Self> {
        let (rig, avatar) = (model.rig(), Avatar::new(model.rig())?);
        let (skeleton, upright, leg) = (skeleton(&avatar), t_pose(&avatar, rig)?, avatar.leg_length());
        let flesh = flesh(model, &Vec::from_iter(skeleton.iter().map(|body| body.1)));
        let rest = |joint: Joint| rig.rest_matrices()[joint.index()];
        let turned = |joint: Joint| {
            let locals = rig.hierarchy().upward(joint.index()).map(|joint| rig.raw_joints()[joint].rest.rotation);
            locals.fold(Quat::IDENTITY, |below, local| quat::mul(local, below))
        };
        let within =
            |joint: Joint, point: Vec3| quat::rotate(turned(joint).conjugate(), point - rest(joint).translation());
        let mut bodies = Vec::new();
        for (&(part, joint, parent), flesh) in skeleton.iter().zip(flesh) {
            let [parent_frame, frame] = avatar.joint_frames(part);
            let frame = quat::mul(upright[joint.index()].conjugate(), frame);
            let (_, next, [length, radius]) = PARTS.into_iter().find(|own| own.0 == part.left()).unwrap_or(PARTS[0]);
            let next = next.and_then(|next| avatar.joint(if part.is_right() { next.mirrored() } else { next }));
            let axis = next.and_then(|next| within(joint, rest(next).translation()).try_normalize());
            let axis = axis.unwrap_or(quat::rotate(frame, Vec3::X));
            let points = Vec::from_iter(flesh.into_iter().map(|point| within(joint, point)));
            let fitted = (points.len() >= 8).then(|| capsule(&points, axis)).filter(|fitted| fitted.1 > 0.01 * leg);
            let usual = [radius.min(0.5 * length), (length - radius).max(0.5 * length)].map(|along| axis * along * leg);
            let (capsule, radius) = fitted.unwrap_or((usual, radius * leg));
            // A foot that starts in the floor would be thrown out of it.
            let height = |end| rest(joint).translation().y + quat::rotate(turned(joint), end).y;
            let room = if part.left() == LeftFoot { height(capsule[0]).min(height(capsule[1])) } else { radius };
            let radius = radius.min(room).max(0.5 * radius);
            let (least, most) = avatar.range(part);
            let mut limits =
                0.5 * Vec3::new(most.twist - least.twist, most.bend - least.bend, most.spread - least.spread);
            if matches!(part.left(), LeftLowerArm | LeftLowerLeg) {
                limits = limits.min(Vec3::new(HINGE_PLAY, PI, HINGE_PLAY));
            }
            let link = parent.map(|parent| RagdollJoint {
                parent,
                anchor: within(skeleton[parent].1, rest(joint).translation()),
                parent_frame: quat::mul(upright[skeleton[parent].1.index()].conjugate(), parent_frame),
                frame,
                limits,
            });
            let mass = PI * radius * radius * (capsule[0].distance(capsule[1]) + 4.0 / 3.0 * radius);
            bodies.push(RagdollBody { part, joint, capsule, radius, mass, link });
        }
        let whole: f32 = bodies.iter().map(|body| body.mass).sum();
        bodies.iter_mut().for_each(|body| body.mass /= whole);
        Ok(Self { bodies })
    }
}
