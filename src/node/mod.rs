//! The kinds of node, and the step that runs them.
//!
//! A node has two halves. Its *constants* ([`Kind`]) lie in the [`Tables`] that all of a graph's characters share. Its
//! *state* ([`State`]) lies in a [`Record`] of one character's [`Run`], and exists only while the node is running.
//! `docs/architecture.md` has a glossary, and follows one step through.

mod adjust;
mod blend;
mod cache;
mod chooser;
mod clip;
mod compiler;
mod crossfade;
mod direct;
mod distance;
mod instance;
mod instant;
mod job;
mod layers;
mod lifecycle;
mod loss;
pub(crate) mod machine;
mod matching;
mod migration;
mod mirror;
mod mixer;
mod notes;
mod packing;
mod plays;
mod pools;
mod probes;
mod run;
pub(crate) mod saving;
mod scrub;
mod slots;
mod span;
mod steering;
mod step;
mod switch;
mod sync;
mod tables;
mod tree;
mod warp;
mod workspace;

use serde::Serialize;

use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::base::timer::Work;
use crate::clip::Clip;
use crate::param::CellSet;
use crate::plan::Plan;
use crate::play::motion::Motion;
use crate::play::playback::{EventGate, Playback};
use crate::play::progress::Progress;
use crate::play::sync::Phase;

pub(crate) use compiler::{Compiler, Library, LintNotes};
pub(crate) use instance::{Command, Instance};
pub(crate) use layers::LayerStyle;
pub use loss::{Loss, LossKind};
pub(crate) use matching::{Parts as MatchParts, Search};
use migration::{Likeness, Migration, Pair, Place};
pub(crate) use migration::{Succession, migrate};
pub(crate) use notes::Note;
pub(crate) use plays::PlayEdit;
pub(crate) use pools::{Pools, Room};
pub(crate) use run::RecordId;
use run::{Flags, Record, Run};
pub(crate) use step::Step;
use step::{Flow, Span, Start};
pub(crate) use tables::{Node, NodeIndex, Tables};
pub(crate) use tree::{Details, Tree};
pub(crate) use workspace::Workspace;

/// A kind of node, by its name in graph files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the node of that name")]
pub enum NodeKind {
    Rest,
    Loop,
    Once,
    PingPong,
    Scrub,
    Mixer,
    Direct,
    Blend1D,
    Blend2D,
    Layers,
    StateMachine,
    Select,
    Random,
    Sequence,
    Slots,
    Job,
    Mirror,
    Warp,
    MatchDistance,
    Sync,
    Cache,
    Cached,
    Match,
}

/// Declares [`Kind`] and [`State`], and the macros that dispatch on them, from one list.
macro_rules! kinds {
    ($d:tt nodes { $($kind:ident($constants:ty),)* } states { $($variant:ident($state:ty),)* }) => {
        /// A node's constants.
        #[derive(Clone, Debug)]
        pub(crate) enum Kind {
            $($kind($constants),)*
        }

        /// What a record keeps from one step to the next.
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum State {
            $($variant($state),)*
        }

        /// Calls a method of [`Behaviour`] on a [`Kind`].
        macro_rules! of_kind {
            ($d kind:expr, $d node:ident => $d call:expr) => {
                match $d kind {
                    $($crate::node::Kind::$kind($d node) => $d call,)*
                }
            };
        }

        /// Calls a method of [`Running`] on a [`State`].
        macro_rules! of_state {
            ($d state:expr, $d own:ident => $d call:expr) => {
                match $d state {
                    $($crate::node::State::$variant($d own) => $d call,)*
                }
            };
        }
    };
}

kinds! { $
    nodes {
        Clip(clip::ClipNode),
        Scrub(scrub::Scrub),
        Mixer(mixer::Mixer),
        Direct(direct::Direct),
        Blend(blend::Blend),
        Layers(layers::Layers),
        Machine(machine::Machine),
        Chooser(chooser::Chooser),
        Slots(slots::Slots),
        Job(job::JobNode),
        Mirror(mirror::MirrorNode),
        Warp(warp::Warp),
        MatchDistance(distance::MatchDistance),
        Sync(sync::Member),
        Cache(cache::Cache),
        Cached(cache::Cached),
        Match(matching::Matcher),
    }
    states {
        Clip(Playback),
        Scrub(scrub::ScrubState),
        Mixer(mixer::MixerState),
        Blend(blend::BlendState),
        Machine(machine::MachineState),
        Chooser(chooser::ChooserState),
        Slots(slots::SlotsState),
        Job(job::JobState),
        Mirror(mirror::MirrorState),
        Warp(warp::WarpState),
        Sync(sync::MemberState),
        Cache(cache::CacheState),
        Match(matching::MatchState),
        Still(crossfade::Still),
        Inertia(crossfade::Inertia),
        Waiting(lifecycle::Waiting),
        Stateless(()),
    }
}

