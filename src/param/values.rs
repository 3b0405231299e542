//! One character's parameter values.

use super::cell_set::SEED;
use super::table::{Damped, Entry, ParamTable, Reader};
use super::{CellSet, ParamDef, ParamValue};
use crate::base::checksum::Checksum;
use crate::base::error::{Error, Result};
use crate::math::{INSTANT, unit_random};

/// The latest values of `exp(-dt / τ)`. All the characters of a pass have the same few.
#[derive(Default)]
pub(crate) struct Decays([(f64, f64, f64); 16]);

impl Decays {
    /// `place` is the damped parameter's number, and its time constant is above 0.
    #[inline]
    fn get(&mut self, place: usize, dt: f64, time_constant: f64) -> f64 {
        let known = &mut self.0[place % 16];
        if (known.0, known.1) != (dt, time_constant) {
            *known = (dt, time_constant, libm::exp(-dt / time_constant));
        }
        known.2
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ParamValues {
    cells: Box<[f64]>,
    /// Whether any trigger is true.
    firing: bool,
    /// Whether any was fired for this step.
    fired: bool,
}

impl ParamValues {
    pub fn new(table: &ParamTable) -> Self {
        Self { cells: table.initial[..].into(), firing: false, fired: false }
    }

    /// Gives the parameters that have been added to the table their first values.
    pub fn extend(&mut self, table: &ParamTable) {
        if self.cells.len() < table.initial.len() {
            self.cells = [&self.cells, &table.initial[self.cells.len()..]].concat().into();
        }
    }

    /// As `clone_from`, reusing its memory.
    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        self.cells.clone_from(&source.cells);
        (self.firing, self.fired) = (source.firing, source.fired);
    }

    /// Takes the cells of saved state, which fit its table.
    pub fn assign(&mut self, table: &ParamTable, cells: &[f64]) {
        if self.cells.len() == cells.len() {
            self.cells.copy_from_slice(cells);
        } else {
            self.cells = cells.into();
        }
        let any = |offset: usize| table.triggers.iter().any(|&cell| cells[cell as usize + offset] != 0.0);
        (self.firing, self.fired) = (any(0), any(2));
    }

    /// Adds the parameters that are part of the logic: the triggers, and those that not only jobs read.
    pub fn add_to(&self, table: &ParamTable, sum: &mut Checksum) {
        let is_trigger = |entry: &Entry| matches!(entry.def, ParamDef::Trigger | ParamDef::Buffered(_));
        for entry in table.entries().iter().filter(|entry| entry.reader != Reader::Jobs || is_trigger(entry)) {
            sum.numbers(&self.cells[entry.cells()]);
        }
    }

    /// Takes the values of the parameters of the same name and type, unless they are still the old defaults. Returns
    /// the names of the others that had been set.
    pub fn resume<'a>(&mut self, table: &ParamTable, old: &Self, old_table: &'a ParamTable) -> Vec<&'a str> {
        let mut lost = Vec::new();
        for was in old_table.entries() {
            let (numbers, defaults) = (&old.cells[was.cells()], &old_table.initial[was.cells()]);
            let entry = table.find(&was.name);
            match (entry.map(|entry| (entry.def, &mut self.cells[entry.cells()])), was.def) {
                _ if numbers == defaults && !entry.is_some_and(|entry| entry.follows) => {}
                (Some((ParamDef::Float(_), own)), ParamDef::Damped(..)) => own[0] = numbers[1],
                (Some((ParamDef::Damped(..), own)), ParamDef::Float(_)) => own.fill(numbers[0]),
                (Some((ParamDef::Vec3(..), own)), ParamDef::DampedVec3(..)) => own.copy_from_slice(&numbers[3..]),
                (Some((ParamDef::DampedVec3(..), own)), ParamDef::Vec3(..)) => own.copy_from_slice(&numbers.repeat(2)),
                (Some((new, own)), old) if new.zeroed().type_name() == old.zeroed().type_name() => {
                    own.copy_from_slice(numbers)
                }
                _ => lost.push(&*was.name),
            }
        }
        (self.firing, self.fired) = (old.firing, old.fired);
        lost
    }

    pub fn cells(&self) -> &[f64] {
        &self.cells
    }

    pub fn set_seed(&mut self, seed: u64) {
        self.cells[SEED as usize] = unit_random(seed).into();
    }

    /// Gives a probe its answer, and returns its cell if that has changed.
    pub fn answer(&mut self, cell: u32, answer: f64) -> CellSet {
        if std::mem::replace(&mut self.cells[cell as usize], answer) == answer {
            CellSet::NONE
        } else {
            CellSet::of(cell)
        }
    }

    pub fn get<T: ParamValue>(&self, entry: &Entry) -> T {
        T::from_numbers(&self.cells[entry.cell as usize..])
    }

    pub fn goal(&self, table: &ParamTable, entry: &Entry) -> f64 {
        let damped = table.damped.iter().find(|damped| damped.cell == entry.cell);
        damped.map_or(self.cells[entry.cell as usize], |damped| damped.goal(&self.cells))
    }

    pub fn is_firing(&self, cell: u32) -> bool {
        self.cells[cell as usize] != 0.0
    }

    /// Returns the cells that changed, a goal counting as its value. `undamped` moves a damped value along with its goal.
    #[inline(always)]
    pub fn set<T: ParamValue>(&mut self, entry: &Entry, value: T, undamped: bool) -> Result<CellSet> {
        let [x, y, z] = value.to_numbers();
        if !(x + y + z).is_finite() || entry.follows {
            return Err(refusal(entry, (x + y + z).is_finite()));
        }
        let mut put = |offset: u32, number: f64| {
            let before = std::mem::replace(&mut self.cells[(entry.cell + offset) as usize], number);
            if before == number { CellSet::NONE } else { CellSet::of(entry.cell + offset) }
        };
        let as_value = |changed: CellSet| if changed.is_empty() { changed } else { CellSet::of(entry.cell) };
        // Asking the type first leaves the compiler only the arms that this type can take.
        let is_vector = T::fits(ParamDef::Vec3(0.0, 0.0, 0.0));
        Ok(match entry.def {
            ParamDef::DampedVec3(..) if is_vector && undamped => {
                put(0, x) | put(1, y) | put(2, z) | as_value(put(3, x) | put(4, y) | put(5, z))
            }
            ParamDef::DampedVec3(..) if is_vector => as_value(put(3, x) | put(4, y) | put(5, z)),
            _ if is_vector => put(0, x) | put(1, y) | put(2, z),
            ParamDef::Damped(..) if undamped => as_value(put(0, x) | put(1, x)),
            ParamDef::Damped(..) => as_value(put(1, x)),
            _ => put(0, x),
        })
    }

    pub fn fire(&mut self, entry: &Entry) {
        let seconds = if let ParamDef::Buffered(seconds) = entry.def { seconds } else { 0.0 };
        self.cells[entry.cell as usize..][..3].copy_from_slice(&[1.0, seconds.into(), 1.0]);
        (self.firing, self.fired) = (true, true);
    }

    pub fn was_fired(&self, entry: &Entry) -> bool {
        self.cells[entry.cell as usize + 2] != 0.0
    }

    #[inline]
    pub fn end_step(&mut self, table: &ParamTable) {
        if std::mem::take(&mut self.fired) {
            table.triggers.iter().for_each(|&cell| self.cells[cell as usize + 2] = 0.0);
        }
    }

    /// Ends a firing at the next [`elapse`](Self::elapse).
    pub fn use_up(&mut self, cell: u32) {
        self.cells[cell as usize + 1] = 0.0;
    }

    /// Moves damped values toward their goals, and returns those that moved. A goal that is an expression is worked out
    /// again if it reads a cell that has `changed` since the last step, or one that changes by itself.
    #[inline]
    pub fn damp(&mut self, table: &ParamTable, changed: CellSet, dt: f64, decays: &mut Decays) -> CellSet {
        let (mut moved, stale) = (CellSet::NONE, changed | table.timed);
        for (place, damped @ &Damped { cell, goal_cell, time_constant, .. }) in table.damped.iter().enumerate() {
            if damped.reads.meets(stale) {
                self.cells[goal_cell as usize] = damped.goal(&self.cells);
            }
            let (value, goal) = (self.cells[cell as usize], self.cells[goal_cell as usize]);
            if value != goal {
                let left =
                    if time_constant > 0.0 { (value - goal) * decays.get(place, dt, time_constant) } else { 0.0 };
                // Arriving lets `speed == 0` come true, and a blend stop sampling the input that it has left.
                let arrived = left.abs() <= 1e-6 * goal.abs().max(1.0);
                self.cells[cell as usize] = if arrived { goal } else { goal + left };
                moved |= CellSet::of(cell);
            }
        }
        moved
    }

    /// Whether any trigger is true.
    #[inline]
    pub fn has_firings(&self) -> bool {
        self.firing
    }

    /// The triggers that are true, by their cells.
    pub fn firings<'a>(&'a self, table: &'a ParamTable) -> impl Iterator<Item = u32> + 'a {
        table.triggers.iter().copied().filter(|&cell| self.is_firing(cell))
    }

    /// Lets time pass for the firings, and says whether any ended.
    #[inline]
    pub fn elapse(&mut self, table: &ParamTable, seconds: f64, slowed: &SlowedFirings) -> bool {
        self.firing && self.elapse_firings(table, seconds, slowed)
    }

    fn elapse_firings(&mut self, table: &ParamTable, seconds: f64, slowed: &SlowedFirings) -> bool {
        self.firing = false;
        let mut ended = false;
        for &cell in &table.triggers {
            if let [on @ 1.0, left] = &mut self.cells[cell as usize..][..2] {
                // A trigger that has ended is as one that never fired, and so takes no room in saved state.
                let later = *left - seconds * pace_of(cell, slowed);
                (*on, *left) = if later > INSTANT { (1.0, later) } else { (0.0, 0.0) };
                ended |= *on == 0.0;
                self.firing |= *on != 0.0;
            }
        }
        ended
    }

    /// Seconds until a firing ends.
    pub fn due(&self, table: &ParamTable, slowed: &SlowedFirings) -> f64 {
        let seconds = |cell: u32| {
            Some(self.cells[cell as usize + 1])
                .filter(|&left| left > 0.0)
                .map_or(0.0, |left| left / pace_of(cell, slowed))
        };
        self.firings(table).map(seconds).fold(f64::INFINITY, f64::min)
    }
}

/// The buffered triggers whose time passes more slowly than the step's, by their cells, each with its pace.
pub(crate) type SlowedFirings = [(u32, f64)];

fn pace_of(cell: u32, slowed: &SlowedFirings) -> f64 {
    slowed.iter().find(|(own, _)| *own == cell).map_or(1.0, |&(_, pace)| pace)
}

#[cold]
fn refusal(entry: &Entry, is_finite: bool) -> Error {
    let cause =
        if is_finite { "follows an expression, and cannot be set" } else { "was given a value that is not finite" };
    Error::invalid(format!("parameter `{}` {cause}", entry.name))
}
