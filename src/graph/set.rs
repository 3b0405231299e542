//! A set of characters that are stepped together.

use std::ops::{Index, IndexMut};

use slotmap::DenseSlotMap;

use super::character::Character;
use super::def::GraphDef;
use super::lod::{PoseRate, Stagger};
use super::tree::Batch;
use crate::base::error::{Error, Result, check_range};
use crate::state::Assign;

slotmap::new_key_type! {
    struct CharacterKey;
}

/// A character in one [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CharacterId {
    key: CharacterKey,
    batch: Batch,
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
    characters: DenseSlotMap<CharacterKey, Character>,
    batches: slotmap::SecondaryMap<CharacterKey, Batch>,
    /// For each follower, its leader and the rate that it had.
    leaders: slotmap::SecondaryMap<CharacterKey, (CharacterId, PoseRate)>,
    mode: UpdateMode,
    paused: bool,
    time_scale: f64,
    pub(crate) next_seed: u64,
    pub(crate) stagger: Stagger,
}

impl Default for Graph {
    fn default() -> Self {
        let (characters, batches, leaders, mode, stagger) = Default::default();
        Self { characters, batches, leaders, mode, paused: false, time_scale: 1.0, next_seed: 0, stagger }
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
        // Many graphs hold one character, and a list would make room for four.
        if self.characters.capacity() == 0 {
            self.characters = DenseSlotMap::with_capacity_and_key(1);
        }
        let id = CharacterId { key: self.characters.insert(character), batch: Batch::new() };
        self.batches.insert(id.key, id.batch);
        id
    }

    fn key(&self, id: CharacterId) -> Option<CharacterKey> {
        (self.batches.get(id.key) == Some(&id.batch)).then_some(id.key)
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        if !self.ids().eq(source.ids()) {
            return self.clone_from(source);
        }
        self.characters_mut().iter_mut().zip(source.characters()).for_each(|(own, source)| own.restore_from(source));
        if self.leaders != source.leaders {
            self.leaders.clone_from(&source.leaders);
        }
        self.stagger.assign(&source.stagger);
        (self.mode, self.paused, self.time_scale, self.next_seed) =
            (source.mode, source.paused, source.time_scale, source.next_seed);
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.characters.reserve(more);
        self.batches.set_capacity(self.characters.len() + more);
    }

    /// Has a character show another's pose, through [`shown`](Self::shown), and never be posed itself. Its own states,
    /// events and root motion go on. With no leader, it goes back to its own rate.
    ///
    /// # Errors
    /// If either is not here, their rigs differ, or the leader follows this one, even through others.
    pub fn set_leader(&mut self, follower: CharacterId, leader: Option<CharacterId>) -> Result<()> {
        let find = |id| self.get(id).ok_or_else(|| Error::handle("the character is not in this graph"));
        let (rig, rate) = find(follower).map(|own| (own.rig(), own.pose_rate()))?;
        let rate = self.leaders.get(follower.key).map_or(rate, |&(_, rate)| rate);
        let Some(leader) = leader else {
            self.leaders.remove(follower.key);
            return self[follower].set_pose_rate(rate);
        };
        if !find(leader)?.rig().accepts(rig) {
            return Err(Error::invalid("the leader has another rig"));
        } else if self.leaders_of(leader).any(|id| id == follower) {
            return Err(Error::invalid("the character would follow itself"));
        }
        self.leaders.insert(follower.key, (leader, rate));
        self[follower].set_pose_rate(PoseRate::Never)
    }

    fn leaders_of(&self, id: CharacterId) -> impl Iterator<Item = CharacterId> {
        std::iter::successors(Some(id), |id| Some(self.leaders.get(id.key)?.0))
    }

    /// The character whose pose this one shows: its leader's leader, or itself. None if it is not here.
    pub fn shown(&self, id: CharacterId) -> Option<&Character> {
        self.get(id).and(self.get(self.leaders_of(id).last()?))
    }

    /// Takes a character out, if it is here. Its followers go back to their own poses.
    pub fn remove(&mut self, id: CharacterId) -> Option<Character> {
        self.set_leader(id, None).ok()?;
        if !self.leaders.is_empty() {
            let followers = self.leaders.iter().filter(|(_, (leader, _))| *leader == id);
            let followers: Vec<_> = followers.map(|(key, _)| CharacterId { key, batch: self.batches[key] }).collect();
            followers.into_iter().try_for_each(|follower| self.set_leader(follower, None)).ok()?;
        }

        self.batches.remove(self.key(id)?);
        self.characters.remove(id.key)
    }

    /// A character, if it is here.
    pub fn get(&self, id: CharacterId) -> Option<&Character> {
        self.characters.get(self.key(id)?)
    }

    /// A character, if it is here.
    pub fn get_mut(&mut self, id: CharacterId) -> Option<&mut Character> {
        self.characters.get_mut(self.key(id)?)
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
        self.characters.keys_as_slice().iter().map(|&key| CharacterId { key, batch: self.batches[key] })
    }

    /// Every character, in the order added; removing one moves the last into its place.
    pub fn characters(&self) -> &[Character] {
        self.characters.values_as_slice()
    }

    /// Every character, to change.
    pub fn characters_mut(&mut self) -> &mut [Character] {
        self.characters.values_as_mut_slice()
    }

    /// Every character with its id, in that order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (CharacterId, &Character)> {
        self.ids().zip(self.characters())
    }

    /// The same, to change.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (CharacterId, &mut Character)> {
        let (batches, (keys, characters)) = (&self.batches, self.characters.as_mut_slices());
        keys.iter().map(|&key| CharacterId { key, batch: batches[key] }).zip(characters)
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
