//! Finding again what a loader has made, for as long as something else keeps it.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use xxhash_rust::xxh3::Xxh3;

/// A hash of all that something is made from.
pub(crate) type Digest = u128;

pub(crate) fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Digest {
    let mut hash = Xxh3::new();
    for part in parts {
        hash.update(&(part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hash.digest128()
}

pub(crate) type Erased = Arc<dyn Any + Send + Sync>;

/// A handle whose clones share one allocation.
pub(crate) trait Shared: Sized {
    fn erased(&self) -> Erased;
    fn from_erased(erased: Erased) -> Option<Self>;
}

impl<T: Any + Send + Sync> Shared for Arc<T> {
    fn erased(&self) -> Erased {
        self.clone()
    }

    fn from_erased(erased: Erased) -> Option<Self> {
        erased.downcast().ok()
    }
}

/// Implements [`Shared`] for a struct round an `Arc`.
macro_rules! shared {
    ($type:ident) => {
        impl $crate::base::cache::Shared for $type {
            fn erased(&self) -> $crate::base::cache::Erased {
                self.0.clone()
            }

            fn from_erased(erased: $crate::base::cache::Erased) -> Option<Self> {
                erased.downcast().ok().map(Self)
            }
        }
    };
}
pub(crate) use shared;

/// Things by the digest of their sources. It holds weak references, and so keeps nothing alive.
#[derive(Default)]
pub(crate) struct Cache(Mutex<HashMap<Digest, Weak<dyn Any + Send + Sync>>>);

impl Cache {
    pub fn get<T: Shared>(&self, digest: Digest) -> Option<T> {
        T::from_erased(self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&digest)?.upgrade()?)
    }

    pub fn insert(&self, digest: Digest, item: &impl Shared) {
        let mut items = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if items.len() == items.capacity() {
            items.retain(|_, item| item.strong_count() > 0);
            let more = items.len();
            items.reserve(more);
        }
        items.insert(digest, Arc::downgrade(&item.erased()));
    }
}
