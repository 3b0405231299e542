//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, true, |file| Ok(file.write_all(bytes)?))
}

/// Writes beside `path`, which is untouched unless `write` succeeds.
pub fn write_with<T>(path: &Path, may_replace: bool, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    // A link stays a link, and what it points to is replaced.
    let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let save = || {
        let old = fs::metadata(&real).ok();
        ensure!(old.as_ref().is_none_or(|old| old.is_file()), "it is not a plain file");
        // `tempfile`'s own files are private to their owner.
        let draft = tempfile::Builder::new().make_in(real.with_file_name(""), |path| File::create_new(path))?;
        let mut writer = BufWriter::new(draft.as_file());
        let written = write(&mut writer)?;
        writer.into_inner().map_err(|error| error.into_error())?.sync_all()?;
        old.map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()))?;
        if may_replace { draft.persist(&real) } else { draft.persist_noclobber(&real) }.map_err(|error| error.error)?;
        Ok(written)
    };
    save().with_context(|| format!("cannot write {}", path.display()))
}
