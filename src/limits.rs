//! The largest inputs that the engine accepts. `docs/limits.md` lists them for users.

pub(crate) const FILE_BYTES: usize = 1 << 30;
pub(crate) const GRAPH_FILE_BYTES: usize = 16 << 20;
/// Numbers that one model may decode to. Accessors can be shared, so the file's size does not bound this.
#[cfg_attr(not(any(feature = "gltf", feature = "fbx")), allow(dead_code, reason = "only importers decode"))]
pub(crate) const DECODED_NUMBERS: usize = 1 << 29;
/// What `ufbx` may allocate, for each of its working memory and its result.
#[cfg(feature = "fbx")]
pub(crate) const FBX_MEMORY_BYTES: usize = 1 << 31;
pub(crate) const RETARGETED_FRAMES: usize = 500_000;
pub(crate) const JOINTS: usize = 65_535;
pub(crate) const FLOAT_CHANNELS: usize = 65_535;
/// A window's state is one bit of a `u64`.
pub(crate) const WINDOWS_IN_A_CLIP: usize = 64;
pub(crate) const NODES: usize = 65_535;
/// Nodes are visited by recursion, so this bounds the stack.
pub(crate) const NODE_DEPTH: usize = 100;
/// Freeform blends compare every point with every other.
pub(crate) const POINTS_IN_A_2D_BLEND: usize = 256;
pub(crate) const EXPRESSION_TERMS: usize = 256;
pub(crate) const INCLUDE_DEPTH: usize = 16;
pub(crate) const INCLUDED_FILES: usize = 1024;
pub(crate) const STEP_SECONDS: f64 = 3600.0;
/// Instants (events, transitions, ends of fades) that one step stops at.
pub(crate) const INSTANTS_IN_A_STEP: usize = 100_000;
/// The magnitude of a node's speed, after multiplying down the tree.
pub(crate) const SPEED: f64 = 1e6;
/// The magnitude of an expression's value, so that sums of weights stay finite.
pub(crate) const VALUE: f64 = 1e30;
/// The clip length that bounds are found for, or that is baked.
pub(crate) const SAMPLED_SECONDS: f64 = 3600.0;
/// A baked frame's index shares 32 bits with a 12-bit fraction.
pub(crate) const BAKED_FRAMES: usize = 1 << 20;
/// The texture array layers that every WebGPU device has.
pub(crate) const BAKED_LAYERS: usize = 256;
/// A map's texels. With its description, it is still a file that can be read back.
pub(crate) const BAKED_BYTES: usize = 1000 << 20;
