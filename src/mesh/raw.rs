//! Meshes from plain arrays, for a host with an importer or a generator of its own.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::{Binding, Geometry, Influence, Mesh, MorphWeight, Skin, normalize_weights};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::math::JointMatrix;
use crate::rig::{Channel, Joint, Rig};

/// A mesh as given to [`Mesh::new`]. Start from the default and fill in what you have.
///
/// ```
/// use playgraph::{Mesh, Model, RawMesh, glam::Vec3};
///
/// let model = Model::load("assets/mannequin.glb")?;
/// let mut badge = RawMesh::default();
/// badge.positions = vec![Vec3::new(0.0, 1.3, 0.2), Vec3::new(0.1, 1.3, 0.2), Vec3::new(0.0, 1.4, 0.2)];
/// badge.triangles = vec![0, 1, 2];
/// badge.joints = vec![model.rig().joint("chest")?];
/// assert_eq!(Mesh::new(model.rig(), badge)?.normals()[0], Vec3::Z);
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RawMesh {
    /// For messages.
    pub name: String,
    /// The vertices, where they are in the bind pose.
    pub positions: Vec<Vec3>,
    /// One for each vertex, or none to have them worked out.
    pub normals: Vec<Vec3>,
    /// One for each vertex, with the bitangent's sign last, or none.
    pub tangents: Vec<[f32; 4]>,
    /// One for each vertex, or none.
    pub tex_coords: Vec<Vec2>,
    /// Three vertex indices for each triangle.
    pub triangles: Vec<u32>,
    /// Linear RGBA; white by default.
    pub color: Option<[f32; 4]>,
    /// The skin's joints. There must be at least one.
    pub joints: Vec<Joint>,
    /// One for each joint, or none if the mesh was bound in the rig's rest pose.
    pub inverse_binds: Vec<JointMatrix>,
    /// The same number of `(index in joints, weight)` for each vertex; weights need not sum to 1. With none, the
    /// mesh follows its first joint rigidly.
    pub influences: Vec<(u16, f32)>,
    /// Its morph targets.
    pub morphs: Vec<RawMorph>,
}

/// A morph target of a [`RawMesh`]. Each list has an entry for each vertex, or none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RawMorph {
    /// The channel that holds its weight.
    pub channel: Channel,
    /// Added to the positions.
    pub positions: Vec<Vec3>,
    /// Added to the normals.
    pub normals: Vec<Vec3>,
    /// Added to the tangents.
    pub tangents: Vec<Vec3>,
}

impl RawMorph {
    /// A target that moves positions alone.
    pub fn new(channel: Channel, positions: Vec<Vec3>) -> Self {
        Self { channel, positions, normals: Vec::new(), tangents: Vec::new() }
    }
}

impl Mesh {
    /// A mesh for `rig`, from plain arrays.
    ///
    /// # Errors
    /// If a list has the wrong length, an index is out of range, a number is not finite, or a handle is another rig's.
    pub fn new(rig: &Rig, raw: RawMesh) -> Result<Self> {
        let at = |error: Error| error.context(format_args!("mesh `{}`", raw.name));
        let (skin, influences) =
            check(rig, &raw).and_then(|()| Ok((skin(rig, &raw)?, influences(&raw)?))).map_err(at)?;
        let morphs: Arc<[_]> = raw.morphs.iter().map(|morph| MorphWeight::Channel(morph.channel.index())).collect();
        let (channels, skinned) = (0..morphs.len(), !influences.is_empty());
        let mut geometry = Geometry {
            positions: raw.positions,
            normals: raw.normals,
            tangents: raw.tangents,
            tex_coords: raw.tex_coords,
            triangles: raw.triangles,
            color: raw.color.unwrap_or([1.0; 4]),
            influences,
            ..Geometry::default()
        };
        for morph in raw.morphs {
            geometry.morphs.push(morph.positions);
            geometry.morph_normals.push(morph.normals);
            geometry.morph_tangents.push(morph.tangents);
        }
        let binding = Binding::Worn { skin: Arc::new(skin), morphs, skinned };
        Ok(Self { name: raw.name, file_node: None, primitive: 0, geometry: Arc::new(geometry), binding, channels })
    }
}

