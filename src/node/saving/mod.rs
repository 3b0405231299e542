//! A character's logic as bytes. `docs/state-format.md` has the layout.
//!
//! Only the running nodes are written, in tree order. Their weights and rates are left out if the state is *settled*,
//! which means that nothing has changed since the last step: resolving the nodes then gives the same bits again. Bytes
//! are read into scratch memory and checked against the tables, and only then does the character change.

mod constants;
mod edits;
mod finder;
mod outline;
mod patched;
mod reading;
mod restorer;
mod sketch;
mod writing;

use super::{Behaviour, Command, Flags, Flow, Instance, Kind, NodeIndex, Pools, Record, RecordId, Run, State, Tables};
use super::{Workspace, of_kind};
use crate::base::coder::{Coder, Reader, Writer};
use crate::base::error::{Error, Result};
use crate::base::form::StateForm;
use crate::base::limits::{Limit, Limits};
use crate::clip::ClipSet;
use crate::job::{JobKey, JobPrototype, SavedJob};
use crate::param::{CellSet, ParamValues};
use crate::play::event::Event;
use crate::play::motion::Motion;

pub(super) use constants::JobSource;
pub(crate) use edits::{read_edits, write_edits};
pub(crate) use finder::{Finder, Shelf};
pub(crate) use outline::outline;
pub(crate) use patched::carry_over;
use reading::{Against, read_nodes};
pub(crate) use sketch::write_sketch;
pub(crate) use writing::write_poses;

/// The most commands that may be waiting for a step, which looks through them all for each node.
const MOST_COMMANDS: usize = 1024;

/// What follows the tree in the block of nodes, in the order of their numbers there.
#[derive(Clone, Copy, PartialEq)]
enum Item {
    Note,
    Command,
    Event,
    Loose,
}

const ITEMS: [Item; 4] = [Item::Note, Item::Command, Item::Event, Item::Loose];

/// What follows the inputs of a node that fades, likewise.
#[derive(Clone, Copy, PartialEq)]
enum Extra {
    End,
    Play,
    Still,
    Inertia,
}

const EXTRAS: [Extra; 4] = [Extra::End, Extra::Play, Extra::Still, Extra::Inertia];

/// The blocks of one character's saved state that hold its instance.
#[derive(Clone)]
pub(crate) struct Blocks<'a> {
    pub form: StateForm,
    pub seed: u64,
    pub params: Reader<'a>,
    pub nodes: Reader<'a>,
    pub jobs: Reader<'a>,
    /// The captured poses, if the form has them and they are for this rig.
    pub poses: Option<Reader<'a>>,
}

/// What one load may still set up, so that a few bytes cannot ask for all memory.
pub(crate) struct Allowance {
    limit: Limit,
    spent: usize,
}

impl Allowance {
    pub fn new(limits: &Limits) -> Self {
        Self { limit: limits.on_decoded(), spent: 0 }
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        self.limit.check(self.spent, "loading it would take too many bytes")
    }
}

/// Scratch memory: an instance's lists as they are read. It is empty between loads.
#[derive(Default)]
pub(crate) struct Staged {
    cells: Vec<f64>,
    run: Run,
    events: Vec<Event>,
    commands: Vec<(NodeIndex, Command)>,
    /// For a job's hook to write to.
    job_bytes: Vec<u8>,
}

impl Staged {
    fn clear(&mut self, pools: &Pools) {
        self.run.clear(pools);
        self.events.clear();
        self.commands.clear();
    }
}

