//! `playgraph render`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{ArgMatches, value_parser};
use playgraph::glam::DVec3;
use playgraph::rayon::prelude::*;
use playgraph::{Character, Loader, Mesh, Model};
use playgraph_preview::Image;
use playgraph_tooling::materials::Materials;
use playgraph_tooling::save::Mode;
use serde_json::{Value, json};

use crate::gif_file::{palette, write_gif};
use crate::inputs::Inputs;
use crate::output::{Object, Output, complain, plain};
use crate::picture::{Figure, Moment};
use crate::progress;
use crate::save::{spare_inputs, write_with};

const MOST_PICTURES: u64 = 3000;
const MOST_STRIP_PIXELS: u64 = 1 << 26;
/// Browsers slow down a GIF whose pictures last under 2 hundredths of a second.
const GIF_PICTURES_A_SECOND: f64 = 30.0;

#[derive(clap::Args)]
pub struct Args {
    /// A graph file
    graph: PathBuf,
    /// The file to write: a `.png` is a strip, and a `.gif` plays
    #[arg(long, short)]
    out: PathBuf,
    /// How many steps to take
    #[arg(long, default_value_t = 120, value_parser = value_parser!(u64).range(1..=1_000_000))]
    frames: u64,
    #[command(flatten)]
    inputs: Inputs,
    /// How many pictures, spread evenly over the run; 8 in a strip and 30 a second in a GIF if left out
    #[arg(long, value_parser = value_parser!(u64).range(1..=MOST_PICTURES))]
    pictures: Option<u64>,
    /// Pictures in a row of the strip
    #[arg(long, default_value_t = 8, value_parser = value_parser!(u64).range(1..=MOST_PICTURES))]
    columns: u64,
    /// Pixels in each picture
    #[arg(long, value_name = "WxH", default_value = "320x360", value_parser = size)]
    size: [u32; 2],
    /// Degrees round from the character's front, toward its left
    #[arg(long, default_value_t = 40, allow_negative_numbers = true)]
    angle: i16,
    /// Draw the bones in place of the meshes
    #[arg(long)]
    bones: bool,
    /// Leave out a mesh; may be repeated
    #[arg(long, value_name = "MESH")]
    hide: Vec<String>,
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=4096).contains(side));
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("it must be like 320x360, with sides from 1 to 4096")
}

pub fn main(args: &Args, written: &ArgMatches, loader: &Loader, out: &mut Output) -> Result<()> {
    let is_gif = match args.out.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "gif" => true,
        Some(extension) if extension == "png" => false,
        _ => bail!("{}: `--out` must end in `.png` or `.gif`", args.out.display()),
    };
    let dt = args.inputs.dt();
    let count = picture_count(args, dt, is_gif)?;
    let loading = progress::spinner("loading");
    let def = loader.clone().keep_models().load(&args.graph).or_else(|error| match loader.load_model(&args.graph) {
        Ok(_) => bail!("{} is a model; `playgraph new` writes a graph for it", args.graph.display()),
        Err(_) => Err(error.into()),
    })?;
    let model = def.model().expect("the loader keeps it");
    drop(loading);
    def.warnings().iter().for_each(|warning| complain("warning", warning));
    // A texture is sampled with no mipmap, so it is shrunk to about the samples that a picture has.
    let materials =
        if args.bones { Materials::default() } else { Materials::of(model, loader, 2 * args.size[1].max(256)) };
    spare_inputs("--out", &args.out, &materials.files)?;
    materials.warnings.iter().for_each(|warning| complain("warning", warning));
    let figure = Figure { rig: def.rig(), meshes: shown_meshes(args, model)?, materials: &materials };
    let (moments, captions) = run(args, written, Character::new(&def), dt, count)?;

    let bounds: Vec<_> = moments.par_iter().map(|moment| figure.bounds(moment)).collect::<Result<_>>()?;
    let bounds = bounds.iter().fold(bounds[0], |all, one| all.union(*one));
    let progress = progress::bar("drawing", count);
    let draw = |moment: &Moment| figure.draw(moment, bounds, args.angle.into(), args.size);
    let draw_all = |moments: &[Moment]| -> Result<Vec<Image>> {
        moments.par_iter().map(|moment| draw(moment).inspect(|_| progress.inc(1))).collect()
    };
    let [width, height] = write_with(&args.out, Mode::Replace, |file| {
        if is_gif {
            let palette = palette(&[draw(&moments[0])?, draw(&moments[moments.len() / 2])?]);
            let seconds = args.frames as f64 * dt / count as f64;
            write_gif(file, moments.chunks(16).map(draw_all), &palette, args.size, seconds)?;
            Ok(args.size)
        } else {
            let strip = Image::sheet(&draw_all(&moments)?, args.columns as usize)?;
            file.write_all(&strip.to_png()?)?;
            Ok([strip.width(), strip.height()])
        }
    })?;
    drop(progress);

    let (file, drawn) = (args.out.to_string_lossy(), if figure.meshes.is_empty() { "bones" } else { "meshes" });
    if out.json {
        let report = json!({"file": file, "width": width, "height": height, "drawn": drawn, "pictures": captions});
        return Ok(out.json_line(&report)?);
    }
    let (frames, file) = (args.frames, plain(&file));
    Ok(writeln!(out, "wrote {file}: {count} pictures of the {drawn} over {frames} frames, {width} x {height} pixels")?)
}

