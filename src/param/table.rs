//! A graph's parameters by name, and where each one's numbers lie in a character.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CellSet, Param, ParamDef, ParamRef, ParamType, Probe, Scalar};
use crate::base::error::{Error, Result, check_range};
use crate::base::lookup::Lookup;
use crate::math::Fnv;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub name: Arc<str>,
    pub def: ParamDef,
    /// Its value. Next come a damped value's goal, a vector's `y` and `z` and any goal of its, or a trigger's
    /// seconds left and whether it was fired for this step.
    pub cell: u32,
    /// It follows an expression, so the host cannot set it.
    pub follows: bool,
    pub reader: Reader,
    name_hash: u64,
}

/// Who reads a parameter, directly or through one that follows it. A later variant includes the earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Reader {
    Nobody,
    /// Jobs alone. The host may then set it from a pose, as for feet on the ground, so it is no part of the logic.
    Jobs,
    Nodes,
}

impl Entry {
    pub fn cells(&self) -> Range<usize> {
        let count = match self.def {
            ParamDef::Float(_) | ParamDef::Int(_) | ParamDef::Bool(_) => 1,
            ParamDef::Damped(..) => 2,
            ParamDef::Vec3(..) | ParamDef::Trigger | ParamDef::Buffered(_) => 3,
            ParamDef::DampedVec3(..) => 6,
        };
        self.cell as usize..self.cell as usize + count
    }
}

/// A damped number, or one axis of a damped vector.
#[derive(Clone, Debug)]
pub(super) struct Damped {
    pub cell: u32,
    pub goal_cell: u32,
    pub time_constant: f64,
    follows: Option<Scalar>,
    /// What its goal reads. One that reads nothing counts as reading everything, so that it is worked out at all.
    pub reads: CellSet,
}

