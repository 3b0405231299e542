//! Two-bone IK as a batch job.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{TwoBoneTurns, TwoBones, ancestry, chain, full_weight};
use crate::base::coder::{Coder, Reader, Writer};
use crate::base::error::{Result, check_range};
use crate::def::NodeDef;
use crate::job::{
    Batch, BatchJob, BoundPoint, BoundValue, JobSetup, LaneMask, LaneQuat, LaneTransform, LaneVec3, Lanes,
};
use crate::param::{Point, Value};
use crate::retarget::half_turn;
use crate::rig::{Joint, Part};

/// Bends a limb to put its tip on a target, or points it straight at one out of reach. Bone lengths are kept.
/// Its kind is `two_bone_ik`, and its [state](crate::Character::job_state) an [`IkState`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct TwoBoneIk {
    root: String,
    mid: String,
    tip: String,
    target: Point,
    pole: Option<Point>,
    rotation: Option<Point>,
    #[serde(default)]
    soft: f32,
    #[serde(default = "full_weight")]
    weight: Value,
}

/// What [`TwoBoneIk`] found when the character was last posed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct IkState {
    /// Whether the target was within reach.
    pub reached: bool,
}

impl TwoBoneIk {
    /// With no pole, no rotation and full weight.
    ///
    /// - `root`: the shoulder or hip.
    /// - `mid`: the elbow or knee. Other joints may lie between the three.
    /// - `tip`: the wrist or ankle.
    /// - `target`: where the tip is to go.
    pub fn new(root: &str, mid: &str, tip: &str, target: impl Into<Point>) -> Self {
        let (root, mid, tip) = (root.into(), mid.into(), tip.into());
        Self { root, mid, tip, target: target.into(), pole: None, rotation: None, soft: 0.0, weight: full_weight() }
    }

    /// A point that the middle joint bends toward. With none, it bends the way it already does, and a
    /// humanoid's straight knee or elbow the natural way.
    pub fn pole(self, pole: impl Into<Point>) -> Self {
        Self { pole: Some(pole.into()), ..self }
    }

    /// The tip's model-space rotation, as a vector whose direction is the axis and whose length is the angle in
    /// radians (glam's `to_scaled_axis`). A point on a joint gives that joint's rotation, turned in its own space by
    /// the offset as such a vector. With none, the tip keeps the one that it has.
    pub fn rotation(self, rotation: impl Into<Point>) -> Self {
        Self { rotation: Some(rotation.into()), ..self }
    }

    /// The last fraction of the limb's length, over which it straightens gradually and does not snap. 0 by default.
    pub fn soft(self, soft: f32) -> Self {
        Self { soft, ..self }
    }

    /// How much of it shows, from 0 to 1. The default is 1.
    pub fn weight(self, weight: impl Into<Value>) -> Self {
        Self { weight: weight.into(), ..self }
    }

    /// The node that applies it to `input`.
    pub fn over(self, input: impl Into<NodeDef>) -> NodeDef {
        super::Recipe::TwoBoneIk(self).over(input)
    }

    pub(crate) fn bind(&self, setup: &mut JobSetup) -> Result<impl BatchJob + use<>> {
        check_range("`soft`", self.soft.into(), 0.0..=1.0)?;
        let limb = Limb::new(setup, &self.root, &self.mid, &self.tip)?;
        setup.uses_only(limb.joints.iter().copied());
        let point = |point: &Option<Point>| point.clone().map(|point| setup.point(point)).transpose();
        Ok(Bound {
            limb,
            target: setup.point(&self.target)?,
            pole: point(&self.pole)?,
            rotation: point(&self.rotation)?,
            soft: self.soft,
            weight: setup.value(&self.weight)?,
        })
    }
}

struct Bound {
    limb: Limb,
    target: BoundPoint,
    pole: Option<BoundPoint>,
    rotation: Option<BoundPoint>,
    soft: f32,
    weight: BoundValue,
}

impl IkState {
    fn code(self, coder: &mut impl Coder) -> Self {
        let [reached] = coder.flags([self.reached]);
        Self { reached }
    }
}

impl BatchJob for Bound {
    type State = IkState;

    fn save_state(&self, state: &IkState, bytes: &mut Vec<u8>) -> Result<()> {
        Writer::append(bytes, |writer| state.code(writer))
    }

    fn load_state(&self, state: &mut IkState, bytes: &[u8]) -> Result<()> {
        Reader::whole(bytes, |reader| *state = state.code(reader))
    }

