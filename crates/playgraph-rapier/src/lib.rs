//! Ragdolls for [playgraph] characters, simulated by [rapier](rapier3d).
//!
//! A [`PhysicsRagdoll`] is the bodies and joints of one character in a rapier world. It trades poses with a `ragdoll` job
//! in the character's graph. The model's units are taken to be the world's, with +Y up.

mod get_up;
mod joints;
mod place;
mod ragdoll;
mod settings;

pub use place::Place;
pub use ragdoll::PhysicsRagdoll;
pub use rapier3d;
pub use settings::Settings;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/ragdolls.md")]
struct Manual;
