//! Reading poses: matrices, local transforms and float channels.

use std::cell::RefCell;

use bytemuck::{Pod, Zeroable};
use playgraph::glam::Vec3;
use playgraph::{Character, JointMatrix, Transform};

use crate::crowd::{Crowd, PgCharacter, PgCrowd};
use crate::graph::{channel_at, nth};
use crate::pointers::{enough, fill};
use crate::status::{Fault, Outcome, PgStatus, call};

/// A point or a direction. Space is glTF's: right-handed, +Y up, facing +Z, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub struct PgVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A unit quaternion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub struct PgQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

/// It scales, then turns, then moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub struct PgTransform {
    pub translation: PgVec3,
    pub rotation: PgQuat,
    pub scale: PgVec3,
}

/// The top three rows of a 4 by 4 matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct PgMatrix {
    /// Each ends in its part of the translation.
    pub rows: [[f32; 4]; 3],
}

impl From<Vec3> for PgVec3 {
    fn from(vector: Vec3) -> Self {
        bytemuck::cast(vector)
    }
}

impl From<PgVec3> for Vec3 {
    fn from(vector: PgVec3) -> Self {
        bytemuck::cast(vector)
    }
}

impl From<Transform> for PgTransform {
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        Self { translation: translation.into(), rotation: bytemuck::cast(rotation), scale: scale.into() }
    }
}

impl From<PgTransform> for Transform {
    fn from(PgTransform { translation, rotation, scale }: PgTransform) -> Self {
        Self { translation: translation.into(), rotation: bytemuck::cast(rotation), scale: scale.into() }
    }
}

impl From<JointMatrix> for PgMatrix {
    fn from(matrix: JointMatrix) -> Self {
        Self { rows: matrix.rows }
    }
}

impl From<PgMatrix> for JointMatrix {
    fn from(matrix: PgMatrix) -> Self {
        Self { rows: matrix.rows }
    }
}

impl Crowd {
    /// For each character, the one whose pose it shows.
    pub(crate) fn shown(&self) -> impl ExactSizeIterator<Item = &Character> + Send {
        self.graph().iter().map(|(id, own)| self.graph().shown(id).unwrap_or(own))
    }
}

fn matrix_at(character: &Character, joint: u32) -> Outcome<PgMatrix> {
    Ok((*nth("joint", character.joint_matrices(), joint)?).into())
}

/// Gives every joint's matrix in model space, by its index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_joint_matrices(character: PgCharacter, matrices: *mut PgMatrix, room: usize) -> PgStatus {
    call(|| character.shown(|shown| fill(room!(matrices, room), shown.joint_matrices().iter().map(|&one| one.into()))))
}

/// Gives one joint's matrix in model space, as for a socket.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_joint_matrix(character: PgCharacter, joint: u32, matrix: *mut PgMatrix) -> PgStatus {
    call(|| character.shown(|shown| Ok(output!(matrix).write(matrix_at(shown, joint)?))).map(drop))
}

/// Gives that matrix of one joint for every character.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_crowd_joint_matrix(
    crowd: PgCrowd,
    joint: u32,
    matrices: *mut PgMatrix,
    room: usize,
) -> PgStatus {
    call(|| {
        crowd.read(|crowd| {
            let room = enough(room!(matrices, room), crowd.handles.len())?;
            room.iter_mut()
                .zip(crowd.shown())
                .try_for_each(|(place, shown)| matrix_at(shown, joint).map(|own| _ = place.write(own)))
        })
    })
}

/// Gives every joint's transform relative to its parent, for an engine that has its own hierarchy. It costs a pose, and so
/// counts as changing the crowd. No time passes in that for jobs, so a graph with springs has to be stepped, where
/// another need only be advanced.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_local_transforms(
    character: PgCharacter,
    transforms: *mut PgTransform,
    room: usize,
) -> PgStatus {
    thread_local! {
        static LOCALS: RefCell<Vec<Transform>> = RefCell::default();
    }
    call(|| {
        // A job may ask the same of another crowd.
        let mut locals = LOCALS.take();
        character.write_shown(|shown| Ok(shown.local_transforms(&mut locals)?))?;
        let filled = fill(room!(transforms, room), locals.iter().map(|&local| local.into()));
        LOCALS.set(locals);
        filled
    })
}

/// Gives every float channel's value, by its index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_floats(character: PgCharacter, floats: *mut f32, room: usize) -> PgStatus {
    call(|| character.shown(|shown| fill(room!(floats, room), shown.floats().iter().copied())))
}

/// Gives every character's float channels, in rows of `width`. A row that its character does not fill ends in zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_crowd_floats(crowd: PgCrowd, width: usize, floats: *mut f32, room: usize) -> PgStatus {
    call(|| {
        crowd.read(|crowd| {
            if width == 0 {
                return Err(Fault::new(PgStatus::Invalid, "`width` is 0"));
            }
            let rows = enough(room!(floats, room), width.saturating_mul(crowd.handles.len()))?.chunks_exact_mut(width);
            for (row, shown) in rows.zip(crowd.shown()) {
                let values = shown.floats().iter().copied().chain(std::iter::repeat(0.0));
                row.iter_mut().zip(values).for_each(|(place, value)| _ = place.write(value));
            }
            Ok(())
        })
    })
}

/// Holds a float channel at a value, whatever the clips say, as for lip sync.
#[unsafe(no_mangle)]
pub extern "C" fn pg_set_channel(character: PgCharacter, channel: u32, value: f32) -> PgStatus {
    call(|| character.write(|character| Ok(character.set_channel(channel_at(character.rig(), channel)?, value)?)))
}

/// Gives such a channel back to the clips.
#[unsafe(no_mangle)]
pub extern "C" fn pg_release_channel(character: PgCharacter, channel: u32) -> PgStatus {
    call(|| character.write(|character| Ok(character.release_channel(channel_at(character.rig(), channel)?)?)))
}
