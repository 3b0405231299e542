//! A character's state as bytes, for save games, the network and rollback.

use std::cell::RefCell;
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::PoisonError;

use playgraph::{Catalog, ClipSet, StateForm, apply_delta, write_delta};

use crate::crowd::{Member, PgCharacter};
use crate::handles;
use crate::indices::nth;
use crate::names::lasting;
use crate::packs::PgPack;
use crate::pointers::fill;
use crate::status::{Fault, Outcome, PgStatus, call};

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
/// Over a graph that has changed since, some of it may be lost. `loss_count`, unless it is null, gets how many things
/// were, and `pg_state_loss` describes each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_load_state(
    character: PgCharacter,
    bytes: *const u8,
    length: usize,
    packs: *const PgPack,
    pack_count: usize,
    loss_count: *mut usize,
) -> PgStatus {
    call(|| {
        let (bytes, loss_count) = (list!(bytes, length), optional_output!(loss_count));
        let add = |catalog: Catalog, pack: &PgPack| handles::get::<ClipSet>(pack.id).map(|pack| catalog.pack(&pack));
        let catalog = list!(packs, pack_count).iter().try_fold(Catalog::new(), add)?;
        let report = character.write(|character| Ok(character.load_state_with(bytes, &catalog)?))?;
        if let Some(loss_count) = loss_count {
            loss_count.write(report.losses().len());
        }
        let losses = report.losses().iter().map(ToString::to_string).collect();
        *handles::get::<Member>(character.id)?.losses.lock().unwrap_or_else(PoisonError::into_inner) = losses;
        Ok(())
    })
}

/// Describes one of the things that a character's latest `pg_load_state` to succeed had no place for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_state_loss(character: PgCharacter, index: u32, loss: *mut *const c_char) -> PgStatus {
    call(|| {
        let member = handles::get::<Member>(character.id)?;
        let losses = member.losses.lock().unwrap_or_else(PoisonError::into_inner);
        output!(loss).write(lasting(nth("loss", losses.iter(), index)?));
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
