//! One animated character. This file has its making and its parameters; the others add the rest of its methods.

mod channels;
mod control;
mod detail;
mod edit;
mod edit_machine;
mod kinematics;
mod local_pose;
mod lod;
mod logic;
mod output;
mod plays;
mod posing;
mod recorder;
mod reload;
mod saving;
mod smoothing;
mod snapshot;
mod stepping;

use std::fmt;

use glam::Vec3;

use crate::base::error::Result;
use crate::base::stamp::Stamp;
use crate::clip::{Clip, ClipSet};
use crate::def::NodeDef;
use crate::math::{JointMatrix, prefetch, unit_random};
use crate::node::{NodeIndex, Tables};
use crate::param::{Entry, Param, ParamDef, ParamRef, ParamType, ParamValue, Trigger};
use crate::play::event::RootMotion;
use crate::program::{GraphDef, NodeId, NodeRef};
use crate::rig::Rig;

pub use control::{MachineStatus, PlayStatus};
pub use detail::Output;
use detail::Shown;
pub use kinematics::JointVelocity;
pub use local_pose::LocalPose;
use lod::Lod;
pub use lod::PoseRate;
pub(crate) use lod::{FULL_PRESSURE, Stagger};
use logic::Logic;
pub use output::ClipWeight;
pub(crate) use posing::{Company, pose_group};
use recorder::Recorder;
pub(crate) use recorder::{Address, Input, Tape};
pub(crate) use saving::{Loading, Saved};
use smoothing::Smoothing;
pub use snapshot::Snapshot;
pub(crate) use stepping::check_dt;

/// One character's nodes, parameters and pose. It can be stepped alone, kept in a [`Graph`](crate::Graph), or kept in
/// the host's own storage.
///
/// What the host sets counts from the first instant of the next step. A call that returns an error has changed
/// nothing. A clone holds all that later steps depend on, and gives the same bits from the same inputs.
#[derive(Clone)]
#[repr(C)] // What every step touches comes first, and stays together.
pub struct Character {
    pub(crate) logic: Logic,
    matrices: Box<[JointMatrix]>,
    floats: Box<[f32]>,
    shown: Shown,
    smoothing: Smoothing,
    pub(crate) lod: Lod,
    recorder: Recorder,
    root_motion: RootMotion,
    /// How many of its events are the last step's. The others have been caused by edits since.
    reported: u32,
    /// Nodes have been added, restarted or reweighted since the last step, and cannot be posed as they are.
    is_edited: bool,
    /// How many plays it has been asked for.
    plays: u64,
    /// What it was made from, or last reloaded with.
    def: GraphDef,
    /// When its graph last reloaded it.
    reloaded_for_good: Stamp,
}

impl Character {
    /// Starts to fetch the character itself.
    #[inline]
    pub(crate) fn prefetch(&self) {
        prefetch::lines(std::slice::from_ref(self));
    }

    #[inline(always)]
    pub(crate) fn tables(&self) -> &Tables {
        self.logic.tables()
    }

    pub(crate) fn def(&self) -> &GraphDef {
        &self.def
    }

    #[inline]
    fn find(&self, node: NodeRef) -> Result<NodeIndex> {
        node.find(self.tables(), &self.def)
    }

    /// A new character, in the rest pose until its first step. Its seed is 0.
    pub fn new(def: &GraphDef) -> Self {
        let (rig, (program, template)) = (def.rig(), def.template());
        Self {
            logic: Logic::new(program, template),
            matrices: rig.rest_matrices().into(),
            floats: rig.raw_channels().iter().map(|channel| channel.rest).collect(),
            shown: Shown::default(),
            smoothing: Smoothing::default(),
            lod: Lod::default(),
            recorder: Recorder::default(),
            root_motion: RootMotion::default(),
            reported: 0,
            is_edited: true,
            plays: 0,
            def: def.clone(),
            reloaded_for_good: Stamp::NEVER,
        }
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
        let instance = &mut self.logic.instance;
        instance.params.set_seed(seed);
        (instance.seed, instance.is_dirty) = (seed, true);
    }

    /// What [`set_seed`](Self::set_seed) was last given.
    pub fn seed(&self) -> u64 {
        self.logic.instance.seed
    }

