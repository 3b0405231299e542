//! A graph's meshes, with the flat arrays that a `PgMesh` points to.

use playgraph::{InfluenceLimit, Mesh, MeshBounds, MeshSet, SkinSettings, Skinner};

pub(crate) struct Meshes {
    pub parts: Vec<Part>,
    pub bounds: MeshBounds,
}

pub(crate) struct Part {
    pub mesh: Mesh,
    pub skinner: Skinner,
    pub influences: Vec<[u16; 4]>,
    pub weights: Vec<[f32; 4]>,
    pub skin_joints: Vec<u32>,
}

impl Meshes {
    pub fn new(meshes: &[Mesh]) -> Self {
        let bounds = MeshBounds::new(&MeshSet::new(meshes, SkinSettings::new()));
        Self { parts: meshes.iter().map(Part::new).collect(), bounds }
    }
}

impl Part {
    fn new(mesh: &Mesh) -> Self {
        let heaviest = |vertex| {
            let (mut entries, mut weights) = ([0; 4], [0.0; 4]);
            for (place, (entry, weight)) in mesh.influences(vertex, InfluenceLimit::Four).enumerate() {
                (entries[place], weights[place]) = (entry as u16, weight);
            }
            (entries, weights)
        };
        let (influences, weights) = (0..mesh.positions().len()).map(heaviest).unzip();
        let skin_joints = mesh.skin().joint_indices().iter().map(|&joint| joint as u32).collect();
        Self { mesh: mesh.clone(), skinner: Skinner::new(mesh, SkinSettings::new()), influences, weights, skin_joints }
    }
}