/// The state in a record, which the calling node has started and so knows the type of.
macro_rules! state_of {
    ($state:expr, $variant:ident) => {
        match $state {
            $crate::node::State::$variant(state) => state,
            _ => unreachable!("a record holds the state of its node's kind"),
        }
    };
}

/// The state in a record that is being written, or a blank one for a record that is being read.
macro_rules! state_or_default {
    ($state:expr, $variant:ident) => {
        match $state {
            $crate::node::State::$variant(state) => state,
            _ => Default::default(),
        }
    };
}

#[expect(clippy::single_component_path_imports, reason = "it lets the modules above import the macros by path")]
use {of_kind, of_state, state_of, state_or_default};

/// What one kind of node does. It is implemented by the kind's constants, and `id` is always the node's own record.
/// The defaults suit a node that hands everything on to all its inputs.
trait Behaviour {
    /// What the profiler counts its logic as.
    const WORK: Work;
    /// The kind as an error message names it, with its article.
    fn noun(&self) -> &'static str;

    /// Whether its inputs' weights mean anything to it.
    fn has_weights(&self) -> bool {
        false
    }

    /// Whether live edits may connect and disconnect its inputs.
    fn is_open(&self) -> bool {
        false
    }

    /// What it needs while it runs, given what each input does.
    fn room(&self, inputs: &[Room]) -> Room {
        Room::with_all(inputs)
    }

    /// Starts afresh: gives the record, which has no inputs yet, its state and its inputs.
    fn start(&self, id: RecordId, flow: Flow, at: &Start, step: &mut Step) {
        step.run[id].state = State::Stateless(());
        step.start_inputs(id, flow, |_| at);
    }

    /// Reads the parameters, sets weights and the clocks' rates, and takes transitions, inner machines first.
    /// Doing this again with the same parameters must change nothing, because steps skip it when they can.
    #[inline(always)]
    fn resolve(&self, id: RecordId, flow: Flow, step: &mut Step) {
        self.adjust(id, step);
        step.resolve_inputs(id, flow);
    }

    /// Follows a change to what it [reads](Needs::reads), setting only the numbers that resolving it would. If that is
    /// not enough, it sets [`Step::needs_instant`]. A node that needs its flow calls [`Step::adjust_subtree`].
    fn adjust(&self, _id: RecordId, _step: &mut Step) {}

    /// How much of its pose an input has, ignoring masks, but for what covers the input wherever that shows.
    fn share(&self, _id: RecordId, input: RecordId, tree: Tree) -> f32 {
        tree.run[input].weight as f32
    }

    /// How much of one joint an input has.
    fn share_at(&self, id: RecordId, input: RecordId, _joint: usize, tree: Tree) -> f32 {
        self.share(id, input, tree)
    }

    /// The gate on an input's events, given the node's own.
    fn gate(&self, _id: RecordId, input: RecordId, gate: EventGate, tree: Tree) -> EventGate {
        gate.silent_if(tree.run[input].weight as f32 <= 0.0)
    }

    /// Ends an instant, after its inputs have, and says what the coming steps have to do for the node itself.
    fn schedule(&self, _id: RecordId, _gate: EventGate, _step: &mut Step) -> Needs {
        Needs::default()
    }

    /// For a node that [watches](Needs::watches): the seconds until it has to be resolved again.
    fn alarm(&self, _id: RecordId, _tree: Tree) -> f64 {
        f64::INFINITY
    }

    /// The root motion of a span that is about to pass.
    fn motion(&self, id: RecordId, span: Span, step: &mut Step) -> Motion {
        step.mix_motion(id, span)
    }

    /// Closes whatever it has open, as its state is being left. It may play on while it fades out.
    fn leave(&self, id: RecordId, step: &mut Step) {
        step.leave_inputs(id);
    }

    /// The input whose progress and phase are this node's.
    fn leader(&self, id: RecordId, tree: Tree) -> Option<RecordId> {
        tree.run.inputs(id).next()
    }

    fn progress(&self, id: RecordId, tree: Tree) -> Progress {
        self.leader(id, tree).map_or(Progress::DONE, |leader| tree.progress(leader))
    }

    /// Where another node would start to be in step with this one.
    fn phase(&self, id: RecordId, tree: Tree) -> Phase {
        self.leader(id, tree).map(|leader| tree.phase(leader)).unwrap_or_default()
    }

    /// Whether a clip under it that has weight, and is not outgoing, is inside a window of this name.
    fn is_in_window(&self, id: RecordId, name: &str, tree: Tree) -> bool {
        tree.run.inputs(id).any(|input| tree.run[input].weight > 0.0 && tree.is_in_window(input, name))
    }

