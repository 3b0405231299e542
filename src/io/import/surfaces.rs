//! What holds for the meshes of every format: levels of detail that only their names tell, and parts made by mirroring.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use crate::math::JointMatrix;
use crate::mesh::Mesh;

/// Splits `Body_LOD2` into `Body` and 2.
fn level_of_detail(name: &str) -> Option<(&str, u32)> {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let (body, mark) = stem.split_at_checked(stem.len().checked_sub(4)?)?;
    Some((body, name[stem.len()..].parse().ok().filter(|_| mark.eq_ignore_ascii_case("_lod"))?))
}

/// The nodes of meshes such as `Body_LOD1`, where there is a `Body_LOD0`.
pub(super) fn lower_levels(meshes: &[Mesh]) -> BTreeSet<usize> {
    let levels = || meshes.iter().filter_map(|mesh| Some((mesh.file_node()?, level_of_detail(mesh.name())?)));
    let tops: HashSet<&str> = levels().filter(|(_, (_, level))| *level == 0).map(|(_, (body, _))| body).collect();
    levels().filter(|(_, (body, level))| *level > 0 && tops.contains(body)).map(|(node, _)| node).collect()
}

/// Whether its node reflects it, so that its triangles would face inward once they are placed.
pub(super) fn is_inside_out(mesh: &Mesh, rest: &[JointMatrix]) -> bool {
    !mesh.is_skinned() && rest[mesh.skin().joints[0]].determinant() < 0.0
}

/// Reverses its triangles, and leaves its normals as they were.
pub(super) fn turn_outside_out(mesh: &mut Mesh) {
    let normals = mesh.normals().to_vec();
    let geometry = Arc::make_mut(&mut mesh.geometry);
    (geometry.normals, geometry.is_reversed) = (normals, true);
    geometry.triangles.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
}
