//! `playgraph loops`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use playgraph::{FoundLoop, Loader};
use serde_json::json;

use crate::output::{Output, complain, plain};

#[derive(clap::Args)]
pub struct Args {
    /// A glTF, GLB, VRM, FBX or BVH file
    file: PathBuf,
    /// The take to search, if the file has several
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// The shortest loop, in seconds
    #[arg(long, value_name = "S", default_value_t = 0.5, value_parser = crate::seconds::parse)]
    min: f64,
    /// The longest loop, in seconds
    #[arg(long, value_name = "S", default_value_t = 4.0, value_parser = crate::seconds::parse)]
    max: f64,
}

pub fn main(args: &Args, loader: &Loader, out: &mut Output) -> Result<()> {
    let model = loader.load_model(&args.file)?;
    model.warnings().iter().for_each(|warning| complain("warning", warning));
    let takes = Vec::from_iter(model.raw_clips().iter().filter(|clip| !clip.tracks.is_empty()).map(|clip| &*clip.name));
    let clip = match (&args.clip, &takes[..]) {
        (Some(clip), _) => clip,
        (None, &[only]) => only,
        (None, []) => bail!("{} has no clips", args.file.display()),
        (None, _) => bail!("{} has {} clips; choose one with `--clip`", args.file.display(), takes.len()),
    };
    let loops = model.find_loops(clip, args.min, args.max)?;
    if out.json {
        let describe = |found: &FoundLoop| {
            let FoundLoop { range, gap, speed, turn_degrees, .. } = found;
            json!({"range": range, "gap": gap, "speed": speed, "turn_degrees": turn_degrees})
        };
        return Ok(out.json_line(&json!({"clip": clip, "loops": Vec::from_iter(loops.iter().map(describe))}))?);
    }
    let Some(best) = loops.first() else {
        let (clip, Args { min, max, .. }) = (plain(clip), args);
        return Ok(writeln!(out, "No cut of `{clip}` from {min} to {max} s long comes back to where it began.")?);
    };
    writeln!(out, "{:>9} {:>9} {:>8} {:>7} {:>9} {:>7}", "from", "to", "seconds", "gap", "speed", "turn")?;
    for &FoundLoop { range: (from, to), gap, speed, turn_degrees, .. } in &loops {
        let (seconds, percent) = (to - from, 100.0 * gap);
        writeln!(out, "{from:>9.4} {to:>9.4} {seconds:>8.2} {percent:>6.1}% {speed:>9.2} {turn_degrees:>6.0}°")?;
    }
    let (from, to) = best.range;
    writeln!(out, "The gap is a share of the rig's size. To use the first, give its clip these settings:")?;
    Ok(writeln!(out, "  range: ({from:.4}, {to:.4}), seamless: true, footsteps: true")?)
}
