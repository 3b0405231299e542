//! Parameters: the host's inputs to a graph, and the expressions that read them.
//!
//! A character keeps all its parameters in one array of numbers, each of which is a *cell*.

mod cell_set;
mod expr;
mod formula;
mod functions;
mod name;
mod parse;
mod probe;
mod saving;
mod table;
mod text;
mod value;
mod values;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::lookup::Lookup;
pub(crate) use cell_set::CellSet;
pub(crate) use expr::{Expr, Function, Operator, Scalar, Vector};
pub(crate) use formula::{Formula, ProbeCells};
pub(crate) use name::is_identifier;
pub(crate) use parse::{Symbols, Type, parse, parse_vector};
pub(crate) use probe::{Probe, Question};
pub(crate) use saving::PARAM_TYPES;
pub(crate) use table::{Entry, ParamTable, Reader};
pub(crate) use text::Range;
pub use value::{Point, Value};
pub(crate) use value::{PointSource, ValueSource};
pub(crate) use values::{Decays, ParamValues};

/// A parameter's type, and the value that it starts with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ParamDef {
    /// A number, set as `f32`.
    Float(f32),
    /// A number and a time constant in seconds. It moves toward the value set by `1 - exp(-dt / τ)` each step.
    Damped(f32, f32),
    /// A whole number, set as `i32`.
    Int(i32),
    /// A flag, set as `bool`.
    Bool(bool),
    /// A point or direction, set as [`Vec3`] or `[f32; 3]`. Expressions read `name.x`, `name.y` and `name.z`.
    Vec3(f32, f32, f32),
    /// True at the first instant of the step after it is fired.
    Trigger,
    /// True once fired, until a transition that names it is taken or this many seconds pass. They pass no faster
    /// than the machines that wait for it run, so a hit stop loses no press.
    Buffered(f32),
    /// A vector and a time constant in seconds. Each axis moves as a `Damped` number does.
    DampedVec3(f32, f32, f32, f32),
}

/// The type of [`Param`] that is fired and not set: a `Trigger` or a `Buffered`.
#[derive(Clone, Copy, Debug)]
pub struct Trigger;

/// A parameter, found by name once. It fits every graph that has one of that name and type.
pub struct Param<T> {
    /// Where it was found; another graph may have it elsewhere.
    index: u32,
    name_hash: u64,
    marker: PhantomData<fn() -> T>,
}

impl<T> Clone for Param<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Param<T> {}

/// Two are equal if they are for the same name, whichever graphs they came from.
impl<T> PartialEq for Param<T> {
    fn eq(&self, other: &Self) -> bool {
        self.name_hash == other.name_hash
    }
}

impl<T> Eq for Param<T> {}

impl<T> Hash for Param<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name_hash.hash(state);
    }
}

impl<T> fmt::Debug for Param<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Param").field("index", &self.index).finish_non_exhaustive()
    }
}

/// A parameter's name or handle. Methods take either; a handle is quicker.
#[derive(Clone, Copy, Debug)]
pub struct ParamRef<'a, T>(Lookup<'a, Param<T>>);

impl<T> From<Param<T>> for ParamRef<'_, T> {
    fn from(param: Param<T>) -> Self {
        Self(Lookup::Handle(param))
    }
}

impl<'a, T> From<&'a str> for ParamRef<'a, T> {
    fn from(name: &'a str) -> Self {
        Self(Lookup::Name(name))
    }
}

impl<'a, T> From<&'a String> for ParamRef<'a, T> {
    fn from(name: &'a String) -> Self {
        Self(Lookup::Name(name))
    }
}

/// The Rust types that parameters have: `f32`, `i32`, `bool`, [`Vec3`], `[f32; 3]` and [`Trigger`].
pub trait ParamType: sealed::Typed {}

/// The parameter types that hold a value: all but [`Trigger`].
pub trait ParamValue: ParamType + sealed::Stored {}

mod sealed {
    use super::ParamDef;

    pub trait Typed {
        const NAME: &str;
        fn fits(def: ParamDef) -> bool;
    }

    pub trait Stored: Copy {
        fn to_numbers(self) -> [f64; 3];
        fn from_numbers(numbers: &[f64]) -> Self;
    }
}

macro_rules! param_type {
    ($type:ty, $name:literal, $defs:pat $(, $to:expr, $from:expr)?) => {
        impl ParamType for $type {}
        impl sealed::Typed for $type {
            const NAME: &str = $name;
            #[inline]
            fn fits(def: ParamDef) -> bool {
                matches!(def, $defs)
            }
        }
        $(impl ParamValue for $type {}
        impl sealed::Stored for $type {
            #[inline]
            fn to_numbers(self) -> [f64; 3] {
                $to(self)
            }
            #[inline]
            fn from_numbers(numbers: &[f64]) -> Self {
                $from(numbers)
            }
        })?
    };
}

#[inline]
fn one(number: impl Into<f64>) -> [f64; 3] {
    [number.into(), 0.0, 0.0]
}

#[inline]
fn three(numbers: impl Into<[f32; 3]>) -> [f64; 3] {
    numbers.into().map(f64::from)
}

fn from_three<T: From<[f32; 3]>>(numbers: &[f64]) -> T {
    [0, 1, 2].map(|axis| numbers[axis] as f32).into()
}

param_type!(f32, "f32", ParamDef::Float(_) | ParamDef::Damped(..), one, |numbers: &[f64]| numbers[0] as f32);
param_type!(i32, "i32", ParamDef::Int(_), one, |numbers: &[f64]| numbers[0] as i32);
param_type!(bool, "bool", ParamDef::Bool(_), one, |numbers: &[f64]| numbers[0] != 0.0);
param_type!(Vec3, "Vec3", ParamDef::Vec3(..) | ParamDef::DampedVec3(..), three, from_three);
param_type!([f32; 3], "Vec3", ParamDef::Vec3(..) | ParamDef::DampedVec3(..), three, from_three);
param_type!(Trigger, "a trigger", ParamDef::Trigger | ParamDef::Buffered(_));

impl ParamDef {
    /// The same type, with numbers that cannot be wrong.
    pub(crate) fn zeroed(self) -> Self {
        match self {
            Self::Float(_) | Self::Damped(..) => Self::Float(0.0),
            Self::Vec3(..) => Self::Vec3(0.0, 0.0, 0.0),
            Self::DampedVec3(..) => Self::DampedVec3(0.0, 0.0, 0.0, 0.0),
            Self::Buffered(_) => Self::Trigger,
            other => other,
        }
    }

    pub(crate) fn is_vector(self) -> bool {
        matches!(self, Self::Vec3(..) | Self::DampedVec3(..))
    }

    /// As a graph file spells it.
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Float(_) => "Float",
            Self::Damped(..) => "Damped",
            Self::Int(_) => "Int",
            Self::Bool(_) => "Bool",
            Self::Vec3(..) => "Vec3",
            Self::Trigger => "Trigger",
            Self::Buffered(_) => "Buffered",
            Self::DampedVec3(..) => "DampedVec3",
        }
    }
}
