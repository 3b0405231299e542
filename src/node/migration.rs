//! Carrying a character's running nodes over to a new version of its graph.
//!
//! Each new node looks for its *predecessor*. Machines and slots go by their names. Other nodes take the first unclaimed
//! one of their kind, or the first clip of their name, under the predecessor of their nearest ancestor that has one.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::clip::ClipNode;
use super::lifecycle::Waiting;
use super::machine::Machine;
use super::run::held_by;
use super::{
    Behaviour, Command, Flags, Instance, Kind, Loss, LossKind, Node, NodeIndex, Note, Record, RecordId, State, Step,
    Tables, Workspace, of_kind,
};
use crate::clip::Clip;
use crate::play::event::EventKind;
use crate::play::fade::Fade;
use crate::play::fader::Fader;
use crate::play::play_options::PlayOptions;

/// What a node and its predecessor have in common: a word for their kind, and a name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness<'a> {
    /// The predecessor may lie anywhere.
    Named(&'static str, &'a str),
    /// It lies within the node's [scope](Place::scope).
    Within(&'static str, &'a str),
}

/// Where in the old graph a node looks for its predecessor.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The old node to look at and under.
    pub scope: NodeIndex,
    /// The new node is in a state that is fading out. It takes over only from one that was.
    pub is_outgoing: bool,
}

/// A new node and its predecessor.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub node: NodeIndex,
    pub old: RecordId,
    /// Where its inputs look for theirs.
    pub place: Place,
}

/// An old node that has state.
#[derive(Clone, Copy)]
struct Candidate {
    node: NodeIndex,
    record: RecordId,
    is_outgoing: bool,
    is_carried: bool,
}

/// How the new graph's rig and clips follow from the old one's.
#[derive(Clone, Copy)]
pub(crate) struct Succession<'a> {
    /// Poses that were captured with the old graph fit the new one.
    pub is_same_rig: bool,
    /// The new version of a clip that slots were playing, if there is any that fits.
    pub clip: &'a dyn Fn(&Clip) -> Option<Clip>,
}

pub(super) struct Migration<'a> {
    pub old: Step<'a>,
    pub new: Step<'a>,
    succession: Succession<'a>,
    losses: Vec<Loss>,
    /// In tree order.
    candidates: Vec<Candidate>,
    /// For each old node that is running or waiting, the candidates at and under it.
    scopes: BTreeMap<NodeIndex, Range<usize>>,
    /// The candidates that have not been claimed, by what they are like.
    unclaimed: BTreeSet<(Likeness<'a>, usize)>,
    /// The last of the new run's loose subtrees.
    last_loose: Option<RecordId>,
}

/// Fills `new`, which has not been stepped, from `old`, and returns what had no place. The exits, closes and
/// interruptions of what has gone are added to the events, which `new` takes over.
pub(crate) fn migrate(
    (old, old_tables): (&mut Instance, &Tables),
    (new, new_tables): (&mut Instance, &Tables),
    succession: Succession,
) -> Vec<Loss> {
    new.seed = old.seed;
    new.params.set_seed(old.seed);
    let lost = new.params.resume(&new_tables.params, &old.params, &old_tables.params);
    let lose =
        |name| Loss::new(LossKind::Param, Some(name), format!("parameter `{name}` has gone, or has another type"));
    let losses = lost.into_iter().map(lose).collect();
    // Nothing is posed, so neither needs this thread's own.
    let mut workspaces: [Workspace; 2] = Default::default();
    let [old_workspace, new_workspace] = &mut workspaces;
    let (candidates, scopes, unclaimed, last_loose) = Default::default();
    let migration = Migration {
        old: old.change(old_tables, old_workspace),
        new: new.change(new_tables, new_workspace),
        succession,
        losses,
        candidates,
        scopes,
        unclaimed,
        last_loose,
    };
    let losses = migration.run();
    new_tables.pools.events.make_room(&mut new.events, old.events.len());
    new.events.append(&mut old.events);
    losses
}

