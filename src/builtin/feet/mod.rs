//! Feet on uneven ground.

mod sure;
mod track;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::two_bone::{Goal, Limb, Tip};
use super::{ancestry, full_weight, model_position, raise};
use crate::base::coder::{Coder, Reader, Writer};
use crate::base::error::{Error, Result, check_range};
use crate::def::NodeDef;
use crate::job::{AnyJob, Batch, BatchJob, Batched, BoundPoint, BoundValue, JobSetup, LaneQuat, LaneVec3, Lanes};
use crate::param::{Point, Value};
use crate::rig::Joint;

pub use sure::SureFeetState;

const MOST_FEET: usize = 8;

/// Raises and tilts each foot from the level floor that the clips assume (y = 0) to the ground under it, and moves the
/// pelvis with the lowest. Its kind is `plant_feet`, and its [state](crate::Character::job_state) a [`FeetState`].
/// With smoothing, locking, toes or a place in the world, it remembers earlier poses, and can also be asked for a [`SureFeetState`].
///
/// The ground is read from parameters when the character is posed, so the host can cast its rays between `advance`
/// and `pose`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct PlantFeet {
    pelvis: String,
    feet: Vec<Foot>,
    #[serde(default = "half")]
    max_offset: f32,
    #[serde(default)]
    smoothing: f32,
    #[serde(default)]
    lock: bool,
    position: Option<Point>,
    yaw: Option<Value>,
    airborne: Option<Value>,
    #[serde(default = "full_weight")]
    weight: Value,
}

fn half() -> f32 {
    0.5
}

/// One leg of [`PlantFeet`], and the plane under it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Foot {
    root: String,
    mid: String,
    tip: String,
    ground: Point,
    normal: Option<Point>,
    toe: Option<String>,
    toe_ground: Option<Point>,
}

impl Foot {
    /// On level ground.
    ///
    /// - `root`: the hip.
    /// - `mid`: the knee.
    /// - `tip`: the ankle.
    /// - `ground`: a point of the ground.
    pub fn new(root: &str, mid: &str, tip: &str, ground: impl Into<Point>) -> Self {
        Self {
            root: root.into(),
            mid: mid.into(),
            tip: tip.into(),
            ground: ground.into(),
            normal: None,
            toe: None,
            toe_ground: None,
        }
    }

    /// The ground's normal there; straight up by default.
    pub fn normal(self, normal: impl Into<Point>) -> Self {
        Self { normal: Some(normal.into()), ..self }
    }

    /// The joint at the ball of the foot. It stays flat when the heel has to lift for the leg to reach.
    pub fn toe(self, joint: &str) -> Self {
        Self { toe: Some(joint.into()), ..self }
    }

    /// A point of the ground under the toes. The foot stands on the higher of its two, as on the edge of a stair.
    pub fn toe_ground(self, ground: impl Into<Point>) -> Self {
        Self { toe_ground: Some(ground.into()), ..self }
    }
}

impl PlantFeet {
    /// With full weight.
    ///
    /// - `pelvis`: the joint that is raised or lowered.
    /// - `feet`: up to eight.
    pub fn new(pelvis: &str, feet: impl IntoIterator<Item = Foot>) -> Self {
        let (pelvis, feet, (smoothing, lock, position, yaw)) =
            (pelvis.into(), feet.into_iter().collect(), Default::default());
        Self { pelvis, feet, max_offset: half(), smoothing, lock, position, yaw, airborne: None, weight: full_weight() }
    }

    /// About how many seconds the pelvis takes to follow the ground. The feet are quicker. 0 by default.
    pub fn smoothing(self, seconds: f32) -> Self {
        Self { smoothing: seconds, ..self }
    }

    /// Where the character stands in the world, and its turn about +Y in radians. Smoothing then also hides the jumps of
    /// its capsule, as on stairs.
    pub fn place(self, position: impl Into<Point>, yaw: impl Into<Value>) -> Self {
        Self { position: Some(position.into()), yaw: Some(yaw.into()), ..self }
    }

    /// Holds each foot still in the world while its clips have it on the floor, and keeps it out of that floor
    /// when a blend would sink or drag it. It needs a [place](Self::place).
    pub fn lock(self) -> Self {
        Self { lock: true, ..self }
    }

    /// While this is above 0, as in a jump or a vault, the feet are let go, the ground is ignored, and the character's rise
    /// and fall are not smoothed. It needs a [place](Self::place).
    pub fn airborne(self, airborne: impl Into<Value>) -> Self {
        Self { airborne: Some(airborne.into()), ..self }
    }

    /// The farthest that a foot or the pelvis is raised or lowered; 0.5 by default.
    pub fn max_offset(self, max_offset: f32) -> Self {
        Self { max_offset, ..self }
    }

    /// How much of it shows, from 0 to 1. The default is 1.
    pub fn weight(self, weight: impl Into<Value>) -> Self {
        Self { weight: weight.into(), ..self }
    }

    /// The node that applies it to `input`.
    pub fn over(self, input: impl Into<NodeDef>) -> NodeDef {
        super::Recipe::PlantFeet(self).over(input)
    }

