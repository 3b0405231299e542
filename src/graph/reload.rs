//! Putting a new version of its graph under a running character.

use std::sync::Arc;

use super::character::Character;
use super::def::GraphDef;
use super::set::Graph;
use super::tree::Tree;
use crate::clip::{Clip, ClipSet};
use crate::node::slots::report_interrupted;
use crate::node::step::{Command, Reports};
use crate::node::switch::Switch;
use crate::node::{Kind, Node, NodeKey};

impl Character {
    /// Whether it was made from this definition, or last reloaded with it.
    pub fn is_from(&self, def: &GraphDef) -> bool {
        Arc::ptr_eq(&self.library, &def.0.template.library)
    }

    /// Replaces its graph, and carries on wherever the names still exist: parameters, machines' states and fades,
    /// slots' plays, and the phases of clips. A parameter that is still at its old default takes the new one.
    ///
    /// The rest starts afresh in the next step, which also reports the exits, closes and interruptions of what has
    /// gone. Live edits and jobs' states are lost. Handles to parameters and named nodes still fit, and so do those
    /// to joints, unless joints were added, removed, renamed or given other parents.
    pub fn reload(&mut self, def: &GraphDef) {
        self.end_calm();
        let mut old = std::mem::replace(self, Self::new(def));
        let same_rig = self.rig.accepts(&old.rig) && old.rig.accepts(&self.rig);
        self.set_seed(old.seed);
        self.params.resume(&self.table, &old.params, &old.table);
        self.tree.is_reloaded = true;
        (self.plays, self.reported, self.root_motion) = (old.plays, old.reported, old.root_motion);
        self.events.append(&mut old.events);

        let (clips, old_clips) = (&self.library.clips, &old.library.clips);
        let top = old.tree.root.key;
        let reports = Reports { events: &mut self.events, seconds: 0.0 };
        let mut heir = Heir { old: &mut old.tree, clips, old_clips, same_rig, claimed: Vec::new(), reports };
        heir.inherit(&mut self.tree.root, top, false);
        for (key, command) in old.commands.drain(..) {
            let node = heir.old.index.links.get(key).and_then(|link| self.tree.index.names.get(link.name.as_ref()?));
            match (node, command) {
                (node, Command::Play { id, slots, clip, options }) => match node.zip(heir.clip(&clip)) {
                    Some((&key, clip)) => self.commands.push((key, Command::Play { id, slots, clip, options })),
                    None => report_interrupted(id, &slots, &clip, &mut heir.reports),
                },
                (node, command) => self.commands.extend(node.map(|&key| (key, command))),
            }
        }
        heir.old.loose.iter_mut().chain([&mut heir.old.root]).for_each(|node| node.stop(&mut heir.reports));
        self.tree.root.paused = old.tree.root.paused;
        for (name, &key) in &old.tree.index.names {
            if let Some(&own) = self.tree.index.names.get(name) {
                self.tree.node_mut(own).paused |= old.tree.node(key).paused;
            }
        }

        if same_rig {
            (self.matrices, self.floats, self.shown) = (old.matrices, old.floats, old.shown);
        } else {
            // A job that panics here will do so again in the next step, which reports it.
            drop(self.pose());
            self.inherit_detail(&old.shown);
        }
        (self.lod, self.recorder) = (old.lod, old.recorder);
        self.lod.is_new = true;
        self.recorder.note_change();
    }
}

impl Graph {
    /// [Reloads](Character::reload) every character that is [from](Character::is_from) `old`, and counts them.
    pub fn reload(&mut self, old: &GraphDef, new: &GraphDef) -> usize {
        let chosen = self.characters_mut().iter_mut().filter(|character| character.is_from(old));
        chosen.map(|character| character.reload(new)).count()
    }
}

/// Finds each new node's predecessor. Machines and slots go by their names. Other nodes take the first of their
/// kind, or the first clip of their name, under the predecessor of their nearest ancestor that has one.
struct Heir<'a> {
    old: &'a mut Tree,
    clips: &'a ClipSet,
    old_clips: &'a ClipSet,
    same_rig: bool,
    claimed: Vec<NodeKey>,
    reports: Reports<'a>,
}

