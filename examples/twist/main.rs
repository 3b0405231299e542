//! Draws a limb twisted by 180°, skinned in three ways: `cargo run --example twist -- twist.png`.

mod limb;

use playgraph::SkinMethod;
use playgraph::glam::Vec3;
use playgraph_preview::{Camera, Image, Mesh, Scene};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut pictures = Vec::new();
    for (name, joints, method) in [
        ("linear blending", 2, SkinMethod::Linear),
        ("dual quaternions", 2, SkinMethod::DualQuaternion),
        ("linear, with five twist joints", 7, SkinMethod::Linear),
    ] {
        let limb = limb::twisted(joints, method)?;
        println!("{name:30} volume {:5.1}%, least radius {:5.1}%", 100.0 * limb.volume(), 100.0 * limb.waist());
        // Stripes along the limb show the twist. The last triangles are the caps.
        let (sides, caps) = limb.triangles.split_at(limb.triangles.len() - 6 * (limb::AROUND as usize - 2));
        let stripe = |which| sides.chunks(6 * 4).skip(which).step_by(2).flatten().copied().collect::<Vec<_>>();
        let (stripes, colors) = ([stripe(0), stripe(1)], [Vec3::new(0.9, 0.35, 0.1), Vec3::splat(0.85)]);
        let mut scene = Scene::default().with_ground(None);
        for (triangles, color) in stripes.iter().zip(colors) {
            scene.push(Mesh::new(&limb.positions, triangles, color).with_normals(&limb.normals));
        }
        scene.push(Mesh::new(&limb.positions, caps, Vec3::splat(0.3)));
        pictures.push(scene.render(&Camera::orthographic(scene.bounds(), Vec3::new(0.35, 0.2, 1.0)), 320, 160)?);
    }
    if let Some(path) = std::env::args().nth(1) {
        Image::sheet(&pictures, 3)?.write_png(path)?;
    }
    Ok(())
}
