//! Text that starts with a UTF-16 byte order mark, as some Windows tools save it.

/// The code units after the mark, if there is one.
pub(crate) fn units(bytes: &[u8]) -> Option<Vec<u16>> {
    let unit = match bytes {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return None,
    };
    Some(bytes[2..].as_chunks().0.iter().map(|&pair| unit(pair)).collect())
}
