//! The node that runs a job's hooks.

use std::cell::RefCell;
use std::sync::Arc;

use super::migration::{Likeness, Migration, Pair};
use super::probes::InputsAhead;
use super::saving::JobSource;
use super::{
    Behaviour, Compiler, Details, Flow, Kind, Needs, NodeIndex, NodeKind, Note, RecordId, Running, Span, Start, State,
    Step, Tables, Tree, state_of,
};
use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::base::error::Result;
use crate::base::origin::At;
use crate::base::timer::Work;
use crate::clip::Travel;
use crate::def::{JobFactory, NodeDef};
use crate::job::{Asked, JobEnv, JobPrototype, JobSetup};
use crate::param::{Expr, ParamTable, Question};
use crate::plan::{Op, Plan};
use crate::play::event::RootMotion;
use crate::play::motion::Motion;
use crate::play::playback::EventGate;
use crate::pose::BlockSet;
use crate::rig::Rig;

#[derive(Clone, Debug)]
pub(crate) struct JobNode {
    pub prototype: Arc<JobPrototype>,
    pub(super) name: Option<Arc<str>>,
    /// It is a logic node.
    pub(super) steers: bool,
    /// It is a motion matcher's foot lock, whose input no edit may change.
    pub(super) is_sealed: bool,
    /// For one that was added live, how to make it again.
    pub(super) source: Option<Arc<JobSource>>,
}

/// The first input's travel in the spans of this step so far, and the seconds that those cover.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct JobState {
    travel: Travel,
    seconds: f64,
}

impl JobNode {
    pub(super) fn compile(
        compiler: &mut Compiler,
        node: NodeIndex,
        factory: &At<JobFactory>,
        inputs: &[NodeDef],
    ) -> Option<Kind> {
        let (rig, table, prefix) =
            (compiler.tables.rig.clone(), compiler.tables.params.clone(), compiler.prefix.clone());
        let bound =
            Self::bind((&rig, &table), &factory.value, &prefix, |question| compiler.probe(question, factory.with(())));
        drop(table);
        let job = compiler.check(factory, bound).map(|(job, asked)| {
            let read = if job.steers { &mut compiler.read_by_nodes } else { &mut compiler.read_by_jobs };
            read.extend(&asked.params);
            compiler.lint_notes.iter_mut().for_each(|notes| notes.read.extend(&asked.params));
            compiler.tables.note_asked(&asked);
            asked.warnings.into_iter().for_each(|warning| compiler.warn(factory, warning));
            job
        });
        if let Some(kind) = factory.value.builtin_kind.filter(|_| inputs.is_empty()) {
            compiler.warn(factory, format!("job `{kind}` has no `inputs`; to work on the rest pose, give it `[Rest]`"));
        }
        inputs.iter().for_each(|input| _ = compiler.node(input, Some(node)));
        let source = compiler.is_editing().then(|| JobSource::of(&factory.value, compiler));
        Some(Kind::Job(Self {
            source: source.flatten().map(Arc::new),
            name: compiler.tables[node].name.clone(),
            ..job?
        }))
    }

    /// Has the factory look its names up. `probe` gives a question its cell.
    pub(super) fn bind(
        (rig, table): (&Rig, &ParamTable),
        factory: &JobFactory,
        prefix: &str,
        probe: impl FnMut(Question) -> Expr,
    ) -> Result<(Self, Asked)> {
        let (asked, probe) = (RefCell::<Asked>::default(), RefCell::new(probe));
        let probe = &|question| Ok(probe.borrow_mut()(question));
        let mut setup = JobSetup { rig, table, prefix, asked: &asked, probe, blocks: None };
        let job = (factory.make)(&mut setup)?;
        let mut asked = asked.take();
        if setup.blocks.is_some() {
            setup.uses_only(asked.joints.iter().copied());
        }
        let (steers, blocks, points) =
            (job.steers(), setup.blocks.unwrap_or(BlockSet::ALL), std::mem::take(&mut asked.points));
        let prototype = Arc::new(JobPrototype {
            name: factory.builtin_kind.unwrap_or(job.type_name()),
            job,
            params: Vec::from_iter(asked.params.iter().copied()),
            points,
            blocks,
        });
        Ok((Self { prototype, name: None, steers, is_sealed: false, source: None }, asked))
    }
}

impl Tables {
    pub(super) fn note_asked(&mut self, asked: &Asked) {
        if asked.has_probes {
            Arc::make_mut(&mut self.params).jobs_read_probes = true;
        }
    }
}

impl Behaviour for JobNode {
    const WORK: Work = Work::JobLogic;

