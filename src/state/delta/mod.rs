//! One saved state as its differences from an earlier one.
//!
//! Each block is compared with the base's at the same place, so a change of length moves nothing beyond its own block.

mod block;
mod guess;

use super::envelope::{CRC_BYTES, HEADER_BYTES, verify};
use crate::base::coder::{Coder, Reader, Writer};
use crate::base::error::{Error, Result};
use block::{read_block, write_block};

/// A delta's first byte, which also stands for its version.
const TAG: u8 = b'd';

/// What has become of a block. Four of these go in a byte, lowest bits first.
const NO_MORE: u8 = 0;
const SAME: u8 = 1;
const CHANGED: u8 = 2;
const RESIZED: u8 = 3;
const SHIFTS: [u8; 4] = [0, 2, 4, 6];

/// A reader of the blocks of a state that is whole.
fn blocks<'a>(state: &'a [u8], role: &str) -> Result<Reader<'a>> {
    let mut reader = verify(state).map_err(|error| error.context(role))?;
    reader.raw([0]);
    Ok(reader)
}

/// The next block, or an empty one past the last.
fn next_block<'a>(blocks: &mut Reader<'a>) -> &'a [u8] {
    if blocks.has_more() { blocks.slice() } else { &[] }
}

/// Writes `state` as its differences from `base`, an earlier state in the same form, in place of what `delta` held.
/// [`apply_delta`] gives it back to whoever has that base. It allocates nothing once `delta` has room.
///
/// ```
/// # use playgraph::{Character, GraphDef, StateForm, apply_delta, write_delta};
/// let mut hero = Character::new(&GraphDef::load("graphs/hero.ron")?);
/// let [mut base, mut state, mut delta, mut received] = [const { Vec::new() }; 4];
/// for bytes in [&mut base, &mut state] {
///     hero.step(0.05)?;
///     hero.save_state(StateForm::Logic, bytes)?;
/// }
/// write_delta(&base, &state, &mut delta)?;
/// apply_delta(&base, &delta, &mut received)?;
/// assert!(received == state && delta.len() < state.len());
/// # Ok::<(), playgraph::Error>(())
/// ```
///
/// # Errors
/// If either is not saved state, or they are in different forms. `delta` is then empty.
pub fn write_delta(base: &[u8], state: &[u8], delta: &mut Vec<u8>) -> Result<()> {
    delta.clear();
    let (mut old, mut new) = (blocks(base, "the base")?, blocks(state, "the state")?);
    if base[..HEADER_BYTES] != state[..HEADER_BYTES] {
        return Err(Error::invalid("the base is in another form than the state, or only one of them is a graph's"));
    }
    let mut writer = Writer::new(delta);
    writer.raw([TAG]);
    let mut codes = 0;
    for shift in SHIFTS.into_iter().cycle() {
        if shift == 0 {
            codes = writer.bytes.len();
            writer.raw([NO_MORE]);
        }
        if !new.has_more() {
            break;
        }
        let (base, block) = (next_block(&mut old), new.slice());
        let code = if base == block {
            SAME
        } else {
            write_block(base, block, &mut writer);
            if base.len() == block.len() { CHANGED } else { RESIZED }
        };
        writer.bytes[codes] |= code << shift;
    }
    if let Err(error) = new.finish() {
        delta.clear();
        return Err(error.context("the state"));
    }
    delta.extend_from_slice(&state[state.len() - CRC_BYTES..]);
    Ok(())
}

/// Makes `state` the one that a [delta](write_delta) was written of. It allocates nothing once `state` has room.
///
/// # Errors
/// If the delta is damaged, or was written against another base. `state` is then empty.
pub fn apply_delta(base: &[u8], delta: &[u8], state: &mut Vec<u8>) -> Result<()> {
    state.clear();
    let mut old = blocks(base, "the base")?;
    let Some((body @ [TAG, ..], crc)) = delta.split_last_chunk::<CRC_BYTES>() else {
        return Err(Error::invalid("the delta is cut short, or is not one"));
    };
    let (mut reader, mut writer) = (Reader::new(body), Writer::new(state));
    reader.raw([TAG]);
    writer.bytes.extend_from_slice(&base[..HEADER_BYTES]);
    let mut codes = 0;
    for shift in SHIFTS.into_iter().cycle() {
        if shift == 0 {
            [codes] = reader.raw([0]);
        }
        match (codes >> shift & 3, next_block(&mut old)) {
            (NO_MORE, _) => break,
            (SAME, base) => writer.slice(base),
            (code, base) => writer.block(|writer| read_block(base, code == RESIZED, &mut reader, writer.bytes)),
        }
    }
    if reader.finish().is_err() || crc32fast::hash(state).to_le_bytes() != *crc {
        state.clear();
        return Err(Error::invalid("the delta is damaged, or was written against another base"));
    }
    state.extend_from_slice(crc);
    Ok(())
}