impl<'a> Migration<'a> {
    fn run(mut self) -> Vec<Loss> {
        self.carry_pauses();
        let is_own = |(_, record): &(u32, &Record)| !record.flags.has(Flags::EXTRA);
        let records = (0..).zip(&self.old.run.records).filter(is_own).map(|(id, record)| (record.node, RecordId(id)));
        let old_root = self.old.tables.root;
        self.list_candidates(old_root, false, &records.collect());
        if let Some(root) = self.carry(self.new.tables.root, Place { scope: old_root, is_outgoing: false }) {
            let waiting = std::mem::replace(&mut self.new.run.root, root);
            self.new.run.free(waiting, &self.new.tables.pools);
        }
        self.carry_draws();
        self.carry_commands();
        self.note_what_is_left();
        self.old.stop_all_loose();
        self.old.leave(self.old.run.root);
        self.losses
    }

    /// Hands each pause to the node of the same name, and the root's to the root.
    fn carry_pauses(&mut self) {
        let (old, new) = (self.old.tables, self.new.tables);
        let paused: Vec<_> = self.old.run.notes.iter().filter(|(_, note, _)| *note == Note::Paused).collect();
        for (paused, ..) in paused {
            let named = old[paused].name.as_ref().and_then(|name| new.names.get(name).copied());
            for node in named.into_iter().chain((paused == old.root).then_some(new.root)) {
                self.new.run.notes.set(node, Note::Paused, 0.0);
                self.old.run.notes.take(paused, Note::Paused);
            }
        }
    }

    /// A random node that is not running keeps its place in its draws if it has a name.
    fn carry_draws(&mut self) {
        let (old, new) = (self.old.tables, self.new.tables);
        let drawn: Vec<_> = self.old.run.notes.iter().filter(|(_, note, _)| *note == Note::Draws).collect();
        for (node, _, bits) in drawn {
            let named = old[node].name.as_ref().and_then(|name| new.names.get(name).copied());
            if let Some(own) = named.filter(|&own| matches!(&new[own].kind, Kind::Chooser(one) if one.has_weights())) {
                self.new.run.notes.set_bits(own, Note::Draws, bits);
                self.old.run.notes.take_bits(node, Note::Draws);
            }
        }
    }

    /// Notes that `what` of an old node has been lost.
    fn lose(&mut self, kind: LossKind, node: NodeIndex, what: &str) {
        let Node { name, kind: own, .. } = &self.old.tables[node];
        let node = name.as_ref().map_or(own.noun().to_owned(), |name| format!("node `{name}`"));
        self.losses.push(Loss::new(kind, name.as_deref(), format!("{what} of {node} is lost")));
    }

    fn lose_play(&mut self, clip: &Clip) {
        let cause = "its slots have gone, or a clip in them is in neither the graph nor the `Catalog`";
        let message = format!("a play of clip `{}` is cut short: {cause}", clip.name());
        self.losses.push(Loss::new(LossKind::Play, Some(clip.name()), message));
    }

    /// Notes as lost all that the old instance still has. What was fading out anyway counts only as part of its fade.
    fn note_what_is_left(&mut self) {
        let left = self.candidates.iter().filter(|candidate| !candidate.is_carried && !candidate.is_outgoing);
        for Candidate { node, .. } in left.copied().collect::<Vec<_>>() {
            match (&self.old.tables[node].kind, self.old.tree().state(node)) {
                (Kind::Machine(Machine { table }), Some(state)) => {
                    let message = format!("machine `{}` is no longer in state `{state}`", table.name);
                    self.losses.push(Loss::new(LossKind::State, Some(&table.name), message));
                }
                (Kind::Clip(ClipNode { clip, .. }), _) => {
                    let message = format!("the time of clip `{}` is lost", clip.name());
                    self.losses.push(Loss::new(LossKind::Clip, Some(clip.name()), message));
                }
                // What these keep is in their plays and their jobs.
                (Kind::Slots(_) | Kind::Job(_), _) => {}
                _ => self.lose(LossKind::Node, node, "the progress"),
            }
        }
        for (_, play) in
            self.old.run.plays.clone().iter().filter(|(_, play)| play.ending != Some(EventKind::Interrupted))
        {
            self.lose_play(&play.clip);
        }
        for (node, note, _) in self.old.run.notes.iter().collect::<Vec<_>>() {
            let what = match note {
                Note::Paused => "the pause",
                Note::Speed => "the speed set in code",
                Note::Weight => "the weight set in code",
                Note::StartPhase | Note::StartSeconds => "the starting point",
                Note::Draws => "the place in the random draws",
                Note::LastSeconds => continue,
            };
            self.lose(LossKind::Setting, node, what);
        }
    }

