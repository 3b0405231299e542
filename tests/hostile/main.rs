//! Input from strangers: past the limits, outside its folder, oddly saved, damaged or random.
//!
//! `PLAYGRAPH_FUZZ=100` runs a hundred times as many random cases, and `PLAYGRAPH_SEED` chooses the first.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/counting.rs"]
mod counting;
#[path = "../engine/random/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the property tests use the rest")]
mod random;

mod bundles;
mod calls;
mod dice;
mod fuzz;
mod graphs;
mod harness;
mod limits;
mod mutate;
mod paths;
mod samples;
mod states;
mod timelines;
mod variations;
