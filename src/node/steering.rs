//! Running logic nodes. Each is a job over a mixer, and sets that mixer's weights and speeds as the host could.

use smallvec::SmallVec;

use super::probes::InputsAhead;
use super::{Behaviour, Kind, NodeIndex, Note, RecordId, State, Step, Tables, Tree, of_kind};
use crate::job::{JobEnv, Order};
use crate::play::event::EventKind;
use crate::play::playback::EventGate;

impl Tables {
    /// The inputs that a logic node steers.
    pub(super) fn steered_inputs(&self, node: NodeIndex) -> &[NodeIndex] {
        self[node].inputs.first().map_or(&[], |&mixer| &self[mixer].inputs)
    }
}

impl Tree<'_> {
    /// A running node's record, its share of the whole, and the gate on its events.
    fn standing(self, node: NodeIndex) -> Option<(RecordId, f32, EventGate)> {
        let Some(parent) = self.tables[node].parent else { return Some((self.run.root, 1.0, EventGate::default())) };
        let (parent, weight, gate) = self.standing(parent)?;
        let id = self.input_records(parent).find(|&input| self.run[input].node == node)?;
        let gate = of_kind!(&self.node(parent).kind, kind => kind.gate(parent, id, gate, self));
        Some((id, weight * self.share(parent, id), gate))
    }
}

impl Step<'_> {
    /// Runs the logic nodes that have not run since they or the step began, and says whether any gave an order.
    pub(super) fn steer_pending(&mut self) -> bool {
        let steers = |node: NodeIndex| matches!(&self.tables[node].kind, Kind::Job(job) if job.steers);
        let jobs = self.run.records.iter().filter(|record| matches!(record.state, State::Job(_)));
        let mut pending = SmallVec::<[_; 16]>::from_iter(jobs.map(|record| record.node).filter(|&node| steers(node)));
        self.leaves_dirty |= !pending.is_empty();
        pending.retain(|node| !self.workspace.steered.contains(node));
        // Where records lie in memory depends on their past, and must not show.
        pending.sort_unstable();
        pending.into_iter().fold(false, |any, node| self.steer_one(node) | any)
    }

    fn steer_one(&mut self, node: NodeIndex) -> bool {
        let (tables, tree) = (self.tables, Tree { tables: self.tables, run: self.run });
        let Some(mixer) = self.run.started(node).and_then(|id| self.run.inputs(id).next()) else { return false };
        self.workspace.steered.push(node);
        let env = JobEnv { rig: &tables.rig, table: &tables.params, params: self.params, dt: self.dt - self.seconds };
        let mut orders = std::mem::take(&mut self.workspace.orders);
        self.jobs.steer(node.job_key(), env, &InputsAhead { tree, id: mixer, ahead: 0.0 }, &mut orders);
        let (inputs, has_orders) = (tables.steered_inputs(node), !orders.is_empty());
        for order in orders.drain(..) {
            match order {
                Order::Weight(place, _) | Order::Speed(place, _) | Order::Restart(place, _)
                    if place >= inputs.len() => {}
                Order::Weight(place, weight) => self.set_note(inputs[place], Note::Weight, Some(weight)),
                Order::Speed(place, speed) => self.set_note(inputs[place], Note::Speed, Some(speed)),
                Order::Restart(place, phase) => {
                    self.stop(inputs[place]);
                    self.set_note(inputs[place], Note::StartPhase, (phase != 0.0).then_some(phase));
                }
                Order::Fire(name, data) => {
                    let heard = self.tree().standing(node).filter(|(.., gate)| !gate.is_silent());
                    if let Some((_, weight, gate)) = heard.filter(|_| self.events.len() < tables.limits.events) {
                        let event = self.report(EventKind::Logic, &name);
                        (event.node_name, event.data) = (tables[node].name.clone(), data);
                        (event.weight, event.outgoing) = (weight, gate.is_outgoing());
                    }
                }
            }
        }
        self.workspace.orders = orders;
        has_orders
    }
}
