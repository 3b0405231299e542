//! Crowds, their characters, and stepping them.

use std::sync::{Arc, Mutex, RwLock, TryLockError};

use playgraph::{Character, CharacterId, Graph, GraphId, Rig, Scheduler};

use crate::graph::PgGraph;
use crate::handles::{self, Object};
use crate::pointers::fill;
use crate::status::{
    Fault, Outcome, PG_STATUS_BUSY, PG_STATUS_HANDLE, PG_STATUS_JOB_FAILED, PG_STATUS_PANIC, PgStatus, call,
};
use crate::threads::{PgThreads, Workers};
use crate::unread::Unread;

/// Characters that are stepped together, of any mix of graphs. Any number of threads may read one at once, or one may
/// change it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgCrowd {
    /// 0 for none.
    pub id: u32,
}

/// One instance of a graph, in one crowd.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct PgCharacter {
    /// 0 for none.
    pub id: u32,
}

pub(crate) struct Crowd {
    pub scheduler: Scheduler,
    graph: GraphId,
    /// The handles of the graph's characters, in their order.
    pub handles: Vec<PgCharacter>,
    pub workers: Workers,
    pub unread_events: Unread,
    pub unread_motions: Unread,
}

impl Crowd {
    pub fn graph(&self) -> &Graph {
        &self.scheduler[self.graph]
    }

    pub fn graph_mut(&mut self) -> &mut Graph {
        &mut self.scheduler[self.graph]
    }

    /// For each character, the one whose pose it shows.
    pub fn shown(&self) -> impl ExactSizeIterator<Item = &Character> + Send {
        self.graph().iter().map(|(id, own)| self.graph().shown(id).unwrap_or(own))
    }

    /// Refuses a crowd in which a joint's index would not mean the same for every character. `owner` has the rig.
    pub fn check_rigs(&self, rig: &Rig, owner: &str) -> Outcome {
        match self.shown().position(|shown| !shown.rig().accepts(rig)) {
            Some(place) => Err(another_rig(owner).of_character(place)),
            None => Ok(()),
        }
    }

    fn unread(&mut self) -> [&mut Unread; 2] {
        [&mut self.unread_events, &mut self.unread_motions]
    }

    /// Runs a pass that advances every character.
    fn advance(&mut self, pass: impl FnOnce(&mut Scheduler) -> playgraph::Result<()>) -> Outcome {
        let outcome = pass(&mut self.scheduler).map_err(Fault::from);
        if has_stepped(&outcome) {
            self.unread().into_iter().for_each(Unread::note_crowd_step);
        }
        outcome
    }
}

/// A step in which a job has failed is still completed.
fn has_stepped(outcome: &Outcome) -> bool {
    outcome.as_ref().err().is_none_or(|fault| fault.status == PG_STATUS_JOB_FAILED)
}

pub(crate) fn another_rig(owner: &str) -> Fault {
    Fault::new(PG_STATUS_HANDLE, format!("the {owner} is for another rig"))
}

impl Object for RwLock<Crowd> {
    const KIND: &str = "crowd";
}

/// What a character's handle stands for.
pub(crate) struct Member {
    pub crowd: Arc<RwLock<Crowd>>,
    pub id: CharacterId,
    /// What its latest load of state had no place for.
    pub losses: Mutex<Vec<String>>,
}

impl Object for Member {
    const KIND: &str = "character";
}

/// A crowd's lock is only ever tried, since waiting would hang a callback that calls into its own crowd.
impl<T> From<TryLockError<T>> for Fault {
    fn from(error: TryLockError<T>) -> Self {
        match error {
            TryLockError::WouldBlock => {
                Self::new(PG_STATUS_BUSY, "the crowd is in use by another thread, or by a call that has not returned")
            }
            TryLockError::Poisoned(_) => {
                Self::new(PG_STATUS_PANIC, "an earlier call panicked in this crowd; destroy it")
            }
        }
    }
}

