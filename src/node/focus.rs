//! The one subtree that a step has to visit.
//!
//! A controller spends most of its time in one blend, under slots, layers and machines that only hand things on. While
//! nothing that they read changes, a step treats that subtree as the root. It gives the same bits as a walk of the whole.

use super::step::Motion;
use super::{Kind, Node};
use crate::math::prefetch;
use crate::param::SlotSet;
use crate::state::assign_by_clone;

const MOST_DEPTH: usize = 6;

/// By default it is the root, which suits any step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Focus {
    /// The inputs that lead to it.
    path: [u16; MOST_DEPTH],
    depth: u8,
    /// A job lies above it, so its pose is not the character's.
    is_under_job: bool,
    /// The switches above it may have noted a velocity other than none.
    has_moved: bool,
    /// What the nodes outside it read, and the change that it was found for.
    outside: SlotSet,
    found_for: SlotSet,
}

impl Focus {
    /// The smallest that holds all that moves, and all that reads what `changed`. The nodes have just been stepped.
    pub fn find(root: &Node, changed: SlotSet) -> Self {
        let (mut focus, mut node) = (Self { has_moved: true, found_for: changed, ..Self::default() }, root);
        while usize::from(focus.depth) < MOST_DEPTH
            && let Some((input, reads)) = node.handed_to().filter(|&(_, reads)| !changed.affects(reads))
            && let Ok(short) = u16::try_from(input)
        {
            focus.path[usize::from(focus.depth)] = short;
            focus.depth += 1;
            focus.is_under_job |= matches!(node.kind, Kind::Job(_));
            focus.outside |= reads;
            node = &node.inputs[input];
        }
        focus
    }

    /// Whether a step with this change needs nothing outside it.
    #[inline]
    pub fn holds(&self, changed: SlotSet) -> bool {
        !changed.affects(self.outside)
    }

    /// Whether looking again for this change would find the same, if no node has changed what it shows.
    #[inline]
    pub fn was_found_for(&self, changed: SlotSet) -> bool {
        self.found_for == changed
    }

    #[inline]
    fn inputs(&self) -> impl Iterator<Item = usize> {
        self.path[..usize::from(self.depth).min(MOST_DEPTH)].iter().map(|&input| input.into())
    }

    #[inline]
    fn node<'a>(&self, root: &'a Node) -> &'a Node {
        self.inputs().fold(root, |node, input| &node.inputs[input])
    }

    #[inline]
    pub fn node_mut<'a>(&self, root: &'a mut Node) -> &'a mut Node {
        self.inputs().fold(root, |node, input| &mut node.inputs[input])
    }

    /// The lowest node that is known to have the root's pose.
    #[inline]
    pub fn posing<'a>(&self, root: &'a Node) -> &'a Node {
        if self.is_under_job { root } else { self.node(root) }
    }

    /// Starts to fetch its node and that one's inputs.
    #[inline]
    pub fn prefetch(&self, root: &Node) {
        let node = self.node(root);
        let inputs = match &node.kind {
            Kind::Blend(blend) => {
                prefetch::lines(std::slice::from_ref(&**blend));
                &node.inputs[..node.inputs.len().min(12)]
            }
            Kind::Switch(switch) => return prefetch::lines(std::slice::from_ref(&**switch)),
            _ => &node.inputs[..node.inputs.len().min(4)],
        };
        prefetch::lines(inputs);
    }

    /// Tells the switches above it of its root motion over a span, as advancing them would have.
    #[inline]
    pub fn relay(&mut self, mut root: &mut Node, motion: Motion, span: f64) {
        if !std::mem::replace(&mut self.has_moved, !motion.is_none()) && motion.is_none() {
            return;
        }
        for input in self.inputs() {
            if let Kind::Switch(switch) = &mut root.kind {
                switch.fader.note(0, motion, span);
            }
            root = &mut root.inputs[input];
        }
    }
}

impl Node {
    /// The slots that it reads itself, if time does not move it. A node that is watching the time reads all.
    fn reads_at_rest(&self) -> Option<SlotSet> {
        let own = match &self.kind {
            Kind::Clip(playback) => {
                (playback.clock.velocity() == 0.0 && !playback.clip.has_root_motion()).then_some(SlotSet::NONE)
            }
            Kind::Scrub(scrub) => Some(scrub.by.reads()),
            Kind::Mixer(_) | Kind::Direct(_) | Kind::Layers(_) => {
                Some(self.inputs.iter().map(|input| input.weight.reads()).collect())
            }
            Kind::Blend(blend) => blend.reads_at_rest(),
            Kind::Switch(switch) => switch.fader.is_calm().then(|| switch.reads()),
            Kind::Slots(slots) => slots.is_idle().then_some(SlotSet::NONE),
            Kind::Job(job) => (!job.has_logic).then_some(SlotSet::NONE),
            Kind::Mirror(mirror) => mirror.reads_at_rest(),
        };
        own.map(|own| own | self.speed.reads()).filter(|&reads| reads != SlotSet::ALL)
    }

    /// The same, for it and all that runs below it.
    fn all_reads_at_rest(&self) -> Option<SlotSet> {
        let own = self.reads_at_rest()?;
        let running = self.current_input().map_or(0..self.inputs.len(), |current| current..current + 1);
        self.inputs[running].iter().try_fold(own, |reads, input| Some(reads | input.all_reads_at_rest()?))
    }

    /// The input that it hands everything on to as it is, for as long as those slots do not change.
    fn handed_to(&self) -> Option<(usize, SlotSet)> {
        let (input, others) = match &self.kind {
            _ if self.own_speed() != 1.0 => return None,
            Kind::Switch(switch) => (switch.current, &[][..]),
            Kind::Slots(_) | Kind::Job(_) if self.inputs.len() == 1 => (0, &[][..]),
            Kind::Layers(layers) if layers.shows_only_first(&self.inputs) => (0, &self.inputs[1..]),
            _ => return None,
        };
        let reads =
            others.iter().try_fold(self.reads_at_rest()?, |reads, other| Some(reads | other.all_reads_at_rest()?));
        Some((input, reads?))
    }
}

assign_by_clone!(Focus);
