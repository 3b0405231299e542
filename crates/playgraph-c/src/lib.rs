//! playgraph as a C library. `include/playgraph.h` is made from this source, and its comments are these.
//!
//! Every function has the one contract that the header opens with: a pointer is null, or good for what it is said to
//! point to. All else is checked here.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, reason = "the one contract above")]

#[cfg(not(any(feature = "sources", feature = "bundles")))]
compile_error!("choose the feature `sources` or `bundles`");
#[cfg(all(feature = "bundles", not(feature = "sources")))]
extern crate playgraph_runtime as playgraph;

// The header has the functions in the order of these modules, which the blank lines keep rustfmt from sorting.
#[macro_use]
mod pointers;
mod status;

mod loader;

mod limits;
mod packs;

mod graph;
mod indices;

mod crowd;
mod params;
mod plays;
mod windows;

mod events;
mod pose;
mod skin;

mod meshes;

mod detail;
mod edits;

mod transitions;

mod state;

mod job;

mod growth;
mod handles;
mod math;
mod mesh_arrays;
mod names;
mod threads;
mod unread;
/// cbindgen:ignore
#[cfg(target_family = "wasm")]
mod web;
mod wording;

pub use {crowd::*, detail::*, edits::*, events::*, graph::*, indices::*, job::*, limits::*, loader::*, math::*};
pub use {meshes::*, packs::*, params::*, plays::*, pose::*, skin::*, state::*, status::*, threads::*};
pub use {transitions::*, windows::*};
