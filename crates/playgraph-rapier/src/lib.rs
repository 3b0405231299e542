//! Ragdolls for [playgraph] characters, simulated by [rapier](rapier3d).
//!
//! A [`PhysicsRagdoll`] is the bodies and joints of one character in a rapier world. It trades poses with a `ragdoll` job
//! in the character's graph. The model's units are taken to be the world's, with +Y up.

mod check;
mod get_up;
mod joints;
mod mass;
mod placement;
mod ragdoll;
mod settings;

pub use {playgraph, rapier3d};

pub use placement::Placement;
pub use ragdoll::PhysicsRagdoll;
pub use settings::RagdollSettings;

/// Compiles the Rust in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/ragdolls.md")]
struct Manual;
