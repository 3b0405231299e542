//! CPU skinning of positions and normals, on the model's largest mesh. It includes the making of the palette.

use std::hint::black_box;
use std::time::Instant;

use playgraph::glam::Vec3;
use playgraph::{InfluenceLimit, SimdLevel, SkinMethod, SkinSettings, SkinnedVertices, Skinner};

use crate::lab::Lab;
use crate::report::Report;

pub fn run(Lab { model, .. }: &Lab, _: &Report) -> std::io::Result<()> {
    let Some(mesh) = model.meshes().iter().max_by_key(|mesh| mesh.positions().len()) else {
        println!("\nThe model has no mesh to skin.");
        return Ok(());
    };
    let (joints, floats) = (model.rig().rest_matrices(), vec![0.0; model.rig().channel_count()]);
    let (mut positions, mut normals) = (vec![Vec3::ZERO; mesh.positions().len()], mesh.normals().to_vec());
    println!("\n| Skinning {} vertices | Median nanoseconds for each |\n|---|---|", positions.len());
    let four = SkinSettings::new().influences(InfluenceLimit::Four);
    for (name, settings, parallel) in [
        ("1 influence", four.influences(InfluenceLimit::One), false),
        ("2 influences", four.influences(InfluenceLimit::Two), false),
        ("4 influences", four, false),
        ("4, all threads", four, true),
        ("4, baseline SIMD", four.simd(SimdLevel::baseline()), false),
        ("4, dual quaternion", four.method(SkinMethod::DualQuaternion), false),
    ] {
        let (skinner, mut times) = (Skinner::new(mesh, settings), Vec::new());
        for _ in 0..2000 {
            let (out, start) = (SkinnedVertices::new(black_box(&mut positions)).normals(&mut normals), Instant::now());
            if parallel { skinner.skin_parallel(joints, &floats, out) } else { skinner.skin(joints, &floats, out) }
                .unwrap();
            times.push(start.elapsed());
        }
        times.sort();
        println!("| {name} | {:.2} |", times[times.len() / 2].as_secs_f64() * 1e9 / positions.len() as f64);
    }
    Ok(())
}