    /// Ends the copy of an old node's fade, which cannot go on.
    pub fn cut_fade(&mut self, old: RecordId, fader: &mut Fader) {
        if fader.is_fading() {
            self.lose(LossKind::Fade, self.old.run[old].node, "the rest of the fade");
        }
        fader.begin(Fade::NONE);
    }

    /// Goes by the tables and not by the records, since what is running may be a loose subtree under a node that is
    /// waiting to start.
    fn list_candidates(&mut self, node: NodeIndex, is_outgoing: bool, records: &BTreeMap<NodeIndex, RecordId>) {
        let (tables, first) = (self.old.tables, self.candidates.len());
        let record = records.get(&node).copied();
        let state = record.map(|id| self.old.run[id].state);
        let has_state = !matches!(state, None | Some(State::Waiting(Waiting { resumed: None })));
        if let (Some(record), Some(likeness), true) =
            (record, of_kind!(&tables[node].kind, kind => kind.likeness()), has_state)
        {
            self.unclaimed.insert((likeness, first));
            self.candidates.push(Candidate { node, record, is_outgoing, is_carried: false });
        }
        let inputs: Vec<_> = match (
            record.filter(|_| state.is_some_and(|state| state.switch().is_some())),
            tables[node].kind.first_choice(),
        ) {
            (Some(id), _) => {
                let parts = self.old.tree().input_records(id).map(|part| &self.old.run[part]);
                parts.map(|part| (part.node, part.flags.has(Flags::OUTGOING))).collect()
            }
            (None, Some(first)) => vec![(tables[node].inputs[first], false)],
            (None, None) => tables[node].inputs.iter().map(|&input| (input, false)).collect(),
        };
        for (input, is_left) in inputs {
            self.list_candidates(input, is_outgoing || is_left, records);
        }
        self.scopes.insert(node, first..self.candidates.len());
    }

    fn find(&self, node: NodeIndex, place: Place) -> Option<(Likeness<'a>, usize)> {
        let likeness = of_kind!(&self.new.tables[node].kind, kind => kind.likeness())?;
        let Range { start, end } = match likeness {
            Likeness::Named(..) => 0..usize::MAX,
            Likeness::Within(..) => self.scopes.get(&place.scope)?.clone(),
        };
        let found = *self.unclaimed.range((likeness, start)..(likeness, end)).next()?;
        let is_within = matches!(likeness, Likeness::Within(..));
        (is_within || self.candidates[found.1].is_outgoing == place.is_outgoing).then_some(found)
    }

    /// The record that a new node would take over from.
    pub fn predecessor(&self, node: NodeIndex, place: Place) -> Option<RecordId> {
        self.find(node, place).map(|(_, candidate)| self.candidates[candidate].record)
    }

    /// A record, in no list yet, for a new node that goes on from its predecessor. If it starts afresh there is none,
    /// and the nodes below it that do go on have become loose subtrees.
    fn carry(&mut self, node: NodeIndex, place: Place) -> Option<RecordId> {
        let kind = &self.new.tables[node].kind;
        let taken_over = self.find(node, place).and_then(|found| {
            self.unclaimed.remove(&found);
            let Candidate { node: scope, record: old, .. } = self.candidates[found.1];
            let id = of_kind!(kind, kind => kind.take_over(Pair { node, old, place: Place { scope, ..place } }, self));
            self.candidates[found.1].is_carried = id.is_some();
            id
        });
        taken_over.or_else(|| of_kind!(kind, kind => kind.start_over(node, place, self)))
    }

    /// Carries over an input of a node that starts afresh, which will take it up when it does.
    pub fn carry_loose(&mut self, node: NodeIndex, place: Place) {
        if let Some(id) = self.carry(node, place) {
            self.new.run.insert(None, self.last_loose.replace(id), id);
        }
    }

    /// Adds a new node's record, in no list yet.
    pub fn add(&mut self, node: NodeIndex, state: State) -> RecordId {
        let id = self.new.run.add(Record::new(node, Flags::NONE, state), &self.new.tables.pools);
        self.new.note_speed(id);
        id
    }

