//! Reading poses: matrices, local transforms and float channels.

use std::cell::RefCell;

use playgraph::{Character, Transform};

use crate::crowd::{PgCharacter, PgCrowd};
use crate::graph::PgGraph;
use crate::indices::{channel_at, joint_at, nth};
use crate::math::{PgMatrix, PgTransform};
use crate::pointers::{enough, fill};
use crate::status::{Fault, Outcome, PG_STATUS_INVALID, PgStatus, call};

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

/// Gives one joint's matrix in model space for every character. They all have to have the rig of `graph`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_crowd_joint_matrix(
    crowd: PgCrowd,
    graph: PgGraph,
    joint: u32,
    matrices: *mut PgMatrix,
    room: usize,
) -> PgStatus {
    call(|| {
        crowd.read(|crowd| {
            let (graph, room) = (graph.get()?, enough(room!(matrices, room), crowd.handles.len())?);
            joint_at(graph.def.rig(), joint)?;
            crowd.check_rigs(graph.def.rig(), "graph")?;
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
        character.write_shown(|shown| {
            // Posing changes the character, so a bad array has to be refused before it.
            let room = enough(room!(transforms, room), shown.rig().joint_count())?;
            // The buffer is taken and not borrowed, since a job in this pose may call this on another crowd.
            let mut locals = LOCALS.take();
            shown.local_transforms(&mut locals)?;
            let filled = fill(room, locals.iter().map(|&local| local.into()));
            LOCALS.set(locals);
            filled
        })
    })
}

/// Gives every float channel's value, by its index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_channels(character: PgCharacter, values: *mut f32, room: usize) -> PgStatus {
    call(|| character.shown(|shown| fill(room!(values, room), shown.floats().iter().copied())))
}

/// Gives every character's float channels, in rows of `width`. A row that its character does not fill ends in zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_crowd_channels(crowd: PgCrowd, width: usize, values: *mut f32, room: usize) -> PgStatus {
    call(|| {
        crowd.read(|crowd| {
            if width == 0 {
                return Err(Fault::new(PG_STATUS_INVALID, "`width` is 0"));
            }
            let rows = enough(room!(values, room), width.saturating_mul(crowd.handles.len()))?.chunks_exact_mut(width);
            for (row, shown) in rows.zip(crowd.shown()) {
                let own = shown.floats().iter().copied().chain(std::iter::repeat(0.0));
                row.iter_mut().zip(own).for_each(|(place, value)| _ = place.write(value));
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