impl PgCrowd {
    pub(crate) fn read<R>(self, read: impl FnOnce(&Crowd) -> Outcome<R>) -> Outcome<R> {
        read(&*handles::get::<RwLock<Crowd>>(self.id)?.try_read()?)
    }

    pub(crate) fn write<R>(self, write: impl FnOnce(&mut Crowd) -> Outcome<R>) -> Outcome<R> {
        write(&mut *handles::get::<RwLock<Crowd>>(self.id)?.try_write()?)
    }
}

/// For a character that another thread has destroyed since its handle was looked up.
fn destroyed() -> Fault {
    Fault::new(PG_STATUS_HANDLE, "the character has been destroyed")
}

impl PgCharacter {
    pub(crate) fn read<R>(self, read: impl FnOnce(&Character) -> Outcome<R>) -> Outcome<R> {
        let member = handles::get::<Member>(self.id)?;
        read(member.crowd.try_read()?.graph().get(member.id).ok_or_else(destroyed)?)
    }

    /// The character whose pose it shows, which is its leader if it has one.
    pub(crate) fn shown<R>(self, read: impl FnOnce(&Character) -> Outcome<R>) -> Outcome<R> {
        let member = handles::get::<Member>(self.id)?;
        read(member.crowd.try_read()?.graph().shown(member.id).ok_or_else(destroyed)?)
    }

    pub(crate) fn write<R>(self, write: impl FnOnce(&mut Character) -> Outcome<R>) -> Outcome<R> {
        let member = handles::get::<Member>(self.id)?;
        write(member.crowd.try_write()?.graph_mut().get_mut(member.id).ok_or_else(destroyed)?)
    }

    pub(crate) fn write_shown<R>(self, write: impl FnOnce(&mut Character) -> Outcome<R>) -> Outcome<R> {
        let member = handles::get::<Member>(self.id)?;
        let mut crowd = member.crowd.try_write()?;
        // `Graph::shown` gives only a shared reference, so the character is found again by its place in the slice.
        let shown = std::ptr::from_ref(crowd.graph().shown(member.id).ok_or_else(destroyed)?);
        let place = (shown.addr() - crowd.graph().characters().as_ptr().addr()) / size_of::<Character>();
        write(&mut crowd.graph_mut().characters_mut()[place])
    }
}

/// Makes an empty crowd. With null for `threads`, a large one is spread over the library's own, one for each core.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_crowd_create(threads: *const PgThreads, crowd: *mut PgCrowd) -> PgStatus {
    call(|| {
        let crowd = output!(crowd);
        let workers = Workers::new(if threads.is_null() { PgThreads::default() } else { *input!(threads) })?;
        let mut scheduler = workers.scheduler();
        let graph = scheduler.add(Graph::new());
        let (handles, unread_events, unread_motions) = Default::default();
        let id = handles::add(RwLock::new(Crowd { scheduler, graph, handles, workers, unread_events, unread_motions }));
        crowd.write(PgCrowd { id });
        Ok(())
    })
}

/// Destroys a crowd and its characters.
#[unsafe(no_mangle)]
pub extern "C" fn pg_crowd_destroy(crowd: PgCrowd) -> PgStatus {
    call(|| {
        let held = handles::get::<RwLock<Crowd>>(crowd.id)?;
        held.clear_poison();
        let mut held = held.try_write()?;
        handles::remove::<RwLock<Crowd>>(crowd.id)?;
        held.handles.drain(..).try_for_each(|character| handles::remove::<Member>(character.id))
    })
}

/// Adds a character at the end of a crowd. Its seed is the number of those that the crowd has made before, so the first
/// characters of two crowds make the same random choices unless `pg_set_seed` parts them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_character_create(crowd: PgCrowd, graph: PgGraph, character: *mut PgCharacter) -> PgStatus {
    call(|| {
        let (held, graph, character) = (handles::get::<RwLock<Crowd>>(crowd.id)?, graph.get()?, output!(character));
        let mut crowd = held.try_write()?;
        let id = crowd.graph_mut().spawn(&graph.def);
        let id = handles::add(Member { crowd: held.clone(), id, losses: Mutex::default() });
        crowd.handles.push(*character.write(PgCharacter { id }));
        Ok(())
    })
}

