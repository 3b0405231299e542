//! A careless host: the handles that it holds, and arguments that are now and then wrong.

use std::ffi::{CStr, c_char};
use std::ptr::{null, null_mut};

use playgraph_c::*;

use crate::dice::{Dice, Rng};

/// What an array is filled with before a call, and what has to be left past its end.
const UNTOUCHED: u64 = 0xa5a5_a5a5_a5a5_a5a5;
const GUARD_WORDS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Graph,
    Pack,
    Crowd,
    Character,
    Skin,
    Policy,
}

struct Handle {
    kind: Kind,
    id: u32,
    /// The crowd of a character, and otherwise 0.
    crowd: u32,
}

/// Memory that the current call may write.
struct Array {
    words: Vec<u64>,
    /// How much of it the call is given. The rest is a guard.
    room_bytes: usize,
    /// It is for one result, and has no `room` argument.
    is_single: bool,
}

pub struct Host<'a> {
    pub dice: Rng,
    bundles: &'a [Vec<u8>],
    live: Vec<Handle>,
    /// Null, one that was never made, and all that have been destroyed.
    dead: Vec<u32>,
    /// Whether this call has been given a handle that it has to refuse.
    has_wrong_handle: bool,
    arrays: Vec<Array>,
}

impl<'a> Host<'a> {
    pub fn new(dice: Rng, bundles: &'a [Vec<u8>]) -> Self {
        Self { dice, bundles, live: Vec::new(), dead: vec![0, u32::MAX], has_wrong_handle: false, arrays: Vec::new() }
    }

    pub fn live(&self, kind: Kind) -> Vec<u32> {
        self.live.iter().filter(|handle| handle.kind == kind).map(|handle| handle.id).collect()
    }

    /// Makes sure of two graphs, a crowd and two characters, so that most calls have something to work on.
    pub fn replenish(&mut self) {
        // SAFETY: each pointer is to what its function takes.
        unsafe {
            while self.live(Kind::Graph).len() < 2 {
                let bundle = &self.bundles[usize::from(self.dice.one_in(4))];
                let load =
                    |id: *mut u32| pg_graph_load_bytes(PgLoader { id: 0 }, bundle.as_ptr(), bundle.len(), id.cast());
                assert_eq!(self.create(Kind::Graph, 0, load), PG_STATUS_OK);
            }
            if self.live(Kind::Crowd).is_empty() {
                assert_eq!(self.create(Kind::Crowd, 0, |id| pg_crowd_create(null(), id.cast())), PG_STATUS_OK);
            }
            while self.live(Kind::Character).len() < 2 {
                let [crowd, graph] = [Kind::Crowd, Kind::Graph].map(|kind| self.live(kind)[0]);
                let spawn = |id: *mut u32| pg_character_create(PgCrowd { id: crowd }, PgGraph { id: graph }, id.cast());
                assert_eq!(self.create(Kind::Character, crowd, spawn), PG_STATUS_OK);
            }
        }
    }

    /// Keeps the handle that `create` writes, if it succeeds.
    pub fn create(&mut self, kind: Kind, crowd: u32, create: impl FnOnce(*mut u32) -> PgStatus) -> PgStatus {
        let mut id = 0;
        let status = create(&raw mut id);
        assert_eq!(status == PG_STATUS_OK, id != 0);
        if status == PG_STATUS_OK {
            self.live.push(Handle { kind, id, crowd });
        }
        status
    }

    pub fn destroy(&mut self, kind: Kind, id: u32) -> PgStatus {
        let status = match kind {
            Kind::Graph => pg_graph_destroy(PgGraph { id }),
            Kind::Pack => pg_pack_destroy(PgPack { id }),
            Kind::Crowd => pg_crowd_destroy(PgCrowd { id }),
            Kind::Character => pg_character_destroy(PgCharacter { id }),
            Kind::Skin => pg_skin_destroy(PgSkin { id }),
            Kind::Policy => pg_policy_destroy(PgPolicy { id }),
        };
        if status == PG_STATUS_OK {
            self.dead.extend(self.live.extract_if(.., |own| own.id == id || own.crowd == id).map(|own| own.id));
        }
        status
    }

    /// A live handle of this kind or, now and then, a null, a dead or a miscast one.
    pub fn handle(&mut self, kind: Kind) -> u32 {
        let live = self.live(kind);
        if !live.is_empty() && !self.dice.one_in(15) {
            return self.dice.pick(&live);
        }
        self.has_wrong_handle = true;
        let miscast = self.live.iter().filter(|handle| handle.kind != kind).map(|handle| handle.id);
        let wrong = Vec::from_iter(miscast.chain(self.dead.iter().copied()));
        self.dice.pick(&wrong)
    }