fn check(rig: &Rig, raw: &RawMesh) -> Result<()> {
    fn list<T: bytemuck::Pod>(what: &str, list: &[T], vertices: usize) -> Result<()> {
        if !list.is_empty() && list.len() != vertices {
            return Err(Error::invalid(format!("it has {} {what} for {vertices} vertices", list.len())));
        } else if !bytemuck::cast_slice::<T, f32>(list).iter().all(|number| number.is_finite()) {
            return Err(Error::invalid(format!("one of its {what} is not finite")));
        }
        Ok(())
    }
    let vertices = raw.positions.len();
    list("positions", &raw.positions, vertices)?;
    list("normals", &raw.normals, vertices)?;
    list("tangents", &raw.tangents, vertices)?;
    list("texture coordinates", &raw.tex_coords, vertices)?;
    list("colour's numbers", raw.color.as_slice(), 1)?;
    for morph in &raw.morphs {
        if !rig.has_channel(morph.channel) {
            return Err(Error::handle("a morph target's channel belongs to another rig"));
        }
        for moves in [&morph.positions, &morph.normals, &morph.tangents] {
            list("morph displacements", moves, vertices)?;
        }
    }
    if !raw.triangles.len().is_multiple_of(3) {
        return Err(Error::invalid(format!("{} indices do not make whole triangles", raw.triangles.len())));
    }
    match raw.triangles.iter().find(|&&index| index as usize >= vertices) {
        Some(index) => Err(Error::invalid(format!("it uses vertex {index}, and has {vertices}"))),
        None => Ok(()),
    }
}

fn skin(rig: &Rig, raw: &RawMesh) -> Result<Skin> {
    let count = raw.joints.len();
    if !(1..=limits::JOINTS).contains(&count) {
        return Err(Error::invalid(format!("its skin has {count} joints; it needs from 1 to {}", limits::JOINTS)));
    } else if !raw.joints.iter().all(|&joint| rig.has_joint(joint)) {
        return Err(Error::handle("a joint of its skin belongs to another rig"));
    }
    let joints: Vec<usize> = raw.joints.iter().map(|joint| joint.index()).collect();
    let inverse_binds: Vec<_> = match raw.inverse_binds.as_slice() {
        [] => joints.iter().filter_map(|&joint| rig.rest_matrices()[joint].inverse()).collect(),
        given => given.to_vec(),
    };
    if inverse_binds.len() != count || !inverse_binds.iter().all(JointMatrix::is_finite) {
        return Err(Error::invalid(format!("it needs a finite inverse bind matrix for each of {count} joints")));
    }
    Ok(Skin { joints, inverse_binds })
}

fn influences(raw: &RawMesh) -> Result<Vec<Influence>> {
    let (count, vertices, joints) = (raw.influences.len(), raw.positions.len(), raw.joints.len());
    if !count.is_multiple_of(vertices) {
        return Err(Error::invalid(format!(
            "{count} influences are not the same number for each of {vertices} vertices"
        )));
    }
    let checked = raw.influences.iter().map(|&(joint, weight)| match weight {
        0.0 => Ok(Influence::default()),
        _ if weight < 0.0 || !weight.is_finite() => Err(Error::invalid(format!("a vertex has the weight {weight}"))),
        _ if usize::from(joint) < joints => Ok(Influence { joint, weight }),
        _ => Err(Error::invalid(format!("a vertex follows joint {joint}, and its skin has {joints}"))),
    });
    let mut influences = checked.collect::<Result<Vec<_>>>()?;
    influences.chunks_mut((count / vertices.max(1)).max(1)).for_each(normalize_weights);
    Ok(influences)
}