fn picture_count(args: &Args, dt: f64, is_gif: bool) -> Result<u64> {
    let usual = if is_gif { ((args.frames as f64 * dt * GIF_PICTURES_A_SECOND).round() as u64).max(1) } else { 8 };
    let count = args.pictures.unwrap_or(usual).min(args.frames);
    ensure!(
        count <= MOST_PICTURES,
        "the run takes {count} pictures, and the limit is {MOST_PICTURES}; set `--pictures`"
    );
    let [width, height] = args.size.map(u64::from);
    let [width, height] = [width * args.columns.min(count), height * count.div_ceil(args.columns)];
    ensure!(
        is_gif || (width.max(height) <= Image::MAX_SIDE.into() && width * height <= MOST_STRIP_PIXELS),
        "a strip of {width} x {height} pixels is too large; lower `--pictures` or `--size`, or change `--columns`"
    );
    Ok(count)
}

fn shown_meshes<'a>(args: &Args, model: &'a Model) -> Result<Vec<&'a Mesh>> {
    let mut names: Vec<_> = model.meshes().iter().chain(model.hidden_meshes()).map(Mesh::name).collect();
    names.dedup();
    if let Some(unknown) = args.hide.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("no mesh `{unknown}` to hide; the model has {names:?}");
    }
    let is_shown = |mesh: &&Mesh| !mesh.triangles().is_empty() && !args.hide.iter().any(|name| name == mesh.name());
    Ok(model.meshes().iter().filter(|_| !args.bones).filter(is_shown).collect())
}

/// Steps through the run, and keeps `count` moments with a description of each. The last is of the last frame.
fn run(
    args: &Args,
    written: &ArgMatches,
    mut character: Character,
    dt: f64,
    count: u64,
) -> Result<(Vec<Moment>, Vec<Value>)> {
    let mut inputs = args.inputs.begin(written, &mut character)?;
    inputs.warn_of_late(args.frames);
    let (mut position, mut yaw, mut moments, mut captions) = (DVec3::ZERO, 0.0, Vec::new(), Vec::new());
    let progress = progress::bar("stepping", args.frames);
    for frame in 0..args.frames {
        inputs.feed(frame, std::slice::from_mut(&mut character))?;
        character.step(dt)?;
        character.root_motion().apply_f64(&mut position, &mut yaw);
        if (frame + 1) * count / args.frames > moments.len() as u64 {
            let (position, yaw) = (position.as_vec3(), yaw as f32);
            moments.push(Moment::of(&character, position, yaw));
            let states = Object(character.states().collect());
            captions.push(json!({"frame": frame, "states": states, "position": position.to_array(), "yaw": yaw}));
        }
        progress.inc(1);
    }
    Ok((moments, captions))
}