    /// A handle for an argument that may be null.
    pub fn optional_handle(&mut self, kind: Kind) -> u32 {
        let was_wrong = self.has_wrong_handle;
        let id = if self.dice.one_in(3) { self.handle(kind) } else { 0 };
        self.has_wrong_handle = was_wrong || (id != 0 && self.has_wrong_handle);
        id
    }

    pub fn character(&mut self) -> PgCharacter {
        PgCharacter { id: self.handle(Kind::Character) }
    }

    pub fn crowd(&mut self) -> PgCrowd {
        PgCrowd { id: self.handle(Kind::Crowd) }
    }

    pub fn graph(&mut self) -> PgGraph {
        PgGraph { id: self.handle(Kind::Graph) }
    }

    /// One of the usual names or, now and then, null or nonsense.
    pub fn name(&mut self, usual: &[&'static CStr]) -> *const c_char {
        match self.dice.u32(..20) {
            0 => null(),
            1 => self.dice.pick(&[c"", c"\xff", c"*", c"(((", c"body", c"speed", c"1 / 0"]).as_ptr(),
            _ => self.dice.pick(usual).as_ptr(),
        }
    }

    pub fn optional_name(&mut self, usual: &[&'static CStr]) -> *const c_char {
        if self.dice.bool() { null() } else { self.name(usual) }
    }

    pub fn double(&mut self) -> f64 {
        self.dice.mostly(6, &[0.0, 0.02, 0.1, 0.3, 1.0, 2.0])
    }

    pub fn float(&mut self) -> f32 {
        self.double() as f32
    }

    /// An index or an enumeration's number: usually below `count`.
    pub fn index(&mut self, count: u32) -> u32 {
        if self.dice.one_in(10) { self.dice.pick(&[count, 255, 256, 65_536, u32::MAX]) } else { self.dice.u32(..count) }
    }

    /// How many items an array is to have room for.
    pub fn room(&mut self) -> usize {
        self.dice.pick(&[0, 1, 2, 25, 64, 2000, 2000, 2000])
    }

    /// An array to write `room` items in, or now and then null.
    pub fn array<T>(&mut self, room: usize) -> *mut T {
        self.memory(room * size_of::<T>(), false).cast()
    }

    /// Room for one result, or now and then null.
    pub fn out<T>(&mut self) -> *mut T {
        self.memory(size_of::<T>(), true).cast()
    }

    fn memory(&mut self, room_bytes: usize, is_single: bool) -> *mut u64 {
        if self.dice.one_in(25) {
            return null_mut();
        }
        self.arrays.push(Array { words: vec![UNTOUCHED; room_bytes.div_ceil(8) + GUARD_WORDS], room_bytes, is_single });
        self.arrays.last_mut().unwrap().words.as_mut_ptr()
    }

    /// Any character's saved state, which is now and then cut short or has a bit flipped.
    pub fn state(&mut self) -> Vec<u8> {
        let characters = self.live(Kind::Character);
        let mut bytes = saved(self.dice.pick(&characters));
        let at = self.dice.usize(..bytes.len());
        match self.dice.u32(..8) {
            0 => bytes.truncate(at),
            1 => bytes[at] ^= 1 << self.dice.u32(..8),
            _ => {}
        }
        bytes
    }

    /// Checks what the last call made of its handles and arrays.
    pub fn check_arguments(&mut self, status: PgStatus, outcome: &str) {
        assert!(!(std::mem::take(&mut self.has_wrong_handle) && status == PG_STATUS_OK), "a wrong handle: {outcome}");
        for Array { words, room_bytes, is_single } in self.arrays.drain(..) {
            // A call that has too little room sets only the count that it needs.
            let written = if status == PG_STATUS_TOO_SMALL && !is_single { 0 } else { room_bytes };
            let rest = &bytemuck::cast_slice::<u64, u8>(&words)[written..];
            assert!(rest.iter().all(|&byte| byte == UNTOUCHED as u8), "it wrote past byte {written}: {outcome}");
        }
    }
}

impl Drop for Host<'_> {
    fn drop(&mut self) {
        while let Some(Handle { kind, id, .. }) = self.live.pop() {
            self.destroy(kind, id);
        }
    }
}

pub fn saved(id: u32) -> Vec<u8> {
    let (mut bytes, mut length) = (Vec::new(), 0);
    loop {
        // SAFETY: the array has that much room.
        match unsafe { pg_save_state(PgCharacter { id }, PG_STATE_FULL, bytes.as_mut_ptr(), bytes.len(), &mut length) }
        {
            PG_STATUS_TOO_SMALL => bytes.resize(length, 0),
            PG_STATUS_OK => return bytes,
            status => panic!("saving gave {status:?}"),
        }
    }
}
