//! A mesh's vertices, eight to a block, grouped so that a block follows few joints.
//!
//! Neighbouring vertices follow the same joints. Once they share a block, a joint's matrix is broadcast to all eight
//! and no matrix has to be gathered. The price is that results are copied back into the mesh's order.

use std::ops::Range;

use glam::Vec3;

use crate::math::lanes::{LANES, Row};
use crate::mesh::{InfluenceLimit, Mesh};

/// Vertices are regrouped only within runs of this many, so that threads write apart and results stay in cache.
pub(super) const CHUNK: usize = 512;

pub(super) struct Block {
    /// Positions and normals. Spare lanes repeat the last vertex.
    pub rest: [[Row; 3]; 2],
    /// How many of the chunk's joints and morphs are this block's. They follow those of the block before.
    pub joints: u32,
    pub morphs: u32,
}

#[derive(Default)]
pub(super) struct Chunk {
    pub blocks: Vec<Block>,
    /// For each vertex, the byte at which the kernel leaves its result: 16 for each, in lane order 0, 4, 1, 5 and so on.
    pub places: Vec<u16>,
    /// One for each block, if the mesh has tangents.
    pub tangents: Vec<[Row; 4]>,
    /// For each block, each lane's heaviest palette entry: the side that dual quaternions are turned to.
    pub pivots: Vec<[u16; LANES]>,
    /// Palette entries, and each one's weight in each lane.
    pub joints: Vec<u16>,
    pub weights: Vec<Row>,
    /// Morph targets, and what each adds to the positions, normals and tangents.
    pub morphs: Vec<u32>,
    pub moves: Vec<[[Row; 3]; 3]>,
}

fn rows(lanes: [Vec3; LANES]) -> [Row; 3] {
    [0, 1, 2].map(|axis| Row(lanes.map(|vector| vector[axis])))
}

impl Chunk {
    pub fn new(mesh: &Mesh, vertices: Range<usize>, limit: InfluenceLimit) -> Self {
        let mut pulls: Vec<_> = vertices.clone().map(|vertex| mesh.pulls(vertex, limit)).collect();
        let heaviest: Vec<u16> = pulls.iter().map(|pulls| pulls[0].joint).collect();
        pulls.iter_mut().for_each(|pulls| pulls.sort_by_key(|pull| pull.joint));
        let joints_of = |index: usize| pulls[index].iter().map(|pull| pull.joint);
        let mut order: Vec<usize> = (0..pulls.len()).collect();
        order.sort_by(|&a, &b| joints_of(a).cmp(joints_of(b)));

        let mut chunk = Self { places: vec![0; order.len()], ..Self::default() };
        for (sorted, &index) in order.iter().enumerate() {
            let (block, lane) = (sorted / LANES, sorted % LANES);
            chunk.places[index] = 16 * (block * LANES + lane % 4 * 2 + lane / 4) as u16;
        }
        for members in order.chunks(LANES) {
            let lanes: [usize; LANES] = std::array::from_fn(|lane| members[lane.min(members.len() - 1)]);
            let in_mesh = lanes.map(|index| vertices.start + index);
            let mut joints: Vec<u16> = members.iter().flat_map(|&index| joints_of(index)).collect();
            joints.sort_unstable();
            joints.dedup();
            let weight = |index: usize, joint: u16| {
                let found = pulls[index].binary_search_by_key(&joint, |pull| pull.joint);
                found.map_or(0.0, |at| pulls[index][at].weight)
            };
            chunk.weights.extend(joints.iter().map(|&joint| Row(lanes.map(|index| weight(index, joint)))));
            chunk.joints.extend(&joints);
            chunk.pivots.push(lanes.map(|index| heaviest[index]));
            if !mesh.tangents().is_empty() {
                chunk.tangents.push([0, 1, 2, 3].map(|axis| Row(in_mesh.map(|vertex| mesh.tangents()[vertex][axis]))));
            }
            let morphs = chunk.add_morphs(mesh, in_mesh);
            chunk.blocks.push(Block {
                rest: [mesh.positions(), mesh.normals()].map(|all| rows(in_mesh.map(|vertex| all[vertex]))),
                joints: joints.len() as u32,
                morphs,
            });
        }
        chunk
    }

    /// Keeps the targets that move any of these vertices, and says how many.
    fn add_morphs(&mut self, mesh: &Mesh, vertices: [usize; LANES]) -> u32 {
        let before = self.morphs.len();
        for (index, target) in mesh.morphs().enumerate() {
            let moves = vertices.map(|vertex| target.at(vertex));
            if moves.iter().any(Option::is_some) {
                self.morphs.push(index as u32);
                self.moves.push([0, 1, 2].map(|what| rows(moves.map(|moves| moves.unwrap_or_default()[what]))));
            }
        }
        (self.morphs.len() - before) as u32
    }
}
