//! `playgraph bundle`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use playgraph::{BundleSettings, Bundled, BundledClip, ErrorKind, Loader};
use serde_json::{Value, json};

use crate::loading::is_of_passed_job;
use crate::output::{Output, complain, plain};
use crate::progress;
use crate::save::spare_inputs;

#[derive(clap::Args)]
pub struct Args {
    /// A graph file or a clip pack
    graph: PathBuf,
    /// The file to write, such as `hero.playgraph`
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// Leave out the meshes
    #[arg(long)]
    no_meshes: bool,
    /// Leave out the rig's own clips that no node, cue or `clips` table names
    #[arg(long)]
    drop_unused: bool,
    /// Convert a pack's clips for the rig of this graph, pack or bundle
    #[arg(long = "for", value_name = "GRAPH")]
    for_graph: Option<PathBuf>,
}

pub fn main(args: &Args, loader: &Loader, out: &mut Output) -> Result<()> {
    let progress = progress::spinner("converting the clips");
    let mut settings = BundleSettings::new().meshes(!args.no_meshes).unused_clips(!args.drop_unused);
    if let Some(path) = &args.for_graph {
        spare_inputs("--out", &args.out, [path])?;
        let clips = match loader.clone().lazy_clips().load(path) {
            Err(error) if error.kind() == ErrorKind::NoRoot => loader.load_pack(path)?,
            def => def?.clips().clone(),
        };
        settings = settings.for_rig(clips.rig());
    }
    let bundled = loader.bundle(&args.graph, &settings)?;
    spare_inputs("--out", &args.out, &bundled.files)?;
    bundled.save(&args.out)?;
    drop(progress);
    // The game's jobs are stored as they are written, whether or not this command knows them.
    let warnings = Vec::from_iter(bundled.warnings.iter().filter(|own| !is_of_passed_job(own)));
    warnings.iter().for_each(|warning| complain("warning", warning));
    if !out.json {
        return report(&bundled, &plain(&args.out.to_string_lossy()), out);
    }
    let clip =
        |BundledClip { name, seconds, bytes, bytes_in_memory, packing_error: error, .. }: &BundledClip| -> Value {
            json!({"name": name, "seconds": seconds, "bytes": bytes, "bytes_in_memory": bytes_in_memory, "error": error})
        };
    Ok(out.json_line(&json!({
        "file": args.out.to_string_lossy(),
        "bytes": bundled.bytes.len(),
        "clips": Vec::from_iter(bundled.clips.iter().map(clip)),
        "dropped": bundled.dropped,
        "matching_bytes": bundled.matching_bytes,
        "mesh_bytes": bundled.mesh_bytes,
        "warnings": Vec::from_iter(warnings.iter().map(ToString::to_string)),
    }))?)
}

fn report(bundled: &Bundled, file: &str, out: &mut Output) -> Result<()> {
    let width = bundled.clips.iter().map(|clip| plain(&clip.name).chars().count()).fold(4, usize::max);
    writeln!(out, "{:width$}  seconds      bytes  in memory  error, mm", "clip")?;
    for BundledClip { name, seconds, bytes, bytes_in_memory, packing_error: error, .. } in &bundled.clips {
        writeln!(out, "{:width$}  {seconds:7.2} {bytes:10} {bytes_in_memory:10} {:10.3}", plain(name), error * 1000.0)?;
    }
    if !bundled.dropped.is_empty() {
        writeln!(out, "left out as unused: {}", plain(&bundled.dropped.join(", ")))?;
    }
    let (all, clips) = (bundled.bytes.len(), bundled.clips.iter().map(|clip| clip.bytes).sum());
    let parts = [(clips, "clips"), (bundled.matching_bytes, "matching data"), (bundled.mesh_bytes, "meshes")];
    let parts = parts.iter().filter(|(bytes, _)| *bytes > 0).map(|(bytes, what)| format!(", {bytes} of {what}"));
    Ok(writeln!(out, "wrote {file}: {all} bytes{}", parts.collect::<String>())?)
}