impl Damped {
    #[inline]
    pub fn goal(&self, cells: &[f64]) -> f64 {
        self.follows.as_ref().map_or(cells[self.goal_cell as usize], |goal| goal.evaluate(cells))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ParamTable {
    entries: Vec<Entry>,
    indices: BTreeMap<Arc<str>, u32>,
    pub initial: Vec<f64>,
    pub(super) damped: Vec<Damped>,
    pub(super) triggers: Vec<u32>,
    /// The cells that change as time passes: the damped values and the triggers.
    pub(super) timed: CellSet,
    pub probes: Vec<Probe>,
    /// Whether any probe's answer has ever [moved with time](super::Question::moves_with_time).
    pub has_moving_probes: bool,
    /// Whether any job has read a probe, which then has to be fresh for each pose.
    pub jobs_read_probes: bool,
    /// The cells of probes that nothing reads any longer.
    spare_probe_cells: Vec<u32>,
}

impl Default for ParamTable {
    fn default() -> Self {
        let (entries, indices, damped, triggers, timed, probes, spare_probe_cells) = Default::default();
        let (initial, has_moving_probes, jobs_read_probes) = (vec![0.0], false, false);
        Self {
            entries,
            indices,
            initial,
            damped,
            triggers,
            timed,
            probes,
            has_moving_probes,
            jobs_read_probes,
            spare_probe_cells,
        }
    }
}

impl ParamTable {
    pub fn add(&mut self, name: &str, def: ParamDef) -> Result<()> {
        if !super::is_identifier(name) {
            let rule = "use letters, digits and `_`, start with a letter, and avoid `true` and `false`";
            return Err(Error::invalid(format!("an expression could not name a parameter `{name}`; {rule}")));
        } else if self.indices.contains_key(name) {
            return Err(Error::invalid(format!("there is already a parameter `{name}`")));
        }
        let (numbers, seconds) = match def {
            ParamDef::Float(value) => (vec![value.into()], 0.0),
            ParamDef::Damped(value, seconds) => (vec![value.into(); 2], seconds),
            ParamDef::Int(value) => (vec![value.into()], 0.0),
            ParamDef::Bool(value) => (vec![value.into()], 0.0),
            ParamDef::Vec3(x, y, z) => (vec![x.into(), y.into(), z.into()], 0.0),
            ParamDef::DampedVec3(x, y, z, seconds) => ([x.into(), y.into(), z.into()].repeat(2), seconds),
            ParamDef::Trigger => (vec![0.0; 3], 0.0),
            ParamDef::Buffered(seconds) => (vec![0.0; 3], seconds),
        };
        check_range(&format!("the time of parameter `{name}`"), seconds.into(), 0.0..=f64::INFINITY)?;
        for &number in &numbers {
            check_range(&format!("parameter `{name}`"), number, f64::NEG_INFINITY..=f64::INFINITY)?;
        }
        let cell = self.initial.len() as u32;
        self.initial.extend(numbers);
        let damped_axes = match def {
            ParamDef::Damped(..) => 1,
            ParamDef::DampedVec3(..) => 3,
            _ => 0,
        };
        for cell in cell..cell + damped_axes {
            let (goal_cell, time_constant) = (cell + damped_axes, seconds.into());
            self.damped.push(Damped { cell, goal_cell, time_constant, follows: None, reads: CellSet::NONE });
            self.timed |= CellSet::of(cell);
        }
        if matches!(def, ParamDef::Trigger | ParamDef::Buffered(_)) {
            self.triggers.push(cell);
            self.timed |= CellSet::of(cell);
        }
        let name: Arc<str> = name.into();
        self.indices.insert(name.clone(), self.entries.len() as u32);
        let name_hash = Fnv::START.text(&name).0;
        self.entries.push(Entry { name_hash, name, def, cell, follows: false, reader: Reader::Nobody });
        Ok(())
    }

    pub fn set_goal(&mut self, name: &str, goal: Scalar) {
        let Some(entry) = self.indices.get(name).map(|&index| &mut self.entries[index as usize]) else { return };
        if let Ok(index) = self.damped.binary_search_by_key(&entry.cell, |damped| damped.cell) {
            self.damped[index].reads = if goal.reads().is_empty() { CellSet::ALL } else { goal.reads() };
            (self.damped[index].follows, entry.follows) = (Some(goal), true);
        }
    }

    /// The expression that a parameter follows.
    pub fn goal(&self, entry: &Entry) -> Option<&Scalar> {
        self.damped[self.damped.binary_search_by_key(&entry.cell, |damped| damped.cell).ok()?].follows.as_ref()
    }

    /// A cell for a [`Probe`].
    pub fn add_probe_cell(&mut self) -> u32 {
        self.spare_probe_cells.pop().unwrap_or_else(|| {
            self.initial.push(0.0);
            self.initial.len() as u32 - 1
        })
    }

    pub fn add_probe(&mut self, probe: Probe) {
        self.has_moving_probes |= probe.question.moves_with_time();
        self.probes.push(probe);
    }

    /// Frees the cells of the probes whose expressions have been replaced or removed.
    pub fn drop_unread_probes(&mut self) {
        let unread = self.probes.extract_if(.., |probe| probe.token.strong_count() == 0);
        self.spare_probe_cells.extend(unread.map(|probe| probe.cell));
    }

    /// Notes that `reader` reads these cells, and so whatever they follow.
    pub fn note_reads(&mut self, cells: impl IntoIterator<Item = u32>, reader: Reader) {
        let mut pending = Vec::from_iter(cells);
        while let Some(cell) = pending.pop() {
            let Some(entry) = self.index_at(cell).map(|index| &mut self.entries[index]) else { continue };
            if entry.reader < reader {
                entry.reader = reader;
                let goal = self.entry_at(cell).and_then(|entry| self.goal(entry)?.expr());
                pending.extend(goal.into_iter().flat_map(|goal| goal.cells()));
            }
        }
    }

    /// Says who reads each parameter, in order.
    pub fn set_readers(&mut self, readers: &[Reader]) {
        self.entries.iter_mut().zip(readers).for_each(|(entry, &reader)| entry.reader = reader);
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The parameter that a cell belongs to.
    pub fn entry_at(&self, cell: u32) -> Option<&Entry> {
        self.index_at(cell).map(|index| &self.entries[index])
    }

    fn index_at(&self, cell: u32) -> Option<usize> {
        let index = self.entries.partition_point(|entry| entry.cell <= cell).checked_sub(1);
        index.filter(|&index| self.entries[index].cells().contains(&(cell as usize)))
    }

    pub fn find(&self, name: &str) -> Option<&Entry> {
        self.indices.get(name).map(|&index| &self.entries[index as usize])
    }

    /// The parameter with `prefix` before this name, or else that with the name alone.
    pub fn find_prefixed(&self, prefix: &str, name: &str) -> Result<&Entry> {
        self.find(&format!("{prefix}{name}")).or(self.find(name)).ok_or_else(|| self.missing(name))
    }

    pub fn has_prefixed(&self, prefix: &str, name: &str) -> bool {
        self.indices.contains_key(name) || self.indices.contains_key(format!("{prefix}{name}").as_str())
    }

    fn missing(&self, name: &str) -> Error {
        Error::not_found("parameter", name, self.entries.iter().map(|entry| &*entry.name))
    }

    pub fn handle<T: ParamType>(&self, name: &str) -> Result<Param<T>> {
        let name_hash = self.resolve::<T>(name.into())?.name_hash;
        Ok(Param { index: self.indices[name], name_hash, marker: PhantomData })
    }

    #[inline(always)]
    pub fn resolve<T: ParamType>(&self, param: ParamRef<T>) -> Result<&Entry> {
        if let Lookup::Handle(Param { index, name_hash, .. }) = param.0
            && let Some(entry) = self.entries.get(index as usize)
            && entry.name_hash == name_hash
            && T::fits(entry.def)
        {
            return Ok(entry);
        }
        self.search(param)
    }

    /// Finds a name, or a handle from a graph that has the parameter at another index.
    #[inline(never)]
    fn search<T: ParamType>(&self, param: ParamRef<T>) -> Result<&Entry> {
        let entry = match param.0 {
            Lookup::Handle(Param { name_hash, .. }) => {
                let found = self.entries.iter().find(|entry| entry.name_hash == name_hash);
                found.ok_or_else(|| Error::handle("the parameter handle is from a graph with other parameters"))?
            }
            Lookup::Name(name) => self.find(name).ok_or_else(|| self.missing(name))?,
        };
        if !T::fits(entry.def) {
            let (name, found) = (&entry.name, entry.def.type_name());
            let way_out = match entry.def {
                ParamDef::Float(_) | ParamDef::Damped(..) => "it holds a number",
                ParamDef::Int(_) => "it holds a whole number",
                ParamDef::Bool(_) => "it holds true or false",
                ParamDef::Vec3(..) | ParamDef::DampedVec3(..) => "it holds three numbers",
                ParamDef::Trigger | ParamDef::Buffered(_) => "it holds nothing, and is set off by `fire`",
            };
            let message = format!("parameter `{name}` is of type {found}, and was used as {}; {way_out}", T::NAME);
            return Err(Error::invalid(message));
        }
        Ok(entry)
    }
}
