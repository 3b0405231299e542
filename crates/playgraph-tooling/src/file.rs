//! Reading a file whose path came from another file.

use std::io;
use std::path::Path;

/// The bytes of a plain file.
///
/// # Errors
/// If it cannot be read, has over `most_bytes`, or is not a plain file: opening a pipe would wait for its writer.
pub fn read_bounded(path: &Path, most_bytes: usize) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        Err(io::Error::other("it is not a plain file"))
    } else if metadata.len() > most_bytes as u64 {
        Err(io::Error::other(format!("it is over {most_bytes} bytes")))
    } else {
        std::fs::read(path)
    }
}
