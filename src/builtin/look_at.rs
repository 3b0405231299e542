//! Turning a chain to face a point.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{ancestry, full_weight};
use crate::base::error::{Error, Result, check_range};
use crate::def::NodeDef;
use crate::job::{Batch, BatchJob, BoundPoint, BoundValue, JobSetup, LaneQuat, LaneTransform, LaneVec3, Lanes};
use crate::param::{Point, Value};
use crate::rig::Joint;

/// Turns some joints so that the last of them faces a target, with its eyes level. Unless they can turn right round,
/// they face ahead again as the target passes behind. Its kind is `look_at`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct LookAt {
    joints: Vec<(String, f32)>,
    target: Point,
    forward: Option<[f32; 3]>,
    #[serde(default = "full_weight")]
    weight: Value,
}

impl LookAt {
    /// With full weight.
    ///
    /// - `joints`: from the highest joint to the one that looks, each with the most degrees that it may turn. They
    ///   share the turn in proportion to those.
    /// - `target`: what to face.
    pub fn new<'a>(joints: impl IntoIterator<Item = (&'a str, f32)>, target: impl Into<Point>) -> Self {
        let joints = joints.into_iter().map(|(name, degrees)| (name.into(), degrees)).collect();
        Self { joints, target: target.into(), forward: None, weight: full_weight() }
    }

    /// The way that the last joint faces in the rest pose. By default it is the way that a humanoid's body does, or +Z.
    pub fn forward(self, forward: impl Into<[f32; 3]>) -> Self {
        Self { forward: Some(forward.into()), ..self }
    }

    /// How much of it shows, from 0 to 1. The default is 1.
    pub fn weight(self, weight: impl Into<Value>) -> Self {
        Self { weight: weight.into(), ..self }
    }

    /// The node that applies it to `input`.
    pub fn over(self, input: impl Into<NodeDef>) -> NodeDef {
        super::Recipe::LookAt(self).over(input)
    }

    pub(crate) fn bind(&self, setup: &mut JobSetup) -> Result<impl BatchJob + use<>> {
        for pair in self.joints.windows(2) {
            super::chain(setup, &pair[0].0, &pair[1].0)?;
        }
        let joint = |(name, degrees): &(String, f32)| {
            check_range(&format!("the limit of `{name}`"), (*degrees).into(), 0.0..=180.0)?;
            Ok((setup.joint(name)?, degrees.to_radians()))
        };
        let joints: Vec<_> = self.joints.iter().map(joint).collect::<Result<_>>()?;
        let &(eye, _) = joints.last().ok_or_else(|| Error::invalid("it needs a joint"))?;
        setup.uses_only([eye]);
        let ahead =
            self.forward.map_or_else(|| setup.rig().body().map_or(Vec3::Z, |body| body.resting_forward), Vec3::from);
        let forward = setup.rig().rest_matrices()[eye.index()]
            .inverse()
            .and_then(|rest| rest.transform_vector(ahead).try_normalize());
        let forward = forward.ok_or_else(|| Error::invalid("`forward` needs a direction"))?;
        let link = |joint: Joint| {
            let place = joints.iter().position(|&(turning, limit)| turning == joint && limit > 0.0);
            let left = |place: usize| joints[place..].iter().map(|(_, limit)| limit).sum::<f32>();
            let can_turn_round = left(0) > 0.999 * PI;
            (
                joint,
                place.map(|place| Turn {
                    limit: joints[place].1,
                    share: joints[place].1 / left(place),
                    can_turn_round,
                }),
            )
        };
        let chain = ancestry(setup, eye).into_iter().map(link).collect();
        let base = setup.rig().parent(joints[0].0).and_then(|base| setup.rig().rest_matrices()[base.index()].inverse());
        let resting_up = base.unwrap_or_default().transform_vector(Vec3::Y).normalize_or(Vec3::Y);
        // What rests looking up or down has no level to keep.
        let resting_up = (ahead.normalize().y.abs() < 0.9).then_some((joints[0].0, resting_up));
        Ok(Bound { chain, forward, resting_up, target: setup.point(&self.target)?, weight: setup.value(&self.weight)? })
    }
}

