//! One character's parameter values.

use super::table::{Damped, Entry, ParamTable, SEED};
use super::{ParamDef, ParamValue, SlotSet};
use crate::base::error::{Error, Result};
use crate::math::{INSTANT, unit_random};
use crate::state::state;

#[derive(Clone, Debug)]
pub(crate) struct ParamValues {
    slots: Vec<f64>,
    /// Whether any trigger is true.
    firing: bool,
    /// Whether any was fired for this step.
    fired: bool,
}

impl ParamValues {
    pub fn new(table: &ParamTable) -> Self {
        Self { slots: table.initial.clone(), firing: false, fired: false }
    }

    /// Gives the parameters that have been added to the table their first values.
    pub fn extend(&mut self, table: &ParamTable) {
        self.slots.extend_from_slice(&table.initial[self.slots.len()..]);
    }

    /// Takes the values of the parameters of the same name and type, unless they are still the old defaults.
    pub fn resume(&mut self, table: &ParamTable, old: &Self, old_table: &ParamTable) {
        for entry in table.entries() {
            let Some(was) = old_table.find(&entry.name) else { continue };
            let (numbers, defaults) = (&old.slots[was.slots()], &old_table.initial[was.slots()]);
            let own = &mut self.slots[entry.slots()];
            match (entry.def, was.def) {
                _ if numbers == defaults && !entry.follows => {}
                (ParamDef::Float(_), ParamDef::Damped(..)) => own[0] = numbers[1],
                (ParamDef::Damped(..), ParamDef::Float(_)) => own.fill(numbers[0]),
                (new, old) if new.zeroed().type_name() == old.zeroed().type_name() => own.copy_from_slice(numbers),
                _ => {}
            }
        }
        (self.firing, self.fired) = (old.firing, old.fired);
    }

    pub fn slots(&self) -> &[f64] {
        &self.slots
    }

    pub fn set_seed(&mut self, seed: u64) {
        self.slots[SEED as usize] = unit_random(seed).into();
    }

    pub fn set_flag(&mut self, slot: u32, flag: bool) {
        self.slots[slot as usize] = flag.into();
    }

    pub fn get<T: ParamValue>(&self, entry: &Entry) -> T {
        T::from_numbers(&self.slots[entry.slot as usize..])
    }

    pub fn goal(&self, table: &ParamTable, entry: &Entry) -> f64 {
        let damped = table.damped.iter().find(|damped| damped.slot == entry.slot);
        damped.map_or(self.slots[entry.slot as usize], |damped| damped.goal(&self.slots))
    }

    pub fn is_any_firing(&self) -> bool {
        self.firing
    }

    pub fn is_firing(&self, slot: u32) -> bool {
        self.slots[slot as usize] != 0.0
    }

    /// Returns the slots that changed, a goal counting as its value. `undamped` moves a damped value along with its goal.
    #[inline]
    pub fn set<T: ParamValue>(&mut self, entry: &Entry, value: T, undamped: bool) -> Result<SlotSet> {
        let [x, y, z] = value.to_numbers();
        if !(x + y + z).is_finite() {
            return Err(Error::invalid(format!("parameter `{}` was given a value that is not finite", entry.name)));
        }
        if entry.follows {
            return Err(Error::invalid(format!("parameter `{}` follows an expression, and cannot be set", entry.name)));
        }
        let mut put = |offset: u32, number: f64| {
            let before = std::mem::replace(&mut self.slots[(entry.slot + offset) as usize], number);
            if before == number { SlotSet::NONE } else { SlotSet::of(entry.slot + offset) }
        };
        let as_value = |changed: SlotSet| if changed.is_empty() { changed } else { SlotSet::of(entry.slot) };
        Ok(match entry.def {
            ParamDef::Damped(..) if undamped => as_value(put(0, x) | put(1, x)),
            ParamDef::Damped(..) => as_value(put(1, x)),
            ParamDef::Vec3(..) => put(0, x) | put(1, y) | put(2, z),
            _ => put(0, x),
        })
    }

    pub fn fire(&mut self, entry: &Entry) {
        let seconds = if let ParamDef::Buffered(seconds) = entry.def { seconds } else { 0.0 };
        self.slots[entry.slot as usize..][..3].copy_from_slice(&[1.0, seconds.into(), 1.0]);
        (self.firing, self.fired) = (true, true);
    }

    pub fn was_fired(&self, entry: &Entry) -> bool {
        self.slots[entry.slot as usize + 2] != 0.0
    }

    #[inline]
    pub fn end_step(&mut self, table: &ParamTable) {
        if std::mem::take(&mut self.fired) {
            table.triggers.iter().for_each(|&slot| self.slots[slot as usize + 2] = 0.0);
        }
    }

    /// Ends a firing at the next [`elapse`](Self::elapse).
    pub fn use_up(&mut self, slot: u32) {
        self.slots[slot as usize + 1] = 0.0;
    }

    /// Moves damped values toward their goals, and returns those that moved.
    #[inline]
    pub fn damp(&mut self, table: &ParamTable, dt: f64) -> SlotSet {
        let mut moved = SlotSet::NONE;
        for damped @ &Damped { slot, time_constant, .. } in &table.damped {
            let (value, goal) = (self.slots[slot as usize], damped.goal(&self.slots));
            if value != goal {
                let left = if time_constant > 0.0 { (value - goal) * libm::exp(-dt / time_constant) } else { 0.0 };
                // Arriving lets `speed == 0` come true, and a blend stop sampling the input that it has left.
                let arrived = left.abs() <= 1e-6 * goal.abs().max(1.0);
                self.slots[slot as usize] = if arrived { goal } else { goal + left };
                moved |= SlotSet::of(slot);
            }
        }
        moved
    }

    /// Lets time pass for the firings, and says whether any ended.
    #[inline]
    pub fn elapse(&mut self, table: &ParamTable, seconds: f64) -> bool {
        if !std::mem::take(&mut self.firing) {
            return false;
        }
        let mut ended = false;
        for &slot in &table.triggers {
            if let [on @ 1.0, left] = &mut self.slots[slot as usize..][..2] {
                *left -= seconds;
                *on = (*left > INSTANT).into();
                ended |= *on == 0.0;
                self.firing |= *on != 0.0;
            }
        }
        ended
    }

    /// Seconds until a firing ends.
    pub fn due(&self, table: &ParamTable) -> f64 {
        let triggers = if self.firing { &table.triggers[..] } else { &[] };
        let firing = triggers.iter().filter(|&&slot| self.is_firing(slot));
        firing.map(|&slot| self.slots[slot as usize + 1]).fold(f64::INFINITY, f64::min)
    }
}

state!(ParamValues { logic: slots, firing, fired; other: });
