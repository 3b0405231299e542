//! Descriptions to nodes: looks names up, checks everything, and gathers the errors. Each kind compiles its own part.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::machine::{Machine, Table};
use super::{
    Kind, NodeIndex, Tables, blend, cache, chooser, clip, direct, distance, job, layers, matching, mirror, mixer,
    scrub, slots, sync, warp,
};
use crate::base::checksum::Checksum;
use crate::base::error::{Error, ErrorKind, MAX_DIAGNOSTICS, Result, check_range};
use crate::base::limits;
use crate::base::origin::{At, Name, Origin};
use crate::base::stamp::Stamp;
use crate::clip::{Clip, ClipSet};
use crate::def::{ClipSource, JobFactory, NodeDef, Shape, SlotsDef, StateMachineDef};
use crate::matching::Database;
use crate::param::{
    self, Entry, Expr, ParamTable, Point, PointSource, Probe, Question, Reader, Scalar, Symbols, Type, Value, Vector,
};
use crate::play::clock::Mode;
use crate::retarget::Mirror;
use crate::rig::Mask;

/// What a graph's nodes can name, apart from parameters.
#[derive(Debug)]
pub(crate) struct Library {
    pub clips: ClipSet,
    pub masks: BTreeMap<String, Mask>,
    pub subgraphs: BTreeMap<String, NodeDef>,
    /// Clips and masks that could not be made, which has been reported already.
    pub broken: Vec<String>,
    /// The jobs in each subgraph and, under None, in the root, by which saved state finds those that were added live.
    pub jobs: BTreeMap<Option<String>, Vec<JobFactory>>,
    /// Motion matchers' data that needs no building: a bundle's, or that of an earlier load.
    pub databases: Vec<Arc<Database>>,
    /// The [outline](super::saving::outline) of its graph.
    pub outline: u32,
}

/// A probe whose names are to be looked up once every machine is known.
struct PendingProbe {
    prefix: String,
    at: At<()>,
    probe: Probe,
}

/// What the wrappers round a node ask of it.
#[derive(Default)]
struct Wrapping {
    speed: Option<Expr>,
    name: Option<Name>,
    fade_by: Option<Value>,
    matches_speed: bool,
}

/// Adds nodes to some tables. If anything is wrong, [`finish`](Self::finish) takes them all away again.
pub(crate) struct Compiler<'a> {
    pub tables: &'a mut Tables,
    pub(super) library: &'a Library,
    stamp: Stamp,
    pub prefix: String,
    /// The library is that of a graph that is being added to a character, and not the character's own.
    pub adds_graph: bool,
    /// How many nodes and wrappers lie above what is being compiled.
    pub depth: usize,
    /// The parameters as they were, and the nodes that have been added, to undo it all with.
    earlier_params: Arc<ParamTable>,
    made: Vec<NodeIndex>,
    /// A hash of the clips and expressions so far, by which checksums tell graphs apart.
    pub fingerprint: Checksum,
    /// The most events that the clips so far can report at one instant.
    events_at_once: usize,
    /// The subgraphs that are being written out, outermost first.
    subgraphs: Vec<String>,
    /// The latest place seen, for an error about something that has none of its own.
    near: Option<Origin>,
    probes: Vec<PendingProbe>,
    /// What reads each of those, by its prefix and question, so that one question has one cell.
    probes_by_text: BTreeMap<(String, Question), Expr>,
    /// The caches round what is being compiled, each with its name unless this lies in its own pose.
    pub(super) caches: Vec<Option<Arc<str>>>,
    pub(super) read_by_nodes: BTreeSet<u32>,
    pub(super) read_by_jobs: BTreeSet<u32>,
    pub(super) mirror: Option<Arc<Mirror>>,
    pub databases: Vec<Arc<Database>>,
    errors: Vec<Error>,
    /// What warnings are made from, for a whole graph. An edit has no use for them.
    pub lint_notes: Option<LintNotes>,
}

#[derive(Default)]
pub(crate) struct LintNotes {
    pub machines: Vec<(StateMachineDef, Arc<Table>)>,
    pub loops: Vec<At<Clip>>,
    /// The clips that motion matchers are given, and those that other nodes play.
    pub matched: Vec<Clip>,
    pub played: Vec<Clip>,
    /// The first cells of the parameters that something reads.
    pub read: BTreeSet<u32>,
    /// What was found odd while compiling.
    pub warnings: Vec<Error>,
}

