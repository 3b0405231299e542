//! Importers, binding by name, retargeting and mirroring.

#![cfg(all(feature = "gltf", feature = "fbx", feature = "bvh"))]

mod avatars;
mod binding;
mod bvh;
mod cast;
#[path = "../common/mod.rs"]
mod common;
mod fbx;
mod mirroring;
mod retargeting;
mod support;
