//! A rig, mapped onto the standard body.

use std::fmt;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::calibrate::Figure;
use super::corrections::mapping;
use super::solve::Solver;
use super::stance::Placed;
use super::{HumanPose, Mapping, Muscle, Parts, Stance, body, detect, standard_range};
use crate::base::error::{Error, Result};
use crate::clip::{RawClip, local_at};
use crate::math::{JointMatrix, Transform, quat};
use crate::rig::{Body, Joint, Part, Rig};

/// A rig mapped onto the standard body, so that it can trade poses with any other. Cloning shares it.
///
/// ```
/// use playgraph::{Avatar, HumanPose, Model, Muscle, Part};
///
/// let model = Model::load("assets/mannequin.glb")?;
/// let avatar = Avatar::new(model.rig())?;
/// assert_eq!(avatar.joint(Part::LeftLowerArm), model.rig().joint("forearm.L").ok());
///
/// let mut pose = HumanPose::default();
/// pose.set_muscle(Part::LeftLowerArm, Muscle::degrees(90.0, 0.0, 0.0));
/// let mut locals = avatar.rest_pose();
/// avatar.write_pose(&pose, &mut locals)?;
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone)]
pub struct Avatar(pub(super) Arc<Data>);

pub(super) struct Data {
    rig: Rig,
    pub joints: Mapping,
    pub root: Option<usize>,
    /// The ranges that are enforced.
    pub ranges: Parts<Option<[Muscle; 2]>>,
    pub solver: Solver,
    resting_forward: Vec3,
}

impl Rig {
    /// None unless it is a humanoid.
    pub(crate) fn body(&self) -> Option<&Body> {
        self.body_by(|| {
            let avatar = Avatar::new(self).ok()?;
            let (facing, resting_forward) = (avatar.facing(), avatar.0.resting_forward);
            Some(Body { joints: avatar.0.joints.0, facing, resting_forward, leg: avatar.leg_length() })
        })
    }
}

impl Avatar {
    /// Maps a rig by its file's VRM table, or else by its joints' names and the shape of its tree, with any
    /// [corrections](crate::Model::with_avatar) that it carries.
    ///
    /// # Errors
    /// If a [required](Part::is_required) part is not found, or the rig does not stand upright.
    pub fn new(rig: &Rig) -> Result<Self> {
        Self::build(rig, None)
    }

    /// The parts that can be found, with any corrections, even where they are too few to make an avatar.
    pub fn find_parts(rig: &Rig) -> Vec<(Part, Joint)> {
        let rest = Stance::rest(rig);
        let joints = mapping(rig, &rest, rig.avatar_settings()).unwrap_or_else(|_| detect::detect(rig, &rest, &[]));
        Part::all().filter_map(|part| Some((part, rig.joint_at(joints[part]?)))).collect()
    }

    /// The rig as it plays this clip, which has been checked against it.
    pub(crate) fn playing(rig: &Rig, clip: &RawClip) -> Result<Self> {
        let curves = clip.curves_within(0.0, (0.0, 0.0));
        Self::build(rig, Some(&Stance::new(rig, |joint| local_at(rig, &curves, joint, 0.0))))
    }

    /// `first_frame` stands in for a rest pose that is no pose at all, as in some motion capture.
    fn build(rig: &Rig, first_frame: Option<&Stance>) -> Result<Self> {
        let settings = rig.avatar_settings();
        let (rest, bind) = (Stance::rest(rig), Stance::bind(rig));
        let joints = mapping(rig, &rest, settings)?;
        let figure = |stance| Figure { rig, joints: &joints, stance };
        let [resting, bound, moving] = [Some(&rest), bind.as_ref(), first_frame].map(|stance| stance.map(figure));
        let upright = |figure: &Figure| figure.is_upright();
        // Some files of clips alone have their bones' lengths only in their keys.
        let resized = moving.is_some_and(|moving| bound.is_none() && moving.leg() > 1.5 * figure(&rest).leg());
        let resting = resting.filter(|_| !resized);
        let declared = joints[Part::Hips].is_some_and(|hips| rig.raw_joints()[hips].part.is_some());
        let trusted = (declared || !settings.joints.is_empty()).then(|| figure(&rest));
        let Some(reference) = [bound, resting, moving].into_iter().flatten().find(upright).or(trusted) else {
            return Err(Error::invalid("it is not a humanoid: it has four limbs, but does not stand upright"));
        };
        let standing = [resting, moving].into_iter().flatten().find(|f| f.is_upright() && f.up().y > 0.5);
        let standing = standing.unwrap_or(figure(&rest));
        // An actor may start a take facing anywhere, and VRM 0.x rests facing backward.
        let forward = (declared || !std::ptr::eq(standing.stance, &rest)).then_some(Vec3::Z);
        let mut stage = standing.stage(settings.facing.or(forward));
        if !(stage.leg > 0.0 && stage.leg.is_finite() && stage.origin.is_finite()) {
            return Err(Error::invalid("it is not a humanoid: its legs have no length"));
        } else if !std::ptr::eq(standing.stance, &rest) {
            stage.origin = stage.origin.project_onto(quat::rotate(stage.rotation, Vec3::Y));
        }
        let hips = joints[Part::Hips].unwrap_or_default();
        let is_low = |joint| rest.at(joint).distance(stage.origin) < 0.5 * stage.leg;
        let root = match &settings.root {
            Some(name) => Some(rig.joint(name)?.index()),
            None => detect::root(rig, hips, is_low),
        };
        if let Some(root) = root.filter(|&root| !rig.hierarchy().upward(hips).skip(1).any(|above| above == root)) {
            return Err(Error::invalid(format!("the root `{}` is not above the hips", rig.joint_names().name(root))));
        }
        let is_bound = bound.is_some_and(|bound| std::ptr::eq(bound.stance, reference.stance));
        let measured = resting.or(moving).unwrap_or(standing);
        let solver = Solver::new(&rest, measured, reference, is_bound, stage);
        let muscle = |Vec3 { x, y, z }| Muscle::radians(x, y, z);
        let range = |part| {
            settings.ranges.get(&part).map(|range| range.map(muscle)).or(settings.clamp.then(|| standard_range(part)))
        };
        let resting_forward = quat::rotate(figure(&rest).stage(None).rotation, Vec3::Z);
        let ranges = Parts(Part::ALL.map(range));
        Ok(Self(Arc::new(Data { rig: rig.clone(), joints, root, ranges, solver, resting_forward })))
    }

