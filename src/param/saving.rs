//! A character's parameter values as bytes. Only those that differ from their defaults are written, so a patch that
//! changes a default reaches the characters that never set the parameter.

use super::{Entry, ParamDef, ParamTable, ParamValues};
use crate::base::coder::{Coder, FITS_F32, Reader, Writer};

/// One of each type, in the order of their numbers in saved state.
pub(crate) const PARAM_TYPES: [ParamDef; 8] = [
    ParamDef::Float(0.0),
    ParamDef::Damped(0.0, 0.0),
    ParamDef::Int(0),
    ParamDef::Bool(false),
    ParamDef::Vec3(0.0, 0.0, 0.0),
    ParamDef::Trigger,
    ParamDef::Buffered(0.0),
    ParamDef::DampedVec3(0.0, 0.0, 0.0, 0.0),
];

impl Entry {
    /// Whether these are numbers that its cells can hold.
    fn can_hold(&self, numbers: &[f64]) -> bool {
        let is_flag = |number: f64| number == 0.0 || number == 1.0;
        match self.def {
            ParamDef::Float(_) | ParamDef::Damped(..) | ParamDef::Vec3(..) | ParamDef::DampedVec3(..) => true,
            ParamDef::Int(_) => f64::from(numbers[0] as i32) == numbers[0],
            ParamDef::Bool(_) => is_flag(numbers[0]),
            ParamDef::Trigger | ParamDef::Buffered(_) => {
                is_flag(numbers[0]) && numbers[1] >= 0.0 && is_flag(numbers[2])
            }
        }
    }
}

impl ParamValues {
    /// The parameters that are saved, with their places in the table.
    #[inline]
    pub fn saved<'a>(&'a self, table: &'a ParamTable) -> impl Iterator<Item = (usize, &'a Entry)> {
        let differs = |cell: usize| self.cells()[cell].to_bits() != table.initial[cell].to_bits();
        table.entries().iter().enumerate().filter(move |(_, entry)| entry.cells().any(differs))
    }

    pub fn save(&self, table: &ParamTable, writer: &mut Writer) {
        for (place, entry) in self.saved(table) {
            writer.any_whole(place as u64);
            self.cells()[entry.cells()].iter().for_each(|&number| _ = writer.number(&entry.name, number, FITS_F32));
        }
    }

    /// Fills `cells` from the rest of the reader. A table that `has_only_saved` parameters has them at other places.
    pub fn load(table: &ParamTable, has_only_saved: bool, cells: &mut Vec<f64>, reader: &mut Reader) {
        cells.clone_from(&table.initial);
        let mut next = 0;
        while reader.has_more() {
            let place = reader.index("a parameter's place", 0, u32::MAX as usize);
            let place = if has_only_saved { next } else { place };
            let Some(entry) = table.entries().get(place).filter(|_| place >= next) else {
                return reader.refuse("a parameter is unknown or out of order");
            };
            let numbers = &mut cells[entry.cells()];
            numbers.iter_mut().for_each(|number| *number = reader.number(&entry.name, 0.0, FITS_F32));
            if !entry.can_hold(numbers) {
                reader.refuse(format_args!("parameter `{}` has a value of another type", entry.name));
            }
            next = place + 1;
        }
        reader.require(!has_only_saved || next == table.entries().len(), "a parameter has no value");
    }
}
