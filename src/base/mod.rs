//! What every other module stands on.

pub(crate) mod cache;
pub(crate) mod checksum;
pub(crate) mod coder;
pub(crate) mod error;
pub(crate) mod form;
pub(crate) mod limits;
pub(crate) mod lookup;
pub(crate) mod origin;
pub(crate) mod pool;
pub(crate) mod real_path;
#[cfg(not(bundles_only))]
pub mod save;
pub(crate) mod stamp;
pub(crate) mod stored;
pub(crate) mod threads;
pub(crate) mod timer;
pub(crate) mod wall_clock;

use std::sync::Arc;

/// Makes `own` point where `source` does. One that already does is left alone, because changing a reference count
/// contends with other threads.
#[inline]
pub(crate) fn share<T: ?Sized>(own: &mut Arc<T>, source: &Arc<T>) {
    if !Arc::ptr_eq(own, source) {
        *own = source.clone();
    }
}
