//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::error::{Error, ErrorKind, Result};

/// Writes the parts beside `path`, and then puts that file in its place in one step.
pub(crate) fn replace(path: &Path, parts: &[&[u8]]) -> Result<()> {
    try_replace(path, parts).map_err(|error| {
        Error::new(ErrorKind::Io, format!("cannot be written: {error}")).located(&path.display().to_string(), None)
    })
}

fn try_replace(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    // A link stays a link, and what it points to is replaced.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let old = fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) || path.file_name().is_none() {
        return Err(io::Error::other("it is not a plain file"));
    }
    // `tempfile`'s own files are private to their owner.
    let mut file = tempfile::Builder::new().make_in(path.with_file_name(""), |path| File::create_new(path))?;
    parts.iter().try_for_each(|part| file.write_all(part))?;
    file.as_file().sync_all()?;
    old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
    file.persist(&path).map(drop).map_err(|error| error.error)
}
