//! What can be asked of a node between steps.

use std::sync::Arc;

use super::{Kind, Node, choose, direct, layers, machine, switch};
use crate::play::clock;

impl Node {
    /// The only input that is not outgoing or idle, where the node picks one.
    pub fn current_input(&self) -> Option<usize> {
        let Kind::Switch(switch) = &self.kind else { return None };
        Some(switch.machine().filter(|_| self.fresh.is_some()).map_or(switch.current, |machine| machine.table.start))
    }

    pub fn machine(&self) -> Option<(&switch::Switch, &machine::Machine)> {
        if let Kind::Switch(switch) = &self.kind { Some((switch, switch.machine()?)) } else { None }
    }

    /// The name of a machine's current state.
    pub fn state(&self) -> Option<&Arc<str>> {
        Some(&self.machine()?.1.table.states[self.current_input()?])
    }

    /// Whether a clip under it that has weight, and is not outgoing, is inside a window of this name.
    pub fn is_in_window(&self, name: &str) -> bool {
        let weighted = self.has_weights() || matches!(self.kind, Kind::Blend(_));
        match &self.kind {
            Kind::Clip(playback) => playback.is_in_window(name),
            Kind::Switch(switch) => self.inputs[switch.current].is_in_window(name),
            Kind::Slots(slots) if slots.playing().is_some_and(|(_, playback)| playback.is_in_window(name)) => true,
            _ => self.inputs.iter().any(|input| (!weighted || input.weight.value > 0.0) && input.is_in_window(name)),
        }
    }

    /// Whether it plainly shows the rest pose, as an additive layer that is waiting does.
    pub(super) fn is_rest(&self) -> bool {
        match &self.kind {
            Kind::Mixer(_) => self.inputs.is_empty(),
            Kind::Switch(switch) => switch.fader.is_calm() && self.inputs[switch.current].is_rest(),
            _ => false,
        }
    }

    /// How much of this node's pose an input has, ignoring masks.
    pub fn share_of(&self, index: usize) -> f32 {
        let input = &self.inputs[index];
        match &self.kind {
            Kind::Mixer(mixer) => mixer.share(input),
            Kind::Direct(_) => direct::share(input),
            Kind::Blend(_) => input.weight.value as f32,
            Kind::Layers(_) => layers::share(input),
            Kind::Switch(switch) => switch.share_of(index),
            Kind::Slots(slots) => slots.input_share(),
            Kind::Clip(_) | Kind::Scrub(_) | Kind::Job(_) | Kind::Mirror(_) => 1.0,
        }
    }

    /// Whether it reads its inputs' weights.
    pub fn has_weights(&self) -> bool {
        match &self.kind {
            Kind::Mixer(_) | Kind::Direct(_) | Kind::Layers(_) => true,
            Kind::Switch(switch) => {
                matches!(switch.policy, switch::Policy::Chooser(choose::Chooser { pick: choose::Pick::Random(_), .. }))
            }
            _ => false,
        }
    }

    /// About the most commands that it gets, and events that it reports, in an ordinary step.
    pub fn traffic(&self) -> (usize, usize) {
        match &self.kind {
            Kind::Clip(playback) => {
                let timeline = playback.clip.timeline();
                (
                    0,
                    2 * (timeline.events.len() + timeline.windows.len())
                        + usize::from(playback.clock.mode == clock::Mode::Once),
                )
            }
            Kind::Switch(switch) if switch.machine().is_some() => (1, 6),
            Kind::Slots(_) => (2, 8),
            _ => (0, 0),
        }
    }

    /// Gives up the memory that it and those below have set aside, before any has run.
    pub fn release_reserve(&mut self) {
        match &mut self.kind {
            Kind::Switch(switch) => switch.fader.release_reserve(),
            Kind::Slots(slots) => slots.release_reserve(),
            _ => {}
        }
        self.inputs.iter_mut().for_each(Self::release_reserve);
    }

    /// Calls `visit` on this node and every one below it.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        self.inputs.iter().for_each(|input| input.walk(visit));
    }

    /// The most nodes on a path from this one down.
    pub fn height(&self) -> usize {
        1 + self.inputs.iter().map(Self::height).max().unwrap_or(0)
    }
}
