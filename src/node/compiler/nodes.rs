//! Walking a description: unwrapping each node, naming it, and handing it to its kind.

use super::{Compiler, lookup};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::origin::{At, Name};
use crate::def::{NodeDef, Shape, SlotsDef};
use crate::node::machine::Machine;
use crate::node::{
    Kind, NodeIndex, blend, cache, chooser, clip, direct, distance, job, layers, matching, mirror, mixer, scrub, slots,
    sync, warp,
};
use crate::param::{Expr, Scalar, Value};
use std::sync::Arc;

/// What the wrappers round a node ask of it.
#[derive(Default)]
struct Wrapping {
    speed: Option<Expr>,
    name: Option<Name>,
    fade_by: Option<Value>,
    matches_speed: bool,
}

impl<'a> Compiler<'a> {
    /// Adds a node and all below it, as the last input of `parent` if that is given. None if a limit stops it.
    /// A node with errors comes out as the rest pose, which [`finish`](Self::finish) keeps from being used.
    pub fn node(&mut self, def: &NodeDef, parent: Option<NodeIndex>) -> Option<NodeIndex> {
        let node = self.wrapped(def, Wrapping::default())?;
        match parent {
            Some(parent) => self.tables.attach(parent, node),
            None => self.tables[node].is_known = true,
        }
        Some(node)
    }

    /// Whether there is room for one more node.
    fn check_room(&self) -> Result<()> {
        let (limits, nodes) = (&self.tables.limits, self.tables.node_count() + 1);
        limits.on_nodes().check(nodes, "there are too many nodes")?;
        limits.on_nesting().check(self.depth + 1, "the nodes lie too deep")?;
        let bytes = nodes.saturating_mul(self.tables.rig.posed_bytes());
        limits.on_decoded().check(bytes, "the nodes take too many bytes on this rig")?;
        limits::check_name(&self.prefix)
    }

    fn wrapped(&mut self, def: &NodeDef, mut wrapping: Wrapping) -> Option<NodeIndex> {
        if self.has_given_up() || self.check(&At::new(()), self.check_room()).is_none() {
            return None;
        }
        self.depth += 1;
        let node = match &*def.0 {
            Shape::Speed(by, input) => {
                let by = self.number(by);
                wrapping.speed = Some(wrapping.speed.into_iter().fold(by, Expr::times));
                self.wrapped(input, wrapping)
            }
            Shape::FadeBy(by, input) => {
                wrapping.fade_by.get_or_insert_with(|| by.clone());
                self.wrapped(input, wrapping)
            }
            Shape::MatchSpeed(input) => self.wrapped(input, Wrapping { matches_speed: true, ..wrapping }),
            Shape::Named(name, input) => {
                wrapping.name.get_or_insert_with(|| name.with(format!("{}{}", self.prefix, name.value)));
                self.wrapped(input, wrapping)
            }
            Shape::Prefixed(prefix, input) => {
                let outer = self.prefix.len();
                self.prefix.push_str(&prefix.value);
                let node = self.wrapped(input, wrapping);
                self.prefix.truncate(outer);
                node
            }
            Shape::Use(name) => {
                let subgraph = self.subgraph(name);
                self.subgraphs.push(name.value.clone());
                let node = self.wrapped(subgraph.unwrap_or(&NodeDef::rest()), wrapping);
                self.subgraphs.pop();
                node
            }
            shape => Some(self.plain(shape, wrapping)),
        };
        self.depth -= 1;
        node
    }