impl Record {
    /// Its place in its parent's fade, and the velocity that is noted for it.
    fn code_role(self, velocity: Option<Motion>, joints: usize, coder: &mut impl Coder) -> (Self, Option<Motion>) {
        let (flags, is_new) = (self.flags, self.weight == 1.0 && self.age == 0);
        let [is_incoming, is_outgoing, is_new, moves] =
            coder.flags([flags.has(Flags::INCOMING), flags.has(Flags::OUTGOING), is_new, velocity.is_some()]);
        coder.require(!(is_incoming && is_outgoing), "a part fades both in and out");
        let mut record = self;
        record.flags.set(Flags::INCOMING, is_incoming);
        record.flags.set(Flags::OUTGOING, is_outgoing);
        if !is_new {
            record.weight = coder.number("a part's share", self.weight, 0.0..=2.0);
            record.age = coder.index("a part's age", self.age.into(), 256) as u8;
        }
        (record, moves.then(|| velocity.unwrap_or_default().code(joints, coder)))
    }

    /// What a parent that runs all its inputs gives the one at `place`.
    fn code_share(mut self, parent: &Kind, place: usize, coder: &mut impl Coder) -> Self {
        self.weight = coder.derived("an input's share", self.weight, -1.0..=101.0);
        if let (Kind::Blend(blend), false) = (parent, coder.is_settled()) {
            let [is_in_step, speaks] = coder.flags([self.flags.has(Flags::IN_STEP), self.flags.has(Flags::SPEAKS)]);
            self.flags.set(Flags::IN_STEP, is_in_step && blend.can_keep_step[place]);
            self.flags.set(Flags::SPEAKS, speaks);
        }
        self
    }
}

impl State {
    /// The state of a node of this kind. One that is waiting to start cannot be settled.
    fn code(self, kind: &Kind, coder: &mut impl Coder) -> Self {
        let waiting = if let Self::Waiting(waiting) = self { Some(waiting) } else { None };
        if !coder.is_settled() && coder.flags([waiting.is_some()]) == [true] {
            let waiting = waiting.unwrap_or_default().code(coder);
            coder.require(
                waiting.resumed.is_none() || matches!(kind, Kind::Blend(_)),
                "only a blend waits with a phase",
            );
            return Self::Waiting(waiting);
        }
        of_kind!(kind, node => node.code(self, coder))
    }
}

impl Tables {
    fn prototype(&self, key: JobKey) -> Option<&std::sync::Arc<JobPrototype>> {
        if let Kind::Job(job) = &self.nodes.get(usize::from(key.0))?.kind { Some(&job.prototype) } else { None }
    }

    /// Says which job an error is about.
    fn in_job(&self, key: JobKey, error: Error) -> Error {
        let type_name = self.prototype(key).map_or("?", |prototype| prototype.name);
        match &self.nodes[usize::from(key.0)].name {
            Some(name) => error.context(format_args!("job `{name}`, a `{type_name}`")),
            None => error.context(format_args!("job `{type_name}`")),
        }
    }
}

impl Instance {
    /// Whether resolving its nodes again would give the weights and rates that they have.
    pub fn is_settled(&self, tables: &Tables) -> bool {
        // Probes that move are answered from the weights, which therefore cannot be worked out from them.
        !self.is_dirty && !tables.params.has_moving_probes && !self.run.reads.meets(self.changed)
    }

    /// Writes the blocks of its parameters, nodes and jobs. The first `reported` events are past, and are left out.
    pub fn save(
        &self,
        (tables, clips): (&Tables, &ClipSet),
        form: StateForm,
        reported: usize,
        workspace: &mut Workspace,
        writer: &mut Writer,
    ) {
        writer.block(|writer| self.params.save(&tables.params, writer));
        writer.block(|writer| writing::write_nodes(self, tables, clips, reported, writer));
        writer.block(|writer| {
            for key in self.jobs.saved(form) {
                if let Err(error) = self.jobs.save(key, form, &mut workspace.staged.job_bytes, writer) {
                    writer.fail(tables.in_job(key, error));
                }
            }
        });
    }

