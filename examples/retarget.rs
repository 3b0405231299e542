//! Plays one clip on a cast of humanoids, and draws them side by side.
//!
//! `cargo run --example retarget -- cast.png library.glb Walk hero.fbx friend.vrm`

use std::error::Error;

use playgraph::glam::{Vec3, Vec4};
use playgraph::{Avatar, Character, ClipSettings, HumanClip, Model};
use playgraph_preview::{Camera, Image, Mesh, Scene};

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let arg = |index: usize, default| args.get(index).map_or(default, String::as_str);
    let (picture, library, name) = (arg(0, "target/cast.png"), arg(1, "assets/mannequin.glb"), arg(2, "kick"));
    let cast: Vec<&str> = [library].into_iter().chain(args.iter().skip(3).map(String::as_str)).collect();

    // Read once, in the standard body's terms.
    let library = Model::load(library)?;
    let motion = HumanClip::new(&Avatar::new(library.rig())?, library.raw_clip(name)?)?;

    let mut tiles = Vec::new();
    for file in cast {
        let model = Model::load(file)?;
        if model.meshes().is_empty() {
            continue;
        }
        let clip = motion.clip_for(&Avatar::new(model.rig())?, &ClipSettings::new().lock_feet(true))?;
        let mut character = Character::looping(&clip);
        for _ in 0..6 {
            character.step(clip.seconds() / 7.0)?;
            tiles.push(draw(&model, &character)?);
        }
    }
    Image::sheet(&tiles, 6)?.write_png(picture)?;
    println!("wrote {picture}");
    Ok(())
}

fn draw(model: &Model, character: &Character) -> Result<Image, Box<dyn Error>> {
    let posed = model.meshes().iter().map(|mesh| mesh.posed_positions(character.joint_matrices(), character.floats()));
    let posed = posed.collect::<Result<Vec<_>, _>>()?;
    let mut scene = Scene::default();
    for (mesh, positions) in model.meshes().iter().zip(&posed) {
        scene.push(Mesh::new(positions, mesh.triangles(), Vec4::from(mesh.color()).truncate()));
    }
    Ok(scene.render(&Camera::orthographic(scene.bounds(), Vec3::new(0.6, 0.2, 1.0)), 240, 300)?)
}
