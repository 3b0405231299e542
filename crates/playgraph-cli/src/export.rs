//! `playgraph export`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use playgraph::Loader;
use playgraph_tooling::save::Mode;
use serde_json::json;

use crate::output::{Output, complain, plain};
use crate::progress;
use crate::save::{spare_inputs, write_file};

#[derive(clap::Args)]
pub struct Args {
    /// A graph file, a clip pack or a bundle
    graph: PathBuf,
    /// The `.glb` file to write
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
}

pub fn main(args: &Args, loader: &Loader, out: &mut Output) -> Result<()> {
    let name = plain(&args.out.to_string_lossy());
    let is_binary =
        |extension: &std::ffi::OsStr| ["glb", "vrm"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    ensure!(args.out.extension().is_some_and(is_binary), "{name}: `--out` takes a name that ends in `.glb`");
    let progress = progress::spinner("converting the clips");
    let export = loader.export(&args.graph)?;
    spare_inputs("--out", &args.out, &export.files)?;
    write_file(&args.out, Mode::Replace, &export.bytes)?;
    drop(progress);
    export.warnings.iter().for_each(|warning| complain("warning", warning));
    let (file, bytes) = (args.out.to_string_lossy(), export.bytes.len());
    if out.json {
        return Ok(
            out.json_line(&json!({"file": file, "bytes": bytes, "clips": export.clips, "warnings": export.warnings}))?
        );
    }
    Ok(writeln!(out, "wrote {name}: {} clips, {bytes} bytes", export.clips.len())?)
}
