//! Stride and orientation warping: longer or shorter steps, and steps in another direction, from one gait.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::two_bone::{Goal, Limb, Tip, from_scaled_axis};
use super::{MOST_JOINTS, ancestry, full_weight, model_position, never, raise};
use crate::base::error::{Error, Result};
use crate::def::NodeDef;
use crate::job::{Batch, BatchJob, BoundPoint, BoundValue, JobSetup, LaneQuat, LaneVec3, Lanes};
use crate::param::{Point, Value};
use crate::rig::Joint;

const MOST_LEGS: usize = 8;

/// Stretches a gait's steps, and turns its legs to another direction while the chest keeps its own. The pelvis sinks as
/// far as the legs need. Its kind is `stride`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Stride {
    pelvis: String,
    legs: Vec<(String, String, String)>,
    #[serde(default = "full_weight")]
    scale: Value,
    #[serde(default = "never")]
    turn: Value,
    along: Option<Point>,
    #[serde(default)]
    spine: Vec<String>,
    #[serde(default = "full_weight")]
    weight: Value,
}

impl Stride {
    /// One that changes nothing yet. Each of up to eight `legs` is a hip, a knee and an ankle.
    pub fn new<'a>(pelvis: &str, legs: impl IntoIterator<Item = [&'a str; 3]>) -> Self {
        let legs = legs.into_iter().map(|leg| leg.map(str::to_owned).into()).collect();
        Self {
            pelvis: pelvis.into(),
            legs,
            scale: full_weight(),
            turn: never(),
            along: None,
            spine: Vec::new(),
            weight: full_weight(),
        }
    }

    /// The steps' length, as a multiple of the clips' own: the character's speed over theirs. From 0 to 3.
    pub fn scale(self, scale: impl Into<Value>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// The degrees to the left by which the character's travel differs from the clips'. The joints of the `spine` turn
    /// back by equal shares.
    pub fn turn<'a>(self, degrees: impl Into<Value>, spine: impl IntoIterator<Item = &'a str>) -> Self {
        Self { turn: degrees.into(), spine: spine.into_iter().map(str::to_owned).collect(), ..self }
    }

    /// The way that the clips travel; forward by default.
    pub fn along(self, direction: impl Into<Point>) -> Self {
        Self { along: Some(direction.into()), ..self }
    }

    /// How much of it shows, from 0 to 1. The default is 1.
    pub fn weight(self, weight: impl Into<Value>) -> Self {
        Self { weight: weight.into(), ..self }
    }

    /// The node that applies it to `input`.
    pub fn over(self, input: impl Into<NodeDef>) -> NodeDef {
        super::Recipe::Stride(self).over(input)
    }

    pub(crate) fn bind(&self, setup: &mut JobSetup) -> Result<impl BatchJob + use<>> {
        if !(1..=MOST_LEGS).contains(&self.legs.len()) {
            return Err(Error::invalid(format!("it needs from 1 to {MOST_LEGS} legs")));
        }
        MOST_JOINTS.check(self.spine.len(), "its spine has too many joints")?;
        let legs = self
            .legs
            .iter()
            .map(|(hip, knee, ankle)| Limb::new(setup, hip, knee, ankle))
            .collect::<Result<Vec<_>>>()?;
        let spine =
            self.spine.iter().map(|joint| Ok(ancestry(setup, setup.joint(joint)?))).collect::<Result<Vec<_>>>()?;
        let pelvis = ancestry(setup, setup.joint(&self.pelvis)?);
        setup.uses_only(legs.iter().map(|leg| &leg.joints).chain(&spine).chain([&pelvis]).flatten().copied());
        let forward = setup.rig().body().map_or(Vec3::Z, |body| body.facing);
        Ok(Bound {
            along: setup.point(self.along.clone().unwrap_or(forward.into()))?,
            scale: setup.value(&self.scale)?,
            turn: setup.value(&self.turn)?,
            weight: setup.value(&self.weight)?,
            pelvis,
            legs,
            spine,
        })
    }
}

/// The pelvis and each joint of the spine come with their ancestors.
struct Bound {
    pelvis: Vec<Joint>,
    legs: Vec<Limb>,
    spine: Vec<Vec<Joint>>,
    along: BoundPoint,
    scale: BoundValue,
    turn: BoundValue,
    weight: BoundValue,
}

/// Turns the last of these joints in model space.
fn turn(batch: &mut Batch<()>, ancestry: &[Joint], by: LaneQuat) {
    let Some((&joint, ancestors)) = ancestry.split_last() else { return };
    let above = ancestors.iter().fold(LaneQuat::IDENTITY, |above, &joint| above * batch.recall(joint).rotation);
    let local = batch.recall(joint).rotation;
    batch.set_local_rotation(joint, above.inverse() * by * above * local);
}

impl BatchJob for Bound {
    type State = ();

    fn pose(&self, batch: &mut Batch<()>) {
        let (up, weight) = (LaneVec3::from(Vec3::Y), batch.value(&self.weight).max(0.0).min(1.0));
        let radians = batch.value(&self.turn).max(-180.0).min(180.0) * weight * 1.0_f32.to_radians();
        let [legs, back] =
            [1.0, -1.0 / self.spine.len().max(1) as f32].map(|share| from_scaled_axis(up.scale(radians * share)));
        turn(batch, &self.pelvis, legs);
        self.spine.iter().for_each(|joint| turn(batch, joint, back));

        let along = LaneVec3 { y: Lanes::default(), ..batch.point(&self.along) };
        let along = legs.rotate(along.normalize_or(1e-6, LaneVec3::default()));
        let stretch = (batch.value(&self.scale).max(0.0).min(3.0) - 1.0) * weight;
        let (mut goals, mut rise) = ([up; MOST_LEGS], Lanes::default());
        for (leg, goal) in self.legs.iter().zip(&mut goals) {
            let [hip, knee, ankle] = leg.landmarks().map(|end| {
                model_position(batch, &leg.joints[..=leg.joints.iter().position(|&joint| joint == end).unwrap_or(0)])
            });
            *goal = ankle + along.scale((ankle - hip).dot(along) * stretch);
            let length = (((knee - hip).length() + (ankle - knee).length()) * 0.99).max((ankle - hip).length());
            let to_goal = *goal - hip;
            // A leg reaches no flatter than 30°, so that too long a step slides and does not drop the body to the floor.
            let down =
                (length * length - to_goal.x * to_goal.x - to_goal.z * to_goal.z).max(length * length * 0.25).sqrt();
            rise = rise.min(to_goal.y + down);
        }
        raise(batch, &self.pelvis, rise);
        for (leg, target) in self.legs.iter().zip(goals) {
            let weight = Lanes::default().less_than(stretch.abs()).select(1.0, 0.0);
            leg.reach(batch, Goal { target, pole: None, tip: Tip::Kept, soft: 0.0, weight });
        }
    }
}
