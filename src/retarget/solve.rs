//! Between a rig's local transforms and the turns of the standard body. Nothing here allocates for a usual rig.

use glam::{Quat, Vec3};
use smallvec::SmallVec;

use super::calibrate::{Figure, Stage};
use super::human_pose::{Carriage, Turns};
use super::riders::{self, Rider};
use super::stance::{Placed, arc};
use super::{Parts, Stance, body};
use crate::math::{Transform, quat};
use crate::rig::Part::{self, *};

/// One entry for each [`Step`].
pub(super) type Placement = SmallVec<[Placed; 96]>;

/// A joint that is a part or a rider, or lies above one.
struct Step {
    joint: usize,
    parent: Option<usize>,
    rest: Placed,
    part: Option<Part>,
    /// With the step of its host.
    rider: Option<(Rider, usize)>,
}

#[derive(Clone, Copy)]
struct Bone {
    step: usize,
    t_pose: Quat,
    /// The part whose turn it takes: the top of a short back does the work of the parts above it.
    follows: Part,
    /// For a joint that is not below its parent part: that part's step, and its own place along that one's axes.
    anchor: Option<(usize, Vec3)>,
}

pub(super) struct Solver {
    pub stage: Stage,
    /// Each after its parent and its anchor.
    steps: Vec<Step>,
    /// How many of them reading a pose needs. The others are only for riders.
    read_steps: usize,
    bones: Parts<Option<Bone>>,
    /// The point between the hip sockets, along the hips' own axes.
    sockets: Vec3,
}

impl Solver {
    /// Lengths come from `measured`, and the T-pose from `reference`.
    pub fn new(rest: &Stance, measured: Figure, reference: Figure, bound: bool, stage: Stage) -> Self {
        let (joints, hierarchy) = (measured.joints, measured.rig.hierarchy());
        let is_below = |joint, top| hierarchy.upward(joint).any(|above| above == top);
        let aim = |part: Part| {
            let next = part.is_limb().then(|| joints[part.plus(1)]).flatten();
            let loose = next.zip(joints[part]).is_some_and(|(next, joint)| !is_below(next, joint));
            if loose { reference.aim(part) } else { measured.aim(part) }
        };
        // A shin or forearm that ends in nothing most likely lies along the same axis as the bone above it.
        let like_parent = |part: Part| part.parent().filter(|parent| parent.is_limb() && part.is_limb()).and_then(aim);
        let t_pose = reference.t_pose(&Parts(Part::ALL.map(|part| aim(part).or_else(|| like_parent(part)))), bound);
        let top_of_back = [UpperChest, Chest, Spine].into_iter().find(|&part| joints[part].is_some());
        let (mut steps, mut step_of) = (Vec::<Step>::new(), vec![None; hierarchy.len()]);
        let mut bones = Parts::all(None);
        let add = |joint: usize, steps: &mut Vec<Step>, step_of: &mut [Option<usize>]| {
            let new: Vec<usize> = hierarchy.upward(joint).take_while(|&above| step_of[above].is_none()).collect();
            for joint in new.into_iter().rev() {
                step_of[joint] = Some(steps.len());
                let parent = hierarchy.parent(joint).and_then(|parent| step_of[parent]);
                steps.push(Step { joint, parent, rest: rest.0[joint], part: None, rider: None });
            }
            step_of[joint].unwrap_or_default()
        };
        for (part, joint) in Part::all().filter_map(|part| Some((part, joints[part]?))) {
            let step = add(joint, &mut steps, &mut step_of);
            steps[step].part = Some(part);
            let above = std::iter::successors(part.parent(), |part| part.parent()).find_map(|part| joints[part]);
            let anchor = above.filter(|&above| !is_below(joint, above)).and_then(|above| {
                let offset = reference.stance.at(joint) - reference.stance.at(above);
                let direction =
                    quat::rotate(reference.stance.0[above].rotation.conjugate(), offset.normalize_or_zero());
                let length = measured.stance.at(joint).distance(measured.stance.at(above));
                Some((step_of[above].filter(|&anchor| anchor < step)?, direction * length))
            });
            let follows = if Some(part) == top_of_back { UpperChest } else { part };
            bones[part] = Some(Bone { step, t_pose: t_pose[part], follows, anchor });
        }
        let read_steps = steps.len();
        for rider in riders::find(measured, reference) {
            let step = add(rider.joint, &mut steps, &mut step_of);
            steps[step].rider = bones[rider.host].map(|host| (rider, host.step)).filter(|&(_, host)| host < step);
        }
        let hips = measured.stance.0[joints[Hips].unwrap_or_default()];
        let sockets = measured.middle(LeftUpperLeg).unwrap_or_default() - hips.position();
        Self { stage, steps, read_steps, bones, sockets: quat::rotate(hips.rotation.conjugate(), sockets) }
    }

    pub fn has_loose_joints(&self) -> bool {
        self.bones.0.iter().flatten().any(|bone| bone.anchor.is_some())
    }

    /// The joints that it reads.
    pub fn joints(&self) -> impl Iterator<Item = usize> {
        self.steps[..self.read_steps].iter().map(|step| step.joint)
    }

