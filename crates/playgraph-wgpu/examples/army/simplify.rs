//! A crude mesh simplifier, which does for far characters. A game would use meshoptimizer's index lists.

use std::collections::{HashMap, HashSet};

use playgraph::{InfluenceLimit, Mesh};

/// Merges the vertices that share a grid cell and a heaviest joint, and keeps the triangles that still have an area.
pub fn triangles(mesh: &Mesh, cell: f32) -> Vec<u32> {
    let mut kept = HashMap::new();
    let merge = |(vertex, position): (usize, &playgraph::glam::Vec3)| {
        let joint = mesh.influences(vertex, InfluenceLimit::One).next().map(|(joint, _)| joint);
        *kept.entry(((*position / cell).floor().as_ivec3(), joint)).or_insert(vertex as u32)
    };
    let merged: Vec<u32> = mesh.positions().iter().enumerate().map(merge).collect();
    let mut seen = HashSet::new();
    let all = mesh.triangles().as_chunks::<3>().0.iter().map(|corners| corners.map(|corner| merged[corner as usize]));
    all.filter(|&[a, b, c]| a != b && b != c && a != c && seen.insert([a, b, c])).flatten().collect()
}
