//! Calling one of a job's callbacks, and knowing which one a call back into the library comes from.

use std::cell::Cell;
use std::ffi::{CStr, c_void};

use crate::status::{Fault, LAST_FAILURE, Outcome, PG_STATUS_HANDLE, PG_STATUS_OK, PgStatus, pg_last_error};

/// What a job's callback is given. Each block is aligned to 16 bytes, and starts as zeros.
#[derive(Debug)]
#[repr(C)]
pub struct PgJob {
    /// As in its `PgJobKind`.
    pub user: *mut c_void,
    /// What all characters share. Only `set_up` may write it.
    pub settings: *mut c_void,
    /// This character's, and part of its checksum. `pose` may not write it.
    pub logic_state: *mut c_void,
    /// This character's. How often `pose` runs depends on the level of detail, so `logic` is given null.
    pub pose_state: *mut c_void,
    /// The seconds of this step or, for `pose`, since it was last posed.
    pub dt: f64,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

pub(super) type Callback = Option<unsafe extern "C" fn(job: *const PgJob) -> PgStatus>;

/// What the callback that this thread is in works on: a `Binder`, or a `Running`.
#[derive(Clone, Copy)]
pub(super) enum Current {
    SettingUp(*mut ()),
    Running(*mut ()),
}

thread_local! {
    /// The host's pointer is only compared with this, so one that it has kept is refused, and never followed.
    static CURRENT: Cell<Option<(*const PgJob, Current)>> = const { Cell::new(None) };
}

impl Current {
    pub fn of(job: *const PgJob) -> Outcome<Self> {
        let current = CURRENT.get().filter(|(own, _)| *own == job).map(|(_, current)| current);
        current.ok_or_else(|| Fault::new(PG_STATUS_HANDLE, "`job` is not that of a callback which this thread is in"))
    }
}

/// Calls the host. A failure comes with the message of whichever call gave the status, if one did.
pub(super) fn enter(callback: Callback, job: &PgJob, current: Current) -> Result<(), String> {
    let Some(callback) = callback else { return Ok(()) };
    let outer = CURRENT.replace(Some((job, current)));
    LAST_FAILURE.set(PG_STATUS_OK);
    // SAFETY: the host gave the callback for this, and the job's blocks have the sizes that it asked for.
    let status = unsafe { callback(job) };
    CURRENT.set(outer);
    match status {
        PG_STATUS_OK => Ok(()),
        _ if status != LAST_FAILURE.get() => Err(format!("its callback returned {status}")),
        // SAFETY: the message lasts until another call fails.
        _ => Err(unsafe { CStr::from_ptr(pg_last_error()) }.to_string_lossy().into_owned()),
    }
}
