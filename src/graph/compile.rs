//! Descriptions to running nodes: looks names up, checks everything, and gathers the errors.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec2;

use super::tree::{Batch, Index, Link};
use crate::base::error::{Error, ErrorKind, MAX_DIAGNOSTICS, Result, check_range};
use crate::base::limits::{self, Limits};
use crate::base::origin::{At, Name, Origin};
use crate::clip::{Clip, ClipSet};
use crate::def::{Choice, ChoiceOptions, ClipSource, LayerDef, NodeDef, Shape, SlotsDef, StateMachineDef};
use crate::job::{JobKey, JobSetup, Jobs};
use crate::node::blend::Blend;
use crate::node::blend_space::{Blend2dKind, BlendSpace};
use crate::node::choose::{Chooser, Pick};
use crate::node::clip::Playback;
use crate::node::direct::Direct;
use crate::node::fader::Fader;
use crate::node::job::JobNode;
use crate::node::layers::{Layers, Style};
use crate::node::machine::Table;
use crate::node::mirror::MirrorNode;
use crate::node::scrub::Scrub;
use crate::node::slots::Slots;
use crate::node::switch::{Policy, Switch};
use crate::node::{Kind, Node, NodeKey};
use crate::param::{self, Entry, Expr, ParamTable, Scalar, Symbols, Type, Value};
use crate::play::clock::Mode;
use crate::retarget::Mirror;
use crate::rig::{Mask, Rig};

/// What a graph's nodes can name, apart from parameters.
#[derive(Debug)]
pub(super) struct Library {
    pub clips: ClipSet,
    pub masks: BTreeMap<String, Mask>,
    pub subgraphs: BTreeMap<String, NodeDef>,
    /// Clips and masks that could not be made, which has been reported already.
    pub broken: Vec<String>,
    pub limits: Limits,
}

/// An `in_state`, to be checked once every machine is known.
pub(super) struct PendingProbe {
    pub slot: u32,
    pub prefix: String,
    pub machine: Name,
    pub state: String,
}

/// What the wrappers round a node ask of it.
#[derive(Default)]
struct Wrapping {
    speed: Option<Expr>,
    name: Option<Name>,
}

pub(super) struct Compiler<'a> {
    pub rig: &'a Rig,
    library: &'a Library,
    /// A copy, which is kept only if all goes well.
    pub table: Arc<ParamTable>,
    pub index: &'a mut Index,
    jobs: &'a mut Jobs,
    batch: Batch,
    pub prefix: String,
    pub depth: usize,
    pub limits: Limits,
    /// The most events that the clips so far can report at one instant.
    events_at_once: usize,
    subgraphs: Vec<String>,
    /// The latest place seen, for an error about something that has none of its own.
    near: Option<Origin>,
    pub probes: Vec<PendingProbe>,
    made: Vec<NodeKey>,
    made_jobs: Vec<JobKey>,
    mirror: Option<Arc<Mirror>>,
    errors: Vec<Error>,
    pub warnings: Vec<Error>,
    /// What warnings are made from, for a whole graph. An edit has no use for them.
    pub notes: Option<Notes>,
}

#[derive(Default)]
pub(super) struct Notes {
    pub machines: Vec<(StateMachineDef, Arc<Table>)>,
    pub loops: Vec<At<Clip>>,
    /// The slots of the parameters that something reads.
    pub read: RefCell<BTreeSet<u32>>,
}

impl<'a> Compiler<'a> {
    pub fn new(
        rig: &'a Rig,
        library: &'a Library,
        table: Arc<ParamTable>,
        index: &'a mut Index,
        jobs: &'a mut Jobs,
        batch: Batch,
    ) -> Self {
        let (prefix, depth, subgraphs, near, probes, made, made_jobs, errors, warnings) = Default::default();
        Self {
            rig,
            library,
            table,
            index,
            jobs,
            batch,
            prefix,
            depth,
            subgraphs,
            near,
            probes,
            made,
            made_jobs,
            limits: library.limits,
            events_at_once: 0,
            mirror: None,
            notes: None,
            errors,
            warnings,
        }
    }