    pub fn place(&self, local: impl Fn(usize) -> Transform) -> Placement {
        let mut placed = Placement::new();
        for step in &self.steps[..self.read_steps] {
            placed.push(step.parent.map_or(Placed::default(), |parent| placed[parent]).child(local(step.joint)));
        }
        placed
    }

    /// Where a part is, in the standard body's axes and in legs.
    pub fn position(&self, placed: &Placement, part: Part) -> Option<Vec3> {
        Some(self.to_body(placed[self.bones[part]?.step].position() - self.stage.origin))
    }

    fn to_body(&self, offset: Vec3) -> Vec3 {
        quat::rotate(self.stage.rotation.conjugate(), offset) / self.stage.leg
    }

    fn to_model(&self, offset: Vec3) -> Vec3 {
        quat::rotate(self.stage.rotation, offset) * self.stage.leg
    }

    pub fn read(&self, placed: &Placement, root: Option<usize>) -> Turns {
        let to_body = self.stage.rotation.conjugate();
        let (mut parts, mut posed) = (Parts::all(Quat::IDENTITY), 0);
        for part in Part::all() {
            let Some(bone) = self.bones[part] else {
                parts[part] = part.parent().map_or(Quat::IDENTITY, |parent| parts[parent]);
                continue;
            };
            posed |= 1 << part as usize;
            let mut turn = quat::mul(to_body, quat::mul(placed[bone.step].rotation, bone.t_pose.conjugate()));
            // Helper joints, stretching and loose feet can all point a limb elsewhere than its rotation does.
            let end = part.is_limb().then(|| self.position(placed, part.plus(1))).flatten();
            if let Some((end, start)) = end.zip(self.position(placed, part)) {
                turn = quat::mul(arc(quat::rotate(turn, body::along(part)), end - start), turn);
            }
            parts[part] = quat::normalize(turn);
        }
        let socket = |part| self.position(placed, part).unwrap_or_default();
        let root = self.steps.iter().zip(placed).find(|(step, _)| Some(step.joint) == root);
        let root = root.map_or((Vec3::ZERO, Quat::IDENTITY), |(step, now)| {
            let turn = quat::mul(now.rotation, step.rest.rotation.conjugate());
            (
                self.to_body(now.position() - step.rest.position()),
                quat::mul(to_body, quat::mul(turn, self.stage.rotation)),
            )
        });
        Turns {
            parts,
            carriage: Carriage { position: (socket(LeftUpperLeg) + socket(RightUpperLeg)) * 0.5, root, posed },
        }
    }

    /// Goes down the tree. `visit` is given each joint, and must call the function that comes with it once, on the
    /// joint's local transform; that returns whether it changed it.
    pub fn write(
        &self,
        turns: &Turns,
        root: Option<usize>,
        mut visit: impl FnMut(usize, &mut dyn FnMut(&mut Transform) -> bool),
    ) -> Placement {
        let mut placed = Placement::new();
        for step in &self.steps {
            let parent = step.parent.map_or(Placed::default(), |parent| placed[parent]);
            let goal = self.goal(step, turns, root, &placed);
            visit(step.joint, &mut |local| {
                if let Some((rotation, position)) = goal {
                    local.rotation = parent.local_rotation(rotation, local.scale);
                    let moved = position.and_then(|at| Some(parent.matrix.inverse()?.transform_point(at)));
                    local.translation = moved.filter(|moved| moved.is_finite()).unwrap_or(local.translation);
                }
                placed.push(parent.child(*local));
                goal.is_some()
            });
        }
        placed
    }

    /// A joint's model-space rotation and, unless its parent settles that, its position.
    fn goal(
        &self,
        step: &Step,
        turns: &Turns,
        root: Option<usize>,
        placed: &Placement,
    ) -> Option<(Quat, Option<Vec3>)> {
        let stage = self.stage.rotation;
        if Some(step.joint) == root {
            let (travel, turn) = turns.carriage.root;
            let turn = quat::mul(stage, quat::mul(turn, stage.conjugate()));
            return Some((quat::mul(turn, step.rest.rotation), Some(step.rest.position() + self.to_model(travel))));
        }
        if let Some((rider, host)) = step.rider {
            let (host, twist) = (placed[host], quat::mul(stage, quat::mul(rider.twist(turns), stage.conjugate())));
            let position = rider.offset.map(|offset| host.position() + quat::rotate(host.rotation, offset));
            return Some((quat::mul(twist, quat::mul(host.rotation, rider.rotation)), position));
        }
        let (part, bone) = step.part.and_then(|part| Some((part, self.bones[part]?)))?;
        let posed = (part as usize..=bone.follows as usize).any(|index| turns.carriage.posed >> index & 1 == 1);
        let rotation = quat::mul(stage, quat::mul(turns.parts[bone.follows], bone.t_pose));
        let position = if part == Hips {
            Some(self.stage.origin + self.to_model(turns.carriage.position) - quat::rotate(rotation, self.sockets))
        } else {
            bone.anchor.map(|(step, offset)| placed[step].position() + quat::rotate(placed[step].rotation, offset))
        };
        (posed || position.is_some()).then_some((rotation, position))
    }
}
