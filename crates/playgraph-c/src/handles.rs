//! The table of all that the host holds. Ids count up through every kind, so a stale or a miscast one is never taken for
//! a live one until four billion others have been made.

use std::any::Any;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::{Arc, PoisonError, RwLock};

use crate::status::{Fault, Outcome, PG_STATUS_HANDLE, PG_STATUS_NULL, PgStatus};

/// What a kind of handle stands for.
pub(crate) trait Object: Any + Send + Sync {
    /// For messages.
    const KIND: &str;
}

type Held = Arc<dyn Any + Send + Sync>;

struct Table {
    objects: HashMap<u32, Held, BuildHasherDefault<IdHasher>>,
    latest: u32,
}

static TABLE: RwLock<Table> =
    RwLock::new(Table { objects: HashMap::with_hasher(BuildHasherDefault::new()), latest: 0 });

/// Ids are this table's own, so one multiplication spreads them well enough.
#[derive(Default)]
struct IdHasher(u64);

impl Hasher for IdHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(byte.into()));
    }

    fn write_u32(&mut self, id: u32) {
        self.0 = (self.0 ^ u64::from(id)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

pub(crate) fn add(object: impl Object) -> u32 {
    add_held(Arc::new(object))
}

fn add_held(object: Held) -> u32 {
    let Table { objects, latest } = &mut *TABLE.write().unwrap_or_else(PoisonError::into_inner);
    loop {
        *latest = latest.wrapping_add(1);
        if *latest != 0 && !objects.contains_key(latest) {
            objects.insert(*latest, object);
            return *latest;
        }
    }
}

pub(crate) fn get<T: Object>(id: u32) -> Outcome<Arc<T>> {
    find(id, T::KIND)?.downcast().map_err(|_| refusal(PG_STATUS_HANDLE, T::KIND, "is of another kind"))
}

fn find(id: u32, kind: &str) -> Outcome<Held> {
    let found = TABLE.read().unwrap_or_else(PoisonError::into_inner).objects.get(&id).cloned();
    found.ok_or_else(|| match id {
        0 => refusal(PG_STATUS_NULL, kind, "is null"),
        _ => refusal(PG_STATUS_HANDLE, kind, "has been destroyed, or was never made"),
    })
}

#[cold]
fn refusal(status: PgStatus, kind: &str, fault: &str) -> Fault {
    Fault::new(status, format!("the handle of the {kind} {fault}"))
}

/// A call that is still using the object keeps it until it returns.
pub(crate) fn remove<T: Object>(id: u32) -> Outcome {
    let _dropped_after_the_lock = get::<T>(id)?;
    TABLE.write().unwrap_or_else(PoisonError::into_inner).objects.remove(&id);
    Ok(())
}
