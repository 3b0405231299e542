//! All of a character's logic that changes as it runs.

use super::notes::Notes;
use super::{Kind, NodeIndex, Pools, Record, Room, Run, State, Tables, Tree};
use crate::base::checksum::Checksum;
use crate::clip::Clip;
use crate::job::{JobEnv, JobKey, Jobs};
use crate::math::prefetch;
use crate::param::{CellSet, ParamValues};
use crate::play::event::{Event, PlayId};
use crate::play::fade::Fade;
use crate::play::play_options::PlayOptions;

/// A character has this many idle nodes' jobs cloned, and notes set aside, before it needs them.
const SET_ASIDE: usize = 8;

/// What the host has asked of a node since the last step.
#[derive(Clone, Debug)]
pub(crate) enum Command {
    Play { id: PlayId, clip: Clip, options: PlayOptions },
    Stop { fade: Option<Fade> },
    Enter { state: NodeIndex, fade: Fade },
}

/// The state of one character. It borrows from its graph's pools, so its owner calls
/// [`release`](Self::release) before dropping it.
pub(crate) struct Instance {
    pub params: ParamValues,
    pub run: Run,
    /// The parameters that have changed since the last step.
    pub changed: CellSet,
    /// Something other than a parameter has changed, so the next step begins with an instant. Setting this when
    /// nothing has changed costs time and changes no bit.
    pub is_dirty: bool,
    /// It has memory set aside, so that an ordinary step does not have to allocate.
    pub sets_aside: bool,
    pub seed: u64,
    pub jobs: Jobs,
    /// The last step's events and, after those, any that edits have caused since.
    pub events: Vec<Event>,
    pub commands: Vec<(NodeIndex, Command)>,
}

impl Instance {
    /// One whose root is waiting to start.
    pub fn new(tables: &Tables, sets_aside: bool) -> Self {
        let (pools, mut jobs, mut notes, mut idle_jobs) = (&tables.pools, Jobs::default(), 0, 0);
        for index in tables.downward(tables.root).filter(|_| sets_aside) {
            match &tables[index].kind {
                Kind::Job(job) => {
                    notes += if job.steers { SET_ASIDE } else { 0 };
                    let is_idle = !starts_with_root(tables, index);
                    idle_jobs += usize::from(is_idle);
                    if !is_idle || idle_jobs <= SET_ASIDE {
                        jobs.adopt(index.job_key(), &job.prototype);
                    }
                }
                kind => {
                    let keeps_time = tables[index].is_known && matches!(kind, Kind::Clip(_));
                    notes += usize::from(keeps_time || matches!(kind, Kind::Chooser(_)) && kind.has_weights());
                }
            }
        }
        let (records, events) =
            if sets_aside { (pools.records.list(), pools.events.list()) } else { Default::default() };
        let mut run = Run::empty(records, Notes::with_capacity(notes.min(SET_ASIDE)));
        run.root = run.add(Record::waiting(tables.root), pools);
        let mut params = ParamValues::new(&tables.params);
        params.set_seed(0);
        Self {
            params,
            run,
            changed: CellSet::NONE,
            is_dirty: true,
            sets_aside,
            seed: 0,
            jobs,
            events,
            commands: Vec::new(),
        }
    }

    pub fn duplicate(&self, pools: &Pools) -> Self {
        let mut run = Run::empty(pools.records.list(), Notes::default());
        run.copy_from(&self.run, pools);
        let mut events = if self.sets_aside { pools.events.list() } else { Vec::new() };
        pools.events.copy(&mut events, &self.events);
        let mut commands = Vec::new();
        pools.commands.copy(&mut commands, &self.commands);
        Self { params: self.params.clone(), run, jobs: self.jobs.clone(), events, commands, ..*self }
    }

    /// Becomes a copy of one that borrows from the same pools, reusing its memory.
    #[inline]
    pub fn copy_from(&mut self, source: &Self, pools: &Pools) {
        let Self { params, run, changed, is_dirty, sets_aside, seed, jobs, events, commands } = source;
        self.params.copy_from(params);
        self.run.copy_from(run, pools);
        (self.changed, self.is_dirty, self.sets_aside, self.seed) = (*changed, *is_dirty, *sets_aside, *seed);
        self.jobs.copy_from(jobs);
        pools.events.copy(&mut self.events, events);
        pools.commands.copy(&mut self.commands, commands);
    }

