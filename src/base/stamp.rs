//! Numbers that are unique within the process, for telling handles apart.

use std::sync::atomic::{AtomicU64, Ordering};

/// Marks the things that one call made. Indices from two tables can be equal; together with their stamps they cannot.
/// Later stamps compare greater. A stamp never reaches a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Stamp(u64);

impl Stamp {
    /// Earlier than any that [`new`](Self::new) gives.
    pub const NEVER: Self = Self(0);

    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
