//! `playgraph bake`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use playgraph::{
    BakeSettings, BakedMap, Clip, InfluenceLimit, Loader, MapKind, MeshSet, Model, SkinMethod, SkinSettings,
};
use serde_json::{Value, json};

use crate::output::{Output, plain};
use crate::save::spare_inputs;

#[derive(clap::Args)]
pub struct Args {
    /// A model file, with the meshes
    file: PathBuf,
    /// The KTX2 file to write
    #[arg(long, short)]
    out: PathBuf,
    /// What each frame holds
    #[arg(long, value_enum, default_value = "vertices")]
    kind: Kind,
    /// A clip to bake; may be repeated; all of them if left out
    #[arg(long = "clip", value_name = "NAME")]
    clips: Vec<String>,
    /// Take the clips from this graph file, with its ranges, root motion and other files
    #[arg(long)]
    graph: Option<PathBuf>,
    /// A model whose meshes are worn on top, bound by joint name; may be repeated
    #[arg(long, value_name = "FILE")]
    equip: Vec<PathBuf>,
    /// A loop that does not repeat its first frame at its end; may be repeated
    #[arg(long, value_name = "NAME")]
    close_loop: Vec<String>,
    /// The least frames a second
    #[arg(long, default_value_t = 30.0, allow_negative_numbers = true)]
    fps: f64,
    /// The most texels across or down
    #[arg(long, default_value_t = 8192)]
    max_size: u32,
    /// The most joints that pull on a vertex
    #[arg(long, value_enum, default_value = "all")]
    influences: Limit,
    /// Skin with dual quaternions (a joint map is always blended linearly)
    #[arg(long)]
    dual_quaternion: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// Positions and normals: the cheapest to play
    Vertices,
    /// Joint matrices and morph weights: far smaller
    Joints,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Limit {
    #[value(name = "1")]
    One,
    #[value(name = "2")]
    Two,
    #[value(name = "4")]
    Four,
    All,
}

pub fn main(args: &Args, loader: &Loader, out: &mut Output) -> Result<()> {
    spare_inputs("--out", &args.out, [&args.file].into_iter().chain(&args.graph).chain(&args.equip))?;
    let model = loader.load_model(&args.file)?;
    let mut meshes = model.meshes().to_vec();
    for file in &args.equip {
        let bound = loader.load_model(file)?.meshes_for(model.rig());
        meshes.extend(bound.with_context(|| file.display().to_string())?);
    }
    let influences = match args.influences {
        Limit::One => InfluenceLimit::One,
        Limit::Two => InfluenceLimit::Two,
        Limit::Four => InfluenceLimit::Four,
        Limit::All => InfluenceLimit::Unlimited,
    };
    let method = if args.dual_quaternion { SkinMethod::DualQuaternion } else { SkinMethod::Linear };
    let set = MeshSet::new(&meshes, SkinSettings::new().influences(influences).method(method));
    let kind = match args.kind {
        Kind::Vertices => MapKind::Vertices,
        Kind::Joints => MapKind::Joints,
    };
    let settings = BakeSettings::new(kind).frames_per_second(args.fps).max_texture_size(args.max_size);
    let settings = args.close_loop.iter().fold(settings, BakeSettings::close_loop);
    let progress = crate::progress::spinner("baking");
    let map = BakedMap::bake(&set, &clips(args, loader, &model)?, &settings)
        .with_context(|| args.file.display().to_string())?;
    map.save(&args.out)?;
    drop(progress);
    report(&map, &args.out, out)
}

fn clips(args: &Args, loader: &Loader, model: &Model) -> Result<Vec<Clip>> {
    let Some(path) = &args.graph else {
        let all: Vec<_> = model.clip_names().map(str::to_owned).collect();
        let names = if args.clips.is_empty() { &all } else { &args.clips };
        return Ok(names.iter().map(|name| model.clip(name)).collect::<Result<_, _>>()?);
    };
    let graph = loader.load(path)?;
    spare_inputs("--out", &args.out, graph.files())?;
    if !graph.rig().accepts(model.rig()) {
        bail!("{}: its rig is not that of {}", path.display(), args.file.display());
    } else if args.clips.is_empty() {
        return Ok(graph.clips().iter().map(|(_, clip)| clip.clone()).collect());
    }
    let named = args.clips.iter().map(|name| graph.clips().get(name).cloned());
    named.collect::<Result<_, _>>().with_context(|| path.display().to_string())
}

fn report(map: &BakedMap, path: &Path, out: &mut Output) -> Result<()> {
    let (bytes, layout) = (std::fs::metadata(path)?.len(), map.layout());
    if out.json {
        return Ok(out.json_line(&json!({
            "file": path.to_string_lossy(),
            "bytes": bytes,
            "error_at_frames": map.error_at_frames(),
            "error_between_frames": map.error_between_frames(),
            "description": serde_json::from_str::<Value>(&map.description_json())?,
        }))?);
    }
    let width = map.clips().iter().map(|clip| plain(&clip.name).chars().count()).fold(4, usize::max);
    writeln!(out, "{:width$}  frames  seconds  seamless  mm at frames  mm between", "clip")?;
    for clip in map.clips() {
        let (name, frames, seconds) = (plain(&clip.name), clip.frames, clip.seconds);
        let (at, between) = (clip.error_at_frames * 1e3, clip.error_between_frames * 1e3);
        let seamless = if clip.seamless { "yes" } else { "no" };
        writeln!(out, "{name:width$}  {frames:6}  {seconds:7.3}  {seamless:>8}  {at:12.3}  {between:10.3}")?;
    }
    let size =
        format!("{} x {} x {} texels, {:.2} MiB", layout.width, layout.height, layout.layers, bytes as f64 / 1048576.0);
    let (at, between) = (map.error_at_frames() * 1e3, map.error_between_frames() * 1e3);
    writeln!(out, "{}: {} frames, {size}", path.display(), layout.frames)?;
    Ok(writeln!(out, "largest error: {at:.3} mm at frames, {between:.3} mm between them (taking a unit as a metre)")?)
}
