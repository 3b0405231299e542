//! CPU skinning of positions and normals, on the model's largest mesh. It includes the making of the palette.

use std::hint::black_box;

use playgraph::glam::Vec3;
use playgraph::{InfluenceLimit, SimdLevel, SkinMethod, SkinSettings, SkinnedVertices, Skinner};

use crate::lab::{Lab, race};
use crate::report::Report;

pub fn run(Lab { model, .. }: &Lab, _: &Report) -> std::io::Result<()> {
    let Some(mesh) = model.meshes().iter().max_by_key(|mesh| mesh.positions().len()) else {
        println!("\nThe model has no mesh to skin.");
        return Ok(());
    };
    let (joints, floats) = (model.rig().rest_matrices(), vec![0.0; model.rig().channel_count()]);
    let vertices = mesh.positions().len();
    let four = SkinSettings::new().influences(InfluenceLimit::Four);
    let cases = [
        ("1 influence", four.influences(InfluenceLimit::One), false),
        ("2 influences", four.influences(InfluenceLimit::Two), false),
        ("4 influences", four, false),
        ("4, all threads", four, true),
        ("4, baseline SIMD", four.simd(SimdLevel::baseline()), false),
        ("4, dual quaternion", four.method(SkinMethod::DualQuaternion), false),
    ];
    let contender = |(name, settings, parallel)| {
        let (skinner, floats) = (Skinner::new(mesh, settings), &floats);
        let (mut positions, mut normals) = (vec![Vec3::ZERO; vertices], mesh.normals().to_vec());
        let skin = move || {
            let out = SkinnedVertices::new(black_box(&mut positions)).normals(&mut normals);
            if parallel { skinner.skin_parallel(joints, floats, out) } else { skinner.skin(joints, floats, out) }
                .unwrap();
        };
        (name, skin)
    };
    println!("\n| Skinning {vertices} vertices | Median nanoseconds for each |\n|---|---|");
    for (name, stats) in race(cases.map(contender).into()) {
        println!("| {name} | {:.2} |", stats.median_ms * 1e6 / vertices as f64);
    }
    Ok(())
}
