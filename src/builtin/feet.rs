//! Feet on uneven ground.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::two_bone::{Goal, Limb, Tip};
use super::{ancestry, full_weight};
use crate::base::coder::{Coder, Reader, Writer};
use crate::base::error::{Error, Result, check_range};
use crate::def::NodeDef;
use crate::job::{Batch, BatchJob, BoundPoint, BoundValue, JobSetup, LaneQuat, LaneVec3, Lanes};
use crate::param::{Point, Value};
use crate::rig::Joint;

const MOST_FEET: usize = 8;

/// Raises and tilts each foot from the level floor that the clips assume (y = 0) to the ground under it, and moves the
/// pelvis with the lowest. Its kind is `plant_feet`, and its [state](crate::Character::job_state) a [`FeetState`].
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
}

impl Foot {
    /// On level ground.
    ///
    /// - `root`: the hip.
    /// - `mid`: the knee.
    /// - `tip`: the ankle.
    /// - `ground`: a point of the ground.
    pub fn new(root: &str, mid: &str, tip: &str, ground: impl Into<Point>) -> Self {
        Self { root: root.into(), mid: mid.into(), tip: tip.into(), ground: ground.into(), normal: None }
    }

    /// The ground's normal there; straight up by default.
    pub fn normal(self, normal: impl Into<Point>) -> Self {
        Self { normal: Some(normal.into()), ..self }
    }
}

impl PlantFeet {
    /// With full weight.
    ///
    /// - `pelvis`: the joint that is raised or lowered.
    /// - `feet`: up to eight.
    pub fn new(pelvis: &str, feet: impl IntoIterator<Item = Foot>) -> Self {
        Self { pelvis: pelvis.into(), feet: feet.into_iter().collect(), max_offset: half(), weight: full_weight() }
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

    pub(crate) fn bind(&self, setup: &mut JobSetup) -> Result<impl BatchJob + use<>> {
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
        setup.uses_only(legs.iter().flat_map(|(limb, ..)| &limb.joints).chain(&pelvis).copied());
        Ok(Bound { pelvis, legs, max_offset: self.max_offset, weight: setup.value(&self.weight)? })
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

fn model_position(batch: &mut Batch<FeetState>, ancestry: &[Joint]) -> LaneVec3 {
    let mut point = LaneVec3::default();
    for &joint in ancestry.iter().rev() {
        point = batch.recall(joint).apply(point);
    }
    point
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
        let mut writer = Writer::new(bytes);
        state.code(&mut writer);
        writer.finish()
    }

    fn load_state(&self, state: &mut FeetState, bytes: &[u8]) -> Result<()> {
        let mut reader = Reader::new(bytes);
        *state = state.code(&mut reader);
        reader.finish()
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
        let mut pelvis = model_position(batch, &self.pelvis) + up.scale(lowest);
        for &joint in &self.pelvis[..self.pelvis.len() - 1] {
            pelvis = batch.recall(joint).undo(pelvis);
        }
        batch.set_local_translation(self.pelvis[self.pelvis.len() - 1], pelvis);
        for (index, ((limb, ..), (target, tilt))) in self.legs.iter().zip(goals).enumerate() {
            let weight = Lanes::default().less_than(weight).select(1.0, 0.0);
            let missed = limb.reach(batch, Goal { target, pole: None, tip: Tip::Turned(tilt), soft: 0.0, weight });
            batch.write(missed, |state, missed| (state.feet[index].1, state.count) = (missed <= 1e-4, index + 1));
        }
    }
}