struct Bound {
    /// From the top of the rig down to the joint that looks.
    chain: Vec<(Joint, Option<Turn>)>,
    /// In that joint's own space.
    forward: Vec3,
    /// The first joint that may turn, and the way up at rest in its parent's space.
    resting_up: Option<(Joint, Vec3)>,
    target: BoundPoint,
    weight: BoundValue,
}

/// One joint's part in the look.
struct Turn {
    /// In radians.
    limit: f32,
    /// How much it takes of the turn that the joints above it have left.
    share: f32,
    /// Whether all the joints together can.
    can_turn_round: bool,
}

impl BatchJob for Bound {
    type State = ();

    /// Each joint turns in its parent's space, which holds under any scale above it.
    fn pose(&self, batch: &mut Batch<()>) {
        let (mut target, weight) = (batch.point(&self.target), batch.value(&self.weight).max(0.0).min(1.0));
        let mut up = LaneVec3::from(self.resting_up.map_or(Vec3::ZERO, |_| Vec3::Y));
        for (place, (joint, turn)) in self.chain.iter().enumerate() {
            let mut local = *batch.recall(*joint);
            if let Some((_, resting)) = self.resting_up.filter(|(first, _)| first == joint) {
                // A body that leans keeps its head level with the world, and one that lies or tumbles with its chest.
                let (world, own) = (up.normalize_or(0.0, resting.into()), LaneVec3::from(resting));
                let share = ((world.dot(own) - 0.3) * 2.5).max(0.0).min(1.0);
                up = own + (world - own).scale(share);
            }
            if let Some(turn) = turn {
                let (mut eye, mut facing) = (LaneVec3::default(), LaneVec3::from(self.forward));
                for &(below, _) in self.chain[place + 1..].iter().rev() {
                    let below = batch.recall(below);
                    (eye, facing) = (below.apply(eye), below.rotation.rotate(below.scale * facing));
                }
                let by = turn.toward(local.rotation.rotate(local.scale * facing), target - local.apply(eye), up);
                let before = local.rotation;
                local.rotation = by * before;
                batch.set_local_rotation(*joint, before.lerp(local.rotation, weight));
            }
            if place + 1 < self.chain.len() {
                target = local.undo(target);
                up = LaneTransform { translation: LaneVec3::default(), ..local }.undo(up);
            }
        }
    }
}

impl Turn {
    /// Its share of the turn between two vectors' directions: a nod, and then a turn about `up`, so that it never rolls.
    /// With no `up` it is the shortest turn. There is none where either vector has no direction.
    fn toward(&self, from: LaneVec3, to: LaneVec3, up: LaneVec3) -> LaneQuat {
        let none = LaneVec3::default();
        let [from, to, up] = [from, to, up].map(|vector| vector.normalize_or(0.0, none));
        let [level_from, level_to] = [from, to].map(|unit| unit - up.scale(unit.dot(up)));
        let (from_width, to_width) = (level_from.length(), level_to.length());
        let bearing = level_from.normalize_or(1e-4, level_to.normalize_or(1e-4, none));
        let nod = Arc::between(from, bearing.scale(to_width) + up.scale(to.dot(up)), none);
        let mut turn = Arc::between(bearing, level_to.normalize_or(1e-4, bearing), up);
        let size = (nod.half_angle * nod.half_angle + turn.half_angle * turn.half_angle).sqrt();
        let share = (Lanes::from(0.5 * self.limit) / size.max(1e-9)).min(self.share);
        if !self.can_turn_round {
            // The way to turn flips as the target passes behind or overhead, so it has turned back by then.
            let behind = ((Lanes::from(FRAC_PI_2) - turn.half_angle) * (1.0 / HALF_OF_BEHIND)).min(1.0);
            turn.half_angle = turn.half_angle * behind * (from_width.min(to_width) * (1.0 / OVERHEAD)).min(1.0);
        }
        turn.part(share) * nod.part(share)
    }
}

