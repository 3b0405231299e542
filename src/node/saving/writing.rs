//! Writing the block of nodes, and that of captured poses. `reading.rs` follows the same order.

use super::finder::ClipName;
use super::{EXTRAS, Extra, ITEMS, Item, MOST_COMMANDS};
use crate::base::coder::{Coder, Writer};
use crate::base::limits::Limit;
use crate::clip::ClipSet;
use crate::node::run::held_by;
use crate::node::{Command, Flags, Instance, Kind, NodeIndex, RecordId, State, Tables, Tree};
use crate::play::event::{EVENT_KINDS, Event};

struct Writing<'a, 'w, 'b> {
    tree: Tree<'a>,
    clips: &'a ClipSet,
    writer: &'w mut Writer<'b>,
}

pub(super) fn write_nodes(instance: &Instance, tables: &Tables, clips: &ClipSet, reported: usize, writer: &mut Writer) {
    let (run, commands) = (&instance.run, &instance.commands);
    writer.check(Limit::ceiling(MOST_COMMANDS).check(commands.len(), "too many commands are waiting for a step"));
    let mut writing = Writing { tree: instance.tree(tables), clips, writer };
    writing.subtree(run.root);
    for (node, note, bits) in run.notes.iter() {
        writing.item(Item::Note, Some(node));
        note.code(bits, writing.writer);
    }
    commands.iter().for_each(|(node, command)| writing.command(*node, command));
    instance.events[reported..].iter().for_each(|event| writing.event(event));
    for top in run.list(run.loose) {
        writing.item(Item::Loose, Some(run[top].node));
        writing.writer.number("an input's share", run[top].weight, -1.0..=101.0);
        writing.subtree(top);
    }
}

/// Writes the poses of still poses and inertial offsets, in the order that their records were written in.
pub(crate) fn write_poses(tree: Tree, writer: &mut Writer) {
    fn below(first: RecordId, tree: Tree, writer: &mut Writer) {
        for id in tree.run.list(first) {
            let poses = || tree.run.poses.iter().filter(|(holder, _)| *holder == id);
            // One that came in the logic form may have none.
            if tree.run[id].is_capture() && writer.flags([poses().next().is_some()]) == [true] {
                poses().for_each(|(_, pose)| pose.save(tree.tables.rig.counts(), writer));
            }
            below(tree.run[id].first_input, tree, writer);
        }
    }
    if tree.run.records.iter().any(|record| record.is_capture()) {
        [tree.run.root, tree.run.loose].into_iter().for_each(|first| below(first, tree, writer));
    }
}

impl Writing<'_, '_, '_> {
    fn item(&mut self, item: Item, node: Option<NodeIndex>) {
        self.writer.choice("an item", item, &ITEMS);
        if let Some(node) = node {
            self.writer.any_whole(node.0.into());
        }
    }

    fn subtree(&mut self, id: RecordId) {
        let (tree, kind) = (self.tree, &self.tree.node(id).kind);
        let state = tree.run[id].state.code(kind, self.writer);
        if state.switch().is_some() {
            self.writer.any_whole(tree.input_records(id).count() as u64);
            for part in tree.input_records(id) {
                self.writer.any_whole(tree.node(part).place.into());
                self.role(part);
                self.subtree(part);
            }
        } else {
            for (place, input) in tree.input_records(id).enumerate() {
                tree.run[input].code_share(kind, place, self.writer);
                self.subtree(input);
            }
        }
        if state.switch().is_some() || matches!(state, State::Slots(_)) {
            tree.run.inputs(id).filter(|&input| tree.run[input].flags.has(Flags::EXTRA)).for_each(|id| self.extra(id));
            self.writer.choice("an extra", Extra::End, &EXTRAS);
        }
    }

    fn role(&mut self, id: RecordId) {
        let Tree { tables, run } = self.tree;
        run[id].code_role(held_by(&run.velocities, id).copied(), tables.rig.joint_count(), self.writer);
    }

    fn extra(&mut self, id: RecordId) {
        let Tree { tables, run } = self.tree;
        match (run[id].state, held_by(&run.plays, id)) {
            (State::Clip(playback), Some(play)) => {
                self.writer.choice("an extra", Extra::Play, &EXTRAS);
                self.role(id);
                ClipName::of(&play.clip, self.clips).write(self.writer);
                play.clone().code(playback, self.writer);
            }
            (State::Still(still), _) => {
                self.writer.choice("an extra", Extra::Still, &EXTRAS);
                self.role(id);
                still.velocity.code(tables.rig.joint_count(), self.writer);
            }
            (State::Inertia(inertia), _) => {
                self.writer.choice("an extra", Extra::Inertia, &EXTRAS);
                inertia.code(self.writer);
            }
            _ => unreachable!("an extra record is a play, a still pose or an offset"),
        }
    }

    /// Its kind follows from its node's, and from a flag.
    fn command(&mut self, node: NodeIndex, command: &Command) {
        self.item(Item::Command, Some(node));
        if let Kind::Slots(_) = self.tree.tables[node].kind {
            let has_fade = matches!(command, Command::Stop { fade: Some(_) });
            self.writer.flags([matches!(command, Command::Play { .. }), has_fade]);
        }
        match command {
            Command::Play { id, clip, options } => {
                ClipName::of(clip, self.clips).write(self.writer);
                id.code(self.writer);
                _ = options.code(self.writer);
            }
            Command::Stop { fade } => fade.iter().for_each(|fade| _ = fade.code(self.writer)),
            Command::Enter { state, fade } => {
                self.writer.any_whole(state.0.into());
                fade.code(self.writer);
            }
        }
    }

    /// One that an edit has caused, which has no weight and no time.
    fn event(&mut self, event: &Event) {
        self.item(Item::Event, None);
        let Event { kind, name, node_name, clip, play, outgoing, seconds: _, weight: _, data: _ } = event;
        self.writer.choice("an event's kind", *kind, &EVENT_KINDS);
        self.writer.text(name);
        self.writer.flags([node_name.is_some(), clip.is_some(), play.is_some(), *outgoing]);
        node_name.iter().for_each(|name| self.writer.text(name));
        clip.iter().for_each(|clip| ClipName::of(clip, self.clips).write(self.writer));
        play.iter().for_each(|play| _ = play.code(self.writer));
    }
}