    fn noun(&self) -> &'static str {
        "a job"
    }

    fn is_open(&self) -> bool {
        !self.steers && !self.is_sealed
    }

    fn start(&self, id: RecordId, flow: Flow, at: &Start, step: &mut Step) {
        step.run[id].state = State::Job(JobState::default());
        step.jobs.start(step.run[id].node.job_key(), &self.prototype);
        if self.steers {
            let node = step.run[id].node;
            step.workspace.steered.retain(|steered| *steered != node);
            for &input in step.tables.steered_inputs(node) {
                [Note::Weight, Note::Speed].into_iter().for_each(|note| step.set_note(input, note, None));
            }
        }
        step.start_inputs(id, flow, |_| at);
    }

    fn schedule(&self, id: RecordId, _: EventGate, step: &mut Step) -> Needs {
        Needs { moves: step.jobs.may_have_logic(step.run[id].node.job_key()), ..Needs::default() }
    }

    /// The hook runs once a step, on the whole step's motion. Earlier spans have already gone up the tree unchanged,
    /// so the last one makes up the difference.
    fn motion(&self, id: RecordId, span: Span, step: &mut Step) -> Motion {
        let (mut first, mut inputs) = (None, step.run.cursor(id));
        while let Some(input) = inputs.next(step.run) {
            first.get_or_insert(step.motion(input, span));
        }
        let (motion, key) = (first.unwrap_or_default(), step.run[id].node.job_key());
        let state = state_of!(&mut step.run[id].state, Job);
        let earlier = std::mem::take(state);
        if !step.jobs.may_have_logic(key) {
            return motion;
        }
        let whole = JobState { travel: earlier.travel.then(motion.travel), seconds: earlier.seconds + span.seconds };
        if !span.is_last {
            *state = whole;
            return motion;
        }
        let given = RootMotion::new(whole.travel, motion.weight);
        let env = JobEnv { rig: &step.tables.rig, table: &step.tables.params, params: step.params, dt: whole.seconds };
        let inputs = InputsAhead { tree: Tree { tables: step.tables, run: step.run }, id, ahead: span.seconds };
        match step.jobs.logic(key, env, &inputs, given) {
            Some(changed) if changed != given => {
                Motion { travel: earlier.travel.to(changed.travel()), weight: changed.weight, ..motion }
            }
            Some(_) => motion,
            None => {
                // Scheduling again will spare later steps the call.
                step.leaves_dirty = true;
                motion
            }
        }
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        if self.steers {
            return tree.plan_inputs(id, weight, plan);
        }
        plan.add_apart(weight, |plan| {
            let (mut inputs, mut count) = (tree.run.inputs(id), 1);
            match inputs.next() {
                Some(first) => tree.plan(first, 1.0, plan),
                None => plan.push(Op::Rest { weight: 1.0 }),
            }
            for input in inputs {
                plan.sum(|plan| tree.plan(input, 1.0, plan));
                count += 1;
            }
            plan.push(Op::Job { key: tree.run[id].node.job_key(), inputs: count, reads: self.prototype.blocks });
            // Hooks normalise the rotations that they read, so only a pose that is to be mixed needs it done to all.
            if weight != 1.0 {
                plan.push(Op::Normalize);
            }
        });
    }

    fn details<'a>(&'a self, _: NodeIndex, _: Option<RecordId>, _: Tree<'a>) -> Details<'a> {
        Details { job: Some(self.prototype.name), ..NodeKind::Job.into() }
    }

    fn code(&self, _: State, _: &mut impl Coder) -> State {
        State::Job(JobState::default())
    }

    fn likeness(&self) -> Option<Likeness<'_>> {
        Some(self.name.as_deref().map_or(Likeness::Within("job", ""), |name| Likeness::Named("job", name)))
    }

    /// Only a job that has been loaded from saved state, or kept for another moveset, goes on. After a reload, each starts afresh.
    fn take_over(&self, pair: Pair, migration: &mut Migration) -> Option<RecordId> {
        migration.new.jobs.is_touched(pair.node.job_key()).then(|| {
            let old =
                migration.old.tables.steered_inputs(migration.old.run[pair.old].node).iter().filter(|_| self.steers);
            for (&old, &new) in old.zip(migration.new.tables.steered_inputs(pair.node)) {
                for note in [Note::Weight, Note::Speed] {
                    migration.new.set_note(new, note, migration.old.run.notes.take(old, note));
                }
            }
            let id = migration.add(pair.node, State::Job(JobState::default()));
            migration.add_inputs(id, pair.place);
            id
        })
    }
}

/// It is empty between steps.
impl Running for JobState {
    fn add_to(&self, _: &mut Checksum) {}
}