/// Half of the 30° to either side of straight behind, in radians.
const HALF_OF_BEHIND: f32 = PI / 12.0;
/// The sine of the angle from straight up within which a target is overhead.
const OVERHEAD: f32 = 0.25;

/// The shortest turn from one unit vector to another.
struct Arc {
    /// Zero if either vector is.
    axis: LaneVec3,
    half_angle: Lanes,
}

impl Arc {
    /// Opposite vectors turn about `spare`, unless that is zero.
    fn between(from: LaneVec3, to: LaneVec3, spare: LaneVec3) -> Self {
        let (half, sine) = (from + to, (from - to).length());
        let (cosine, across) = (half.length(), from.cross(half).normalize_or(0.0, LaneVec3::default()));
        let spare = Lanes::from(0.5).less_than(spare.dot(spare)).select_vec3(spare, any_across(from));
        let axis = (cosine * cosine).less_than(1e-9).select_vec3(spare, across);
        Self { axis, half_angle: Lanes::from(0.5).less_than(axis.dot(axis)).select(angle_of(sine, cosine), 0.0) }
    }

    fn part(&self, share: Lanes) -> LaneQuat {
        let (sine, cosine) = sine_and_cosine(self.half_angle * share);
        LaneQuat { xyz: self.axis.scale(sine), w: cosine }
    }
}

/// A unit vector at right angles to a unit vector; zero for zero.
fn any_across(unit: LaneVec3) -> LaneVec3 {
    let sign = unit.z.less_than(0.0).select(-1.0, 1.0);
    let by = unit.y / (sign + unit.z);
    LaneVec3 { x: -unit.x * by, y: sign - unit.y * by, z: -unit.y }.scale(unit.dot(unit))
}

/// The angle, up to a quarter turn, whose sine and cosine are in this ratio. Halving it twice lets a short series do.
fn angle_of(sine: Lanes, cosine: Lanes) -> Lanes {
    let halve = |cosine: Lanes| cosine + (sine * sine + cosine * cosine).sqrt();
    let tangent = sine / halve(halve(cosine));
    let series = [13.0, -11.0, 9.0, -7.0, 5.0, -3.0, 1.0].into_iter();
    let sum = series.fold(Lanes::from(-1.0 / 15.0), |sum, term: f32| sum * (tangent * tangent) + 1.0 / term);
    (tangent * sum * 4.0).min(FRAC_PI_2)
}

/// Of an angle of up to a quarter turn, from the series for half of it.
fn sine_and_cosine(angle: Lanes) -> (Lanes, Lanes) {
    let (half, one) = (angle * 0.5, Lanes::from(1.0));
    let series =
        |divisors: [f32; 4]| divisors.into_iter().fold(one, |sum, divisor| one - sum * (half * half) * (1.0 / divisor));
    let (sine, cosine) = (half * series([72.0, 42.0, 20.0, 6.0]), series([56.0, 30.0, 12.0, 2.0]));
    (sine * cosine * 2.0, one - sine * sine * 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_are_as_exact_as_an_f32() {
        let is_near = |lanes: Lanes, wanted: f32| (lanes.first() - wanted).abs() < 5e-7;
        for step in 0..=1000 {
            let angle = FRAC_PI_2 * step as f32 / 1000.0;
            let (sine, cosine) = libm::sincosf(angle);
            assert!(is_near(angle_of(sine.into(), cosine.into()), angle), "{angle}");
            let found = sine_and_cosine(angle.into());
            assert!(is_near(found.0, sine) && is_near(found.1, cosine), "{angle}");
        }
    }
}
