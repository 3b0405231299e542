//! Random sequences of calls, with wrong handles, short arrays, null pointers and odd numbers.
//!
//! `PLAYGRAPH_FUZZ=50` runs fifty times as many cases, and `PLAYGRAPH_SEED` chooses the first.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn, reason = "it calls the C functions")]

mod calls;
#[path = "../../../../tests/hostile/dice.rs"]
mod dice;
mod host;

use std::collections::BTreeMap;
use std::ffi::CStr;

use playgraph::{BundleSettings, Loader};
use playgraph_c::*;

use host::{Host, Kind};

const CASES: u64 = 12;
const CALLS_A_CASE: usize = 300;

#[test]
fn no_sequence_of_calls_panics_overruns_an_array_or_fails_half_way() {
    let bundles = [
        Loader::new().bundle("../../tests/hosts/graph.ron", &BundleSettings::new()).unwrap().bytes,
        std::fs::read("../../tests/samples/bundle-v1.playgraph").unwrap(),
    ];
    let mut statuses = BTreeMap::<PgStatus, usize>::new();
    dice::campaign("calls", CASES, |dice| {
        let mut host = Host::new(dice.fork(), &bundles);
        for _ in 0..CALLS_A_CASE {
            *statuses.entry(checked_call(&mut host)).or_default() += 1;
        }
        host.live(Kind::Character).len() > 2
    });
    eprintln!("statuses: {statuses:?}");
}

/// Makes one call, and holds it to the rules that the header opens with.
fn checked_call(host: &mut Host) -> PgStatus {
    host.replenish();
    let before = states(host);
    // SAFETY: each pointer that the host gives is null, or good for the count that comes with it.
    let (call, status) = unsafe { calls::any(host) };
    // SAFETY: the message lasts until another call fails.
    let message = unsafe { CStr::from_ptr(pg_last_error()) }.to_string_lossy().into_owned();
    let outcome = format!("{call} gave {status:?}; the last error is: {message}");

    assert!(![PG_STATUS_PANIC, PG_STATUS_BUSY, PG_STATUS_JOB_FAILED].contains(&status), "{outcome}");
    host.check_arguments(status, &outcome);
    let after = states(host);
    // The header says of these two that they go on past a character which refuses.
    if status != PG_STATUS_OK && !["pg_crowd_set", "pg_crowd_apply_policy"].contains(&call) {
        assert!(before == after, "a character has changed, though {outcome}");
    }
    for (_, matrices) in after {
        assert!(matrices.iter().flat_map(|matrix| matrix.rows.as_flattened()).all(|one| one.is_finite()), "{outcome}");
    }
    status
}

/// Each character's saved state and matrices.
fn states(host: &Host) -> Vec<(Vec<u8>, Vec<PgMatrix>)> {
    let state = |id| {
        let mut matrices = vec![PgMatrix::default(); 64];
        // SAFETY: the array has that much room.
        let status = unsafe { pg_joint_matrices(PgCharacter { id }, matrices.as_mut_ptr(), matrices.len()) };
        assert_eq!(status, PG_STATUS_OK);
        (host::saved(id), matrices)
    };
    host.live(Kind::Character).into_iter().map(state).collect()
}