impl<'a> Compiler<'a> {
    pub fn new(tables: &'a mut Tables, library: &'a Library, stamp: Stamp) -> Self {
        let (prefix, made, fingerprint, subgraphs, probes, probes_by_text, read_by_nodes, read_by_jobs, errors) =
            Default::default();
        Self {
            earlier_params: tables.params.clone(),
            tables,
            library,
            stamp,
            prefix,
            adds_graph: false,
            depth: 0,
            made,
            fingerprint,
            events_at_once: 0,
            subgraphs,
            near: None,
            probes,
            probes_by_text,
            caches: Vec::new(),
            read_by_nodes,
            read_by_jobs,
            mirror: None,
            databases: Vec::new(),
            errors,
            lint_notes: None,
        }
    }

    /// Ends the work, and undoes all of it if there was an error.
    pub fn finish(mut self) -> Result<(Checksum, Option<LintNotes>)> {
        self.resolve_probes();
        if let Err(error) = Error::gather(self.errors) {
            self.made.iter().rev().for_each(|&node| self.tables.remove(node));
            self.tables.params = self.earlier_params;
            return Err(error);
        }
        drop(self.earlier_params);
        for (cells, reader) in [(self.read_by_nodes, Reader::Nodes), (self.read_by_jobs, Reader::Jobs)] {
            let is_news = |&cell: &u32| self.tables.params.entry_at(cell).is_some_and(|entry| entry.reader < reader);
            if cells.iter().any(is_news) {
                Arc::make_mut(&mut self.tables.params).note_reads(cells, reader);
            }
        }
        Ok((self.fingerprint, self.lint_notes))
    }

    /// Checks each probe against the machines, windows and curves that there now are.
    fn resolve_probes(&mut self) {
        for PendingProbe { prefix, at, probe } in std::mem::take(&mut self.probes) {
            if self.has_given_up() {
                break;
            }
            if let Question::InWindow { window } | Question::WindowWeight { window } = &probe.question {
                let tops = self.made.iter().copied().filter(|&node| self.tables[node].parent.is_none());
                if !self.is_editing() && self.has_all_clips() {
                    self.check(&at, self.tables.check_window(tops, window));
                }
            }
            if let Some(question) = self.check(&at, self.tables.resolve_question(probe.question, &prefix)) {
                Arc::make_mut(&mut self.tables.params).add_probe(Probe { question, ..probe });
            }
        }
    }

    /// The expression that will read the answer to a question.
    pub(super) fn probe(&mut self, question: Question, at: At<()>) -> Expr {
        let Self { tables, prefix, probes, probes_by_text, .. } = self;
        let add = |(prefix, question): &(String, Question)| {
            let params = Arc::make_mut(&mut tables.params);
            if probes.is_empty() {
                params.drop_unread_probes();
            }
            let (probe, expr) = Probe::new(question.clone(), params.add_probe_cell());
            probes.push(PendingProbe { prefix: prefix.clone(), at, probe });
            expr
        };
        probes_by_text.entry((prefix.clone(), question)).or_insert_with_key(add).clone()
    }

    /// The latest place seen.
    pub(super) fn here(&self) -> At<()> {
        At { value: (), origin: self.near.clone() }
    }