    /// The rig that it maps.
    pub fn rig(&self) -> &Rig {
        &self.0.rig
    }

    /// The joint that is this part, if the rig has it.
    pub fn joint(&self, part: Part) -> Option<Joint> {
        self.0.joints[part].map(|joint| self.rig().joint_at(joint))
    }

    /// The joint above the hips that carries root motion, if the rig has one.
    pub fn root(&self) -> Option<Joint> {
        self.0.root.map(|joint| self.rig().joint_at(joint))
    }

    /// From hip socket to ankle, in the rig's units. Travel scales with it.
    pub fn leg_length(&self) -> f32 {
        self.0.solver.stage.leg
    }

    /// The direction in model space that is forward.
    pub fn facing(&self) -> Vec3 {
        quat::rotate(self.0.solver.stage.rotation, Vec3::Z)
    }

    /// A part's range of motion, as its least and its most muscle.
    pub fn range(&self, part: Part) -> (Muscle, Muscle) {
        self.0.ranges[part].unwrap_or_else(|| standard_range(part)).into()
    }

    /// A part's frame in model space in the middle of its range, and in the T-pose. X is along the part, and Y is the
    /// axis of its bend.
    pub(crate) fn joint_frames(&self, part: Part) -> [Quat; 2] {
        let ((least, most), along) = (self.range(part), body::along(part));
        let Vec3 { x, y, z } = 0.5 * (least.to_vector() + most.to_vector());
        let hinge = along.cross(body::axes(part)[1]);
        let (frame, stage) = (quat::from_axes(along, hinge, along.cross(hinge)), self.0.solver.stage.rotation);
        [Muscle::radians(x, y, z).to_rotation(part), Quat::IDENTITY]
            .map(|turn| quat::mul(stage, quat::mul(turn, frame)))
    }

    /// Every joint's local rest transform: something to [write](Self::write_pose) a pose over.
    pub fn rest_pose(&self) -> Vec<Transform> {
        self.rig().raw_joints().iter().map(|joint| joint.rest).collect()
    }

    /// Reads the rig's pose from each joint's local transform.
    ///
    /// # Errors
    /// If there is not one for each joint.
    pub fn read_pose(&self, locals: &[Transform]) -> Result<HumanPose> {
        self.check_count(locals.len())?;
        Ok(self.read(|joint| locals[joint]))
    }

    /// Poses the rig by changing local transforms. Twist joints and skinned joints that hang beside the body go with
    /// it. Any other that is no part, or a part that the pose's own rig lacked, keeps its own.
    ///
    /// # Errors
    /// If there is not one for each joint.
    pub fn write_pose(&self, pose: &HumanPose, locals: &mut [Transform]) -> Result<()> {
        self.check_count(locals.len())?;
        self.write(pose, locals, |locals, joint| locals[joint], |locals, joint, local| locals[joint] = local);
        Ok(())
    }

    /// Reads the rig's pose from each joint's model-space matrix, such as a character's
    /// [`joint_matrices`](crate::Character::joint_matrices).
    ///
    /// # Errors
    /// If there is not one for each joint.
    pub fn read_matrices(&self, matrices: &[JointMatrix]) -> Result<HumanPose> {
        self.check_count(matrices.len())?;
        let placed = self.0.solver.joints().map(|joint| Placed::from_matrix(matrices[joint])).collect();
        Ok(HumanPose::from_turns(&self.0.solver.read(&placed, self.0.root)))
    }

    pub(crate) fn read(&self, local: impl Fn(usize) -> Transform) -> HumanPose {
        let solver = &self.0.solver;
        HumanPose::from_turns(&solver.read(&solver.place(local), self.0.root))
    }

    pub(crate) fn write<T: ?Sized>(
        &self,
        pose: &HumanPose,
        target: &mut T,
        get: impl Fn(&T, usize) -> Transform,
        set: impl Fn(&mut T, usize, Transform),
    ) {
        self.0.solver.write(&pose.to_turns(&self.0.ranges), self.0.root, |joint, change| {
            let mut local = get(target, joint);
            if change(&mut local) {
                set(target, joint, local);
            }
        });
    }

    fn check_count(&self, count: usize) -> Result<()> {
        match self.rig().joint_count() {
            joints if joints == count => Ok(()),
            joints => Err(Error::handle(format!("the pose has {count} joints, and the avatar's rig has {joints}"))),
        }
    }
}

impl fmt::Debug for Avatar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |part| Some((part, self.rig().joint_name(self.joint(part)?)));
        f.debug_map().entries(Part::all().filter_map(name)).finish()
    }
}
