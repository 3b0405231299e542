//! `playgraph new`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use playgraph::{Loader, Model, StarterGraph};
use playgraph_tooling::clip_files;
use playgraph_tooling::save::Mode;
use serde_json::json;

use crate::output::{Object, Output, complain, plain};
use crate::progress;
use crate::save::{spare_inputs, write_file};

#[derive(clap::Args)]
pub struct Args {
    /// A glTF, GLB, VRM, FBX or BVH file
    model: PathBuf,
    /// Files of clips for it, or folders of those
    clips: Vec<PathBuf>,
    /// The graph file to write; the model's name with `.ron`, in this folder, if left out
    #[arg(long, short)]
    out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    /// Write a graph that matches motion among the clips, in place of a state machine
    #[arg(long)]
    matching: bool,
}

pub fn main(args: &Args, loader: &Loader, out: &mut Output) -> Result<()> {
    let progress = progress::spinner("reading the clips");
    let model = loader.load_model(&args.model)?;
    let beside = || Path::new(args.model.file_name().unwrap_or_default()).with_extension("ron");
    let path = args.out.clone().unwrap_or_else(beside);
    let name = plain(&path.to_string_lossy());
    let files = clip_files::find(&args.clips, &args.model)?;
    spare_inputs("--out", &path, files.iter().chain([&args.model]))?;
    ensure!(!path.is_dir(), "{name} is a folder; `--out` takes the name of a file");
    ensure!(
        args.force || !path.exists(),
        "{name} exists; choose another name with `--out`, or replace it with `--force`"
    );
    let others = files.into_iter().map(|file| Ok((loader.load_model(&file)?, file))).collect::<Result<Vec<_>>>()?;
    let write = if args.matching { StarterGraph::matching } else { StarterGraph::with_clips };
    let starter = write(&model, &args.model, &others, &path)?;
    let def = loader.load_str(starter.text(), &path)?;
    write_file(&path, if args.force { Mode::Replace } else { Mode::Create }, starter.text().as_bytes())?;
    drop(progress);

    model.warnings().iter().chain(def.warnings()).for_each(|warning| complain("warning", warning));
    starter.warnings().iter().for_each(|warning| complain("warning", warning));
    let models = || others.iter().map(|(other, _)| other).chain([&model]);
    let (params, clips) =
        (Vec::from_iter(def.params().map(|(name, _)| name)), models().flat_map(Model::raw_clips).count());
    if out.json {
        let (file, roles) = (path.to_string_lossy(), Object(starter.roles().collect()));
        return Ok(out.json_line(&json!({"file": file, "roles": roles, "params": params, "clips": clips}))?);
    }
    writeln!(out, "wrote {name}")?;
    for (role, clip) in starter.roles() {
        writeln!(out, "  {role:<9} {}", plain(clip))?;
    }
    if models().flat_map(Model::raw_clips).all(|clip| clip.tracks.is_empty()) {
        writeln!(out, "The model has no clips, so the graph holds its rest pose. The file says how to add some.")?;
    } else if args.matching {
        writeln!(out, "`playgraph check` says what these clips cannot do.")?;
    } else if starter.roles().len() == 0 {
        writeln!(out, "No clip is named like idle, walk or run, so the graph loops one clip at a time.")?;
    }
    if !params.is_empty() {
        writeln!(out, "parameters: {}", params.join(", "))?;
    }
    let name = if name.contains(' ') { format!("\"{name}\"") } else { name };
    Ok(writeln!(out, "see it with `playgraph-viewer {name}`, or `playgraph render {name} --out run.gif`")?)
}
