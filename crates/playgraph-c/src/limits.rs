//! The limits that a loader holds its input to.

use playgraph::Limits;

use crate::growth::check_reserved;
use crate::status::{Fault, Outcome, PG_STATUS_INVALID};

/// The most that a load accepts. Each that is 0 keeps its default, which docs/limits.md lists.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PgLimits {
    /// The length of a clip.
    pub clip_seconds: f64,
    /// The size of one model file or buffer.
    pub file_bytes: usize,
    /// The size of a graph file, together with its includes.
    pub text_bytes: usize,
    /// All that one load reads, decodes and builds.
    pub decoded_bytes: usize,
    /// The joints of a model, and likewise its morph weights.
    pub joints: usize,
    /// The keys of one clip.
    pub keys: usize,
    /// The nodes of a character.
    pub nodes: usize,
    /// How deep nodes lie inside one another.
    pub nesting: usize,
    /// The files that a graph file includes.
    pub includes: usize,
    /// The events that one step reports.
    pub events: usize,
    /// Room for later fields.
    pub reserved: [u64; 8],
}

impl PgLimits {
    pub(crate) fn get(&self) -> Outcome<Limits> {
        check_reserved("PgLimits", &self.reserved)?;
        let mut limits = Limits::default();
        if self.clip_seconds > 0.0 {
            limits.clip_seconds = self.clip_seconds;
        } else if self.clip_seconds != 0.0 {
            return Err(Fault::new(PG_STATUS_INVALID, format!("the limit on a clip is {} s", self.clip_seconds)));
        }
        for (limit, given) in [
            (&mut limits.file_bytes, self.file_bytes),
            (&mut limits.text_bytes, self.text_bytes),
            (&mut limits.decoded_bytes, self.decoded_bytes),
            (&mut limits.joints, self.joints),
            (&mut limits.keys, self.keys),
            (&mut limits.nodes, self.nodes),
            (&mut limits.nesting, self.nesting),
            (&mut limits.includes, self.includes),
            (&mut limits.events, self.events),
        ] {
            if given != 0 {
                *limit = given;
            }
        }
        Ok(limits)
    }
}