impl Heir<'_> {
    /// The new version of a clip that slots were playing, if there is any that fits.
    fn clip(&self, clip: &Clip) -> Option<Clip> {
        let name = self.old_clips.iter().find(|(_, known)| *known == clip).map(|(name, _)| name);
        let kept = || Some(clip).filter(|clip| self.clips.rig().accepts(clip.rig()));
        name.and_then(|name| self.clips.find(name)).or_else(kept).cloned()
    }

    fn predecessor(&self, node: &Node, scope: NodeKey, outgoing: bool) -> Option<NodeKey> {
        let named = |name: &str| {
            let key = *self.old.index.names.get(name)?;
            Some(key).filter(|&key| self.old.is_picked(key) && self.old.is_current(key) != outgoing)
        };
        let scope = match &node.kind {
            Kind::Slots(slots) => named(&slots.name)?,
            Kind::Switch(switch) => switch.machine().map_or(Some(scope), |machine| named(&machine.table.name))?,
            Kind::Clip(_) | Kind::Blend(_) => scope,
            _ => return None,
        };
        self.search(node, self.old.node(scope))
    }

    fn search(&self, node: &Node, old: &Node) -> Option<NodeKey> {
        let alike = match (&node.kind, &old.kind) {
            (Kind::Clip(new), Kind::Clip(old)) => new.clip.name() == old.clip.name(),
            (Kind::Switch(new), Kind::Switch(old)) => new.is_like(old),
            (Kind::Slots(new), Kind::Slots(old)) => new.name == old.name,
            (Kind::Blend(_), Kind::Blend(_)) => true,
            _ => false,
        };
        let has_state = old.fresh.is_none() || matches!(&old.kind, Kind::Blend(blend) if blend.is_resumed());
        if alike && has_state && !self.claimed.contains(&old.key) {
            return Some(old.key);
        }
        let shows = |index| !matches!(&old.kind, Kind::Switch(switch) if !switch.uses(index));
        old.inputs.iter().enumerate().filter(|&(index, _)| shows(index)).find_map(|(_, old)| self.search(node, old))
    }

    fn inherit(&mut self, node: &mut Node, mut scope: NodeKey, outgoing: bool) {
        let found = self.predecessor(node, scope, outgoing);
        self.claimed.extend(found);
        if let Kind::Switch(switch) = &mut node.kind {
            match found {
                Some(key) if self.resume_switch(switch, &mut node.inputs, key, outgoing) => node.fresh = None,
                // The input that it will start with may be what used to be here.
                _ if switch.machine().is_some() => self.inherit(&mut node.inputs[switch.current], scope, outgoing),
                _ => {}
            }
            return;
        }
        if let Some(key) = found {
            let plays = match &self.old.node(key).kind {
                Kind::Slots(slots) => slots.plays().map(|(playback, _)| self.clip(&playback.clip)).collect(),
                _ => Some(Vec::new()),
            };
            match (&mut node.kind, &mut self.old.node_mut(key).kind, plays) {
                (Kind::Clip(new), Kind::Clip(old), _) => new.resume(old),
                (Kind::Slots(new), Kind::Slots(old), Some(clips)) => {
                    new.resume(old, clips, self.same_rig, &mut self.reports)
                }
                (Kind::Blend(new), Kind::Blend(old), _) => new.resume(old),
                _ => {}
            }
            // A blend has to start, to bring its new inputs into step.
            node.fresh = node.fresh.filter(|_| matches!(node.kind, Kind::Blend(_)));
            scope = key;
        }
        let is_blend = matches!(node.kind, Kind::Blend(_));
        for input in &mut node.inputs {
            // A clip that has come into a blend, or whose markers have changed, starts at the blend's phase.
            if !is_blend || self.is_still_in_step(input, scope, found.is_some()) {
                self.inherit(input, scope, outgoing);
            }
        }
        if let (Kind::Blend(blend), None) = (&mut node.kind, found) {
            let predecessors = node.inputs.iter().filter_map(|input| self.predecessor(input, scope, outgoing));
            predecessors.take(1).for_each(|key| blend.resume_from(self.old.node(key)));
        }
    }

    fn is_still_in_step(&self, input: &Node, blend: NodeKey, blend_found: bool) -> bool {
        let Kind::Clip(new) = &input.kind else { return true };
        let old = self.search(input, self.old.node(blend)).map(|key| &self.old.node(key).kind);
        let marks = |clip: &Clip| {
            let markers = clip.timeline().markers.iter();
            (
                clip.syncs(),
                markers.map(|marker| (marker.name.clone(), marker.time / clip.seconds())).collect::<Vec<_>>(),
            )
        };
        !new.clip.syncs()
            || (blend_found && matches!(old, Some(Kind::Clip(old)) if marks(&old.clip) == marks(&new.clip)))
    }

    fn resume_switch(&mut self, switch: &mut Switch, inputs: &mut [Node], key: NodeKey, outgoing: bool) -> bool {
        let Node { kind: Kind::Switch(old), inputs: old_inputs, .. } = self.old.node_mut(key) else { return false };
        let Some(pairs) = switch.resume(old, inputs.len(), self.same_rig) else { return false };
        let scopes: Vec<_> = pairs.into_iter().map(|(new, old)| (new, old_inputs[old].key)).collect();
        for (input, scope) in scopes {
            self.inherit(&mut inputs[input], scope, outgoing || input != switch.current);
        }
        true
    }
}
