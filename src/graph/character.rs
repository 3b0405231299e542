//! One animated character: making it, and setting its parameters.

use std::fmt;
use std::sync::Arc;

use super::calm::Calm;
use super::compile::Library;
use super::def::GraphDef;
use super::detail::Shown;
use super::lod::Lod;
use super::record::{Input, Recorder};
use super::tree::{NodeId, Tree};
use crate::base::error::Result;
use crate::clip::{Clip, ClipSet};
use crate::def::NodeDef;
use crate::job::Jobs;
use crate::math::{JointMatrix, prefetch, unit_random};
use crate::node::step::Command;
use crate::node::{Focus, NodeKey};
use crate::param::{Param, ParamDef, ParamRef, ParamTable, ParamType, ParamValue, ParamValues, SlotSet, Trigger};
use crate::play::event::{Event, RootMotion};
use crate::reserved::Reserved;
use crate::rig::Rig;

/// One character's nodes, parameters and pose. It can be stepped alone, kept in a [`Graph`](crate::Graph), or kept in
/// the host's own storage.
///
/// What the host sets counts from the first instant of the next step. A call that returns an error has changed
/// nothing. A clone holds all that later steps depend on, and gives the same bits from the same inputs.
#[derive(Clone)]
// What a calm step touches comes first, in few cache lines.
#[repr(C)]
pub struct Character {
    pub(super) rig: Rig,
    pub(super) matrices: Box<[JointMatrix]>,
    pub(super) floats: Box<[f32]>,
    pub(super) jobs: Jobs,
    pub(super) shown: Shown,
    pub(super) lod: Lod,
    pub(super) recorder: Recorder,
    pub(super) root_motion: RootMotion,

    /// The nodes have been edited since the last step, and cannot be posed as they are.
    pub(super) edited: bool,
    /// An `in_state` may have changed.
    pub(super) probes_stale: bool,
    /// What has changed that the next step's first instant has to look at.
    pub(super) changed: SlotSet,
    pub(super) reported: usize,
    pub(super) seed: u64,
    pub(super) calm: Calm,
    /// Seconds from the nodes' clocks until something is due.
    pub(super) due: f64,
    pub(super) focus: Focus,
    pub(super) table: Arc<ParamTable>,
    pub(super) params: ParamValues,
    pub(super) commands: Reserved<(NodeKey, Command)>,
    /// The last step's events, and after those, any that edits have caused since.
    pub(super) events: Reserved<Event>,
    pub(super) tree: Tree,
    pub(super) library: Arc<Library>,
    pub(super) plays: u64,
}

impl Character {
    pub(super) fn assemble(library: Arc<Library>, table: Arc<ParamTable>, tree: Tree, jobs: Jobs) -> Self {
        let rig = library.clips.rig().clone();
        let mut character = Self {
            matrices: rig.rest_matrices().into(),
            floats: rig.raw_channels().iter().map(|channel| channel.rest).collect(),
            params: ParamValues::new(&table),
            commands: Reserved::new(0),
            events: Reserved::new(0),
            reported: 0,
            root_motion: RootMotion::default(),
            seed: 0,
            plays: 0,
            due: 0.0,
            calm: Calm::default(),
            changed: SlotSet::ALL,
            focus: Focus::default(),
            edited: true,
            probes_stale: true,
            lod: Lod::default(),
            shown: Shown::default(),
            recorder: Recorder::default(),
            rig,
            library,
            table,
            tree,
            jobs,
        };
        character.set_seed(0);
        character.make_room_for(character.tree.root.key);
        character
    }

    /// Starts to fetch what a calm step touches.
    #[inline]
    pub(crate) fn prefetch(&self) {
        (0..std::mem::offset_of!(Self, due))
            .step_by(64)
            .for_each(|offset| prefetch::line(std::ptr::from_ref(self).addr() + offset));
    }

    /// Starts to fetch what its next step touches besides, if that is not a calm one.
    #[inline]
    pub(crate) fn prefetch_nodes(&self) {
        if !self.changed.is_empty() || !self.calm.is_plain {
            prefetch::lines(std::slice::from_ref(self));
            prefetch::line(self.params.slots().as_ptr().addr());
            self.focus.prefetch(&self.tree.root);
        }
    }

    /// Has the next step look at every running node. Whatever changes the tree's shape calls this.
    #[inline]
    pub(super) fn stir(&mut self) {
        (self.changed, self.focus) = (SlotSet::ALL, Focus::default());
    }

    /// Sets aside room for what these nodes are likely to be asked, and to report, in one step.
    pub(super) fn make_room_for(&mut self, top: NodeKey) {
        let (mut commands, mut events) = (0, 0);
        self.tree.node(top).walk(&mut |node| {
            let (own_commands, own_events) = node.traffic();
            (commands, events) = (commands + own_commands, events + own_events);
        });
        self.commands.make_room_for(commands.min(4));
        self.events.make_room_for(events.min(24));
    }

    /// A new character, in the rest pose until its first step. Its seed is 0.
    pub fn new(def: &GraphDef) -> Self {
        def.0.template.clone()
    }

    /// A new character with this [seed](Self::set_seed). Give each of a crowd its own.
    pub fn with_seed(def: &GraphDef, seed: u64) -> Self {
        let mut character = Self::new(def);
        character.set_seed(seed);
        character
    }