    /// Carries over one input of a node that goes on.
    pub fn add_input(&mut self, parent: RecordId, input: NodeIndex, place: Place) -> RecordId {
        let id = self.carry(input, place).unwrap_or_else(|| self.add(input, Record::waiting(input).state));
        self.new.run.append(Some(parent), id);
        id
    }

    pub fn add_inputs(&mut self, parent: RecordId, place: Place) {
        for &input in &self.new.tables[self.new.run[parent].node].inputs {
            self.add_input(parent, input, place);
        }
    }

    /// Gives a new part the old one's role in the fade.
    pub fn take_over_part(&mut self, old: RecordId, new: RecordId) {
        let (was, part) = (self.old.run[old], &mut self.new.run[new]);
        (part.weight, part.age) = (was.weight, was.age);
        [Flags::INCOMING, Flags::OUTGOING].into_iter().for_each(|flag| part.flags.set(flag, was.flags.has(flag)));
        if let Some(&velocity) = held_by(&self.old.run.velocities, old) {
            self.new.tables.pools.velocities.push(&mut self.new.run.velocities, (new, velocity));
        }
    }

    /// A still pose is of no use on another rig, and the fade would not add up without it.
    pub fn can_keep_fade(&self, old: RecordId) -> bool {
        self.succession.is_same_rig
            || !self.old.run.inputs(old).any(|input| matches!(self.old.run[input].state, State::Still(_)))
    }

    /// Copies a node's still pose and inertial offset, if the rig is the same.
    pub fn take_over_captures(&mut self, old: RecordId, new: RecordId) {
        if !self.succession.is_same_rig {
            if self.old.run.inputs(old).any(|input| self.old.run[input].is_capture()) {
                self.lose(LossKind::Fade, self.old.run[old].node, "the inertial offset");
            }
            return;
        }
        let (old_run, pools) = (&*self.old.run, &self.new.tables.pools);
        for capture in old_run.inputs(old).filter(|&input| old_run[input].is_capture()) {
            let id = self.new.run.add(Record { node: self.new.run[new].node, ..old_run[capture] }, pools);
            self.new.run.append(Some(new), id);
            for (_, pose) in old_run.poses.iter().filter(|(holder, _)| *holder == capture) {
                pools.pose_lists.push(&mut self.new.run.poses, (id, pools.copy_of(pose)));
            }
        }
    }

    /// The new version of a clip that slots were playing, if there is any that fits.
    pub fn clip(&self, clip: &Clip) -> Option<Clip> {
        (self.succession.clip)(clip)
    }

    /// Hands each of the host's commands to the node of the same name and kind. A play that has none is interrupted.
    fn carry_commands(&mut self) {
        let (old, new) = (self.old.tables, self.new.tables);
        while !self.old.commands.is_empty() {
            let (asked, command) = self.old.commands.remove(0);
            let named = old[asked].name.as_ref().and_then(|name| new.names.get(name).copied());
            let slots = named.filter(|&node| matches!(new[node].kind, Kind::Slots(_)));
            let carried = match command {
                Command::Play { id, clip, options } => {
                    let carried = slots.zip(self.clip(&clip).map(|new| {
                        let section = new.marks().section_like(clip.marks(), options.section);
                        Command::Play { id, clip: new, options: PlayOptions { section, ..options } }
                    }));
                    if carried.is_none() {
                        self.old.report_interrupted(asked, id, &clip);
                        self.lose_play(&clip);
                        continue;
                    }
                    carried
                }
                Command::Stop { fade } => slots.map(|slots| (slots, Command::Stop { fade })),
                Command::Enter { state, fade } => named.and_then(|machine| {
                    let name = &old[asked].kind.machine()?.table.states[usize::from(old[state].place)];
                    let place = new[machine].kind.machine()?.table.state(name)?;
                    Some((machine, Command::Enter { state: new[machine].inputs[place], fade }))
                }),
            };
            match carried {
                Some(command) => new.pools.commands.push(self.new.commands, command),
                None => self.lose(LossKind::Command, asked, "what was asked"),
            }
        }
    }
}