    pub(crate) fn bind(&self, setup: &mut JobSetup) -> Result<Box<dyn AnyJob>> {
        check_range("`max_offset`", self.max_offset.into(), 0.0..=f64::INFINITY)?;
        if !(1..=MOST_FEET).contains(&self.feet.len()) {
            return Err(Error::invalid(format!("it needs from 1 to {MOST_FEET} feet")));
        }
        let leg = |foot: &Foot| {
            let normal = setup.point(foot.normal.clone().unwrap_or(Vec3::Y.into()))?;
            Ok((Limb::new(setup, &foot.root, &foot.mid, &foot.tip)?, setup.point(&foot.ground)?, normal))
        };
        let pelvis = ancestry(setup, setup.joint(&self.pelvis)?);
        let legs: Vec<_> = self.feet.iter().map(leg).collect::<Result<_>>()?;
        for (place, (foot, (limb, ..))) in self.feet.iter().zip(&legs).enumerate() {
            let warnings = &mut setup.asked.borrow_mut().warnings;
            if !limb.joints.starts_with(&pelvis) {
                warnings
                    .push(format!("the `pelvis` `{}` is not above `{}`, and cannot lower it", self.pelvis, foot.root));
            } else if self.feet[..place].iter().any(|earlier| earlier.tip == foot.tip) {
                warnings.push(format!("foot `{}` is listed twice", foot.tip));
            }
        }
        setup.uses_only(legs.iter().flat_map(|(limb, ..)| &limb.joints).chain(&pelvis).copied());
        let bound = Bound { pelvis, legs, max_offset: self.max_offset, weight: setup.value(&self.weight)? };
        let has_toes = self.feet.iter().any(|foot| foot.toe.is_some() || foot.toe_ground.is_some());
        let has_place = self.position.is_some() || self.yaw.is_some();
        if has_toes || has_place || self.smoothing != 0.0 || self.lock || self.airborne.is_some() {
            return Ok(Box::new(Batched::<_, FeetState>::with_part(sure::SureFeet::new(bound, self, setup)?)));
        }
        Ok(Box::new(Batched::new(bound)))
    }
}

/// What [`PlantFeet`] found when the character was last posed. Feet are numbered as they were given, and the methods
/// return None past the last.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FeetState {
    feet: [(Vec3, bool); MOST_FEET],
    count: usize,
}

impl FeetState {
    /// Where the clips put a foot, in model space, before it was raised. It is the place to cast a ray from.
    pub fn animated_position(&self, foot: usize) -> Option<Vec3> {
        self.feet[..self.count].get(foot).map(|&(position, _)| position)
    }

    /// Whether a foot got to its ground.
    pub fn reached(&self, foot: usize) -> Option<bool> {
        self.feet[..self.count].get(foot).map(|&(_, reached)| reached)
    }
}

struct Bound {
    pelvis: Vec<Joint>,
    legs: Vec<(Limb, BoundPoint, BoundPoint)>,
    max_offset: f32,
    weight: BoundValue,
}

impl FeetState {
    /// A foot that has overflowed is saved at the origin.
    fn code(mut self, coder: &mut impl Coder) -> Self {
        self.count = coder.index("the number of feet", self.count, MOST_FEET + 1);
        for (position, reached) in &mut self.feet[..self.count] {
            let finite = if position.is_finite() { *position } else { Vec3::ZERO };
            *position = finite.to_array().map(|axis| coder.single("a foot's position", axis)).into();
            [*reached] = coder.flags([*reached]);
        }
        self
    }
}

impl BatchJob for Bound {
    type State = FeetState;

    fn save_state(&self, state: &FeetState, bytes: &mut Vec<u8>) -> Result<()> {
        Writer::append(bytes, |writer| state.code(writer))
    }

    fn load_state(&self, state: &mut FeetState, bytes: &[u8]) -> Result<()> {
        Reader::whole(bytes, |reader| *state = state.code(reader))
    }

    fn pose(&self, batch: &mut Batch<FeetState>) {
        let (up, weight) = (LaneVec3::from(Vec3::Y), batch.value(&self.weight).max(0.0).min(1.0));
        let mut goals = [(up, LaneQuat::IDENTITY); MOST_FEET];
        let mut lowest = Lanes::from(f32::INFINITY);
        for (index, ((limb, ground, normal), goal)) in self.legs.iter().zip(&mut goals).enumerate() {
            let (foot, ground) = (model_position(batch, &limb.joints), batch.point(ground));
            for (axis, numbers) in [foot.x, foot.y, foot.z].into_iter().enumerate() {
                batch.write(numbers, |state, number| state.feet[index].0[axis] = number);
            }
            let normal = batch.point(normal).normalize_or(0.0, up);
            // A wall or a ceiling is nothing to stand on.
            let normal = normal.y.less_than(0.2).select_vec3(up, normal);
            let height = ground.y - (normal.x * (foot.x - ground.x) + normal.z * (foot.z - ground.z)) / normal.y;
            let offset = height.max(-self.max_offset).min(self.max_offset) * weight;
            *goal = (
                foot + up.scale(offset),
                LaneQuat::IDENTITY.lerp(LaneQuat::between(up, normal, up), weight).normalize(),
            );
            lowest = lowest.min(offset);
        }
        raise(batch, &self.pelvis, lowest);
        for (index, ((limb, ..), (target, tilt))) in self.legs.iter().zip(goals).enumerate() {
            let weight = Lanes::default().less_than(weight).select(1.0, 0.0);
            let missed = limb.reach(batch, Goal { target, pole: None, tip: Tip::Turned(tilt), soft: 0.0, weight });
            batch.write(missed, |state, missed| (state.feet[index].1, state.count) = (missed <= 1e-4, index + 1));
        }
    }
}