    /// How a blend above it can keep it in step. A node that returns None keeps its own clocks.
    fn cycle(&self) -> Option<Cycle<'_>> {
        None
    }

    /// For a node with a [cycle](Self::cycle): finds the seconds that its present segment takes at speed 1, if it can
    /// be kept in step just now. It is called in place of `resolve`, and followed by that or by `keep_step`.
    fn measure(&self, _id: RecordId, _flow: Flow, _step: &mut Step) -> Option<Segment> {
        None
    }

    /// Resolves it so that it goes through this many segments in a second.
    fn keep_step(&self, _id: RecordId, _flow: Flow, _segments_a_second: f64, _step: &mut Step) {}

    /// Adds its pose, by `weight`, to the plan's current sum.
    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>);

    /// What a report says of it. It has a record only if it is running.
    fn details<'a>(&'a self, node: NodeIndex, id: Option<RecordId>, tree: Tree<'a>) -> Details<'a>;

    /// What the input at this place is to it, for a report.
    fn label(&self, _place: usize, _input: &Node) -> Option<String> {
        None
    }

    /// Writes its record's state or, given any other, reads it. Every number that is read must be safe to step with.
    fn code(&self, _state: State, _coder: &mut impl Coder) -> State {
        State::Stateless(())
    }

    /// How a reload finds the node that this one takes over from. With None, it starts afresh.
    fn likeness(&self) -> Option<Likeness<'_>> {
        None
    }

    /// Takes over the state of that node, with its inputs', and returns its new record.
    fn take_over(&self, _pair: Pair, _migration: &mut Migration) -> Option<RecordId> {
        None
    }

    /// For a reload that finds it nothing to take over from: carries over what it will start with.
    fn start_over(&self, node: NodeIndex, place: Place, migration: &mut Migration) -> Option<RecordId> {
        migration.new.tables[node].inputs.iter().for_each(|&input| migration.carry_loose(input, place));
        None
    }
}

/// What the state of one kind of node does as time passes. Spans call these in flat loops, in any order.
trait Running {
    /// Whether it may have anything due, or to tick, before the next instant. If not, spans pass it over.
    #[inline(always)]
    fn is_timed(&self) -> bool {
        false
    }

    /// Seconds until it needs an instant.
    #[inline(always)]
    fn due(&self) -> f64 {
        f64::INFINITY
    }

    /// Moves on by a span in which nothing is due.
    #[inline(always)]
    fn tick(&mut self, _span: f64, _wake: &mut span::Wake) {}

    /// Its node's [alarm](Behaviour::alarm) has come due.
    fn ring(&mut self) {}

    /// Adds all that later steps depend on and cannot work out again.
    fn add_to(&self, sum: &mut Checksum);
}

impl Running for () {
    fn add_to(&self, _: &mut Checksum) {}
}

/// What the steps after an instant have to do for a node.
#[derive(Clone, Copy, Default)]
struct Needs {
    /// Adjust it when any of these change. Its speed and its inputs' weights are added for it.
    reads: CellSet,
    /// Adjust it also when anything below it has been, since it judges by their progress or windows.
    follows_inputs: bool,
    /// Ask it for root motion.
    moves: bool,
    /// Ask it for its alarm before each span.
    watches: bool,
}

/// What a blend needs to know of an input to keep it in step.
#[derive(Clone, Copy)]
struct Cycle<'a> {
    /// The clip whose markers divide the cycle into segments. With none, a segment is a whole pass.
    marked: Option<&'a Clip>,
}

/// The part of its cycle that a node is in.
#[derive(Clone, Copy)]
struct Segment {
    seconds: f64,
    /// Whether the node would fire events if it were let.
    has_events: bool,
}

impl Kind {
    pub fn noun(&self) -> &'static str {
        of_kind!(self, node => node.noun())
    }

    pub fn has_weights(&self) -> bool {
        of_kind!(self, node => node.has_weights())
    }

    pub fn is_open(&self) -> bool {
        of_kind!(self, node => node.is_open())
    }

    pub fn label(&self, place: usize, input: &Node) -> Option<String> {
        of_kind!(self, node => node.label(place, input))
    }

    fn work(&self) -> Work {
        fn work_of<B: Behaviour>(_: &B) -> Work {
            B::WORK
        }
        of_kind!(self, node => work_of(node))
    }

    pub fn machine(&self) -> Option<&machine::Machine> {
        if let Self::Machine(machine) = self { Some(machine) } else { None }
    }

    pub fn matcher(&self) -> Option<&MatchParts> {
        if let Self::Match(matcher) = self { matcher.0.as_deref() } else { None }
    }

    /// The input that a node which shows one at a time has before it starts; None for other kinds.
    pub fn first_choice(&self) -> Option<usize> {
        self.machine().map(|machine| machine.table.start).or(matches!(self, Self::Chooser(_)).then_some(0))
    }
}
