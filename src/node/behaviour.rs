//! What each kind of node has to provide: a trait for its constants, and one for its state.

use super::migration::{Likeness, Migration, Pair, Place};
use super::span::Wake;
use super::{Details, Flow, Node, NodeIndex, RecordId, Room, Span, Start, State, Step, Tree};
use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::base::timer::Work;
use crate::clip::Clip;
use crate::param::CellSet;
use crate::plan::Plan;
use crate::play::motion::Motion;
use crate::play::playback::EventGate;
use crate::play::progress::Progress;
use crate::play::sync::Phase;

/// What one kind of node does. It is implemented by the kind's constants, and `id` is always the node's own record.
/// The defaults suit a node that hands everything on to all its inputs.
pub(super) trait Behaviour {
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
pub(super) trait Running {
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
    fn tick(&mut self, _span: f64, _wake: &mut Wake) {}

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
pub(super) struct Needs {
    /// Adjust it when any of these change. Its speed and its inputs' weights are added for it.
    pub reads: CellSet,
    /// Adjust it also when anything below it has been, since it judges by their progress or windows.
    pub follows_inputs: bool,
    /// Ask it for root motion.
    pub moves: bool,
    /// Ask it for its alarm before each span.
    pub watches: bool,
}

/// What a blend needs to know of an input to keep it in step.
#[derive(Clone, Copy)]
pub(super) struct Cycle<'a> {
    /// The clip whose markers divide the cycle into segments. With none, a segment is a whole pass.
    pub marked: Option<&'a Clip>,
}

/// The part of its cycle that a node is in.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub seconds: f64,
    /// Whether the node would fire events if it were let.
    pub has_events: bool,
}
