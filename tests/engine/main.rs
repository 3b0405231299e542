//! The engine through its public API. These are one binary, so that the library is linked once.

#[path = "../common/mod.rs"]
mod common;

mod asking;
mod blending;
mod builtin;
mod bundles;
mod caches;
mod channels;
mod clips;
mod detail;
mod edits;
mod events;
mod expressions;
mod files;
mod gaits;
mod gltf;
mod hero;
mod hosted;
mod jobs;
mod layout;
mod loading_again;
mod machines;
mod matching;
mod plays;
mod properties;
mod random;
mod recording;
mod reloading;
mod reports;
mod rollback;
mod root_motion;
mod samples;
mod saved_samples;
mod saving;
mod scheduling;
mod seeking;
mod skipping;
mod slots;
mod steering;
mod storage;
mod timelines;
mod warnings;
mod warping;
