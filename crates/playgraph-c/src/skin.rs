//! Palettes, for a graph's own meshes or the host's.

use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};

use playgraph::{Character, Joint, JointMatrix, Rig};
use smallvec::SmallVec;

use crate::crowd::{PgCharacter, PgCrowd, another_rig};
use crate::graph::PgGraph;
use crate::handles::{self, Object};
use crate::indices::{PG_NONE, joint_at};
use crate::math::PgMatrix;
use crate::pointers::enough;
use crate::status::{Fault, Outcome, PG_STATUS_INVALID, PgStatus, call};

/// Characters that a thread takes at a time.
const CHUNK: usize = 32;
/// For fewer matrices than this, waking other threads takes longer than it saves.
const WORTH_THREADS: usize = 40_000;

/// The entries of a palette: for each, a joint and the inverse of its bind matrix.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgSkin {
    /// 0 for none.
    pub id: u32,
}

struct Skin {
    rig: Rig,
    /// An index past the last joint stands for none.
    entries: Vec<(usize, JointMatrix)>,
}

impl Object for Skin {
    const KIND: &str = "skin";
}

impl Skin {
    fn check(&self, character: &Character) -> Outcome {
        match character.rig().accepts(&self.rig) {
            true => Ok(()),
            false => Err(another_rig("skin")),
        }
    }

    fn write(&self, character: &Character, palette: &mut [MaybeUninit<PgMatrix>]) {
        let joints = character.joint_matrices();
        for (place, &(joint, inverse_bind)) in palette.iter_mut().zip(&self.entries) {
            place.write(joints.get(joint).map_or(inverse_bind, |&joint| joint * inverse_bind).into());
        }
    }
}

/// Makes a skin from `count` joints of a graph's rig, each with its inverse bind matrix. `PgMesh` has those for the graph's
/// own meshes. An entry whose joint is `PG_NONE` is its matrix alone, for vertices that nothing moves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_skin_create(
    graph: PgGraph,
    joints: *const u32,
    inverse_binds: *const PgMatrix,
    count: usize,
    skin: *mut PgSkin,
) -> PgStatus {
    call(|| {
        let (rig, skin) = (graph.get()?.def.rig().clone(), output!(skin));
        let entries = list!(joints, count).iter().zip(list!(inverse_binds, count));
        let index = |joint| if joint == PG_NONE { Ok(usize::MAX) } else { joint_at(&rig, joint).map(Joint::index) };
        let entries = entries.map(|(&joint, &matrix)| Ok((index(joint)?, JointMatrix::from(matrix))));
        let entries = entries.collect::<Outcome<Vec<_>>>()?;
        if entries.is_empty() || !entries.iter().all(|(_, matrix)| matrix.is_finite()) {
            return Err(Fault::new(PG_STATUS_INVALID, "a skin needs at least one joint, and matrices that are finite"));
        }
        skin.write(PgSkin { id: handles::add(Skin { rig, entries }) });
        Ok(())
    })
}

/// Destroys a skin.
#[unsafe(no_mangle)]
pub extern "C" fn pg_skin_destroy(skin: PgSkin) -> PgStatus {
    call(|| handles::remove::<Skin>(skin.id))
}

/// Writes a character's palette, for a vertex shader. It is never read, so it can be mapped memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_palette(
    character: PgCharacter,
    skin: PgSkin,
    palette: *mut PgMatrix,
    room: usize,
) -> PgStatus {
    call(|| {
        let skin = handles::get::<Skin>(skin.id)?;
        let palette = enough(room!(palette, room), skin.entries.len())?;
        character.shown(|shown| skin.check(shown).map(|()| skin.write(shown, palette)))
    })
}

/// Writes every character's palette, one after another, on the crowd's threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_crowd_palettes(
    crowd: PgCrowd,
    skin: PgSkin,
    palettes: *mut PgMatrix,
    room: usize,
) -> PgStatus {
    call(|| {
        let skin = handles::get::<Skin>(skin.id)?;
        crowd.read(|crowd| {
            let needed = skin.entries.len().saturating_mul(crowd.handles.len());
            let palettes = enough(room!(palettes, room), needed)?.chunks_exact_mut(skin.entries.len());
            crowd.check_rigs(&skin.rig, "skin")?;
            let queue = Mutex::new(crowd.shown().zip(palettes));
            let take = || {
                let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
                Some(SmallVec::<[_; CHUNK]>::from_iter(queue.by_ref().take(CHUNK))).filter(|chunk| !chunk.is_empty())
            };
            let work = || std::iter::from_fn(take).flatten().for_each(|(shown, palette)| skin.write(shown, palette));
            if needed >= WORTH_THREADS {
                crowd.workers.spread(&work);
            }
            work();
            Ok(())
        })
    })
}