    /// Whether it compiles a live edit, and not a whole graph.
    pub(super) fn is_editing(&self) -> bool {
        self.lint_notes.is_none()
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

    pub(super) fn warn<U>(&mut self, at: &At<U>, message: String) {
        if let Some(notes) = self.lint_notes.as_mut().filter(|notes| notes.warnings.len() < MAX_DIAGNOSTICS) {
            notes.warnings.push(at.locate(Error::invalid(message)));
        }
    }

    /// An expression that a node reads.
    pub(super) fn expression(&mut self, text: &Name, wanted: Type) -> Expr {
        let [expr] = self.parse(text, |text, names| param::parse(text, wanted, names).map(|expr| [expr]));
        expr
    }

    /// A point or a direction that a node reads.
    pub(super) fn vector(&mut self, point: &At<Point>) -> Vector {
        Vector(match &point.value.0 {
            PointSource::Fixed(fixed) => fixed.to_array().map(|axis| self.scalar(&Value(point.with(Ok(axis.into()))))),
            PointSource::Expression(text) => {
                self.parse(&point.with(text.clone()), param::parse_vector).map(Scalar::new)
            }
            PointSource::Joint(..) => {
                self.fail(point, Error::invalid("only a job can use a point on a joint, since logic has no pose"));
                [0.0; 3].map(Scalar::fixed)
            }
        })
    }

    fn parse<const N: usize>(
        &mut self,
        text: &Name,
        parse: impl FnOnce(&str, &mut dyn Symbols) -> Result<[Expr; N]>,
    ) -> [Expr; N] {
        let zeros = || std::array::from_fn(|_| Expr::Number(0.0));
        if self.has_given_up() {
            return zeros();
        }
        self.fingerprint.text(&text.value);
        let parsed = parse(&text.value, &mut Names { compiler: self, at: text });
        let exprs = self.check(text, parsed).unwrap_or_else(zeros);
        let cells = || exprs.iter().flat_map(Expr::cells);
        self.read_by_nodes.extend(cells());
        if let Some(notes) = &mut self.lint_notes {
            notes.read.extend(cells().filter_map(|cell| Some(self.tables.params.entry_at(cell)?.cell)));
        }
        exprs
    }

    fn number(&mut self, value: &Value) -> Expr {
        match &value.0.value {
            Err(text) => self.expression(&value.0.with(text.clone()), Type::Number),
            Ok(number) => {
                self.fingerprint.numbers(&[*number]);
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
            // What a goal reads counts as read by whoever reads the parameter that follows it.
            let read_by_nodes = std::mem::take(&mut self.read_by_nodes);
            let goal = self.scalar(goal);
            self.read_by_nodes = read_by_nodes;
            Arc::make_mut(&mut self.tables.params).set_goal(&format!("{}{name}", self.prefix), goal);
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

    pub(super) fn clip(&mut self, source: &ClipSource) -> Option<Clip> {
        let clips = &self.library.clips;
        let clip = match source {
            ClipSource::Clip(clip) => {
                self.check(&At::new(()), clip.check_fits(&self.tables.rig).map(|()| clip.clone()))
            }
            ClipSource::Named(name) => self.named(name, |name| clips.contains(name), |name| clips.get(name).cloned()),
        }?;
        self.fingerprint.text(clip.name());
        Some(clip)
    }

    /// Counts a clip's events against their limit, and has a loop's ends checked.
    pub(super) fn note_playing(&mut self, clip: &Clip, mode: Mode) {
        self.events_at_once += clip.marks().most_at_once;
        let room = self.tables.limits.on_events().check(self.events_at_once, "too many events could fire at once");
        self.check(&At::new(()), room);
        self.lint_notes.iter_mut().for_each(|notes| notes.played.push(clip.clone()));
        if let (Some(notes), Mode::Loop) = (&mut self.lint_notes, mode) {
            notes.loops.push(At { value: clip.clone(), origin: self.near.clone() });
        }
    }

    pub(super) fn rig_has_floats(&self) -> bool {
        self.tables.rig.channel_count() > 0
    }

    pub(super) fn mask(&mut self, name: Option<&Name>) -> Option<Mask> {
        let masks = &self.library.masks;
        self.named(name?, |name| masks.contains_key(name), |name| lookup("mask", masks, name).cloned())
    }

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

    pub(super) fn weighted(&mut self, weight: &Value, def: &NodeDef, parent: Option<NodeIndex>) -> Option<NodeIndex> {
        let (weight, node) = (self.scalar(weight), self.node(def, parent)?);
        self.tables[node].weight = weight;
        Some(node)
    }

    pub(super) fn all_weighted(&mut self, inputs: &[(Value, NodeDef)], parent: NodeIndex) {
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
        self.compiler.tables.params.find_prefixed(&self.compiler.prefix, name).cloned()
    }

    fn has_param(&self, name: &str) -> bool {
        self.compiler.tables.params.has_prefixed(&self.compiler.prefix, name)
    }

    fn probe(&mut self, question: Question) -> Result<Expr> {
        Ok(self.compiler.probe(question, self.at.with(())))
    }
}
