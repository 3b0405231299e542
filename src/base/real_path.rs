//! Where a path really leads, on every kind of drive.

use std::io;
use std::path::{Component, Path, PathBuf};

/// Systems give up on a path after about this many links.
const MOST_LINKS: usize = 64;

/// As [`Path::canonicalize`], which Windows refuses on some RAM disks, shared folders and network drives.
///
/// # Errors
/// If nothing is there.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| if path.exists() { follow_links(path) } else { Err(error) })
}

fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut rest = std::path::absolute(path)?;
    'links: for _ in 0..MOST_LINKS {
        let (mut real, mut parts) = (PathBuf::new(), rest.components());
        while let Some(part) = parts.next() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => _ = real.pop(),
                Component::Normal(name) if real.join(name).is_symlink() => {
                    rest = real.join(real.join(name).read_link()?).join(parts.as_path());
                    continue 'links;
                }
                _ => real.push(part),
            }
        }
        return Ok(real);
    }
    Err(io::Error::other("it goes through too many links"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn following_links_finds_the_file_that_the_system_does() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = follow_links(temporary.path()).unwrap();
        std::fs::create_dir_all(folder.join("a/b")).unwrap();
        std::fs::write(folder.join("a/file"), "").unwrap();
        assert_eq!(follow_links(&folder.join("a/./b/../file")).unwrap(), folder.join("a").join("file"));
        assert_eq!(real_path(&folder.join("missing")).unwrap_err().kind(), io::ErrorKind::NotFound);
        #[cfg(unix)]
        {
            for (link, target) in [("deep", "a/b"), ("a/b/up", "../file"), ("ring", "ring")] {
                std::os::unix::fs::symlink(target, folder.join(link)).unwrap();
            }
            for path in ["deep/../file", "deep/up", "deep"].map(|path| folder.join(path)) {
                assert_eq!(follow_links(&path).unwrap(), path.canonicalize().unwrap());
            }
            assert!(follow_links(&folder.join("ring")).is_err());
        }
    }
}