    fn subgraph(&mut self, name: &Name) -> Option<&'a NodeDef> {
        if let Some(first) = self.subgraphs.iter().position(|open| *open == name.value) {
            let ring = self.subgraphs[first..].join("` uses `");
            self.fail(name, Error::invalid(format!("subgraph `{ring}` uses `{}`, in a cycle", name.value)));
            return None;
        }
        self.check(name, lookup("subgraph", &self.library.subgraphs, &name.value))
    }

    fn plain(&mut self, shape: &Shape, wrapping: Wrapping) -> NodeIndex {
        let own_name = match shape {
            Shape::Machine(machine) => Some(&machine.name),
            Shape::Match(def) => Some(&def.name),
            Shape::Slots(SlotsDef { name, .. }) => Some(name),
            _ => None,
        };
        let name =
            wrapping.name.clone().or_else(|| own_name.map(|name| name.with(format!("{}{}", self.prefix, name.value))));
        let node = self.register(name.as_ref());
        if let Some(kind) = self.kind(shape, node).and_then(|kind| self.refine(kind, node, &wrapping)) {
            self.fingerprint.text(kind.noun());
            self.tables.set_kind(node, kind);
        }
        if let Some(speed) = wrapping.speed {
            self.tables[node].speed = Scalar::new(speed);
        }
        node
    }

    /// Gives a node's constants what its wrappers ask of those.
    fn refine(&mut self, mut kind: Kind, node: NodeIndex, wrapping: &Wrapping) -> Option<Kind> {
        let refuse = |what: &str, kind: &Kind| Error::invalid(format!("{what}, and this is {}", kind.noun()));
        match (&mut kind, &wrapping.fade_by) {
            (_, None) => {}
            (Kind::Chooser(chooser::Chooser { fade_by, .. }) | Kind::Slots(slots::Slots { fade_by, .. }), Some(by)) => {
                *fade_by = Some(self.scalar(by));
            }
            (kind, Some(by)) => self.fail(&by.0, refuse("`fade_by` is for choices and slots", kind)),
        }
        match kind {
            Kind::Blend(blend) if wrapping.matches_speed => blend.matching_speed(self, node).map(Kind::Blend),
            kind if wrapping.matches_speed => {
                self.check(&self.here(), Err(refuse("`match_speed` is for blends", &kind)))
            }
            kind => Some(kind),
        }
    }

    fn register(&mut self, name: Option<&Name>) -> NodeIndex {
        let node = self.tables.insert(self.stamp);
        self.made.push(node);
        match name {
            Some(name) if name.value.is_empty() => self.fail(name, Error::invalid("a node's name cannot be empty")),
            Some(name) if self.tables.names.contains_key(&*name.value) => {
                let way_out = "rename one or, for two copies of a subgraph, give each a prefix";
                self.fail(name, Error::invalid(format!("there is already a node named `{}`; {way_out}", name.value)));
            }
            Some(name) => {
                let name: Arc<str> = name.value.as_str().into();
                self.tables.names.insert(name.clone(), node);
                (self.tables[node].name, self.tables[node].is_known) = (Some(name), true);
            }
            None => {}
        }
        node
    }

    pub(in crate::node) fn weighted(
        &mut self,
        weight: &Value,
        def: &NodeDef,
        parent: Option<NodeIndex>,
    ) -> Option<NodeIndex> {
        let (weight, node) = (self.scalar(weight), self.node(def, parent)?);
        self.tables[node].weight = weight;
        Some(node)
    }

    pub(in crate::node) fn all_weighted(&mut self, inputs: &[(Value, NodeDef)], parent: NodeIndex) {
        inputs.iter().for_each(|(weight, def)| _ = self.weighted(weight, def, Some(parent)));
    }

    /// Compiles a node's inputs, and returns its constants unless it has an error.
    fn kind(&mut self, shape: &Shape, node: NodeIndex) -> Option<Kind> {
        match shape {
            Shape::Clip(source, mode) => clip::ClipNode::compile(self, source, *mode),
            Shape::Scrub(clip, by) => scrub::Scrub::compile(self, clip, by),
            Shape::Mixer(inputs) => {
                self.all_weighted(inputs, node);
                Some(Kind::Mixer(mixer::Mixer))
            }
            Shape::Direct(inputs) => {
                self.all_weighted(inputs, node);
                Some(Kind::Direct(direct::Direct))
            }
            Shape::Blend { position, kind, points } => blend::Blend::compile(self, node, (position, *kind), points),
            Shape::Layers(layers) => layers::Layers::compile(self, node, layers),
            Shape::Machine(def) => Machine::compile(self, node, def),
            Shape::Choice { choice, options, inputs } => {
                chooser::Chooser::compile(self, node, (choice, options), inputs)
            }
            Shape::Slots(def) => slots::Slots::compile(self, node, def),
            Shape::Job { factory, inputs } => job::JobNode::compile(self, node, factory, inputs),
            Shape::Mirror { by, fade_seconds, input } => {
                mirror::MirrorNode::compile(self, node, (by, fade_seconds), input)
            }
            Shape::Match(def) => matching::Matcher::compile(self, node, def),
            Shape::Warp(def) => warp::Warp::compile(self, node, def),
            Shape::MatchDistance { distance, by, input } => {
                distance::MatchDistance::compile(self, node, (*distance, by), input)
            }
            Shape::Sync { group, leads, input } => {
                self.lint_notes.iter_mut().for_each(|notes| notes.groups.push(group.clone()));
                self.node(input, Some(node));
                Some(Kind::Sync(sync::Member { group: group.value.as_str().into(), leads: *leads }))
            }
            Shape::Cache { name, pose, input } => cache::Cache::compile(self, node, name, [pose, input]),
            Shape::Cached(name) => cache::Cached::compile(self, name),
            Shape::Use(_)
            | Shape::FadeBy(..)
            | Shape::MatchSpeed(_)
            | Shape::Speed(..)
            | Shape::Named(..)
            | Shape::Prefixed(..) => None,
        }
    }
}