    /// Undoes everything if there was an error.
    pub fn finish(mut self) -> Result<Arc<ParamTable>> {
        let result = Error::gather(std::mem::take(&mut self.errors));
        if result.is_err() {
            self.made.iter().rev().for_each(|&key| self.index.forget(key));
            self.made_jobs.iter().rev().for_each(|&key| self.jobs.remove(key));
        }
        result.map(|()| self.table)
    }

    pub fn has_failed(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Whether every clip that has been named is there.
    pub fn has_all_clips(&self) -> bool {
        self.errors.is_empty() && self.library.broken.is_empty()
    }

    /// Whether so much has gone wrong that it is not worth looking for more.
    pub fn has_given_up(&self) -> bool {
        self.errors.len() >= MAX_DIAGNOSTICS || self.errors.last().is_some_and(|last| last.kind() == ErrorKind::Limit)
    }

    /// Keeps the error, if there is one, at this place or near it.
    pub fn check<T, U>(&mut self, at: &At<U>, result: Result<T>) -> Option<T> {
        self.near = at.origin.clone().or(self.near.take());
        let keep = |error| {
            if !self.has_given_up() {
                self.errors.push(At { value: (), origin: self.near.clone() }.locate(error));
            }
        };
        result.map_err(keep).ok()
    }

    pub fn fail<U>(&mut self, at: &At<U>, error: Error) {
        self.check::<(), U>(at, Err(error));
    }

    pub fn expression(&mut self, text: &Name, wanted: Type) -> Expr {
        if self.has_given_up() {
            return Expr::Number(0.0);
        }
        let mut symbols = Names { compiler: self, at: text };
        let parsed = param::parse(&text.value, wanted, &mut symbols);
        let expr = self.check(text, parsed).unwrap_or(Expr::Number(0.0));
        let of_logic = self.table.of_logic | expr.reads();
        if of_logic != self.table.of_logic {
            Arc::make_mut(&mut self.table).of_logic = of_logic;
        }
        expr
    }

    fn number(&mut self, value: &Value) -> Expr {
        match &value.0.value {
            Err(text) => self.expression(&value.0.with(text.clone()), Type::Number),
            Ok(number) => {
                let checked = self.check(&value.0, check_range("the value", *number, -limits::VALUE..=limits::VALUE));
                Expr::Number(checked.map_or(0.0, |()| *number))
            }
        }
    }

    pub fn scalar(&mut self, value: &Value) -> Scalar {
        Scalar::new(self.number(value))
    }

    /// Makes damped parameters follow expressions.
    pub fn goals(&mut self, goals: &[(String, Value)]) {
        for (name, goal) in goals {
            let goal = self.scalar(goal);
            Arc::make_mut(&mut self.table).set_goal(&format!("{}{name}", self.prefix), goal);
        }
    }

    /// Looks a name up with the prefix, then without.
    fn named<T>(&mut self, name: &Name, has: impl Fn(&str) -> bool, find: impl Fn(&str) -> Result<T>) -> Option<T> {
        let prefixed = format!("{}{}", self.prefix, name.value);
        let found = [&prefixed, &name.value].into_iter().find(|name| has(name));
        if found.is_none() && (self.has_given_up() || self.library.broken.contains(&name.value)) {
            return None;
        }
        self.check(name, find(found.unwrap_or(&name.value)))
    }

    fn clip(&mut self, source: &ClipSource) -> Option<Clip> {
        let (clips, rig) = (&self.library.clips, self.rig);
        match source {
            ClipSource::Clip(clip) => self.check(&At::new(()), clip.check_fits(rig).map(|()| clip.clone())),
            ClipSource::Named(name) => {
                self.named(name, |name| clips.find(name).is_some(), |name| clips.get(name).cloned())
            }
        }
    }

    fn mask(&mut self, name: Option<&Name>) -> Option<Mask> {
        let masks = &self.library.masks;
        self.named(name?, |name| masks.contains_key(name), |name| lookup("mask", masks, name).cloned())
    }

    /// A node with errors comes out as some other, which [`finish`](Self::finish) keeps from being used.
    pub fn node(&mut self, def: &NodeDef, parent: Option<NodeKey>) -> Node {
        self.wrapped(def, parent, Wrapping::default())
    }

    /// Whether there is room for one more node.
    fn check_room(&self) -> Result<()> {
        let (limits, nodes) = (&self.limits, self.index.links.len() + 1);
        limits.on_nodes().check(nodes, "there are too many nodes")?;
        limits.on_nesting().check(self.depth + 1, "the nodes lie too deep")?;
        let bytes = nodes.saturating_mul(self.rig.posed_bytes());
        limits.on_decoded().check(bytes, "the nodes take too many bytes on this rig")?;
        limits::check_name(&self.prefix)
    }

    fn wrapped(&mut self, def: &NodeDef, parent: Option<NodeKey>, mut wrapping: Wrapping) -> Node {
        if self.has_given_up() || self.check(&At::new(()), self.check_room()).is_none() {
            return Node::new(NodeKey::default(), Kind::Mixer(Default::default()), Vec::new());
        }
        self.depth += 1;
        let node = match &*def.0 {
            Shape::Speed(by, input) => {
                let by = self.number(by);
                wrapping.speed = Some(wrapping.speed.into_iter().fold(by, Expr::times));
                self.wrapped(input, parent, wrapping)
            }
            Shape::Named(name, input) => {
                wrapping.name.get_or_insert_with(|| name.with(format!("{}{}", self.prefix, name.value)));
                self.wrapped(input, parent, wrapping)
            }
            Shape::Prefixed(prefix, input) => {
                let outer = self.prefix.len();
                self.prefix.push_str(&prefix.value);
                let node = self.wrapped(input, parent, wrapping);
                self.prefix.truncate(outer);
                node
            }
            Shape::Use(name) => {
                let subgraph = self.subgraph(name);
                self.subgraphs.push(name.value.clone());
                let node = self.wrapped(subgraph.unwrap_or(&NodeDef::rest()), parent, wrapping);
                self.subgraphs.pop();
                node
            }
            shape => self.plain(shape, parent, wrapping),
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

    fn plain(&mut self, shape: &Shape, parent: Option<NodeKey>, wrapping: Wrapping) -> Node {
        let own_name = match shape {
            Shape::Machine(machine) => Some(&machine.name),
            Shape::Slots(SlotsDef { name, .. }) => Some(name),
            _ => None,
        };
        let name = wrapping.name.or_else(|| own_name.map(|name| name.with(format!("{}{}", self.prefix, name.value))));
        let key = self.register(parent, name.as_ref());
        let (kind, inputs) = self.kind(shape, key, name.map(|name| name.value).unwrap_or_default().into());
        let mut node = Node::new(key, kind.unwrap_or(Kind::Mixer(Default::default())), inputs);
        node.speed = wrapping.speed.map_or(node.speed, Scalar::new);
        node
    }

    fn register(&mut self, parent: Option<NodeKey>, name: Option<&Name>) -> NodeKey {
        let key = self.index.links.insert(Link { parent, name: None, batch: self.batch });
        self.made.push(key);
        match name {
            Some(name) if name.value.is_empty() => self.fail(name, Error::invalid("a node's name cannot be empty")),
            Some(name) if self.index.names.contains_key(&*name.value) => {
                let way_out = "rename one or, for two copies of a subgraph, give each a prefix";
                self.fail(name, Error::invalid(format!("there is already a node named `{}`; {way_out}", name.value)));
            }
            Some(name) => {
                let name: Arc<str> = name.value.as_str().into();
                self.index.names.insert(name.clone(), key);
                self.index.links[key].name = Some(name);
            }
            None => {}
        }
        key
    }

    fn weighted(&mut self, inputs: &[(Value, NodeDef)], key: NodeKey) -> Vec<Node> {
        inputs.iter().map(|(weight, def)| Node { weight: self.scalar(weight), ..self.node(def, Some(key)) }).collect()
    }

    pub fn layer(&mut self, layer: &LayerDef, key: NodeKey) -> (Style, Node) {
        let node = Node { weight: self.scalar(&layer.weight), ..self.node(&layer.input, Some(key)) };
        (Style { combine: layer.combine, mask: self.mask(layer.mask.as_ref()) }, node)
    }

    fn kind(&mut self, shape: &Shape, key: NodeKey, name: Arc<str>) -> (Option<Kind>, Vec<Node>) {
        let layout = self.rig.rest().layout();
        match shape {
            Shape::Clip(source, mode) => {
                let clip = self.clip(source);
                self.events_at_once += clip.as_ref().map_or(0, |clip| clip.timeline().most_at_once);
                let room = self.limits.on_events().check(self.events_at_once, "too many events could fire at once");
                self.check(&At::new(()), room);
                if let (Some(clip), Some(notes), Mode::Loop) = (&clip, &mut self.notes, mode) {
                    notes.loops.push(At { value: clip.clone(), origin: self.near.clone() });
                }
                (clip.map(|clip| Kind::Clip(Playback::new(clip, *mode))), Vec::new())
            }
            Shape::Scrub(clip, by) => {
                let (clip, by) = (self.clip(clip), self.scalar(by));
                (clip.map(|clip| Kind::Scrub(Scrub { clip, by })), Vec::new())
            }
            Shape::Mixer(inputs) => (Some(Kind::Mixer(Default::default())), self.weighted(inputs, key)),
            Shape::Direct(inputs) => (Some(Kind::Direct(Direct)), self.weighted(inputs, key)),
            Shape::Blend { position, kind, points } => self.blend(position, *kind, points, key),
            Shape::Layers(layers) => {
                let (styles, inputs) = layers.iter().map(|layer| self.layer(layer, key)).unzip();
                (Some(Kind::Layers(Layers { styles, rig_has_floats: layout.float_blocks > 0 })), inputs)
            }
            Shape::Machine(machine) => self.machine(machine, key, name),
            Shape::Choice { choice, options, inputs } => self.choice(choice, options, inputs, key),
            Shape::Slots(SlotsDef { fade, mask, input, .. }) => {
                self.check(fade, fade.value.check());
                let slots = Slots::new(key, name, fade.value, self.mask(mask.as_ref()), layout);
                (Some(Kind::Slots(Box::new(slots))), vec![self.node(input, Some(key))])
            }
            Shape::Job { factory, inputs } => {
                let read = self.notes.as_ref().map(|notes| &notes.read);
                let job =
                    factory.value.0(&mut JobSetup { rig: self.rig, table: &self.table, prefix: &self.prefix, read });
                let job = self.check(factory, job).map(|job| self.jobs.insert(job));
                self.made_jobs.extend(job);
                let inputs = inputs.iter().map(|input| self.node(input, Some(key))).collect();
                (job.map(|job| Kind::Job(Box::new(JobNode::new(job)))), inputs)
            }
            Shape::Mirror { by, fade_seconds, input } => {
                self.check(fade_seconds, check_range("`fade`", fade_seconds.value, 0.0..=limits::STEP_SECONDS));
                let mirror = self.mirror.get_or_insert_with(|| Arc::new(Mirror::new(self.rig))).clone();
                let node = MirrorNode::new(mirror, Scalar::new(self.expression(by, Type::Flag)), fade_seconds.value);
                (Some(Kind::Mirror(Box::new(node))), vec![self.node(input, Some(key))])
            }
            Shape::Use(_) | Shape::Speed(..) | Shape::Named(..) | Shape::Prefixed(..) => (None, Vec::new()),
        }
    }

    fn blend(
        &mut self,
        position: &[Value; 2],
        kind: Option<Blend2dKind>,
        points: &[(At<[f64; 2]>, NodeDef)],
        key: NodeKey,
    ) -> (Option<Kind>, Vec<Node>) {
        let scalars = position.each_ref().map(|value| self.scalar(value));
        let inputs: Vec<Node> = points.iter().map(|(_, def)| self.node(def, Some(key))).collect();
        let make = || {
            let (first, _) = points.first().ok_or((position[0].0.with(()), Error::invalid("a blend needs a point")))?;
            for (point, _) in points {
                let in_range = |number| check_range("a blend's point", number, -1e9..=1e9);
                point.value.into_iter().try_for_each(in_range).map_err(|error| (point.with(()), error))?;
            }
            let space = BlendSpace::new(points.iter().map(|(point, _)| DVec2::from(point.value)).collect(), kind);
            let space = space.map_err(|(index, error)| (points[index].0.with(()), error))?;
            let warning = space
                .warning()
                .filter(|_| self.warnings.len() < MAX_DIAGNOSTICS)
                .map(|warning| first.locate(Error::invalid(warning)));
            Ok((Blend::new(space, scalars, &inputs).map_err(|error| (first.with(()), error))?, warning))
        };
        let made = make().map_err(|(at, error)| self.fail(&at, error)).ok();
        let blend = made.map(|(blend, warning)| (Kind::Blend(Box::new(blend)), self.warnings.extend(warning)).0);
        (blend, inputs)
    }

    fn choice(
        &mut self,
        choice: &Choice,
        options: &At<ChoiceOptions>,
        inputs: &[(Value, NodeDef)],
        key: NodeKey,
    ) -> (Option<Kind>, Vec<Node>) {
        let ChoiceOptions { fade, sync, repeat } = options.value;
        self.check(options, fade.check());
        let pick = match choice {
            Choice::Select(by) => Pick::Select(self.scalar(by)),
            // Streams of draws start far apart, so that two such nodes do not choose alike.
            Choice::Random => Pick::Random((self.index.links.len() as u64) << 40),
            Choice::Sequence => Pick::Sequence,
        };
        if inputs.is_empty() {
            self.fail(options, Error::invalid("there are no inputs to choose from"));
        }
        let mut fader = Fader::default();
        fader.prepare_for(fade, inputs.len(), self.rig.rest().layout());
        let chooser = Policy::Chooser(Chooser { pick, fade, sync, repeat, rounds: 0.0 });
        (Some(Kind::Switch(Box::new(Switch::new(key, chooser, fader)))), self.weighted(inputs, key))
    }
}

fn lookup<'a, T>(what: &str, map: &'a BTreeMap<String, T>, name: &str) -> Result<&'a T> {
    map.get(name).ok_or_else(|| Error::not_found(what, name, map.keys().map(String::as_str)))
}

/// The names that one expression can use.
struct Names<'a, 'b> {
    compiler: &'a mut Compiler<'b>,
    at: &'a Name,
}

impl Symbols for Names<'_, '_> {
    fn param(&self, name: &str) -> Result<Entry> {
        let entry = self.compiler.table.find_prefixed(&self.compiler.prefix, name)?;
        self.compiler.notes.as_ref().inspect(|notes| _ = notes.read.borrow_mut().insert(entry.slot));
        Ok(entry.clone())
    }

    fn has_param(&self, name: &str) -> bool {
        self.compiler.table.has_prefixed(&self.compiler.prefix, name)
    }

    fn probe(&mut self, machine: &str, state: &str) -> Result<u32> {
        let slot = Arc::make_mut(&mut self.compiler.table).add_flag();
        let (prefix, machine) = (self.compiler.prefix.clone(), self.at.with(machine.to_owned()));
        self.compiler.probes.push(PendingProbe { slot, prefix, machine, state: state.to_owned() });
        Ok(slot)
    }
}
