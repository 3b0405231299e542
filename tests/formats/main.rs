//! Importers, binding by name, retargeting, mirroring, cutting takes and exporting.

#![cfg(all(feature = "gltf", feature = "fbx", feature = "bvh"))]

mod avatars;
mod binding;
mod bodies;
mod bvh;
mod cast;
#[path = "../common/mod.rs"]
mod common;
mod exporting;
mod fbx;
mod mirroring;
mod retargeting;
mod support;
mod takes;
mod untidy;
mod vrm;