    /// The value of `seed` in its expressions: a number in `0..1` that its seed chooses.
    pub fn seed_fraction(&self) -> f32 {
        unit_random(self.seed())
    }

    /// Its rig.
    pub fn rig(&self) -> &Rig {
        &self.tables().rig
    }

    /// The clips that it knows by name.
    pub fn clips(&self) -> &ClipSet {
        self.def.clips()
    }

    /// A handle to a state machine, slots or other named node.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn node(&self, name: &str) -> Result<NodeId> {
        Ok(NodeId::of(self.tables(), self.find(name.into())?))
    }

    /// The node whose pose is the character's.
    pub fn root(&self) -> NodeId {
        NodeId::of(self.tables(), self.tables().root)
    }

    /// A handle to a parameter.
    ///
    /// # Errors
    /// If there is none of that name and type.
    pub fn param<T: ParamType>(&self, name: &str) -> Result<Param<T>> {
        self.tables().params.handle(name)
    }

    /// Its parameters, in the order declared.
    pub fn params(&self) -> impl Iterator<Item = (&str, ParamDef)> {
        self.tables().params.entries().iter().map(|entry| (&*entry.name, entry.def))
    }

    /// Whether a parameter follows an expression, and so cannot be set.
    ///
    /// # Errors
    /// If there is no such float.
    pub fn follows_expression<'a>(&self, param: impl Into<ParamRef<'a, f32>>) -> Result<bool> {
        Ok(self.tables().params.resolve(param.into())?.follows)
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

    /// Sets a vector at once, even if it is damped.
    ///
    /// # Errors
    /// As for [`set`](Self::set).
    pub fn set_undamped_vec3<'a>(&mut self, param: impl Into<ParamRef<'a, Vec3>>, value: Vec3) -> Result<()> {
        self.assign(param.into(), value, true)
    }

    #[inline(always)]
    fn assign<T: ParamValue>(&mut self, param: ParamRef<T>, value: T, undamped: bool) -> Result<()> {
        let Logic { program, instance } = &mut self.logic;
        let entry = program.tables.params.resolve(param)?;
        let changed = instance.params.set(entry, value, undamped)?;
        instance.changed |= changed;
        if !changed.is_empty() {
            let (cell, numbers) = (entry.cell, value.to_numbers());
            // Setting twice does no harm, so a copy of the character that this may note can already have the value.
            self.note(move |own| {
                let Entry { name, def, .. } = own.tables().params.entry_at(cell)?;
                let count = if def.is_vector() { 3 } else { 1 };
                Some(match undamped {
                    true if def.is_vector() => {
                        Input::SetUndampedVec3(name.to_string(), numbers.map(|axis| axis as f32))
                    }
                    true => Input::SetUndamped(name.to_string(), numbers[0] as f32),
                    false => Input::Set(name.to_string(), numbers[..count].to_vec()),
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
        Ok(self.logic.instance.params.get(self.tables().params.resolve(param.into())?))
    }

    /// What a float is moving toward: the value last set or, if it follows an expression, that one's value.
    ///
    /// # Errors
    /// If there is no such float.
    pub fn goal<'a>(&self, param: impl Into<ParamRef<'a, f32>>) -> Result<f32> {
        Ok(self.logic.instance.params.goal(&self.tables().params, self.tables().params.resolve(param.into())?) as f32)
    }

    /// Fires a `Trigger` or `Buffered` parameter.
    ///
    /// # Errors
    /// If there is no such trigger.
    pub fn fire<'a>(&mut self, trigger: impl Into<ParamRef<'a, Trigger>>) -> Result<()> {
        let Logic { program, instance } = &mut self.logic;
        let entry = program.tables.params.resolve(trigger.into())?;
        let cell = entry.cell;
        instance.params.fire(entry);
        instance.is_dirty = true;
        self.note(|own| Some(Input::Fire(own.tables().params.cell_name(cell))));
        Ok(())
    }
}

impl fmt::Debug for Character {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let states: Vec<_> = self.states().collect();
        f.debug_struct("Character").field("rig", self.rig()).field("states", &states).finish_non_exhaustive()
    }
}
