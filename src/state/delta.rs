//! One saved state as its differences from an earlier one.
//!
//! Each block is compared with the base's at the same place, so a change of length moves nothing beyond its own block.
//! Within one, records mostly come or go at a single point. The bytes before that *split* are matched from the base
//! block's start, and those after it from its end.

use super::envelope::{CRC_BYTES, HEADER_BYTES, verify};
use crate::base::coder::{Coder, Reader, Writer};
use crate::base::error::{Error, Result};

/// A delta's first byte, which also stands for its version.
const TAG: u8 = b'd';
/// A run's byte has two counts of four bits. One that is this large goes on in a whole number.
const LONG: usize = 15;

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

/// How a block of `length` bytes lines up with its base.
#[derive(Clone, Copy)]
struct Alignment<'a> {
    base: &'a [u8],
    length: usize,
    split: usize,
}

impl Alignment<'_> {
    #[inline]
    fn byte_for(self, place: usize) -> Option<u8> {
        let place = if place < self.split { Some(place) } else { self.base.len().checked_sub(self.length - place) };
        self.base.get(place?).copied()
    }

    /// The one under which most of `block` matches.
    fn best<'a>(base: &'a [u8], block: &[u8]) -> Alignment<'a> {
        let at = |split| Alignment { base, length: block.len(), split };
        let (mut gain, mut best) = (0, (0, 0));
        for (place, &byte) in block.iter().enumerate().filter(|_| block.len() != base.len()) {
            gain += isize::from(base.get(place) == Some(&byte)) - isize::from(at(0).byte_for(place) == Some(byte));
            best = best.max((gain, place + 1));
        }
        at(best.1)
    }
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
    let mut counting = new.clone();
    let count = std::iter::from_fn(|| counting.has_more().then(|| counting.slice())).count();
    counting.finish().map_err(|error| error.context("the state"))?;

    let mut writer = Writer::new(delta);
    writer.raw([TAG]);
    writer.any_whole(count as u64);
    for first in (0..count).step_by(8) {
        let mask = writer.bytes.len();
        writer.raw([0]);
        for bit in 0..8.min(count - first) {
            let (base, block) = (next_block(&mut old), new.slice());
            if base != block {
                writer.bytes[mask] |= 1 << bit;
                write_block(base, block, &mut writer);
            }
        }
    }
    delta.extend_from_slice(&state[state.len() - CRC_BYTES..]);
    Ok(())
}

fn write_block(base: &[u8], block: &[u8], writer: &mut Writer) {
    let alignment = Alignment::best(base, block);
    // 0 for the same length, and otherwise one more than the length.
    if writer.any_whole(if block.len() == base.len() { 0 } else { block.len() as u64 + 1 }) != 0 {
        writer.any_whole(alignment.split as u64);
    }
    let matches = |place: usize| place < block.len() && alignment.byte_for(place) == Some(block[place]);
    let mut place = 0;
    while place < block.len() {
        let kept = (place..).take_while(|&place| matches(place)).count();
        place += kept;
        let fresh = (place..block.len()).take_while(|&place| !matches(place)).count();
        writer.raw([(kept.min(LONG) << 4 | fresh.min(LONG)) as u8]);
        [kept, fresh].into_iter().filter_map(|count| count.checked_sub(LONG)).for_each(|more| {
            writer.any_whole(more as u64);
        });
        writer.bytes.extend_from_slice(&block[place..][..fresh]);
        place += fresh;
    }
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
    let count = reader.index("the number of blocks", 0, body.len().saturating_mul(8));
    for first in (0..count).step_by(8) {
        for has_changed in reader.flags([false; 8]).into_iter().take(count - first) {
            match (next_block(&mut old), has_changed) {
                (base, false) => writer.slice(base),
                (base, true) => writer.block(|writer| read_block(base, &mut reader, writer.bytes)),
            }
        }
    }
    if reader.finish().is_err() || crc32fast::hash(state).to_le_bytes() != *crc {
        state.clear();
        return Err(Error::invalid("the delta is damaged, or was written against another base"));
    }
    state.extend_from_slice(crc);
    Ok(())
}

/// Each byte comes from the delta, or is one of two copies at most of a byte of the base. So a few cannot ask for many.
fn read_block(base: &[u8], reader: &mut Reader, bytes: &mut Vec<u8>) {
    let most = 2 * base.len() + reader.left().len();
    let alignment = match reader.index("a block's length", 0, most + 2).checked_sub(1) {
        Some(length) => Alignment { base, length, split: reader.index("a block's split", 0, length + 1) },
        None => Alignment { base, length: base.len(), split: 0 },
    };
    let mut place = 0;
    while place < alignment.length && !reader.has_failed() {
        let [counts] = reader.raw([0]);
        let [kept, fresh] = [counts >> 4, counts & 15].map(|count| match usize::from(count) {
            LONG => LONG + reader.index("a run's length", 0, most),
            count => count,
        });
        if place + kept + fresh > alignment.length {
            return reader.refuse("a run is too long");
        }
        bytes.extend((place..place + kept).map_while(|place| alignment.byte_for(place)));
        bytes.extend_from_slice(reader.take(fresh as u64));
        place += kept + fresh;
    }
}
