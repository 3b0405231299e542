//! What the test binaries share.
#![allow(dead_code, reason = "each binary uses its own part")]

pub mod bundle;
pub mod gltf;
pub mod probe;
pub mod vrm;

use std::path::PathBuf;

/// A file of the third-party test assets. Without it a test says that it skipped, except in CI with `../shared` there,
/// where it fails.
pub fn shared(path: &str) -> Option<PathBuf> {
    let folder = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/../shared"));
    let (name, path) = (path, folder.join(path));
    if path.exists() {
        return Some(path);
    }
    assert!(std::env::var_os("CI").is_none() || !folder.exists(), "{} is missing", path.display());
    // The test runner hides what `eprintln!` prints for a test that passes.
    let notice = format!("skipped: what needs ../shared/{name}\n");
    std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).ok();
    None
}

#[track_caller]
pub fn near(got: impl AsRef<[f32]>, want: impl AsRef<[f32]>, within: f32) {
    let (got, want) = (got.as_ref(), want.as_ref());
    let close = got.len() == want.len() && got.iter().zip(want).all(|(got, want)| (got - want).abs() <= within);
    assert!(close, "got {got:?}, expected {want:?} within {within}");
}

#[track_caller]
pub fn refused<T>(result: playgraph::Result<T>, words: &[&str]) {
    let message = result.err().expect("an error").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}
