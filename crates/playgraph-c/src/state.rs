//! A character's state as bytes, for save games, the network and rollback.

use std::cell::RefCell;
use std::mem::MaybeUninit;

use playgraph::{Catalog, ClipSet, StateForm, apply_delta, write_delta};

use crate::crowd::PgCharacter;
use crate::handles;
use crate::loader::PgPack;
use crate::pointers::fill;
use crate::status::{Fault, Outcome, PgStatus, call, note};

/// How much is saved: one of the `PG_STATE_` numbers.
pub type PgStateForm = u32;
/// All that later steps and poses depend on.
pub const PG_STATE_FULL: PgStateForm = 0;
/// Only what states, events and root motion depend on, which is smaller.
pub const PG_STATE_LOGIC: PgStateForm = 1;

/// Hands the host the bytes that `write` makes, and their length whether or not they fit.
fn hand_over(
    room: &mut [MaybeUninit<u8>],
    length: &mut MaybeUninit<usize>,
    write: impl FnOnce(&mut Vec<u8>) -> Outcome,
) -> Outcome {
    thread_local! {
        static BYTES: RefCell<Vec<u8>> = RefCell::default();
    }
    let mut bytes = BYTES.take();
    bytes.clear();
    write(&mut bytes)?;
    length.write(bytes.len());
    let filled = fill(room, bytes.iter().copied());
    BYTES.set(bytes);
    filled
}

/// Saves a character's state. `length` is set even if there is too little room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_save_state(
    character: PgCharacter,
    form: PgStateForm,
    bytes: *mut u8,
    room: usize,
    length: *mut usize,
) -> PgStatus {
    call(|| {
        let form = match form {
            PG_STATE_FULL => StateForm::Full,
            PG_STATE_LOGIC => StateForm::Logic,
            _ => return Err(Fault::unknown("PgStateForm", form)),
        };
        hand_over(room!(bytes, room), output!(length), |out| character.read(|own| Ok(own.save_state(form, out)?)))
    })
}

/// Loads state that any host saved, whole or not at all. `packs` have the clips that it plays and its graph lacks.
///
/// Over a graph that has changed since, some of it may be lost. `losses`, unless it is null, gets how many things were,
/// and `pg_last_error` then lists them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_load_state(
    character: PgCharacter,
    bytes: *const u8,
    length: usize,
    packs: *const PgPack,
    pack_count: usize,
    losses: *mut usize,
) -> PgStatus {
    call(|| {
        let (bytes, losses) = (list!(bytes, length), room!(losses, usize::from(!losses.is_null())));
        let add = |catalog: Catalog, pack: &PgPack| handles::get::<ClipSet>(pack.id).map(|pack| catalog.pack(&pack));
        let catalog = list!(packs, pack_count).iter().try_fold(Catalog::new(), add)?;
        let report = character.write(|character| Ok(character.load_state_with(bytes, &catalog)?))?;
        losses.iter_mut().for_each(|losses| _ = losses.write(report.losses().len()));
        if !report.losses().is_empty() {
            let lines = Vec::from_iter(report.losses().iter().map(ToString::to_string));
            note(Fault::new(PgStatus::Ok, lines.join("\n")));
        }
        Ok(())
    })
}

/// Writes what it takes to get from one saved state to a later one. `length` is set even if there is too little room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_write_delta(
    base: *const u8,
    base_length: usize,
    state: *const u8,
    state_length: usize,
    delta: *mut u8,
    room: usize,
    length: *mut usize,
) -> PgStatus {
    call(|| {
        let write = |out: &mut _| Ok(write_delta(list!(base, base_length), list!(state, state_length), out)?);
        hand_over(room!(delta, room), output!(length), write)
    })
}

/// Makes the later state again from the same base and a delta. `length` is set even if there is too little room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_apply_delta(
    base: *const u8,
    base_length: usize,
    delta: *const u8,
    delta_length: usize,
    state: *mut u8,
    room: usize,
    length: *mut usize,
) -> PgStatus {
    call(|| {
        let write = |out: &mut _| Ok(apply_delta(list!(base, base_length), list!(delta, delta_length), out)?);
        hand_over(room!(state, room), output!(length), write)
    })
}

/// Gives a hash of a character's logic, for finding desyncs. No level of detail changes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_checksum(character: PgCharacter, hash: *mut u64) -> PgStatus {
    call(|| character.read(|character| Ok(output!(hash).write(character.checksum()))).map(drop))
}

/// Gives a hash of a character's matrices and floats, which is the same on every platform.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_pose_hash(character: PgCharacter, hash: *mut u64) -> PgStatus {
    call(|| character.read(|character| Ok(output!(hash).write(character.pose_hash()))).map(drop))
}
