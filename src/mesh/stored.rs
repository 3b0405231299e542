//! Meshes in a bundle. Those that shared their vertices or their skin still do.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;

use super::{Binding, Geometry, Influence, Mesh, MorphWeight, Skin};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::stored::{Reader, Stored, Writer, ensure, floats, integers, malformed, stored};
use crate::rig::Rig;

stored!(enum MorphWeight { 0 => Channel(channel), 1 => Fixed(weight) });
stored!(struct Influence { joint, weight });
stored!(struct Skin { joints, inverse_binds by floats });
stored!(struct Geometry {
    positions by floats, triangles by integers, influences, morphs by targets, color, normals by floats, tangents by floats,
    tex_coords by floats, morph_normals by targets, morph_tangents by targets, material, is_double_sided, is_reversed;
    ..Geometry::default()
} where Geometry::check);

/// The displacements of each morph target.
mod targets {
    use super::*;

    struct Target(Vec<Vec3>);
    stored!(struct Target { 0 by floats });

    pub fn write(targets: &[Vec<Vec3>], to: &mut Writer) {
        targets.len().write(to);
        targets.iter().for_each(|target| to.array(target));
    }

    pub fn read(from: &mut Reader) -> Result<Vec<Vec<Vec3>>> {
        Ok(from.get::<Vec<Target>>()?.into_iter().map(|target| target.0).collect())
    }
}

impl Geometry {
    fn check(&self) -> Result<()> {
        let vertices = self.positions.len();
        let morphs = [&self.morphs, &self.morph_normals, &self.morph_tangents].into_iter().flatten().map(Vec::len);
        let mut lists = morphs.chain([self.normals.len(), self.tangents.len(), self.tex_coords.len()]);
        let is_sound = lists.all(|length| length == 0 || length == vertices)
            && self.triangles.len().is_multiple_of(3)
            && self.triangles.iter().all(|&vertex| (vertex as usize) < vertices)
            && self.influences.len().is_multiple_of(vertices)
            && self.influences.iter().all(|influence| influence.weight >= 0.0);
        ensure(is_sound, "a mesh's vertices")
    }
}

/// Writes an item the first time that it is met, and after that only its number.
fn write_once<T: Stored>(item: &Arc<T>, known: &mut HashMap<*const T, usize>, to: &mut Writer) {
    let count = known.len();
    let number = *known.entry(Arc::as_ptr(item)).or_insert(count);
    number.write(to);
    if number == count {
        item.write(to);
    }
}

fn read_once<T: Stored>(known: &mut Vec<Arc<T>>, from: &mut Reader) -> Result<Arc<T>> {
    let number: usize = from.get()?;
    if number == known.len() {
        known.push(Arc::new(from.get()?));
    }
    known.get(number).cloned().ok_or_else(|| malformed("what a mesh shares"))
}

impl Mesh {
    pub(crate) fn write_all(meshes: &[Self], to: &mut Writer) {
        let (mut geometries, mut skins) = Default::default();
        meshes.len().write(to);
        for mesh in meshes {
            to.plain(&(&mesh.name, mesh.file_node, mesh.primitive, &mesh.channels));
            write_once(&mesh.geometry, &mut geometries, to);
            write_once(mesh.shared_skin(), &mut skins, to);
            let worn = if let Binding::Worn { morphs, .. } = &mesh.binding { Some(morphs.clone()) } else { None };
            (mesh.is_skinned(), worn).write(to);
        }
    }

    pub(crate) fn read_all(rig: &Rig, from: &mut Reader) -> Result<Vec<Self>> {
        let (mut geometries, mut skins, count) = (Vec::new(), Vec::new(), from.get::<usize>()?);
        let mesh = |_| {
            let (name, file_node, primitive, channels) = from.plain()?;
            let (geometry, skin): (Arc<Geometry>, Arc<Skin>) =
                (read_once(&mut geometries, from)?, read_once(&mut skins, from)?);
            // Checking and skinning take as long for what is shared as for a copy.
            from.spend(size_of::<Self>() + geometry.bytes() + size_of_val(&skin.inverse_binds[..]))?;
            let binding = match from.get()? {
                (skinned, Some(morphs)) => Binding::Worn { skin, morphs, skinned },
                (true, None) => Binding::Skin(skin),
                (false, None) => Binding::Rigid(skin),
            };
            let mesh = Self { name, file_node, primitive, geometry, binding, channels };
            ensure(mesh.fits(rig), "how a mesh is bound").map(|()| mesh)
        };
        (0..count).map(mesh).collect()
    }

    fn fits(&self, rig: &Rig) -> bool {
        let Skin { joints, inverse_binds } = self.skin();
        let is_channel =
            |weight: &MorphWeight| !matches!(*weight, MorphWeight::Channel(own) if own >= rig.channel_count());
        let has_morphs = match &self.binding {
            Binding::Worn { morphs, .. } => morphs.len() == self.channels.len() && morphs.iter().all(is_channel),
            _ => self.channels.start <= self.channels.end && self.channels.end <= rig.channel_count(),
        };
        let is_in_skin = |influence: &Influence| usize::from(influence.joint) < joints.len();
        has_morphs
            && (1..=limits::JOINTS).contains(&joints.len())
            && joints.len() == inverse_binds.len()
            && joints.iter().all(|&joint| joint < rig.joint_count())
            && (!self.is_skinned() || self.geometry.influences.iter().all(is_in_skin))
    }
}
