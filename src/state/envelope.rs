//! What is round the blocks of saved state: a header in front, and a CRC-32 behind.

use crate::base::coder::{Coder, Reader, Writer};
use crate::base::error::{Error, Result};
use crate::base::form::StateForm;

const MAGIC: [u8; 3] = *b"PGS";
const VERSION: u8 = 1;
pub(super) const HEADER_BYTES: usize = 5;
pub(super) const CRC_BYTES: usize = 4;

/// Whose state it is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Subject {
    Character,
    Graph,
}

/// Makes `bytes` the state whose blocks `write` adds. After an error they are empty.
#[inline]
pub(crate) fn seal(
    subject: Subject,
    form: StateForm,
    bytes: &mut Vec<u8>,
    write: impl FnOnce(&mut Writer),
) -> Result<()> {
    bytes.clear();
    let mut writer = Writer::new(bytes);
    writer.raw(MAGIC);
    writer.raw([VERSION]);
    writer.flags([form == StateForm::Logic, subject == Subject::Graph]);
    write(&mut writer);
    writer.hash(crc32fast::hash(writer.bytes));
    writer.finish().map_err(|error| {
        bytes.clear();
        error.context("the state cannot be saved")
    })
}

/// A reader of all that follows the version, once the bytes are known to be whole.
#[inline]
pub(super) fn verify(bytes: &[u8]) -> Result<Reader<'_>> {
    let Some((body, crc)) = bytes.split_last_chunk::<CRC_BYTES>().filter(|(body, _)| body.len() >= HEADER_BYTES) else {
        return Err(Error::invalid(format!("it has only {} bytes, and is cut short or not saved state", bytes.len())));
    };
    let mut reader = Reader::new(body);
    if reader.raw(MAGIC) != MAGIC {
        return Err(Error::invalid("it is not saved state; a delta needs `apply_delta` first"));
    }
    match reader.raw([0]) {
        [VERSION] if crc32fast::hash(body).to_le_bytes() == *crc => Ok(reader),
        [VERSION] => Err(Error::invalid("it is damaged or cut short: its CRC does not match")),
        [other] => Err(Error::invalid(format!("it is of version {other}; this reads {VERSION}"))),
    }
}

/// The form of state that is `wanted`'s, and a reader of its blocks.
#[inline]
pub(crate) fn open(bytes: &[u8], wanted: Subject) -> Result<(StateForm, Reader<'_>)> {
    let mut reader = verify(bytes)?;
    let [is_logic, is_graph] = reader.flags([false; 2]);
    match (is_graph, wanted) {
        (true, Subject::Character) => Err(Error::invalid("it is a whole graph's, which `Graph::load_state` reads")),
        (false, Subject::Graph) => Err(Error::invalid("it is one character's, which `Character::load_state` reads")),
        _ => Ok((if is_logic { StateForm::Logic } else { StateForm::Full }, reader)),
    }
}
