//! IK for a chain of any length, by forward and backward reaching.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::keeping::Keeping;
use super::{chain, full_weight, swing, turn};
use crate::base::error::{Result, check_range};
use crate::base::form::StateForm;
use crate::def::NodeDef;
use crate::job::{BoundPoint, BoundValue, Job, JobSetup, PoseContext};
use crate::param::{Point, Value};
use crate::rig::Joint;

/// Bends a tail or a tentacle to put its tip on a target. Bone lengths are kept. Its kind is `chain_ik`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct ChainIk {
    root: String,
    tip: String,
    target: Point,
    #[serde(default = "iterations")]
    iterations: u32,
    #[serde(default = "full_weight")]
    weight: Value,
}

fn iterations() -> u32 {
    16
}

impl ChainIk {
    /// With full weight.
    ///
    /// - `root`: the highest joint that turns.
    /// - `tip`: the joint that reaches.
    /// - `target`: where it is to go.
    pub fn new(root: &str, tip: &str, target: impl Into<Point>) -> Self {
        Self {
            root: root.into(),
            tip: tip.into(),
            target: target.into(),
            iterations: iterations(),
            weight: full_weight(),
        }
    }

    /// The most passes over the chain; 16 by default.
    pub fn iterations(self, iterations: u32) -> Self {
        Self { iterations, ..self }
    }

    /// How much of the way to the target it goes; 1 by default.
    pub fn weight(self, weight: impl Into<Value>) -> Self {
        Self { weight: weight.into(), ..self }
    }

    /// The node that applies it to `input`.
    pub fn over(self, input: impl Into<NodeDef>) -> NodeDef {
        super::Recipe::ChainIk(self).over(input)
    }

    pub(crate) fn bind(&self, setup: &mut JobSetup) -> Result<impl Job + use<>> {
        check_range("`iterations`", self.iterations.into(), 1.0..=1000.0)?;
        let joints = chain(setup, &self.root, &self.tip)?;
        setup.uses_only(joints.iter().copied());
        let length = joints.len();
        let (target, weight) = (setup.point(&self.target)?, setup.value(&self.weight)?);
        Ok(Keeping::<_, Link>::new(Bound { joints, target, weight, iterations: self.iterations }, length))
    }
}

#[derive(Clone, Copy, Default)]
struct Link {
    at: Vec3,
    /// To the joint before.
    length: f32,
}

struct Bound {
    joints: Vec<Joint>,
    target: BoundPoint,
    weight: BoundValue,
    iterations: u32,
}

impl Job for Keeping<Bound, Link> {
    /// The links are scratch memory.
    fn save_state(&self, _: StateForm, _: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    fn pose(&mut self, pose: &mut PoseContext) {
        // In the space of the root's parent, no scale above it changes the bones' lengths.
        let parent = pose.rig().parent(self.job.joints[0]).map(|parent| pose.model(parent)).unwrap_or_default();
        let (Some(inverse), weight @ 1e-6..) = (parent.inverse(), pose.value(&self.job.weight).min(1.0)) else {
            return;
        };
        let (links, last) = (&mut self.list, self.job.joints.len() - 1);
        for (index, &joint) in self.job.joints.iter().enumerate() {
            let at = inverse.transform_point(pose.model_position(joint));
            links[index] = Link { at, length: if index > 0 { at.distance(links[index - 1].at) } else { 0.0 } };
        }
        let (root, length) = (links[0].at, links.iter().map(|link| link.length).sum::<f32>());
        let target = links[last].at.lerp(inverse.transform_point(pose.point(&self.job.target)), weight);
        let pull = |from: Vec3, toward: Vec3, length: f32| from + (toward - from).normalize_or(Vec3::Y) * length;
        for iteration in 0..self.job.iterations {
            if links[last].at.distance(target) <= 1e-5 * length {
                break;
            }
            // A straight chain that points at its target would never start to bend.
            let line = (links[last].at - root).normalize_or(Vec3::Y);
            if iteration == 1 && links.iter().all(|link| (link.at - root).cross(line).length() < 1e-4 * length) {
                links[last / 2].at += line.any_orthonormal_vector() * (0.1 * length);
            }
            links[last].at = target;
            for index in (0..last).rev() {
                links[index].at = pull(links[index + 1].at, links[index].at, links[index + 1].length);
            }
            links[0].at = root;
            let in_reach = root.distance(target) < length;
            for index in 1..=last {
                links[index].at =
                    pull(links[index - 1].at, if in_reach { links[index].at } else { target }, links[index].length);
            }
        }
        for (pair, link) in self.job.joints.windows(2).zip(&links[1..]) {
            turn(pose, pair[0], swing(pose, pair[0], pose.model_position(pair[1]), parent.transform_point(link.at)));
        }
    }
}
