//! Turning a chain to face a point.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{ancestry, full_weight};
use crate::base::error::{Error, Result, check_range};
use crate::def::NodeDef;
use crate::job::{Batch, BatchJob, BoundPoint, BoundValue, JobSetup, LaneQuat, LaneVec3, Lanes};
use crate::param::{Point, Value};
use crate::rig::Joint;

/// Turns some joints so that the last of them faces a target. Its kind is `look_at`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct LookAt {
    joints: Vec<(String, f32)>,
    target: Point,
    #[serde(default = "forward")]
    forward: [f32; 3],
    #[serde(default = "full_weight")]
    weight: Value,
}

fn forward() -> [f32; 3] {
    Vec3::Z.into()
}

impl LookAt {
    /// With full weight, for a rig that faces +Z.
    ///
    /// - `joints`: from the highest joint to the one that looks, each with the most degrees that it may turn. They
    ///   share the turn in proportion to those.
    /// - `target`: what to face.
    pub fn new<'a>(joints: impl IntoIterator<Item = (&'a str, f32)>, target: impl Into<Point>) -> Self {
        let joints = joints.into_iter().map(|(name, degrees)| (name.into(), degrees)).collect();
        Self { joints, target: target.into(), forward: forward(), weight: full_weight() }
    }

    /// The way that the last joint faces in the rest pose; +Z by default.
    pub fn forward(self, forward: impl Into<[f32; 3]>) -> Self {
        Self { forward: forward.into(), ..self }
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
        let forward = setup.rig().rest_matrices()[eye.index()]
            .inverse()
            .and_then(|rest| rest.transform_vector(self.forward.into()).try_normalize());
        let forward = forward.ok_or_else(|| Error::invalid("`forward` needs a direction"))?;
        let link = |joint: Joint| {
            let place = joints.iter().position(|&(turning, limit)| turning == joint && limit > 0.0);
            let left = |place: usize| joints[place..].iter().map(|(_, limit)| limit).sum::<f32>();
            (joint, place.map(|place| Turn { limit: joints[place].1, share: joints[place].1 / left(place) }))
        };
        let chain = ancestry(setup, eye).into_iter().map(link).collect();
        Ok(Bound { chain, forward, target: setup.point(&self.target)?, weight: setup.value(&self.weight)? })
    }
}

struct Bound {
    /// From the top of the rig down to the joint that looks.
    chain: Vec<(Joint, Option<Turn>)>,
    /// In that joint's own space.
    forward: Vec3,
    target: BoundPoint,
    weight: BoundValue,
}

/// One joint's part in the look.
struct Turn {
    /// In radians.
    limit: f32,
    /// How much it takes of the turn that the joints above it have left.
    share: f32,
}

impl BatchJob for Bound {
    type State = ();

    /// Each joint turns in its parent's space, which holds under any scale above it.
    fn pose(&self, batch: &mut Batch<()>) {
        let (mut target, weight) = (batch.point(&self.target), batch.value(&self.weight).max(0.0).min(1.0));
        for (place, (joint, turn)) in self.chain.iter().enumerate() {
            let mut local = *batch.recall(*joint);
            if let Some(turn) = turn {
                let (mut eye, mut facing) = (LaneVec3::default(), LaneVec3::from(self.forward));
                for &(below, _) in self.chain[place + 1..].iter().rev() {
                    let below = batch.recall(below);
                    (eye, facing) = (below.apply(eye), below.rotation.rotate(below.scale * facing));
                }
                let by = turn.toward(local.rotation.rotate(local.scale * facing), target - local.apply(eye));
                let before = local.rotation;
                local.rotation = by * before;
                batch.set_local_rotation(*joint, before.lerp(local.rotation, weight));
            }
            if place + 1 < self.chain.len() {
                target = local.undo(target);
            }
        }
    }
}

impl Turn {
    /// Its share of the shortest turn between two vectors' directions. There is none where either has no direction.
    fn toward(&self, from: LaneVec3, to: LaneVec3) -> LaneQuat {
        let none = LaneVec3::default();
        let (from, to) = (from.normalize_or(0.0, none), to.normalize_or(0.0, none));
        let (half, sine) = (from + to, (from - to).length());
        let cosine = half.length();
        let axis =
            (cosine * cosine).less_than(1e-9).select_vec3(any_across(from), from.cross(half).normalize_or(0.0, none));
        let (sine, cosine) = sine_and_cosine((angle_of(sine, cosine) * self.share).min(0.5 * self.limit));
        Lanes::from(0.5)
            .less_than(axis.dot(axis))
            .select_quat(LaneQuat { xyz: axis.scale(sine), w: cosine }, LaneQuat::IDENTITY)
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
