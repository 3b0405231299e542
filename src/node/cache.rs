//! A pose that runs on one clock and is sampled once, however many nodes read it.
//!
//! A cache's first input is the pose, and its second is what it shows. The readers are leaves somewhere in the second.
//! The pose's events have the weight that the readers have between them.

use std::sync::Arc;

use super::{
    Behaviour, Compiler, Details, Flow, Kind, Needs, Node, NodeIndex, NodeKind, RecordId, Running, Span, Start, State,
    Step, Tables, Tree, of_kind, state_of,
};
use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::base::error::Error;
use crate::base::limits::Limit;
use crate::base::origin::Name;
use crate::base::timer::Work;
use crate::def::NodeDef;
use crate::plan::{Op, Plan};
use crate::play::motion::Motion;
use crate::play::playback::EventGate;

/// Each cache within another may double the work of weighing the readers.
pub(super) const MOST_NESTED: Limit = Limit::ceiling(8);

#[derive(Clone, Debug)]
pub(crate) struct Cache(pub(super) Arc<str>);

#[derive(Clone, Debug)]
pub(crate) struct Cached(pub(super) Arc<str>);

/// The pose's root motion, while the readers are being asked for theirs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CacheState(Motion);

impl Tables {
    /// The caches that a node can read, nearest first.
    fn caches_above(&self, node: NodeIndex) -> impl Iterator<Item = (NodeIndex, &Arc<str>)> {
        self.upward(node).filter(|&node| self[node].place == 1).filter_map(|node| {
            let parent = self[node].parent?;
            if let Kind::Cache(Cache(name)) = &self[parent].kind { Some((parent, name)) } else { None }
        })
    }
}

impl<'a> Tree<'a> {
    /// Adds a node's whole pose to a plan that has nothing of the nodes above it.
    pub(super) fn plan_alone(self, id: RecordId, plan: &mut Plan<'a>) {
        self.plan_within_caches(self.run[id].node, plan, &mut |plan| self.plan(id, 1.0, plan));
    }

    fn plan_within_caches(self, node: NodeIndex, plan: &mut Plan<'a>, write: &mut dyn FnMut(&mut Plan<'a>)) {
        match self.tables.caches_above(node).find_map(|(cache, _)| self.run.started(cache)) {
            Some(cache) => {
                self.plan_within_caches(self.run[cache].node, plan, &mut |plan| self.plan_kept(cache, 1.0, plan, write))
            }
            None => write(plan),
        }
    }

    /// Adds, by `weight`, the sum that `write` makes while the cache's pose is at hand.
    fn plan_kept(self, cache: RecordId, weight: f32, plan: &mut Plan<'a>, write: &mut dyn FnMut(&mut Plan<'a>)) {
        plan.add_apart(weight, |plan| {
            self.plan(self.run[cache].first_input, 1.0, plan);
            plan.push(Op::Normalize);
            plan.push(Op::Keep { key: self.run[cache].node.0 });
            plan.sum(write);
            plan.push(Op::Release);
        });
    }
}

impl Cache {
    pub(super) fn compile(
        compiler: &mut Compiler,
        node: NodeIndex,
        name: &Name,
        [pose, input]: [&NodeDef; 2],
    ) -> Option<Kind> {
        compiler.check(name, MOST_NESTED.check(compiler.caches.len() + 1, "too many caches lie within one another"))?;
        let (own, place) = (Arc::<str>::from(&*name.value), compiler.caches.len());
        compiler.caches.push(None);
        compiler.node(pose, Some(node));
        compiler.caches[place] = Some(own.clone());
        compiler.node(input, Some(node));
        compiler.caches.pop();
        Some(Kind::Cache(Self(own)))
    }

    fn shown(id: RecordId, tree: Tree) -> RecordId {
        tree.run[tree.run[id].first_input].next
    }

    /// The inputs of a node that may hold this cache's readers. Another of its name hides it from what that shows.
    fn inputs_within(&self, id: RecordId, tree: Tree) -> impl Iterator<Item = RecordId> {
        let hides = matches!(&tree.node(id).kind, Kind::Cache(other) if other.0 == self.0);
        tree.input_records(id).take(if hides { 1 } else { usize::MAX })
    }

    fn is_reader(&self, id: RecordId, tree: Tree) -> bool {
        matches!(&tree.node(id).kind, Kind::Cached(reader) if reader.0 == self.0)
    }

    /// How much of a node's pose the readers under it have.
    fn share_of_readers(&self, id: RecordId, tree: Tree) -> f32 {
        let shares = self.inputs_within(id, tree).map(|input| match self.share_of_readers(input, tree) {
            0.0 => 0.0,
            own => own * tree.share(id, input),
        });
        shares.fold(self.is_reader(id, tree).into(), |sum, own| sum + own)
    }

