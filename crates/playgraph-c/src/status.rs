//! How a call fails: a status, and a message that the thread keeps.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use playgraph::ErrorKind;

/// The version of the binary interface that this header describes. Later releases only add functions and numbers to it.
pub const PG_ABI_VERSION: u32 = 1;

/// What a call returns. Unless it is `PG_STATUS_OK`, `pg_last_error` says why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum PgStatus {
    /// It did as it was asked.
    Ok,
    /// A pointer or a handle is null.
    Null,
    /// A handle has been destroyed, is of another kind, or is for another rig or crowd.
    Handle,
    /// A name is unknown.
    NotFound,
    /// A value, or a file's contents, make no sense.
    Invalid,
    /// A file cannot be read.
    Io,
    /// Input is past one of the limits.
    Limit,
    /// An array has too little room. Nothing was written in it.
    TooSmall,
    /// Another thread, or a call that has not returned, is using the crowd.
    Busy,
    /// A job failed, and is switched off for its character. The step was completed.
    JobFailed,
    /// The library has a fault. A crowd that the call was changing can only be destroyed.
    Panic,
}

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

    /// For a number that is none of an enumeration's.
    pub fn unknown(what: &str, number: u32) -> Self {
        Self::new(PgStatus::Invalid, format!("{number} is not a `{what}`"))
    }
}

impl From<playgraph::Error> for Fault {
    #[cold]
    fn from(error: playgraph::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Handle => PgStatus::Handle,
            ErrorKind::NotFound => PgStatus::NotFound,
            ErrorKind::Io => PgStatus::Io,
            ErrorKind::Limit => PgStatus::Limit,
            ErrorKind::JobPanicked => return Self::new(PgStatus::JobFailed, crate::job::reworded(error.to_string())),
            _ => PgStatus::Invalid,
        };
        Self::new(status, error.to_string())
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
    /// The status that goes with `MESSAGE`. It is cleared before each of a job's callbacks.
    pub(crate) static LAST_FAILURE: Cell<PgStatus> = const { Cell::new(PgStatus::Ok) };
}

/// The body of an exported function.
#[inline]
pub(crate) fn call(body: impl FnOnce() -> Outcome) -> PgStatus {
    let fault = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return PgStatus::Ok,
        Ok(Err(fault)) => fault,
        Err(panic) => {
            let cause = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
            Fault::new(PgStatus::Panic, format!("playgraph panicked: {}", cause.unwrap_or("with no message")))
        }
    };
    note(fault)
}

/// Keeps a message for `pg_last_error`.
#[cold]
pub(crate) fn note(Fault { status, message }: Fault) -> PgStatus {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_gives_a_status_and_leaves_its_crowd_only_to_be_destroyed() {
        let mut crowd = crate::PgCrowd { id: 0 };
        // SAFETY: the pointers are null or good.
        let message = unsafe {
            crate::pg_crowd_create(std::ptr::null(), &mut crowd);
            assert_eq!(call(|| crowd.write::<()>(|_| panic!("on purpose"))), PgStatus::Panic);
            std::ffi::CStr::from_ptr(pg_last_error()).to_owned()
        };
        assert_eq!(&*message, c"playgraph panicked: on purpose");
        assert_eq!(crate::pg_crowd_step(crowd, 0.1), PgStatus::Panic);
        assert_eq!(crate::pg_crowd_destroy(crowd), PgStatus::Ok);
    }
}
