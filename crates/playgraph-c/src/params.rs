//! Setting and reading parameters, for one character or for all.

use std::ffi::c_char;

use playgraph::glam::Vec3;
use playgraph::{Character, Error, Param, Trigger};
use smallvec::SmallVec;

use crate::crowd::{PgCharacter, PgCrowd};
use crate::graph::{PG_PARAM_BOOL, PG_PARAM_INT, PG_PARAM_TRIGGER, PG_PARAM_VEC3, param_type};
use crate::math::PgVec3;
use crate::status::{Fault, PG_STATUS_INVALID, PgStatus, call};

/// Sets a float. A damped one starts to move toward the value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_set_float(character: PgCharacter, name: *const c_char, value: f32) -> PgStatus {
    call(|| character.write(|character| Ok(character.set(text!(name), value)?)))
}

/// Sets a float at once, even if it is damped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_set_undamped(character: PgCharacter, name: *const c_char, value: f32) -> PgStatus {
    call(|| character.write(|character| Ok(character.set_undamped(text!(name), value)?)))
}

/// Sets a whole number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_set_int(character: PgCharacter, name: *const c_char, value: i32) -> PgStatus {
    call(|| character.write(|character| Ok(character.set(text!(name), value)?)))
}

/// Sets a flag.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_set_bool(character: PgCharacter, name: *const c_char, value: bool) -> PgStatus {
    call(|| character.write(|character| Ok(character.set(text!(name), value)?)))
}

/// Sets a vector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_set_vec3(character: PgCharacter, name: *const c_char, value: *const PgVec3) -> PgStatus {
    call(|| character.write(|character| Ok(character.set(text!(name), Vec3::from(*input!(value)))?)))
}

/// Fires a trigger.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_fire(character: PgCharacter, name: *const c_char) -> PgStatus {
    call(|| character.write(|character| Ok(character.fire(text!(name))?)))
}

/// Reads a float. For a damped one, that is where it has got to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_get_float(character: PgCharacter, name: *const c_char, value: *mut f32) -> PgStatus {
    call(|| character.read(|character| Ok(output!(value).write(character.get(text!(name))?))).map(drop))
}

/// Reads a whole number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_get_int(character: PgCharacter, name: *const c_char, value: *mut i32) -> PgStatus {
    call(|| character.read(|character| Ok(output!(value).write(character.get(text!(name))?))).map(drop))
}

/// Reads a flag.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_get_bool(character: PgCharacter, name: *const c_char, value: *mut bool) -> PgStatus {
    call(|| character.read(|character| Ok(output!(value).write(character.get(text!(name))?))).map(drop))
}

/// Reads a vector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_get_vec3(character: PgCharacter, name: *const c_char, value: *mut PgVec3) -> PgStatus {
    call(|| character.read(|character| Ok(output!(value).write(character.get::<Vec3>(text!(name))?.into()))).map(drop))
}

/// One parameter's numbers in each row of a table.
#[derive(Clone, Copy)]
enum Column {
    Float(Param<f32>),
    Int(Param<i32>),
    Bool(Param<bool>),
    Vec3(Param<Vec3>),
    Trigger(Param<Trigger>),
}

impl Column {
    fn of(character: &Character, name: &str) -> playgraph::Result<Self> {
        Ok(match character.params().find(|(own, _)| *own == name).map(|(_, def)| param_type(def)) {
            Some(PG_PARAM_INT) => Self::Int(character.param(name)?),
            Some(PG_PARAM_BOOL) => Self::Bool(character.param(name)?),
            Some(PG_PARAM_VEC3) => Self::Vec3(character.param(name)?),
            Some(PG_PARAM_TRIGGER) => Self::Trigger(character.param(name)?),
            _ => Self::Float(character.param(name)?),
        })
    }

    fn width(self) -> usize {
        if matches!(self, Self::Vec3(_)) { 3 } else { 1 }
    }

    #[inline]
    fn set(self, character: &mut Character, name: &str, numbers: &[f32]) -> playgraph::Result<()> {
        match self {
            // A cast saturates, so the way back shows a fraction, a NaN and a number that is too large alike.
            Self::Int(_) if f64::from(numbers[0] as i32) != f64::from(numbers[0]) => {
                Err(Error::invalid(format!("parameter `{name}` is a whole number, and cannot be {}", numbers[0])))
            }
            Self::Bool(_) | Self::Trigger(_) if !numbers[0].is_finite() => {
                Err(Error::invalid(format!("parameter `{name}` is a flag or a trigger, and cannot be {}", numbers[0])))
            }
            Self::Float(param) => character.set(param, numbers[0]),
            Self::Int(param) => character.set(param, numbers[0] as i32),
            Self::Bool(param) => character.set(param, numbers[0] != 0.0),
            Self::Vec3(param) => character.set(param, Vec3::from_slice(numbers)),
            Self::Trigger(param) if numbers[0] != 0.0 => character.fire(param),
            Self::Trigger(_) => Ok(()),
        }
    }
}

/// Sets the named parameters of every character. `values` has a row for each character, with a number for each name, or
/// three for a vector. Any but 0 sets a flag or fires a trigger, and a whole number may have no fraction.
///
/// The types are those of the first character. If a value is refused, the rest are still set, and the message names the
/// first character that refused one by its place in the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_crowd_set(
    crowd: PgCrowd,
    names: *const *const c_char,
    name_count: usize,
    values: *const f32,
    value_count: usize,
) -> PgStatus {
    call(|| {
        crowd.write(|crowd| {
            let (characters, mut values) = (crowd.graph_mut().characters_mut(), list!(values, value_count));
            let mut columns = SmallVec::<[(Column, &str); 16]>::new();
            for &name in list!(names, name_count) {
                let name = text!(name);
                columns.extend(characters.first().map(|first| Column::of(first, name)).transpose()?.zip(Some(name)));
            }
            let (rows, width) = (characters.len(), columns.iter().map(|(column, _)| column.width()).sum::<usize>());
            if value_count != rows * width {
                let message = format!("there are {value_count} values for {rows} characters with {width} each");
                return Err(Fault::new(PG_STATUS_INVALID, message));
            }
            let mut refused = None;
            for (place, character) in characters.iter_mut().enumerate() {
                for (column, name) in &columns {
                    if let Err(error) = column.set(character, name, values) {
                        refused.get_or_insert((place, error));
                    }
                    values = &values[column.width()..];
                }
            }
            refused.map_or(Ok(()), |(place, error)| Err(Fault::from(error).of_character(place)))
        })
    })
}
