//! [playgraph]'s animation graphs in Bevy: add [`PlaygraphPlugin`], and put an [`AnimatorGraph`] beside a glTF scene.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use playgraph_bevy::{Animator, AnimatorGraph, PlaygraphPlugin};
//!
//! fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.spawn((WorldAssetRoot(assets.load("hero.glb#Scene0")), AnimatorGraph(assets.load("hero.ron"))));
//! }
//!
//! fn walk(mut hero: Single<&mut Animator>) -> Result {
//!     Ok(hero.set("speed", 1.5)?)
//! }
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, PlaygraphPlugin::default()))
//!     .add_systems(Startup, spawn)
//!     .add_systems(Update, walk)
//!     .run();
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `render`, on by default | drawing characters that have [`NoJointEntities`] |
//! | `fbx`, `bvh` | clips from those formats |

mod animator;
mod asset;
mod bind;
mod bound;
mod convert;
mod event;
mod fixed;
mod joint_pose;
mod joints;
mod loader;
mod morphs;
mod motion;
mod moving;
mod ordering;
mod plugin;
mod propagate;
mod prune;
#[cfg(feature = "render")]
mod render;
mod scene;
mod skin;
mod socket;
mod step;
mod takeover;
mod tree;

pub use playgraph;

pub use animator::{Animator, AnimatorGraph};
pub use asset::{GraphAsset, PackAsset};
pub use event::GraphEvent;
pub use motion::{ApplyRootMotion, RootMotion};
pub use plugin::{PlaygraphPlugin, PlaygraphSystems};
pub use prune::NoJointEntities;
pub use socket::Socket;
pub use step::FrameBudget;

/// Compiles the Rust in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
