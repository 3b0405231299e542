//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::error::{Error, ErrorKind};
use super::real_path::real_path;

/// What becomes of a file that is already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It stays, and the error is [`io::ErrorKind::AlreadyExists`].
    Create,
    /// It is replaced, and keeps its permissions.
    Replace,
    /// It is replaced without waiting for the disk, for a file that is rewritten many times a second.
    Refresh,
}

/// Replaces a file with these parts, for the library's own calls.
pub(crate) fn replace(path: &Path, parts: &[&[u8]]) -> Result<(), Error> {
    write_with(path, Mode::Replace, |file| parts.iter().try_for_each(|part| file.write_all(part))).map_err(|error| {
        Error::new(ErrorKind::Io, format!("cannot be written: {error}")).located(&path.display().to_string(), None)
    })
}

/// As [`write_with`], for bytes that are at hand.
///
/// # Errors
/// If the file cannot be written.
pub fn write(path: &Path, mode: Mode, bytes: &[u8]) -> io::Result<()> {
    write_with(path, mode, |file| file.write_all(bytes))
}

/// Writes beside `path`, which is untouched unless `fill` succeeds.
///
/// # Errors
/// If `fill` fails, or the file cannot be written.
pub fn write_with<T, E: From<io::Error>>(
    path: &Path,
    mode: Mode,
    fill: impl FnOnce(&mut dyn Write) -> Result<T, E>,
) -> Result<T, E> {
    // A link stays a link, and what it points to is replaced.
    let path = real_path(path).unwrap_or_else(|_| path.to_owned());
    let old = fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) || path.file_name().is_none() {
        return Err(io::Error::other("it is not a plain file").into());
    }
    // `tempfile`'s own files are private to their owner.
    let draft = tempfile::Builder::new().make_in(path.with_file_name(""), |path| File::create_new(path))?;
    let mut writer = BufWriter::new(draft.as_file());
    let filled = fill(&mut writer)?;
    let file = writer.into_inner().map_err(io::IntoInnerError::into_error)?;
    if mode != Mode::Refresh {
        file.sync_all()?;
    }
    old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
    match mode {
        Mode::Create => draft.persist_noclobber(&path).map(drop).map_err(|error| error.error)?,
        Mode::Replace | Mode::Refresh => put_in_place(&draft.into_temp_path(), &path)?,
    }
    Ok(filled)
}

/// Some Windows drives will not replace a file that a reader holds open, and will rename it. It goes once it is closed.
fn put_in_place(draft: &Path, path: &Path) -> io::Result<()> {
    match fs::rename(draft, path) {
        Err(error) if cfg!(windows) && path.metadata().is_ok_and(|old| !old.permissions().readonly()) => {
            let aside = draft.with_extension("old");
            fs::rename(path, &aside).map_err(|_| error)?;
            let placed = fs::rename(draft, path);
            _ = if placed.is_ok() { fs::remove_file(aside) } else { fs::rename(aside, path) };
            placed
        }
        placed => placed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_or_failed_write_leaves_only_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        write(&path, Mode::Create, b"old").unwrap();
        assert_eq!(write(&path, Mode::Create, b"new").unwrap_err().kind(), io::ErrorKind::AlreadyExists);
        let half = |file: &mut dyn Write| file.write_all(b"ne").and(Err::<(), _>(io::Error::other("full")));
        assert_eq!(write_with(&path, Mode::Replace, half).unwrap_err().to_string(), "full");
        assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (b"old".into(), 1));
    }

    #[test]
    fn a_reader_that_holds_a_file_open_keeps_the_old_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        fs::write(&path, "old").unwrap();
        let reader = File::open(&path).unwrap();
        write(&path, Mode::Replace, b"new").unwrap();
        assert_eq!([io::read_to_string(reader).unwrap(), fs::read_to_string(&path).unwrap()], ["old", "new"]);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    #[cfg(windows)]
    fn a_file_that_a_reader_has_locked_is_refused_and_stays() {
        use std::os::windows::fs::OpenOptionsExt;

        const SHARE_READ_ALONE: u32 = 1;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        fs::write(&path, "old").unwrap();
        let _reader = File::options().read(true).share_mode(SHARE_READ_ALONE).open(&path).unwrap();
        assert!(write(&path, Mode::Replace, b"new").is_err());
        assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (b"old".into(), 1));
    }

    #[test]
    #[cfg(unix)]
    fn a_replaced_file_keeps_its_link_and_its_permissions() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let folder = tempfile::tempdir().unwrap();
        let (path, link) = (folder.path().join("a"), folder.path().join("link"));
        fs::write(&path, "old").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&path, &link).unwrap();
        for (mode, text) in [(Mode::Replace, "one"), (Mode::Refresh, "two")] {
            write(&link, mode, text.as_bytes()).unwrap();
            assert!(link.is_symlink() && fs::read_to_string(&path).unwrap() == text);
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        }
    }
}
