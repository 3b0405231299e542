//! A graph's parameters by name, and where each one's numbers lie in a character.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use super::{Param, ParamDef, ParamRef, ParamType, Scalar, SlotSet};
use crate::base::error::{Error, Result, check_range};
use crate::math::Fnv;

/// The slot of `seed`.
pub(super) const SEED: u32 = 0;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub name: Arc<str>,
    pub def: ParamDef,
    /// Its value. Next come a damped value's goal, a vector's `y` and `z`, or a trigger's seconds left and
    /// whether it was fired for this step.
    pub slot: u32,
    /// It follows an expression, so the host cannot set it.
    pub follows: bool,
    name_hash: u64,
}

impl Entry {
    pub fn slots(&self) -> Range<usize> {
        let count = match self.def {
            ParamDef::Float(_) | ParamDef::Int(_) | ParamDef::Bool(_) => 1,
            ParamDef::Damped(..) => 2,
            ParamDef::Vec3(..) | ParamDef::Trigger | ParamDef::Buffered(_) => 3,
        };
        self.slot as usize..self.slot as usize + count
    }
}

#[derive(Clone, Debug)]
pub(super) struct Damped {
    pub slot: u32,
    pub time_constant: f64,
    follows: Option<Scalar>,
}

impl Damped {
    #[inline]
    pub fn goal(&self, slots: &[f64]) -> f64 {
        self.follows.as_ref().map_or(slots[self.slot as usize + 1], |goal| goal.evaluate(slots))
    }
}

/// An `in_state`, kept as a hidden flag that is refreshed at the start of a step.
#[derive(Clone, Debug)]
pub(crate) struct Probe {
    pub machine: Arc<str>,
    pub state: Arc<str>,
    pub slot: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct ParamTable {
    entries: Vec<Entry>,
    indices: BTreeMap<Arc<str>, u32>,
    pub initial: Vec<f64>,
    pub(super) damped: Vec<Damped>,
    pub(super) triggers: Vec<u32>,
    pub probes: Vec<Probe>,
    /// The slots that are damped, or that a node has ever read. Setting another, such as an IK target, stirs nothing.
    pub of_logic: SlotSet,
}

impl Default for ParamTable {
    fn default() -> Self {
        let (entries, indices, damped, triggers, probes, of_logic) = Default::default();
        Self { entries, indices, initial: vec![0.0], damped, triggers, probes, of_logic }
    }
}

impl ParamTable {
    pub fn add(&mut self, name: &str, def: ParamDef) -> Result<()> {
        if !super::parse::is_identifier(name) {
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
            ParamDef::Trigger => (vec![0.0; 3], 0.0),
            ParamDef::Buffered(seconds) => (vec![0.0; 3], seconds),
        };
        check_range(&format!("the time of parameter `{name}`"), seconds.into(), 0.0..=f64::INFINITY)?;
        for &number in &numbers {
            check_range(&format!("parameter `{name}`"), number, f64::NEG_INFINITY..=f64::INFINITY)?;
        }
        let slot = self.initial.len() as u32;
        self.initial.extend(numbers);
        match def {
            ParamDef::Damped(..) => {
                self.damped.push(Damped { slot, time_constant: seconds.into(), follows: None });
                self.of_logic |= SlotSet::of(slot);
            }
            ParamDef::Trigger | ParamDef::Buffered(_) => self.triggers.push(slot),
            _ => {}
        }
        let name: Arc<str> = name.into();
        self.indices.insert(name.clone(), self.entries.len() as u32);
        self.entries.push(Entry { name_hash: Fnv::START.text(&name).0, name, def, slot, follows: false });
        Ok(())
    }

    pub fn set_goal(&mut self, name: &str, goal: Scalar) {
        let Some(entry) = self.indices.get(name).map(|&index| &mut self.entries[index as usize]) else { return };
        if let Ok(index) = self.damped.binary_search_by_key(&entry.slot, |damped| damped.slot) {
            (self.damped[index].follows, entry.follows) = (Some(goal), true);
        }
    }

    /// A slot for a [`Probe`].
    pub fn add_flag(&mut self) -> u32 {
        self.initial.push(0.0);
        self.initial.len() as u32 - 1
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The parameter that a slot belongs to.
    pub fn entry_at(&self, slot: u32) -> Option<&Entry> {
        let earlier = &self.entries[..self.entries.partition_point(|entry| entry.slot <= slot)];
        earlier.last().filter(|entry| entry.slots().contains(&(slot as usize)))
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

    #[inline]
    pub fn resolve<T: ParamType>(&self, param: ParamRef<T>) -> Result<&Entry> {
        let entry = match param.0 {
            Ok(Param { index, name_hash, .. }) => {
                let mut likeliest_first = self.entries.get(index as usize).into_iter().chain(&self.entries);
                let found = likeliest_first.find(|entry| entry.name_hash == name_hash);
                found.ok_or_else(|| Error::handle("the parameter handle is from a graph with other parameters"))?
            }
            Err(name) => self.find(name).ok_or_else(|| self.missing(name))?,
        };
        if !T::fits(entry.def) {
            let (name, found) = (&entry.name, entry.def.type_name());
            let way_out = match entry.def {
                ParamDef::Float(_) | ParamDef::Damped(..) => "give it an f32",
                ParamDef::Int(_) => "give it an i32",
                ParamDef::Bool(_) => "give it a bool",
                ParamDef::Vec3(..) => "give it a Vec3 or [f32; 3]",
                ParamDef::Trigger | ParamDef::Buffered(_) => "call `fire`",
            };
            let message = format!("parameter `{name}` is of type {found}, and was used as {}; {way_out}", T::NAME);
            return Err(Error::invalid(message));
        }
        Ok(entry)
    }
}
