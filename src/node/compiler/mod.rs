//! Descriptions to nodes: looks names up, checks everything, and gathers the errors. Each kind compiles its own part.

mod expressions;
mod nodes;

use super::Library;
use expressions::PendingProbe;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::base::checksum::Checksum;
use crate::base::error::{Error, ErrorKind, MAX_DIAGNOSTICS, Result};
use crate::base::origin::{At, Name, Origin};
use crate::base::stamp::Stamp;
use crate::clip::Clip;
use crate::def::{ClipSource, StateMachineDef};
use crate::matching::Database;
use crate::node::machine::Table;
use crate::node::{NodeIndex, Tables};
use crate::param::{Expr, ParamTable, Question, Reader, Value};
use crate::play::clock::Mode;
use crate::play::fade::Fade;
use crate::retarget::Mirror;
use crate::rig::Mask;

/// Adds nodes to some tables. If anything is wrong, [`finish`](Self::finish) takes them all away again.
pub(crate) struct Compiler<'a> {
    pub tables: &'a mut Tables,
    pub(in crate::node) library: &'a Library,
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
    pub(in crate::node) caches: Vec<Option<Arc<str>>>,
    pub(in crate::node) read_by_nodes: BTreeSet<u32>,
    pub(in crate::node) read_by_jobs: BTreeSet<u32>,
    pub(in crate::node) mirror: Option<Arc<Mirror>>,
    pub databases: Vec<Arc<Database>>,
    errors: Vec<Error>,
    /// What warnings are made from, for a whole graph. An edit has no use for them.
    pub lint_notes: Option<LintNotes>,
}

#[derive(Default)]
pub(crate) struct LintNotes {
    pub machines: Vec<(StateMachineDef, Arc<Table>)>,
    pub loops: Vec<At<Clip>>,
    /// Each warp with its window, each additive layer's input, and each member of a sync group's group.
    pub warps: Vec<(NodeIndex, Name)>,
    pub additive: Vec<At<NodeIndex>>,
    pub groups: Vec<Name>,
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

    /// The latest place seen.
    pub(in crate::node) fn here(&self) -> At<()> {
        At { value: (), origin: self.near.clone() }
    }

    /// Whether it compiles a live edit, and not a whole graph.
    pub(in crate::node) fn is_editing(&self) -> bool {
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

    pub(in crate::node) fn warn<U>(&mut self, at: &At<U>, message: String) {
        if let Some(notes) = self.lint_notes.as_mut().filter(|notes| notes.warnings.len() < MAX_DIAGNOSTICS) {
            notes.warnings.push(at.locate(Error::invalid(message)));
        }
    }

    /// Refuses a fade that is out of range, and warns of one that looks like milliseconds or frames.
    pub(in crate::node) fn check_fade(&mut self, fade: &At<Fade>) {
        let seconds = fade.value.seconds;
        if self.check(fade, fade.value.check()).is_some() && seconds >= 50.0 {
            self.warn(fade, format!("this fade lasts {seconds} seconds; a fifth of a second is `0.2`"));
        }
    }

    /// Warns of a number that will be clamped to a fraction, as one written in per cent or degrees would be.
    pub(in crate::node) fn check_fraction(&mut self, what: &str, value: &Value) {
        if let Some(number) = value.fixed().filter(|number| !(0.0..=1.0).contains(number)) {
            self.warn(&value.0, format!("{what} goes from 0 to 1, so {number} counts as {}", number.clamp(0.0, 1.0)));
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

    pub(in crate::node) fn clip(&mut self, source: &ClipSource) -> Option<Clip> {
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
    pub(in crate::node) fn note_playing(&mut self, clip: &Clip, mode: Mode) {
        self.events_at_once += clip.marks().most_at_once;
        let room = self.tables.limits.on_events().check(self.events_at_once, "too many events could fire at once");
        self.check(&At::new(()), room);
        self.lint_notes.iter_mut().for_each(|notes| notes.played.push(clip.clone()));
        if let (Some(notes), Mode::Loop) = (&mut self.lint_notes, mode) {
            notes.loops.push(At { value: clip.clone(), origin: self.near.clone() });
        }
    }

    pub(in crate::node) fn rig_has_floats(&self) -> bool {
        self.tables.rig.channel_count() > 0
    }

    pub(in crate::node) fn mask(&mut self, name: Option<&Name>) -> Option<Mask> {
        let masks = &self.library.masks;
        self.named(name?, |name| masks.contains_key(name), |name| lookup("mask", masks, name).cloned())
    }
}

fn lookup<'a, T>(what: &str, map: &'a BTreeMap<String, T>, name: &str) -> Result<&'a T> {
    map.get(name).ok_or_else(|| Error::not_found(what, name, map.keys().map(String::as_str)))
}
