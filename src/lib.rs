//! An animation graph engine: clips, blends, layers, state machines and jobs, for one character or a crowd.
//!
//! A [`GraphDef`] comes from a file or a [builder](GraphDef::builder). A [`Character`] is one instance of it, which can
//! be stepped alone, or with others in a [`Graph`] and a [`Scheduler`].
//!
//! ```
//! use playgraph::{Character, GraphDef};
//!
//! let mut hero = Character::new(&GraphDef::load("graphs/hero.ron")?);
//! hero.set("speed", 1.5)?;
//! hero.step(1.0 / 60.0)?;
//! let hand = hero.joint_matrix(hero.rig().joint("hand.R")?).translation();
//! # Ok::<(), playgraph::Error>(())
//! ```
//!
#![doc = include_str!("exports.md")]
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]
#![cfg_attr(
    bundles_only,
    allow(
        dead_code,
        unused_imports,
        rustdoc::broken_intra_doc_links,
        reason = "what only reading and writing other files needs"
    )
)]

mod bake;
mod base;
mod builtin;
mod character;
mod clip;
mod crowd;
mod def;
mod inspect;
mod io;
mod job;
mod matching;
mod math;
mod mesh;
mod model;
mod node;
mod param;
mod plan;
mod play;
mod pose;
mod program;
mod retarget;
mod rig;
mod skin;
mod state;
mod timeline;

pub use glam;
#[cfg(feature = "threads")]
pub use rayon;

pub use bake::{BakeSettings, BakedClip, BakedFrame, BakedMap, FrameMix, Handover, MapKind, MapLayout};
pub use base::error::{Diagnostic, Error, ErrorKind, Place, Result};
pub use base::form::StateForm;
pub use base::limits::Limits;
pub use base::wall_clock::set_web_clock;
pub use builtin::{
    BodyMotion, ChainIk, Corrective, FeetState, Foot, GetUp, IkState, LookAt, PlantFeet, Ragdoll, RagdollBody,
    RagdollDef, RagdollJoint, RagdollState, Spring, Stride, SureFeetState, Twist, TwoBoneIk, TwoBoneTurns, TwoBones,
    Vrm,
};
pub use character::{
    Character, ClipWeight, JointVelocity, LocalPose, MachineStatus, Output, PlayStatus, PoseRate, Snapshot,
};
pub use clip::{
    BindReport, Clip, ClipMark, ClipSet, ClipSettings, Cue, EventData, EventValue, Interpolation, RawClip, RawTrack,
    Reference, RootMotionSettings, Start, Storage, Target,
};
pub use crowd::{
    CharacterId, CrowdSpawner, ExportedJoint, FrameStats, Graph, GraphId, GraphSnapshot, HierarchyExport,
    HostScheduler, HostTask, LodPolicy, Profile, Scheduler, UpdateMode, WorkerStats,
};
pub use def::{
    ChoiceOptions, ClipRef, Distance, Interrupt, LayerDef, MatchDef, MatchFeature, MatchTag, NodeDef, SlotsDef,
    StateMachineDef, Transition, WarpDef,
};
pub use inspect::{
    BlendAxisReport, BlendReport, CandidateReport, ClipReport, ConditionReport, MachineReport, MatchReport, NodeReport,
    PathPoint, Recording, Replay, TransitionBlocker, TransitionReport,
};
#[cfg(feature = "gltf")]
pub use io::Exported;
pub use io::{Bundle, Loader, Loading, Watcher};
#[cfg(not(bundles_only))]
pub use io::{BundleSettings, Bundled, BundledClip, StarterGraph};
pub use job::{
    Batch, BatchJob, BoundPoint, BoundValue, InputView, Job, JobSetup, LaneMask, LaneQuat, LaneTransform, LaneVec3,
    Lanes, LogicContext, LogicNode, PoseContext, PoseView, Steering,
};
pub use math::{JointMatrix, SimdLevel, Transform};
pub use mesh::{InfluenceLimit, Mesh, MorphTarget, RawMesh, RawMorph, Skin};
pub use model::{FoundLoop, Model};
pub use node::{Loss, LossKind, NodeKind};
pub use param::{Param, ParamDef, ParamRef, ParamType, ParamValue, Point, Trigger, Value};
pub use play::blend_space::Blend2dKind;
pub use play::event::{Event, EventKind, PlayId, RootMotion};
pub use play::fade::{Ease, Fade};
pub use play::play_options::PlayOptions;
pub use program::{GraphBuilder, GraphDef, NodeId, NodeRef};
pub use retarget::{Avatar, HumanClip, HumanPose, Muscle};
pub use rig::{AvatarSettings, Channel, Joint, Mask, Part, RawChannel, RawJoint, Rig};
pub use skin::{
    Aabb, DualQuaternion, MeshBounds, MeshPart, MeshSet, SkinMethod, SkinSettings, SkinnedVertices, Skinner,
};
pub use state::{Catalog, LoadReport, apply_delta, write_delta};
pub use timeline::{Timeline, TimelinePlayer, TimelineTrack};

/// Runs the Rust in the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/tutorial.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/jobs.md")]
#[doc = include_str!("../docs/action.md")]
#[doc = include_str!("../docs/motion-matching.md")]
#[doc = include_str!("../docs/timelines.md")]
#[doc = include_str!("../docs/saving.md")]
#[doc = include_str!("../docs/bundles.md")]
#[doc = include_str!("../docs/debugging.md")]
#[doc = include_str!("../docs/skinning.md")]
#[doc = include_str!("../docs/limits.md")]
#[doc = include_str!("../docs/compatibility.md")]
struct Manual;

// For the command and the viewer. They are no part of the API.
#[cfg(not(bundles_only))]
#[doc(hidden)]
pub use base::{real_path::real_path, save};