    /// Becomes what was saved with the same tables, or changes nothing. Unless it `commits`, it only checks.
    pub fn load(
        &mut self,
        (tables, finder): (&Tables, Finder),
        blocks: Blocks,
        commits: bool,
        workspace: &mut Workspace,
    ) -> Result<()> {
        let (form, seed, is_settled) = (blocks.form, blocks.seed, blocks.nodes.is_settled);
        let mut staged = std::mem::take(&mut workspace.staged);
        let result = self.stage(tables, finder, blocks, &mut staged);
        if result.is_ok() && commits {
            if form == StateForm::Logic {
                self.lend_captures(&mut staged.run, &tables.pools);
            }
            self.jobs.commit(form);
            self.assign(tables, &staged, seed);
            self.complete(tables, is_settled, workspace);
        }
        self.jobs.unstage();
        staged.clear(&tables.pools);
        workspace.staged = staged;
        result
    }

    fn stage(&mut self, tables: &Tables, finder: Finder, mut blocks: Blocks, staged: &mut Staged) -> Result<()> {
        ParamValues::load(&tables.params, false, &mut staged.cells, &mut blocks.params);
        blocks.params.finish()?;
        read_nodes(Against { tables, finder, sketch: None }, blocks.nodes, blocks.poses, staged)?;
        let (mut jobs, mut next) = (blocks.jobs, 0);
        while jobs.has_more() {
            let saved = SavedJob::read(&mut jobs);
            let (key, node) = (JobKey(saved.node as u16), NodeIndex(saved.node as u16));
            match tables.prototype(key).filter(|_| saved.node >= next && !jobs.has_failed()) {
                Some(prototype) => {
                    let starts = self.run.started(node).is_none() && staged.run.started(node).is_some();
                    let result = self.jobs.stage((key, prototype), saved, blocks.form, starts);
                    result.map_err(|error| tables.in_job(key, error))?;
                }
                None => jobs.refuse("a job is unknown or out of order"),
            }
            next = saved.node + 1;
        }
        jobs.finish()
    }

    /// Takes all that has been staged but the jobs. The next step begins with an instant, which checks the rest.
    fn assign(&mut self, tables: &Tables, staged: &Staged, seed: u64) {
        self.params.assign(&tables.params, &staged.cells);
        self.params.set_seed(seed);
        self.run.copy_records_from(&staged.run, &tables.pools);
        self.run.notes.assign(&staged.run.notes);
        tables.pools.events.copy(&mut self.events, &staged.events);
        tables.pools.commands.copy(&mut self.commands, &staged.commands);
        (self.seed, self.changed, self.is_dirty) = (seed, CellSet::NONE, true);
    }

    /// Works out what was left out of the bytes.
    fn complete(&mut self, tables: &Tables, is_settled: bool, workspace: &mut Workspace) {
        self.refresh_probes(tables);
        let mut step = self.change(tables, workspace);
        let ids = (0..step.run.records.len() as u32).map(RecordId);
        for id in ids.clone() {
            let Record { node, state, flags, .. } = step.run[id];
            if !flags.has(Flags::EXTRA) {
                step.note_speed(id);
            }
            if let (State::Job(_), Some(prototype)) = (state, tables.prototype(node.job_key()))
                && !step.jobs.is_touched(node.job_key())
            {
                step.jobs.start(node.job_key(), prototype);
            }
        }
        if is_settled {
            step.is_adjusting = true;
            step.resolve(step.run.root, Flow::ROOT);
        }
        ids.for_each(|id| step.fill_still(id));
    }

    /// The logic form has no captured poses. Where this character is in the same fade, its own go on.
    fn lend_captures(&self, staged: &mut Run, pools: &Pools) {
        let current = |run: &Run, node| run.find(node).map(|id| run[id].state.switch().map(|switch| switch.current));
        for (holder, pose) in &self.run.poses {
            let own = &self.run[*holder];
            let found = staged.records.iter().position(|record| record.is_capture_like(own));
            if let Some(place) = found.filter(|_| current(staged, own.node) == current(&self.run, own.node)) {
                staged.poses.push((RecordId(place as u32), pools.copy_of(pose)));
            }
        }
    }

    /// Drops the jobs that are not those of these tables, which it is about to be loaded with.
    pub fn fit_jobs_to(&mut self, tables: &Tables) {
        self.jobs.keep_only(|key| tables.prototype(key));
    }
}
