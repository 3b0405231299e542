//! An animation graph engine.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod bake;
mod clip;
mod def;
mod error;
mod event;
mod format;
mod graph;
mod import;
mod job;
mod limits;
mod math;
mod mesh;
mod model;
mod node;
mod param;
mod plan;
mod pose;
mod reserved;
mod retarget;
mod rig;
mod schedule;
mod skin;
mod workspace;

pub use glam;
pub use rayon;

pub use bake::{BakeSettings, BakedClip, BakedMap, Frame, FrameMix, Handover, MapKind, MapLayout};
pub use clip::{
    BindReport, Clip, ClipSet, ClipSettings, Interpolation, RawClip, RawTrack, Reference, RootMotionSettings, Target,
};
pub use def::{ChoiceOptions, ClipRef, LayerDef, NodeDef, StateMachineDef, Transition, Value};
pub use error::{Diagnostic, Error, ErrorKind, Place, Result};
pub use event::{Event, EventKind, PlayId, RootMotion};
pub use format::Loader;
pub use graph::{
    Character, CharacterId, ClipWeight, Graph, GraphBuilder, GraphDef, MachineStatus, NodeId, NodeRef, PlayStatus,
    PoseRate, UpdateMode,
};
pub use job::{Job, JobSetup, LogicContext, PoseContext, PoseView};
pub use math::{JointMatrix, SimdLevel, Transform};
pub use mesh::{Influences, Mesh, MorphTarget, RawMesh, RawMorph, Skin};
pub use model::Model;
pub use node::blend_space::Blend2dKind;
pub use node::fade::{Ease, Fade};
pub use node::machine::Interrupt;
pub use node::slots::PlayOptions;
pub use param::{Param, ParamDef, ParamRef, ParamType, ParamValue, Trigger};
pub use retarget::{Avatar, HumanClip, HumanPose, Muscle};
pub use rig::{AvatarSettings, Channel, Joint, Mask, Part, RawChannel, RawJoint, Rig};
pub use schedule::{FrameStats, GraphId, Scheduler};
pub use skin::{Aabb, DualQuaternion, MeshBounds, MeshPart, MeshSet, SkinMethod, SkinSettings, Skinner, Vertices};
