//! A set of characters that are stepped together.

use std::ops::{Index, IndexMut};

use slotmap::SlotMap;

use super::followers::Followers;
use super::rollback::Reload;
use crate::base::error::{Result, check_range};
use crate::base::stamp::Stamp;
use crate::character::{Character, Stagger};
use crate::program::GraphDef;

slotmap::new_key_type! {
    pub(super) struct CharacterKey;
}

/// A character in one [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CharacterId {
    pub(super) key: CharacterKey,
    stamp: Stamp,
}

/// Who steps a graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum UpdateMode {
    /// [`Scheduler::update`](crate::Scheduler::update), along with every other automatic graph.
    #[default]
    Automatic,
    /// The host, when it asks.
    Manual,
}

/// Any number of characters, of any mix of rigs, with one update mode and one time scale.
///
/// Indexing panics on an id that is stale or from another graph; [`get`](Self::get) does not.
#[derive(Clone, Debug)]
pub struct Graph {
    pub(super) characters: Vec<Character>,
    /// The id of each of those, and for each id's key, the place of its character.
    pub(super) ids: Vec<CharacterId>,
    pub(super) places: SlotMap<CharacterKey, u32>,
    pub(super) followers: Followers,
    pub(super) reloads: Vec<Reload>,
    pub(super) mode: UpdateMode,
    pub(super) paused: bool,
    pub(super) time_scale: f64,
    pub(super) next_seed: u64,
    pub(super) stagger: Stagger,
}

impl Default for Graph {
    fn default() -> Self {
        let (characters, ids, places, followers, reloads, mode, paused, next_seed, stagger) = Default::default();
        Self { characters, ids, places, followers, reloads, mode, paused, time_scale: 1.0, next_seed, stagger }
    }
}

impl Graph {
    /// An empty automatic graph.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty manual graph.
    pub fn manual() -> Self {
        Self { mode: UpdateMode::Manual, ..Self::default() }
    }

    /// Adds a new character. Its seed comes from how many this graph has spawned, and from the graph's place in its
    /// scheduler, so the same calls give the same seeds on every machine.
    pub fn spawn(&mut self, def: &GraphDef) -> CharacterId {
        let character = Character::with_seed(def, self.next_seed);
        self.next_seed = self.next_seed.wrapping_add(1);
        self.insert(character)
    }

    /// Adds a character as it is.
    pub fn insert(&mut self, character: Character) -> CharacterId {
        // Doubling would leave room for up to as many characters again, and many graphs hold only one.
        if self.len() == self.characters.capacity() {
            self.reserve(1 + self.len() / 8);
        }
        let id = CharacterId { key: self.places.insert(self.len() as u32), stamp: Stamp::new() };
        self.characters.push(character);
        self.ids.push(id);
        id
    }

    /// Puts a character at this place with a new id. The one that was there is dropped; past the end, none was.
    pub(super) fn replace(&mut self, place: usize, character: Character) {
        let old = self.ids.get(place).copied();
        self.insert(character);
        // Removing moves the last character into the gap.
        old.and_then(|old| self.remove(old));
    }

    pub(super) fn reserve(&mut self, more: usize) {
        self.characters.reserve_exact(more);
        self.ids.reserve_exact(more);
        self.places.reserve(more);
    }

    fn place(&self, id: CharacterId) -> Option<usize> {
        self.places.get(id.key).map(|&place| place as usize).filter(|&place| self.ids[place] == id)
    }

    pub(super) fn key(&self, id: CharacterId) -> Option<CharacterKey> {
        self.place(id).map(|_| id.key)
    }

    pub(super) fn at(&self, key: CharacterKey) -> &Character {
        &self.characters[self.places[key] as usize]
    }

    pub(super) fn at_mut(&mut self, key: CharacterKey) -> &mut Character {
        &mut self.characters[self.places[key] as usize]
    }

    /// Becomes a copy of `source`, but for its reloads. `copy` overwrites each character, which is the one that this
    /// graph had under the same id if there is one.
    pub(super) fn copy_from(&mut self, source: &Self, copy: impl Fn(&mut Character, &Character)) {
        if self.ids != source.ids {
            let mut own: Vec<_> = std::mem::take(&mut self.characters).into_iter().map(Some).collect();
            let kept = |(id, source): (_, &Character)| {
                self.place(id).and_then(|place| own[place].take()).unwrap_or_else(|| source.clone())
            };
            self.characters = source.iter().map(kept).collect();
            (self.ids, self.places) = (source.ids.clone(), source.places.clone());
        }
        self.characters.iter_mut().zip(&source.characters).for_each(|(own, source)| copy(own, source));
        if self.followers != source.followers {
            self.followers.clone_from(&source.followers);
        }
        self.stagger.copy_from(&source.stagger);
        (self.mode, self.paused, self.time_scale, self.next_seed) =
            (source.mode, source.paused, source.time_scale, source.next_seed);
    }

    /// Takes a character out, if it is here. Its followers go back to their own poses.
    pub fn remove(&mut self, id: CharacterId) -> Option<Character> {
        let place = self.place(id)?;
        self.part_from_others(id.key);
        self.places.remove(id.key);
        self.ids.swap_remove(place);
        if let Some(moved) = self.ids.get(place) {
            self.places[moved.key] = place as u32;
        }
        Some(self.characters.swap_remove(place))
    }

    /// A character, if it is here.
    pub fn get(&self, id: CharacterId) -> Option<&Character> {
        self.place(id).map(|place| &self.characters[place])
    }

    /// A character, if it is here.
    pub fn get_mut(&mut self, id: CharacterId) -> Option<&mut Character> {
        self.place(id).map(|place| &mut self.characters[place])
    }

    /// How many characters it holds.
    pub fn len(&self) -> usize {
        self.characters.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.characters.is_empty()
    }

    /// The ids of [`characters`](Self::characters), in the same order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = CharacterId> {
        self.ids.iter().copied()
    }

    /// Every character, in the order added; removing one moves the last into its place.
    pub fn characters(&self) -> &[Character] {
        &self.characters
    }

    /// Every character, to change.
    pub fn characters_mut(&mut self) -> &mut [Character] {
        &mut self.characters
    }

    /// Every character with its id, in that order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (CharacterId, &Character)> {
        self.ids().zip(self.characters())
    }

    /// Every character with its id, to change.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (CharacterId, &mut Character)> {
        self.ids.iter().copied().zip(&mut self.characters)
    }

    /// Who steps it.
    pub fn mode(&self) -> UpdateMode {
        self.mode
    }

    /// Changes who steps it. The results are the same in either mode.
    pub fn set_mode(&mut self, mode: UpdateMode) {
        self.mode = mode;
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// While it is paused, steps leave its characters as they are, with no events and no root motion.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// What each step's `dt` is multiplied by.
    pub fn time_scale(&self) -> f64 {
        self.time_scale
    }

    /// Sets what each step's `dt` is multiplied by. At 0, steps still take transitions and refresh the pose.
    ///
    /// # Errors
    /// If it is outside `0..=1000`.
    pub fn set_time_scale(&mut self, scale: f64) -> Result<()> {
        check_range("the time scale", scale, 0.0..=1000.0).map(|()| self.time_scale = scale)
    }
}

impl Index<CharacterId> for Graph {
    type Output = Character;

    #[track_caller]
    fn index(&self, id: CharacterId) -> &Character {
        self.get(id).expect("the character is in this graph")
    }
}

impl IndexMut<CharacterId> for Graph {
    #[track_caller]
    fn index_mut(&mut self, id: CharacterId) -> &mut Character {
        self.get_mut(id).expect("the character is in this graph")
    }
}