    fn pose(&self, batch: &mut Batch<IkState>) {
        let mut goal = Goal {
            target: batch.point(&self.target),
            pole: None,
            tip: Tip::Kept,
            soft: self.soft,
            weight: batch.value(&self.weight),
        };
        if let Some(pole) = &self.pole {
            goal.pole = Some(batch.point(pole));
        }
        if let Some(rotation) = &self.rotation {
            goal.tip = Tip::Set(match rotation.on_joint() {
                Some((joint, offset)) => batch.model_rotation(joint) * from_scaled_axis(offset.into()),
                None => from_scaled_axis(batch.point(rotation)),
            });
        }
        let missed = self.limb.reach(batch, goal);
        batch.write(missed, |state, missed| state.reached = missed <= 1e-4);
    }
}

/// A short series gives a sixteenth of the turn, and four squarings the whole.
pub(super) fn from_scaled_axis(vector: LaneVec3) -> LaneQuat {
    let part = vector.scale(1.0 / 32.0);
    let squared = part.dot(part);
    let sine = part.scale((squared * (1.0 / 120.0) - 1.0 / 6.0) * squared + 1.0);
    let mut turn = LaneQuat { xyz: sine, w: (squared * (1.0 / 24.0) - 0.5) * squared + 1.0 };
    for _ in 0..4 {
        turn = turn * turn;
    }
    turn.normalize()
}

/// What becomes of the tip's model-space rotation.
pub(super) enum Tip {
    Kept,
    Set(LaneQuat),
    Turned(LaneQuat),
}

pub(super) struct Goal {
    pub target: LaneVec3,
    pub pole: Option<LaneVec3>,
    pub tip: Tip,
    pub soft: f32,
    pub weight: Lanes,
}

pub(super) struct Limb {
    /// From the top of the rig down to the tip.
    pub joints: Vec<Joint>,
    root: usize,
    mid: usize,
    /// The axis that it bends about, in the root joint's space: as it rests, or as a knee or an elbow does. Zero for any
    /// other limb that rests straight.
    hinge: Vec3,
    is_human: bool,
    /// For each joint but the tip, if it reflects along one axis: the half turn that lets it reflect along all three, as
    /// the same matrix, and the signs that do that. Rotations only multiply as matrices do under such a scale.
    flips: Vec<Option<(Quat, Vec3)>>,
}

/// The squared sine of 10°. A knee or an elbow that is bent the wrong way by less counts as straight.
const SLIGHT_BEND: f32 = 0.03;

impl Limb {
    pub fn new(setup: &JobSetup, root: &str, mid: &str, tip: &str) -> Result<Self> {
        let (upper, lower) = (chain(setup, root, mid)?, chain(setup, mid, tip)?);
        let joints = ancestry(setup, lower[lower.len() - 1]);
        let (mid, rig) = (joints.len() - lower.len(), setup.rig());
        let [a, b, c] = [upper[0], lower[0], joints[joints.len() - 1]].map(|joint| rig.rest_matrices()[joint.index()]);
        let to_root = a.inverse().unwrap_or_default();
        let direction = |model: Vec3| to_root.transform_vector(model).normalize_or_zero();
        let [upper_bone, lower_bone] =
            [(a, b), (b, c)].map(|(from, to)| direction(to.translation() - from.translation()));
        let bulge = rig.body().and_then(|body| match body.part_of(lower[0].index())?.left() {
            Part::LeftLowerLeg => Some(body.resting_forward),
            Part::LeftLowerArm => Some(-body.resting_forward),
            _ => None,
        });
        let (resting, natural) = (upper_bone.cross(lower_bone), bulge.map(|bulge| direction(bulge).cross(upper_bone)));
        let natural = natural.filter(|natural| natural.length() > 0.3 && resting.length_squared() < SLIGHT_BEND);
        let flip = |joint: &Joint| {
            let signs = rig.raw_joint(*joint).rest.scale.signum();
            (signs != Vec3::splat(signs.x)).then(|| (half_turn(signs), signs * signs.element_product()))
        };
        Ok(Self {
            root: mid + 1 - upper.len(),
            mid,
            hinge: natural.or(Some(resting).filter(|hinge| hinge.length() > 1e-3)).map_or(Vec3::ZERO, Vec3::normalize),
            is_human: bulge.is_some(),
            flips: joints[..joints.len() - 1].iter().map(flip).collect(),
            joints,
        })
    }

    /// The hip or shoulder, the knee or elbow, and the tip.
    pub fn landmarks(&self) -> [Joint; 3] {
        [self.root, self.mid, self.joints.len() - 1].map(|index| self.joints[index])
    }

    /// The local transform of one of its joints above the tip, with a scale of one sign.
    #[inline]
    fn local<S>(&self, batch: &mut Batch<S>, index: usize) -> LaneTransform {
        let mut local = *batch.recall(self.joints[index]);
        if let Some((turn, signs)) = self.flips[index] {
            (local.rotation, local.scale) = (local.rotation * in_lanes(turn), local.scale * LaneVec3::from(signs));
        }
        local
    }