/// Chooses the draws of a character's `Random` nodes, and the value of `seed` in its expressions. Call it before the
/// character's first step, which makes the first draws.
#[unsafe(no_mangle)]
pub extern "C" fn pg_set_seed(character: PgCharacter, seed: u64) -> PgStatus {
    call(|| {
        character.write(|character| {
            character.set_seed(seed);
            Ok(())
        })
    })
}

/// Gives a character's seed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_get_seed(character: PgCharacter, seed: *mut u64) -> PgStatus {
    call(|| character.read(|character| Ok(output!(seed).write(character.seed()))).map(drop))
}

/// Destroys a character. The last of its crowd moves into its place.
#[unsafe(no_mangle)]
pub extern "C" fn pg_character_destroy(character: PgCharacter) -> PgStatus {
    call(|| {
        let member = handles::get::<Member>(character.id)?;
        let mut crowd = member.crowd.try_write()?;
        let place = crowd.handles.iter().rposition(|&own| own == character).ok_or_else(destroyed)?;
        crowd.handles.swap_remove(place);
        crowd.graph_mut().remove(member.id);
        handles::remove::<Member>(character.id)
    })
}

/// Counts a crowd's characters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_crowd_count(crowd: PgCrowd, count: *mut usize) -> PgStatus {
    call(|| {
        output!(count).write(crowd.read(|crowd| Ok(crowd.handles.len()))?);
        Ok(())
    })
}

/// Lists a crowd's characters, in the order that every array of a `pg_crowd_` function has them in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_crowd_characters(crowd: PgCrowd, characters: *mut PgCharacter, room: usize) -> PgStatus {
    call(|| crowd.read(|crowd| fill(room!(characters, room), crowd.handles.iter().copied())))
}

/// Advances and poses every character.
#[unsafe(no_mangle)]
pub extern "C" fn pg_crowd_step(crowd: PgCrowd, seconds: f64) -> PgStatus {
    call(|| crowd.write(|crowd| crowd.advance(|scheduler| scheduler.update(seconds))))
}

/// The first half of a step: clocks, transitions, events and root motion. A server needs no more.
#[unsafe(no_mangle)]
pub extern "C" fn pg_crowd_advance(crowd: PgCrowd, seconds: f64) -> PgStatus {
    call(|| crowd.write(|crowd| crowd.advance(|scheduler| scheduler.advance(seconds))))
}

/// The second half of a step: the matrices.
#[unsafe(no_mangle)]
pub extern "C" fn pg_crowd_pose(crowd: PgCrowd) -> PgStatus {
    call(|| crowd.write(|crowd| Ok(crowd.scheduler.pose()?)))
}

/// Advances and poses one character, and no other.
#[unsafe(no_mangle)]
pub extern "C" fn pg_step(character: PgCharacter, seconds: f64) -> PgStatus {
    call(|| {
        let member = handles::get::<Member>(character.id)?;
        let mut crowd = member.crowd.try_write()?;
        let outcome = crowd.graph_mut().get_mut(member.id).ok_or_else(destroyed)?.step(seconds).map_err(Fault::from);
        if has_stepped(&outcome) {
            crowd.unread().into_iter().for_each(|unread| unread.note_step(character.id));
        }
        outcome
    })
}

/// Moves each character that is from `old` over to `edited`, a later version of it, and keeps what state it can. `count`,
/// unless it is null, gets how many there were.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_crowd_reload(crowd: PgCrowd, old: PgGraph, edited: PgGraph, count: *mut usize) -> PgStatus {
    call(|| {
        let (old, edited, count) = (old.get()?, edited.get()?, optional_output!(count));
        let reloaded = crowd.write(|crowd| Ok(crowd.graph_mut().reload(&old.def, &edited.def)))?;
        if let Some(count) = count {
            count.write(reloaded);
        }
        Ok(())
    })
}
