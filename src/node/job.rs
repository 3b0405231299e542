//! The node that runs a job's hooks.

use std::cell::RefCell;
use std::sync::Arc;

use super::migration::{Likeness, Migration, Pair};
use super::saving::JobSource;
use super::{
    Behaviour, Compiler, Details, Flow, Kind, Needs, NodeIndex, NodeKind, RecordId, Running, Span, Start, State, Step,
    Tables, Tree, state_of,
};
use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::base::error::Result;
use crate::base::origin::At;
use crate::base::timer::Work;
use crate::clip::Travel;
use crate::def::{JobFactory, NodeDef};
use crate::job::{JobEnv, JobPrototype, JobSetup};
use crate::plan::{Op, Plan};
use crate::play::event::RootMotion;
use crate::play::motion::Motion;
use crate::play::playback::EventGate;
use crate::pose::BlockSet;

#[derive(Clone, Debug)]
pub(crate) struct JobNode {
    pub prototype: Arc<JobPrototype>,
    pub(super) name: Option<Arc<str>>,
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
        let job = Self::bind(compiler.tables, node, &factory.value, &compiler.prefix);
        let job = compiler.check(factory, job);
        compiler.read_by_jobs.extend(job.iter().flat_map(|job| &job.prototype.params));
        inputs.iter().for_each(|input| _ = compiler.node(input, Some(node)));
        let source = compiler.is_editing().then(|| JobSource::of(&factory.value, compiler));
        Some(Kind::Job(Self { source: source.flatten().map(Arc::new), ..job? }))
    }

    /// Has the factory look its names up in these tables.
    pub(super) fn bind(tables: &Tables, node: NodeIndex, factory: &JobFactory, prefix: &str) -> Result<Self> {
        let read = RefCell::default();
        let mut setup = JobSetup { rig: &tables.rig, table: &tables.params, prefix, read: &read, blocks: None };
        let (job, blocks) = ((factory.make)(&mut setup)?, setup.blocks.unwrap_or(BlockSet::ALL));
        let prototype = Arc::new(JobPrototype { job, params: Vec::from_iter(read.into_inner()), blocks });
        Ok(Self { prototype, name: tables[node].name.clone(), source: None })
    }
}

impl Behaviour for JobNode {
    const WORK: Work = Work::JobLogic;

    fn noun(&self) -> &'static str {
        "a job"
    }

    fn is_open(&self) -> bool {
        true
    }

    fn start(&self, id: RecordId, flow: Flow, at: &Start, step: &mut Step) {
        step.run[id].state = State::Job(JobState::default());
        step.jobs.start(step.run[id].node.job_key(), &self.prototype);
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
        match step.jobs.logic(key, env, given) {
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
        Details { job: Some(self.prototype.job.type_name()), ..NodeKind::Job.into() }
    }

    fn code(&self, _: State, _: &mut impl Coder) -> State {
        State::Job(JobState::default())
    }

    fn likeness(&self) -> Option<Likeness<'_>> {
        Some(Likeness::Named("job", self.name.as_deref()?))
    }

    /// Only a job that has been loaded from saved state goes on. After a reload, each starts afresh.
    fn take_over(&self, pair: Pair, migration: &mut Migration) -> Option<RecordId> {
        migration.new.jobs.is_touched(pair.node.job_key()).then(|| {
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
