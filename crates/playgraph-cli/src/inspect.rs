//! `playgraph inspect`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use playgraph::{Joint, Loader, Model, Rig};
use serde_json::{Value, json};

use crate::humanoid::Mapping;
use crate::output::{Output, complain, plain};

#[derive(clap::Args)]
pub struct Args {
    /// A model file
    file: PathBuf,
    /// An avatar file that corrects its humanoid mapping
    #[arg(long)]
    avatar: Option<PathBuf>,
}

pub fn main(args: &Args, loader: &Loader, out: &mut Output) -> Result<()> {
    let mut model = loader.load_model(&args.file)?;
    if let Some(avatar) = &args.avatar {
        model = loader.load_avatar(&model, avatar)?;
    }
    if out.json {
        return Ok(out.json_line(&describe(&model))?);
    }
    model.warnings().iter().for_each(|warning| complain("warning", warning));
    let rig = model.rig();
    writeln!(out, "Joints ({}; those in brackets are in no skin and no clip)", rig.joint_count())?;
    for (joint, depth) in depth_first(rig) {
        let name = plain(rig.joint_name(joint));
        let name = if rig.raw_joint(joint).is_bone { name } else { format!("({name})") };
        writeln!(out, "  {}{name}", "  ".repeat(depth.min(40)))?;
    }
    writeln!(out, "Float channels ({})", rig.channel_count())?;
    for channel in rig.channels() {
        writeln!(out, "  {}", plain(rig.channel_name(channel)))?;
    }
    writeln!(out, "Clips ({})", model.raw_clips().len())?;
    for (index, clip) in model.raw_clips().iter().enumerate() {
        writeln!(
            out,
            "  #{index:<3} {:<32} {:>8.3} s {:>5} tracks",
            plain(&clip.name),
            clip.seconds(),
            clip.tracks.len()
        )?;
    }
    writeln!(out, "Meshes ({})", model.meshes().len())?;
    for mesh in model.meshes() {
        let (name, binding) = (plain(mesh.name()), if mesh.is_skinned() { "skinned" } else { "rigid" });
        let (primitive, vertices, morphs) = (mesh.primitive(), mesh.positions().len(), mesh.morph_count());
        writeln!(out, "  {name:<32} primitive {primitive}: {vertices} vertices, {binding}, {morphs} morphs")?;
    }
    Ok(Mapping::new(&model).write(out)?)
}

fn depth_first(rig: &Rig) -> Vec<(Joint, usize)> {
    let (mut pending, mut children) = (Vec::new(), vec![Vec::new(); rig.joint_count()]);
    for joint in rig.joints().collect::<Vec<_>>().into_iter().rev() {
        match rig.parent(joint) {
            Some(parent) => children[parent.index()].push(joint),
            None => pending.push((joint, 0)),
        }
    }
    let next = || {
        pending
            .pop()
            .inspect(|&(joint, depth)| pending.extend(children[joint.index()].iter().map(|&child| (child, depth + 1))))
    };
    std::iter::from_fn(next).collect()
}

fn describe(model: &Model) -> Value {
    let rig = model.rig();
    let joints = rig.joints().map(|joint| {
        let raw = rig.raw_joint(joint);
        json!({"name": rig.joint_name(joint), "node": raw.file_node, "parent": raw.parent, "bone": raw.is_bone})
    });
    let clips = model
        .raw_clips()
        .iter()
        .map(|clip| json!({"name": clip.name, "seconds": clip.seconds(), "tracks": clip.tracks.len()}));
    let meshes = model.meshes().iter().map(|mesh| {
        json!({"name": mesh.name(), "node": mesh.file_node(), "primitive": mesh.primitive(),
            "vertices": mesh.positions().len(), "skinned": mesh.is_skinned(), "morphs": mesh.morph_count()})
    });
    json!({
        "joints": joints.collect::<Vec<_>>(),
        "channels": rig.channels().map(|channel| rig.channel_name(channel)).collect::<Vec<_>>(),
        "clips": clips.collect::<Vec<_>>(),
        "meshes": meshes.collect::<Vec<_>>(),
        "humanoid": Mapping::new(model).describe(),
        "warnings": model.warnings().iter().map(|warning| &warning.message).collect::<Vec<_>>(),
    })
}