    #[inline]
    fn set_rotation<S>(&self, batch: &mut Batch<S>, index: usize, rotation: LaneQuat) {
        let rotation = self.flips[index].map_or(rotation, |(turn, _)| rotation * in_lanes(turn.conjugate()));
        batch.set_local_rotation(self.joints[index], rotation);
    }

    /// Straightens a knee or an elbow that is bent a little backward or sideways, which would otherwise go on that way.
    /// Returns the turn of its lower bone, unless no lane has one.
    #[inline]
    fn straighten(&self, bones: &mut TwoBones) -> Option<(LaneMask, LaneQuat)> {
        let (bent, lengths) =
            (bones.upper.cross(bones.lower), bones.upper.dot(bones.upper) * bones.lower.dot(bones.lower));
        let (size, natural) = (bent.dot(bent), bent.dot(bones.hinge).max(0.0));
        let is_wrong = size.less_than(lengths * SLIGHT_BEND).and((natural * natural).less_than(size * 0.5));
        let is_wrong = is_wrong.and(Lanes::default().less_than(bones.upper.dot(bones.lower)));
        (self.is_human && is_wrong.any()).then(|| {
            let [lower, upper] = [bones.lower, bones.upper].map(|bone| bone.normalize_or(0.0, bones.hinge));
            let turn = LaneQuat::between(lower, upper, bones.hinge);
            bones.lower = is_wrong.select_vec3(turn.rotate(bones.lower), bones.lower);
            (is_wrong, turn)
        })
    }

    /// Solves in the space of the root's parent, so that no scale above it matters. Returns the distance by which the
    /// target is missed, as a fraction of the limb's length.
    pub fn reach<S>(&self, batch: &mut Batch<S>, mut goal: Goal) -> Lanes {
        let mut above = LaneQuat::IDENTITY;
        for index in 0..self.root {
            let local = self.local(batch, index);
            goal.target = local.undo(goal.target);
            if let Some(pole) = &mut goal.pole {
                *pole = local.undo(*pole);
            }
            if !matches!(goal.tip, Tip::Kept) {
                above = above * local.rotation;
            }
        }
        let tip_index = self.joints.len() - 1;
        let (root, mid, tip) =
            (self.local(batch, self.root), self.local(batch, self.mid), *batch.recall(self.joints[tip_index]));
        let (mut upper, mut lower) = (root, mid);
        for index in self.root + 1..self.mid {
            upper = then(&upper, &self.local(batch, index));
        }
        lower = then(&upper, &lower);
        let (mid_at, mut under_mid) = (lower.translation, LaneQuat::IDENTITY);
        for index in self.mid + 1..tip_index {
            let local = self.local(batch, index);
            (lower, under_mid) = (then(&lower, &local), under_mid * local.rotation);
        }
        let mut from_root = TwoBones {
            upper: mid_at - root.translation,
            lower: lower.apply(tip.translation) - mid_at,
            hinge: root.rotation.rotate(self.hinge.into()),
        };
        let pole = goal.pole.map(|pole| pole - root.translation);
        let straightened = self.straighten(&mut from_root);
        let TwoBoneTurns { swing, bend, missed } = from_root.solve(goal.target - root.translation, pole, goal.soft);
        let bend = straightened.map_or(bend, |(is_wrong, turn)| is_wrong.select_quat(bend * turn, bend));

        let weight = goal.weight.max(0.0).min(1.0);
        let mid_turned = bend * upper.rotation * mid.rotation;
        let tip_was = lower.rotation * tip.rotation;
        let tip_wanted = match goal.tip {
            Tip::Kept => tip_was,
            Tip::Set(rotation) => above.inverse() * rotation,
            Tip::Turned(turn) => above.inverse() * turn * above * tip_was,
        };
        let tip_parent = if self.mid + 1 == tip_index { swing * mid_turned } else { swing * mid_turned * under_mid };
        self.set_rotation(batch, self.root, root.rotation.lerp(swing * root.rotation, weight));
        self.set_rotation(batch, self.mid, mid.rotation.lerp(upper.rotation.inverse() * mid_turned, weight));
        batch.set_local_rotation(self.joints[tip_index], tip.rotation.lerp(tip_parent.inverse() * tip_wanted, weight));
        missed
    }
}

fn in_lanes(turn: Quat) -> LaneQuat {
    LaneQuat { xyz: turn.xyz().into(), w: turn.w.into() }
}

/// A child's transform in its grandparent's space. It is exact where the parent's scale is uniform.
fn then(parent: &LaneTransform, child: &LaneTransform) -> LaneTransform {
    LaneTransform {
        translation: parent.apply(child.translation),
        rotation: parent.rotation * child.rotation,
        scale: parent.scale * child.scale,
    }
}
