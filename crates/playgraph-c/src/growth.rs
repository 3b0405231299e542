//! Checks on the structs that the host passes, which keep their `reserved` room free for later releases.

use crate::status::{Fault, Outcome, PG_STATUS_INVALID};

/// What a `pg_default_` function puts in `mark`. Neither zeros nor memory that was never set are likely to match it.
pub(crate) const MARK: u32 = u32::from_le_bytes(*b"pgdf");

/// Refuses a struct whose reserved room is in use. It was never initialised, or sets a field of a later release.
pub(crate) fn check_reserved(name: &str, reserved: &[u64]) -> Outcome {
    if reserved.iter().all(|&word| word == 0) {
        return Ok(());
    }
    let causes = "it was not initialised, or it sets a field that this release of the library lacks";
    Err(Fault::new(PG_STATUS_INVALID, format!("the `reserved` of a `{name}` is not all zeros: {causes}")))
}

/// Refuses a struct that did not start from its function `default`. Zeros would mean no speed, weight or pose.
pub(crate) fn check_start(name: &str, default: &str, mark: u32, reserved: &[u64]) -> Outcome {
    if mark != MARK {
        return Err(Fault::new(PG_STATUS_INVALID, format!("a `{name}` has to start from `{default}()`")));
    }
    check_reserved(name, reserved)
}