    /// Whether any reader under a node is heard, and whether any of those is not fading out.
    fn hearing(&self, id: RecordId, gate: EventGate, tree: Tree) -> (bool, bool) {
        if gate.is_silent() || self.is_reader(id, tree) {
            return (!gate.is_silent(), gate.passes_windows());
        }
        let gate_of = |input| of_kind!(&tree.node(id).kind, node => node.gate(id, input, gate, tree));
        let below = self.inputs_within(id, tree).map(|input| self.hearing(input, gate_of(input), tree));
        below.fold((false, false), |any, own| (any.0 || own.0, any.1 || own.1))
    }
}

impl Behaviour for Cache {
    const WORK: Work = Work::Mixer;

    fn noun(&self) -> &'static str {
        "a cache"
    }

    fn start(&self, id: RecordId, flow: Flow, at: &Start, step: &mut Step) {
        step.run[id].state = State::Cache(CacheState::default());
        step.start_inputs(id, flow, |_| at);
    }

    fn share(&self, id: RecordId, input: RecordId, tree: Tree) -> f32 {
        let shown = Self::shown(id, tree);
        if input == shown { 1.0 } else { self.share_of_readers(shown, tree).min(1.0) }
    }

    fn gate(&self, id: RecordId, input: RecordId, gate: EventGate, tree: Tree) -> EventGate {
        let shown = Self::shown(id, tree);
        let (is_heard, is_current) = if input == shown { (true, true) } else { self.hearing(shown, gate, tree) };
        gate.silent_if(!is_heard).outgoing_if(is_heard && !is_current)
    }

    /// A machine may judge by a reader's progress, which follows parameters that nothing under the machine reads.
    fn schedule(&self, _: RecordId, _: EventGate, step: &mut Step) -> Needs {
        step.leaves_dirty = true;
        Needs::default()
    }

    fn motion(&self, id: RecordId, span: Span, step: &mut Step) -> Motion {
        step.run[id].state = State::Cache(CacheState(step.motion(step.run[id].first_input, span)));
        step.motion(Self::shown(id, step.tree()), span)
    }

    fn leader(&self, id: RecordId, tree: Tree) -> Option<RecordId> {
        Some(Self::shown(id, tree))
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        tree.plan_kept(id, weight, plan, &mut |plan| tree.plan(Self::shown(id, tree), 1.0, plan));
    }

    fn details<'a>(&'a self, _: NodeIndex, _: Option<RecordId>, _: Tree<'a>) -> Details<'a> {
        NodeKind::Cache.into()
    }

    fn label(&self, place: usize, _: &Node) -> Option<String> {
        (place == 0).then(|| self.0.to_string())
    }

    fn code(&self, _: State, _: &mut impl Coder) -> State {
        State::Cache(CacheState::default())
    }
}

/// It is set anew in each span.
impl Running for CacheState {
    fn add_to(&self, _: &mut Checksum) {}
}

impl Cached {
    /// What a live edit adds may come to lie under any cache of the character's.
    pub(super) fn compile(compiler: &mut Compiler, name: &Name) -> Option<Kind> {
        let elsewhere = compiler.tables.nodes.iter().filter(|_| compiler.is_editing());
        let elsewhere =
            elsewhere.filter_map(|node| if let Kind::Cache(cache) = &node.kind { Some(&cache.0) } else { None });
        let known = compiler.caches.iter().flatten().chain(elsewhere);
        let found = known.clone().find(|known| ***known == *name.value).cloned();
        let found =
            found.ok_or_else(|| Error::not_found("cache above it named", &name.value, known.map(|known| &**known)));
        compiler.check(name, found).map(|name| Kind::Cached(Self(name)))
    }

    fn cache(&self, id: RecordId, tree: Tree) -> Option<RecordId> {
        let (cache, _) = tree.tables.caches_above(tree.run[id].node).find(|(_, name)| **name == self.0)?;
        tree.run.started(cache)
    }
}

impl Behaviour for Cached {
    const WORK: Work = Work::Mixer;

    fn noun(&self) -> &'static str {
        "a cached pose"
    }

    fn schedule(&self, id: RecordId, _: EventGate, step: &mut Step) -> Needs {
        let pose = self.leader(id, step.tree());
        Needs { moves: pose.is_some_and(|pose| step.run[pose].flags.has(super::Flags::MOVES)), ..Needs::default() }
    }

    fn motion(&self, id: RecordId, _: Span, step: &mut Step) -> Motion {
        self.cache(id, step.tree()).map(|cache| state_of!(&step.run[cache].state, Cache).0).unwrap_or_default()
    }

    fn leader(&self, id: RecordId, tree: Tree) -> Option<RecordId> {
        self.cache(id, tree).map(|cache| tree.run[cache].first_input)
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        plan.push(
            self.cache(id, tree)
                .map_or(Op::Rest { weight }, |cache| Op::Recall { key: tree.run[cache].node.0, weight }),
        );
    }

    fn details<'a>(&'a self, _: NodeIndex, _: Option<RecordId>, _: Tree<'a>) -> Details<'a> {
        NodeKind::Cached.into()
    }
}