    /// Gives back all that it has borrowed. It can then only be dropped.
    pub fn release(&mut self, pools: &Pools) {
        self.run.release(pools);
        pools.events.release(&mut self.events);
        pools.commands.release(&mut self.commands);
    }

    #[inline(always)]
    pub fn tree<'a>(&'a self, tables: &'a Tables) -> Tree<'a> {
        Tree { tables, run: &self.run }
    }

    /// Its tree and its jobs at once, with what those can read, for posing.
    #[inline(always)]
    pub fn for_posing<'a>(&'a mut self, tables: &'a Tables, dt: f64) -> (Tree<'a>, &'a mut Jobs, JobEnv<'a>) {
        if self.is_dirty && tables.params.jobs_read_probes {
            self.refresh_probes(tables);
        }
        let env = JobEnv { rig: &tables.rig, table: &tables.params, params: &self.params, dt };
        (Tree { tables, run: &self.run }, &mut self.jobs, env)
    }

    /// Starts to fetch the memory that a step reads through it.
    #[inline]
    pub fn prefetch(&self) {
        prefetch::lines(self.params.cells());
        prefetch::lines(&self.run.records[..self.run.records.len().min(32)]);
    }

    /// The jobs of the nodes that are running.
    pub fn running_jobs(&self) -> impl Iterator<Item = JobKey> {
        self.run
            .records
            .iter()
            .filter(|record| matches!(record.state, State::Job(_)))
            .map(|record| record.node.job_key())
    }

    /// Takes the states of the jobs of an instance whose tables have the same nodes.
    pub fn inherit_jobs(&mut self, tables: &Tables, (old, old_tables): (&mut Self, &Tables)) {
        for node in tables.downward(tables.root) {
            let is_same = old_tables.nodes.get(node.get()).is_some_and(|old| old.stamp == tables[node].stamp);
            if let (Kind::Job(job), true) = (&tables[node].kind, is_same) {
                self.jobs.inherit((node.job_key(), &job.prototype), &mut old.jobs);
            }
        }
    }

    /// Sets aside what a subtree that has been added will need.
    pub fn make_room_for(&mut self, tables: &Tables, top: NodeIndex) {
        let room = Room::of(tables, top);
        let records = self.run.records.len() + room.records;
        tables.pools.records.make_room(&mut self.run.records, records);
        tables.pools.events.make_room(&mut self.events, room.events.min(24));
        for node in tables.downward(top) {
            if let Kind::Job(job) = &tables[node].kind {
                self.jobs.adopt(node.job_key(), &job.prototype);
            }
        }
    }

    /// Adds all that is the same on every machine that has had the same inputs, at any level of detail.
    pub fn add_to(&self, tables: &Tables, sum: &mut Checksum) {
        let Self { params, run, seed, jobs, commands, events: _, changed: _, is_dirty: _, sets_aside: _ } = self;
        sum.word(*seed);
        params.add_to(&tables.params, sum);
        run.add_to(sum);
        jobs.add_to(&tables.params, params, sum);
        for (node, command) in commands {
            sum.word(node.0);
            match command {
                Command::Play { clip, options, .. } => {
                    sum.text(clip.name());
                    options.add_to(sum);
                }
                Command::Stop { fade } => fade.iter().for_each(|fade| fade.add_to(sum)),
                Command::Enter { state, fade } => {
                    sum.word(state.0);
                    fade.add_to(sum);
                }
            }
        }
    }
}

/// Whether a node runs in a new character's first step, unless a choice falls otherwise.
fn starts_with_root(tables: &Tables, index: NodeIndex) -> bool {
    tables.upward(index).all(|index| {
        let first = tables[index].parent.and_then(|parent| tables[parent].kind.first_choice());
        first.is_none_or(|first| first == usize::from(tables[index].place))
    })
}
