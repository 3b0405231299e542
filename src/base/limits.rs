//! The largest inputs that the engine accepts: limits that the host can move, and ceilings that it cannot.
//! `docs/limits.md` lists them for users.

use std::fmt::Display;

use serde::Deserialize;

use crate::base::error::{Error, Result};

/// How large an input may be. The defaults are above what games use; lower them for files from strangers.
///
/// Input past a limit is refused with an error of kind [`Limit`](crate::ErrorKind::Limit), which names the field.
/// A value above a field's ceiling counts as the ceiling.
///
/// ```
/// use playgraph::{ErrorKind, Limits, Loader};
///
/// let mut limits = Limits::default();
/// limits.joints = 10;
/// let error = Loader::new().limits(limits).load("graphs/hero.ron").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Limit);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// The size of one model file, buffer or recording. The default is 1 GiB.
    pub file_bytes: usize,
    /// The size of an avatar file, and of a graph file together with its includes and with every `Use` written out.
    /// The default is 16 MiB.
    pub text_bytes: usize,
    /// All that one load reads, decodes and builds, whether or not it is kept. The default is 2 GiB.
    pub decoded_bytes: usize,
    /// The joints of a model, and likewise its morph weights. The default and the ceiling are 65,535.
    pub joints: usize,
    /// The keys of one clip, with every track that moves counted as long as the longest. It also bounds the keys that
    /// retargeting and root motion make. The default is 50 million.
    pub keys: usize,
    /// The length of a clip, once its `range` is cut out. The default is a day.
    pub clip_seconds: f64,
    /// The nodes of a character. The default and the ceiling are 65,535.
    pub nodes: usize,
    /// How deep nodes lie inside one another. The default and the ceiling are 100.
    pub nesting: usize,
    /// The files that a graph file includes, directly or not. The default is 1,024.
    pub includes: usize,
    /// The events that one step reports, and the instants that it stops at. The rest of such a step passes without
    /// either. The default is 100,000.
    pub events: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 1 << 30,
            text_bytes: 16 << 20,
            decoded_bytes: 2 << 30,
            joints: JOINTS,
            keys: 50_000_000,
            clip_seconds: 86_400.0,
            nodes: NODES,
            nesting: NODE_DEPTH,
            includes: 1024,
            events: 100_000,
        }
    }
}

/// One field of [`Limits`], ready to refuse what is past it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    pub most: usize,
    /// None if it is at its ceiling.
    field: Option<&'static str>,
}

impl Limit {
    pub const fn ceiling(most: usize) -> Self {
        Self { most, field: None }
    }

    /// `what` says what there is too much of, as in "it has too many joints".
    pub fn check(self, amount: usize, what: impl Display) -> Result<()> {
        if amount > self.most { Err(self.refuse(what)) } else { Ok(()) }
    }

    #[cold]
    pub fn refuse(self, what: impl Display) -> Error {
        let most = match self.most {
            most if most > 0 && most.is_multiple_of(1 << 20) => format!("{} MiB", most >> 20),
            most => most.to_string(),
        };
        Error::limit(match self.field {
            Some(field) => format!("{what}; the limit is {most}, and `Limits::{field}` raises it"),
            None => format!("{what}; the limit is {most}, and cannot be raised"),
        })
    }
}

macro_rules! limit_methods {
    ($($method:ident: $field:ident up to $ceiling:expr;)*) => {
        impl Limits {$(
            #[cfg_attr(not(any(feature = "gltf", feature = "fbx", feature = "bvh")), allow(dead_code))]
            pub(crate) fn $method(&self) -> Limit {
                let ceiling: usize = $ceiling;
                Limit { most: self.$field.min(ceiling), field: (self.$field < ceiling).then_some(stringify!($field)) }
            }
        )*}
    };
}

limit_methods! {
    on_file: file_bytes up to usize::MAX;
    on_text: text_bytes up to usize::MAX;
    on_decoded: decoded_bytes up to usize::MAX;
    on_joints: joints up to JOINTS;
    on_keys: keys up to usize::MAX;
    on_nodes: nodes up to NODES;
    on_nesting: nesting up to NODE_DEPTH;
    on_includes: includes up to usize::MAX;
    on_events: events up to usize::MAX;
}

impl Limits {
    pub(crate) fn check_seconds(&self, seconds: f64) -> Result<()> {
        if seconds <= self.clip_seconds {
            return Ok(());
        }
        let (seconds, most) = (seconds as f32, self.clip_seconds);
        let way_out = "`Limits::clip_seconds` raises it, or cut the clip with `range`";
        Err(Error::limit(format!("it lasts {seconds} s; the limit is {most} s, and {way_out}")))
    }

    /// The instants that one step may stop at. Each visits the nodes, so a very large graph gets fewer.
    pub(crate) fn instants(&self, nodes: usize) -> usize {
        self.events / nodes.div_ceil(100).max(1)
    }
}

/// Refuses a name that would cost too much wherever it is copied.
pub(crate) fn check_name(name: &str) -> Result<()> {
    let start = &name[..name.char_indices().nth(20).map_or(name.len(), |(end, _)| end)];
    Limit::ceiling(NAME_BYTES).check(name.len(), format_args!("the name `{start}...` has {} bytes", name.len()))
}

/// What a joint or a float channel is counted as: in a model, and in each clip, mask or node that is made for it.
pub(crate) const BYTES_IN_A_JOINT: usize = 1024;
pub(crate) const BYTES_IN_A_POSED_JOINT: usize = 128;

/// Joints are indexed with 16 bits.
pub(crate) const JOINTS: usize = 65_535;
pub(crate) const FLOAT_CHANNELS: usize = 65_535;
const NAME_BYTES: usize = 1024;
/// The size of a number in a rest pose or a key. Its square is still finite.
pub(crate) const POSE_NUMBER: f32 = 1e15;
/// The sizes of a scale at rest. Layers and mirroring divide by it, so a smaller one counts as 0, and IK takes its
/// fourth power.
pub(crate) const REST_SCALES: std::ops::RangeInclusive<f32> = 1e-12..=1e9;
/// A window's state is one bit of a `u64`.
pub(crate) const WINDOWS_IN_A_CLIP: usize = 64;
const NODES: usize = 65_535;
/// Nodes are visited by recursion, so this bounds the stack.
pub(crate) const NODE_DEPTH: usize = 100;
/// Two clips' cycles are compared at every shift.
pub(crate) const MARKERS_IN_A_CYCLE: usize = 256;
/// The joints that a built-in job lists, or that lie above one of its own. Its work grows with their square.
pub(crate) const JOINTS_IN_A_JOB: usize = 1024;
/// Freeform blends compare every point with every other.
pub(crate) const POINTS_IN_A_2D_BLEND: usize = 256;
/// Expressions and includes are read by recursion too.
pub(crate) const EXPRESSION_TERMS: usize = 256;
pub(crate) const INCLUDE_DEPTH: usize = 16;
pub(crate) const STEP_SECONDS: f64 = 3600.0;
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
/// A map's texels, and its file, which also holds its description.
pub(crate) const BAKED_BYTES: usize = 1000 << 20;
pub(crate) const BAKED_FILE_BYTES: usize = 1 << 30;
