//! How importing grows with a file's keys and joints.

use playgraph::glam::Quat;
use playgraph::*;
use serde_json::json;

use crate::counting::usage;
use crate::gltf::Gltf;
use crate::lab::{Lab, timed};
use crate::report::Report;

const ROUNDS: usize = 7;

/// A tree in which each joint has three children, and sways at its own pace.
pub fn file(joints: usize, keys: usize) -> Vec<u8> {
    let mut file = Gltf::new();
    for joint in 0..joints {
        let node = json!({"name": format!("joint {joint}"), "translation": [0.1, 0.1, 0]});
        file.node(joint.checked_sub(1).map(|before| before / 3), node);
        let sway = |key: usize| Quat::from_rotation_z((key as f32 * (0.1 + (joint % 7) as f32 * 0.02)).sin());
        if keys > 0 {
            let keys: Vec<_> = (0..keys).map(|key| (key as f32 / 30.0, sway(key).to_array())).collect();
            file.keys("sway", joint, "rotation", &keys);
        }
    }
    file.glb()
}

pub fn run(_: &Lab, _: &Report) -> std::io::Result<()> {
    let mut cases = [(100, 300), (100, 3000), (1000, 300)].map(|size| (size, file(size.0, size.1), Vec::new(), 0));
    for _ in 0..ROUNDS {
        for (_, bytes, times, peak) in &mut cases {
            let (time, usage) = usage(|| timed(|| drop(Model::from_bytes(bytes).unwrap().clip("sway").unwrap())));
            times.push(time);
            *peak = usage.peak;
        }
    }
    let cases = cases.map(|(size, _, times, peak)| (size, FrameStats::of(times).median_ms, peak as f64 / 1e6));
    println!("\n| Importing | Median ms | Of the first | Peak MB | Of the first |\n|---|---|---|---|---|");
    for ((joints, keys), time, peak) in cases {
        let (time_share, peak_share) = (time / cases[0].1, peak / cases[0].2);
        println!("| {joints} joints, {keys} keys | {time:.1} | {time_share:.1} | {peak:.1} | {peak_share:.1} |");
    }
    Ok(())
}
