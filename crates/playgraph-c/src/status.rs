//! How a call fails: a status, and a message that the thread keeps.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use playgraph::ErrorKind;

use crate::wording;

/// The version of the binary interface that this header describes. It rises with each release that adds to it.
pub const PG_ABI_VERSION: u32 = 1;

/// What a call returns: one of the `PG_STATUS_` numbers. Unless it is `PG_STATUS_OK`, `pg_last_error` says why.
pub type PgStatus = u32;
/// It did as it was asked.
pub const PG_STATUS_OK: PgStatus = 0;
/// A pointer or a handle is null.
pub const PG_STATUS_NULL: PgStatus = 1;
/// A handle has been destroyed, is of another kind, or is for another rig or crowd.
pub const PG_STATUS_HANDLE: PgStatus = 2;
/// A name is unknown.
pub const PG_STATUS_NOT_FOUND: PgStatus = 3;
/// A value, or a file's contents, make no sense.
pub const PG_STATUS_INVALID: PgStatus = 4;
/// A file cannot be read.
pub const PG_STATUS_IO: PgStatus = 5;
/// Input is past one of the limits.
pub const PG_STATUS_LIMIT: PgStatus = 6;
/// An array has too little room. Nothing was written in it, and `pg_last_room_needed` says how much it needs.
pub const PG_STATUS_TOO_SMALL: PgStatus = 7;
/// Another thread, or a call that has not returned, is using the crowd.
pub const PG_STATUS_BUSY: PgStatus = 8;
/// A job failed, and is switched off for its character. The step was completed.
pub const PG_STATUS_JOB_FAILED: PgStatus = 9;
/// The library has a fault. A crowd that the call was changing can only be destroyed.
pub const PG_STATUS_PANIC: PgStatus = 10;

/// A failed call.
#[derive(Debug)]
pub(crate) struct Fault {
    pub status: PgStatus,
    pub message: String,
}

pub(crate) type Outcome<T = ()> = Result<T, Fault>;

impl Fault {
    pub fn new(status: PgStatus, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    /// For a call on a whole crowd: says which of its characters failed, by its place there.
    pub fn of_character(self, place: usize) -> Self {
        Self::new(self.status, format!("character {place}: {}", self.message))
    }

    /// For an array that is too short.
    #[cold]
    pub fn too_small(room: usize, needed: usize) -> Self {
        ROOM_NEEDED.set(needed);
        Self::new(PG_STATUS_TOO_SMALL, format!("the array has room for {room}, and needs {needed}"))
    }

    /// For a number that is none of an enumeration's.
    pub fn unknown(what: &str, number: u32) -> Self {
        Self::new(PG_STATUS_INVALID, format!("{number} is not a `{what}`"))
    }
}

impl From<playgraph::Error> for Fault {
    #[cold]
    fn from(error: playgraph::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Handle => PG_STATUS_HANDLE,
            ErrorKind::NotFound => PG_STATUS_NOT_FOUND,
            ErrorKind::Io => PG_STATUS_IO,
            ErrorKind::Limit => PG_STATUS_LIMIT,
            ErrorKind::JobPanicked => {
                return Self::new(PG_STATUS_JOB_FAILED, wording::of_failed_job(&error.to_string()));
            }
            _ => PG_STATUS_INVALID,
        };
        Self::new(status, wording::for_host(error.to_string()))
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
    static ROOM_NEEDED: Cell<usize> = const { Cell::new(0) };
    /// The status that goes with `MESSAGE`. It is cleared before each of a job's callbacks.
    pub(crate) static LAST_FAILURE: Cell<PgStatus> = const { Cell::new(PG_STATUS_OK) };
}

/// The body of an exported function.
#[inline]
pub(crate) fn call(body: impl FnOnce() -> Outcome) -> PgStatus {
    let fault = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return PG_STATUS_OK,
        Ok(Err(fault)) => fault,
        Err(panic) => {
            let cause = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
            Fault::new(PG_STATUS_PANIC, format!("playgraph panicked: {}", cause.unwrap_or("with no message")))
        }
    };
    note(fault)
}

/// Keeps a message for `pg_last_error`.
#[cold]
fn note(Fault { status, message }: Fault) -> PgStatus {
    LAST_FAILURE.set(status);
    // A thread that is ending has nowhere to keep it.
    _ = MESSAGE.try_with(|kept| kept.replace(crate::names::c_string(&message)));
    status
}

/// The library's `PG_ABI_VERSION`. A program needs one that is no lower than its header's.
#[unsafe(no_mangle)]
pub extern "C" fn pg_abi_version() -> u32 {
    PG_ABI_VERSION
}

/// Why this thread's latest failed call failed, or "". The text lasts until its next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn pg_last_error() -> *const c_char {
    MESSAGE.try_with(|kept| kept.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The `room` that this thread's latest call to give `PG_STATUS_TOO_SMALL` needed.
#[unsafe(no_mangle)]
pub extern "C" fn pg_last_room_needed() -> usize {
    ROOM_NEEDED.get()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_gives_a_status_and_leaves_its_crowd_only_to_be_destroyed() {
        let mut crowd = crate::PgCrowd { id: 0 };
        // SAFETY: the pointers are null or good.
        let message = unsafe {
            crate::pg_crowd_create(std::ptr::null(), &mut crowd);
            assert_eq!(call(|| crowd.write::<()>(|_| panic!("on purpose"))), PG_STATUS_PANIC);
            std::ffi::CStr::from_ptr(pg_last_error()).to_owned()
        };
        assert_eq!(&*message, c"playgraph panicked: on purpose");
        assert_eq!(crate::pg_crowd_step(crowd, 0.1), PG_STATUS_PANIC);
        assert_eq!(crate::pg_crowd_destroy(crowd), PG_STATUS_OK);
    }
}
