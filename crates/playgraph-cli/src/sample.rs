//! `playgraph sample`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use playgraph::{Character, GraphDef, Loader, Model, NodeDef};
use serde::Serialize;

use crate::output::{Object, Output, plain};

#[derive(clap::Args)]
pub struct Args {
    /// A model file
    file: PathBuf,
    /// The clip's name, or `#3` for the fourth; the rest pose if left out
    #[arg(long)]
    clip: Option<String>,
    /// Seconds into the clip, which holds at its end
    #[arg(long, default_value_t = 0.0, allow_negative_numbers = true, value_parser = crate::seconds::parse)]
    time: f64,
    /// Also give every mesh's vertices, morphed and skinned
    #[arg(long)]
    vertices: bool,
}

#[derive(Serialize)]
struct Sample<'a> {
    joints: Vec<JointSample<'a>>,
    morph_weights: Object<String, Vec<f32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    meshes: Option<Vec<MeshSample>>,
}

#[derive(Serialize)]
struct JointSample<'a> {
    name: &'a str,
    node: usize,
    matrix: [f32; 16],
}

#[derive(Serialize)]
struct MeshSample {
    node: usize,
    primitive: usize,
    positions: Vec<[f32; 3]>,
}

pub fn main(args: &Args, loader: &Loader, out: &mut Output) -> Result<()> {
    let model = loader.load_model(&args.file)?;
    let clip = args.clip.as_ref().map(|name| model.clip(name)).transpose()?;
    let mut character =
        Character::new(&GraphDef::builder(model.rig()).build(clip.as_ref().map_or_else(NodeDef::rest, NodeDef::once))?);
    if clip.is_some() {
        character.seek(character.root(), args.time).context("--time")?;
    }
    character.step(0.0)?;
    let sample = sample(&model, &character, args.vertices)?;
    if out.json {
        return Ok(out.json_line(&sample)?);
    }
    for JointSample { name, matrix, .. } in &sample.joints {
        writeln!(out, "{:<32} {:>10.4} {:>10.4} {:>10.4}", plain(name), matrix[12], matrix[13], matrix[14])?;
    }
    for channel in model.rig().channels() {
        writeln!(out, "{:<32} {:>10.4}", plain(model.rig().channel_name(channel)), character.float(channel))?;
    }
    for MeshSample { node, primitive, positions } in sample.meshes.iter().flatten() {
        writeln!(out, "node {node}, primitive {primitive}:")?;
        positions.iter().try_for_each(|[x, y, z]| writeln!(out, "  {x:>10.4} {y:>10.4} {z:>10.4}"))?;
    }
    Ok(())
}

fn sample<'a>(model: &'a Model, character: &Character, vertices: bool) -> Result<Sample<'a>> {
    let rig = model.rig();
    let nodes: Vec<usize> = rig.joints().map(|joint| rig.raw_joint(joint).file_node.unwrap_or(joint.index())).collect();
    let joints = rig.joints().filter(|&joint| rig.raw_joint(joint).is_bone).map(|joint| JointSample {
        name: rig.joint_name(joint),
        node: nodes[joint.index()],
        matrix: character.joint_matrix(joint).to_cols_array(),
    });
    let morphs: Vec<_> = rig
        .channels()
        .filter_map(|channel| Some((rig.raw_channel(channel).joint?, character.float(channel))))
        .collect();
    let of_one_mesh =
        |morphs: &[(usize, f32)]| (nodes[morphs[0].0].to_string(), morphs.iter().map(|morph| morph.1).collect());
    let meshes = model.meshes().iter().map(|mesh| {
        let positions = mesh.posed_positions(character.joint_matrices(), character.floats())?;
        Ok(MeshSample {
            node: mesh.file_node().unwrap_or_default(),
            primitive: mesh.primitive(),
            positions: positions.into_iter().map(Into::into).collect(),
        })
    });
    Ok(Sample {
        joints: joints.collect(),
        morph_weights: Object(morphs.chunk_by(|a, b| a.0 == b.0).map(of_one_mesh).collect()),
        meshes: vertices.then(|| meshes.collect::<Result<_>>()).transpose()?,
    })
}