    /// A character that loops one clip, with no graph to write.
    ///
    /// ```
    /// # use playgraph::{Character, Model};
    /// let model = Model::load("assets/mannequin.glb")?;
    /// let mut character = Character::looping(&model.clip("walk")?);
    /// character.step(1.0 / 60.0)?;
    /// # Ok::<(), playgraph::Error>(())
    /// ```
    pub fn looping(clip: &Clip) -> Self {
        let def = GraphDef::builder(clip.rig()).build(NodeDef::looping(clip));
        Self::new(&def.expect("a clip fits its own rig"))
    }

    /// Chooses the value of `seed` in expressions, and the draws of random nodes.
    pub fn set_seed(&mut self, seed: u64) {
        self.record(Some(Input::Seed(seed)));
        self.seed = seed;
        self.params.set_seed(seed);
        self.stir();
    }

    /// What [`set_seed`](Self::set_seed) was last given.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The value of `seed` in its expressions: a number in `0..1` that its seed chooses.
    pub fn seed_fraction(&self) -> f32 {
        unit_random(self.seed)
    }

    /// Its rig.
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// The clips that it knows by name.
    pub fn clips(&self) -> &ClipSet {
        &self.library.clips
    }

    /// A handle to a state machine, slots or other named node.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn node(&self, name: &str) -> Result<NodeId> {
        Ok(self.tree.id(self.tree.key(name.into())?))
    }

    /// The node whose pose is the character's.
    pub fn root(&self) -> NodeId {
        self.tree.id(self.tree.root.key)
    }

    /// A handle to a parameter.
    ///
    /// # Errors
    /// If there is none of that name and type.
    pub fn param<T: ParamType>(&self, name: &str) -> Result<Param<T>> {
        self.table.handle(name)
    }

    /// Its parameters, in the order declared.
    pub fn params(&self) -> impl Iterator<Item = (&str, ParamDef)> {
        self.table.entries().iter().map(|entry| (&*entry.name, entry.def))
    }

    /// Whether a parameter follows an expression, and so cannot be set.
    ///
    /// # Errors
    /// If there is no such float.
    pub fn follows_expression<'a>(&self, param: impl Into<ParamRef<'a, f32>>) -> Result<bool> {
        Ok(self.table.resolve(param.into())?.follows)
    }

    /// Sets a parameter, given by handle or name. A damped one starts to move toward the value.
    ///
    /// # Errors
    /// If there is no such parameter of this type, or the value is not finite.
    #[inline]
    pub fn set<'a, T: ParamValue>(&mut self, param: impl Into<ParamRef<'a, T>>, value: T) -> Result<()> {
        self.assign(param.into(), value, false)
    }

    /// Sets a float at once, even if it is damped.
    ///
    /// # Errors
    /// As for [`set`](Self::set).
    pub fn set_undamped<'a>(&mut self, param: impl Into<ParamRef<'a, f32>>, value: f32) -> Result<()> {
        self.assign(param.into(), value, true)
    }

    #[inline]
    fn assign<T: ParamValue>(&mut self, param: ParamRef<T>, value: T, undamped: bool) -> Result<()> {
        let (entry, numbers) = (self.table.resolve(param)?, value.to_numbers());
        let changed = self.params.set(entry, value, undamped)?;
        if !changed.is_empty() {
            let (slot, count) = (entry.slot, if matches!(entry.def, ParamDef::Vec3(..)) { 3 } else { 1 });
            self.changed |= changed & self.table.of_logic;
            // Setting twice does no harm, so a copy of the character that this may note can already have the value.
            self.note(|own| {
                let name = own.table.entry_at(slot)?.name.to_string();
                Some(match undamped {
                    true => Input::SetUndamped(name, numbers[0] as f32),
                    false => Input::Set(name, numbers[..count].to_vec()),
                })
            });
        }
        Ok(())
    }

    /// A parameter's value; for a damped one, where it has got to.
    ///
    /// # Errors
    /// If there is no such parameter of this type.
    pub fn get<'a, T: ParamValue>(&self, param: impl Into<ParamRef<'a, T>>) -> Result<T> {
        Ok(self.params.get(self.table.resolve(param.into())?))
    }

    /// What a float is moving toward: the value last set or, if it follows an expression, that one's value.
    ///
    /// # Errors
    /// If there is no such float.
    pub fn goal<'a>(&self, param: impl Into<ParamRef<'a, f32>>) -> Result<f32> {
        Ok(self.params.goal(&self.table, self.table.resolve(param.into())?) as f32)
    }

    /// Fires a `Trigger` or `Buffered` parameter.
    ///
    /// # Errors
    /// If there is no such trigger.
    pub fn fire<'a>(&mut self, trigger: impl Into<ParamRef<'a, Trigger>>) -> Result<()> {
        let entry = self.table.resolve(trigger.into())?;
        let slot = entry.slot;
        self.params.fire(entry);
        self.stir();
        self.note(|own| Some(Input::Fire(own.table.slot_name(slot))));
        Ok(())
    }
}

impl fmt::Debug for Character {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let states: Vec<_> = self.states().collect();
        f.debug_struct("Character").field("rig", &self.rig).field("states", &states).finish_non_exhaustive()
    }
}
