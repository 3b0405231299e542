//! An animation graph engine.

mod clip;
mod error;
mod import;
mod limits;
mod math;
mod mesh;
mod model;
mod pose;
mod rig;

pub use glam;

pub use clip::{
    BindReport, Clip, ClipSet, ClipSettings, Interpolation, RawClip, RawTrack, Reference, RootMotionSettings, Target,
};
pub use error::{Diagnostic, Error, ErrorKind, Place, Result};
pub use math::{JointMatrix, SimdLevel, Transform};
pub use mesh::Mesh;
pub use model::Model;
pub use rig::{Channel, Joint, Mask, RawChannel, RawJoint, Rig};
