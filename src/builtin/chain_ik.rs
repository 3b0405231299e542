//! IK for a chain of any length, by forward and backward reaching.

use std::sync::Arc;

use glam::Vec3;
use serde::Deserialize;

use super::{chain, full_weight, swing, turn};
use crate::def::NodeDef;
use crate::error::{Result, check_range};
use crate::job::{Job, JobSetup, Number, NumberArg, Point, PointArg, PoseContext};
use crate::rig::Joint;

/// Bends a tail or a tentacle to put its tip on a target. Bone lengths are kept. Its kind is `chain_ik`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ChainIk {
    /// The highest joint that turns.
    pub root: String,
    /// The joint that reaches.
    pub tip: String,
    /// Where it is to go.
    pub target: PointArg,
    /// The most passes over the chain; 16 by default.
    #[serde(default = "iterations")]
    pub iterations: u32,
    /// How much of the way to the target it goes; 1 by default.
    #[serde(default = "full_weight")]
    pub weight: NumberArg,
}

fn iterations() -> u32 {
    16
}

impl ChainIk {
    /// With full weight.
    pub fn new(root: &str, tip: &str, target: impl Into<PointArg>) -> Self {
        Self {
            root: root.into(),
            tip: tip.into(),
            target: target.into(),
            iterations: iterations(),
            weight: full_weight(),
        }
    }

    /// The node that applies it to `input`.
    pub fn over(self, input: impl Into<NodeDef>) -> NodeDef {
        NodeDef::job(move |setup| self.bind(setup), [input.into()])
    }

    pub(crate) fn bind(&self, setup: &mut JobSetup) -> Result<impl Job + use<>> {
        check_range("`iterations`", self.iterations.into(), 1.0..=1000.0)?;
        let joints: Arc<[Joint]> = chain(setup, &self.root, &self.tip)?.into();
        let (target, weight) = (setup.point(self.target.clone())?, setup.number(self.weight.clone())?);
        Ok(Bound { links: vec![Link::default(); joints.len()], joints, target, weight, iterations: self.iterations })
    }
}

#[derive(Clone, Copy, Default)]
struct Link {
    at: Vec3,
    /// To the joint before.
    length: f32,
}

struct Bound {
    joints: Arc<[Joint]>,
    target: Point,
    weight: Number,
    iterations: u32,
    links: Vec<Link>,
}

impl Bound {
    fn with(&self, links: Vec<Link>) -> Self {
        Self { joints: self.joints.clone(), weight: self.weight.clone(), links, ..*self }
    }
}

// So that snapshots allocate nothing.
impl Clone for Bound {
    fn clone(&self) -> Self {
        self.with(self.links.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.links.clone_from(&source.links);
        *self = source.with(std::mem::take(&mut self.links));
    }
}

impl Job for Bound {
    fn pose(&mut self, pose: &mut PoseContext) {
        // In the space of the root's parent, no scale above it changes the bones' lengths.
        let parent = pose.rig().parent(self.joints[0]).map(|parent| pose.model(parent)).unwrap_or_default();
        let (Some(inverse), weight @ 1e-6..) = (parent.inverse(), pose.number(&self.weight).min(1.0)) else { return };
        let (links, last) = (&mut self.links, self.joints.len() - 1);
        for (index, &joint) in self.joints.iter().enumerate() {
            let at = inverse.transform_point(pose.model_position(joint));
            links[index] = Link { at, length: if index > 0 { at.distance(links[index - 1].at) } else { 0.0 } };
        }
        let (root, length) = (links[0].at, links.iter().map(|link| link.length).sum::<f32>());
        let target = links[last].at.lerp(inverse.transform_point(pose.point(&self.target)), weight);
        let pull = |from: Vec3, toward: Vec3, length: f32| from + (toward - from).normalize_or(Vec3::Y) * length;
        for iteration in 0..self.iterations {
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
        for (pair, link) in self.joints.windows(2).zip(&links[1..]) {
            turn(pose, pair[0], swing(pose, pair[0], pose.model_position(pair[1]), parent.transform_point(link.at)));
        }
    }
}
