//! What a game and the viewer say to one another. It is for the viewer of the same release, and is no part of the API.

#![allow(missing_docs, reason = "it is hidden")]

mod link;
mod overview;

use playgraph::glam::{Quat, Vec3};
use playgraph::{Character, EventKind, ParamDef, RawChannel, RawJoint, Rig, Transform};
use serde::{Deserialize, Serialize};

pub use link::Link;
pub use overview::{Condition, MachineView, NodeLine, Overview, TransitionView};

/// From the viewer: the character that it wants to be shown from now on.
#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub name: Option<String>,
}

/// From the game.
#[derive(Debug, Serialize, Deserialize)]
pub enum Message {
    Names(Vec<String>),
    /// Answers a request. The frames that follow are of this character.
    Watching(Option<String>),
    /// The rig of the frames that follow.
    Skeleton(Skeleton),
    Frame(Box<Frame>),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Skeleton {
    joints: Vec<SkeletonJoint>,
    channels: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
struct SkeletonJoint {
    name: String,
    parent: Option<usize>,
    is_bone: bool,
    /// Translation, rotation and scale.
    rest: ([f32; 3], [f32; 4], [f32; 3]),
}

impl Skeleton {
    pub fn of(rig: &Rig) -> Self {
        let joint = |joint| {
            let RawJoint { parent, is_bone, rest, .. } = *rig.raw_joint(joint);
            let rest = (rest.translation.into(), rest.rotation.into(), rest.scale.into());
            SkeletonJoint { name: rig.joint_name(joint).into(), parent, is_bone, rest }
        };
        let channels = rig.channels().map(|channel| rig.channel_name(channel).into()).collect();
        Self { joints: rig.joints().map(joint).collect(), channels }
    }

    pub fn to_rig(&self) -> playgraph::Result<Rig> {
        let joint = |SkeletonJoint { name, parent, is_bone, rest: (translation, rotation, scale) }: &SkeletonJoint| {
            let rest = Transform::new(Vec3::from(*translation), Quat::from_array(*rotation), Vec3::from(*scale));
            let mut joint = RawJoint::new(name, *parent, rest);
            joint.is_bone = *is_bone;
            joint
        };
        let channels = self.channels.iter().map(|name| RawChannel::curve(name, 0.0));
        Rig::new(self.joints.iter().map(joint).collect(), channels.collect())
    }
}

/// One character after one step.
#[derive(Debug, Serialize, Deserialize)]
pub struct Frame {
    /// The game's clock.
    pub seconds: f64,
    /// The rows of each joint's matrix, in model space.
    pub matrices: Vec<[[f32; 4]; 3]>,
    pub floats: Vec<f32>,
    /// The step's root motion: its translation and its yaw.
    pub motion: ([f32; 3], f32),
    /// Each parameter's name and value.
    pub params: Vec<(String, String)>,
    pub activity: Activity,
    pub overview: Overview,
}

/// What the timeline shows of one step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Activity {
    pub states: Vec<RunningState>,
    pub events: Vec<EventView>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunningState {
    pub machine: String,
    pub state: String,
    pub is_fading_in: bool,
}

/// An event, with its names as text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EventView {
    /// As [`EventKind::as_str`] has it.
    pub kind: String,
    pub name: String,
    pub node: Option<String>,
}

impl EventView {
    pub fn is(&self, kind: EventKind) -> bool {
        self.kind == kind.as_str()
    }
}

impl Activity {
    pub fn of(character: &Character) -> Self {
        let states = character.states().map(|(machine, state)| RunningState {
            machine: machine.into(),
            state: state.into(),
            is_fading_in: character.machine(machine).ok().flatten().is_some_and(|status| status.fade.is_some()),
        });
        let events = character.events().iter().map(|event| EventView {
            kind: event.kind().as_str().into(),
            name: event.name().into(),
            node: event.node_name().map(Into::into),
        });
        Self { states: states.collect(), events: events.collect() }
    }
}

impl Frame {
    pub fn of(character: &Character, seconds: f64) -> Self {
        let value = |name: &str, def| match def {
            ParamDef::Int(_) => character.get::<i32>(name).ok().map(|value| value.to_string()),
            ParamDef::Bool(_) => character.get::<bool>(name).ok().map(|value| value.to_string()),
            ParamDef::Vec3(..) | ParamDef::DampedVec3(..) => {
                character.get::<Vec3>(name).ok().map(|at| format!("{at:.2}"))
            }
            _ => character.get::<f32>(name).ok().map(|value| format!("{value:.2}")),
        };
        let motion = character.root_motion();
        Self {
            seconds,
            matrices: character.joint_matrices().iter().map(|matrix| matrix.rows).collect(),
            floats: character.floats().to_vec(),
            motion: (motion.translation.into(), motion.yaw),
            params: character.params().filter_map(|(name, def)| Some((name.into(), value(name, def)?))).collect(),
            activity: Activity::of(character),
            overview: Overview::of(&character.report()),
        }
    }
}
