//! Writing a file whole or not at all, and never over an input.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use playgraph_tooling::real_path;
use playgraph_tooling::save::{self, Mode};

/// Refuses an `option` whose file, `out`, is one of the `inputs`.
pub fn spare_inputs<'a>(option: &str, out: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let Ok(out) = real_path(out) else { return Ok(()) };
    match inputs.into_iter().find(|input| real_path(input).is_ok_and(|input| input == out)) {
        Some(input) => bail!("{}: this is an input, and `{option}` would replace it", input.display()),
        None => Ok(()),
    }
}

pub fn write_file(path: &Path, mode: Mode, bytes: &[u8]) -> Result<()> {
    write_with(path, mode, |file| Ok(file.write_all(bytes)?))
}

pub fn write_with<T>(path: &Path, mode: Mode, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    save::write_with(path, mode, fill).with_context(|| format!("cannot write {}", path.display()))
}
