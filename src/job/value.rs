//! Numbers and points that a job reads each time it runs, and that may follow parameters.

use std::fmt;

use glam::Vec3;
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};

use super::{JobEnv, JobSetup};
use crate::error::{Error, Result, check_range};
use crate::limits;
use crate::param::{self, Entry, Param, Scalar, Symbols, Type};

/// A number or an expression, bound by [`JobSetup::number`].
#[derive(Clone, Debug)]
pub struct Number(Scalar);

/// A fixed point or a `Vec3` parameter, bound by [`JobSetup::point`].
#[derive(Clone, Copy, Debug)]
pub struct Point(Result<Vec3, Param<Vec3>>);

/// A job's argument that is a number, or an expression in a string. It converts from either.
#[derive(Clone, Debug, PartialEq)]
pub struct NumberArg(Result<f64, String>);

/// A job's argument that is `(x, y, z)`, or the name of a `Vec3` parameter. It converts from either.
#[derive(Clone, Debug, PartialEq)]
pub struct PointArg(Result<Vec3, String>);

macro_rules! arg_from {
    ($arg:ident, $wrap:ident: $($type:ty),*) => {
        $(impl From<$type> for $arg {
            fn from(value: $type) -> Self {
                Self($wrap(value.into()))
            }
        })*
    };
}

arg_from!(NumberArg, Ok: f32, f64, i32);
arg_from!(NumberArg, Err: &str, String);
arg_from!(PointArg, Ok: Vec3, [f32; 3]);
arg_from!(PointArg, Err: &str, String);

/// Reads a number, three numbers or a string.
struct Either(&'static str);

impl<'de> Visitor<'de> for Either {
    type Value = Result<Vec<f64>, String>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Ok(vec![number]))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Ok(vec![number as f64]))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(Ok(vec![number as f64]))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Err(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Ok)
    }
}

fn either<'de, const N: usize, D: Deserializer<'de>>(
    from: D,
    wanted: &'static str,
) -> Result<Result<[f64; N], String>, D::Error> {
    match from.deserialize_any(Either(wanted))? {
        Ok(numbers) => numbers.try_into().map(Ok).map_err(|_| de::Error::custom(format_args!("expected {wanted}"))),
        Err(text) => Ok(Err(text)),
    }
}

impl<'de> Deserialize<'de> for NumberArg {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self(either(from, "a number, or an expression in double quotes")?.map(|[number]| number)))
    }
}

impl<'de> Deserialize<'de> for PointArg {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self(
            either(from, "(x, y, z), or the name of a Vec3 parameter")?
                .map(|point| point.map(|axis| axis as f32).into()),
        ))
    }
}

impl JobSetup<'_> {
    /// Binds a number or an expression.
    ///
    /// # Errors
    /// If the number is not finite, or the expression does not check.
    pub fn number(&self, value: impl Into<NumberArg>) -> Result<Number> {
        Ok(Number(match value.into().0 {
            Ok(number) => {
                check_range("the value", number, -limits::VALUE..=limits::VALUE).map(|()| Scalar::fixed(number))?
            }
            Err(text) => Scalar::new(param::parse(&text, Type::Number, &mut &*self)?),
        }))
    }

    /// Binds a point, or the name of a `Vec3` parameter.
    ///
    /// # Errors
    /// If the point is not finite, or there is no such parameter.
    pub fn point(&self, point: impl Into<PointArg>) -> Result<Point> {
        match point.into().0 {
            Ok(point) if point.is_finite() => Ok(Point(Ok(point))),
            Ok(point) => Err(Error::invalid(format!("the point {point} is not finite"))),
            Err(name) => Ok(Point(Err(self.param(&name)?))),
        }
    }
}

impl Symbols for &JobSetup<'_> {
    fn param(&self, name: &str) -> Result<Entry> {
        self.entry(name).cloned()
    }

    fn has_param(&self, name: &str) -> bool {
        self.table.has_prefixed(self.prefix, name)
    }

    fn probe(&mut self, _: &str, _: &str) -> Result<u32> {
        Err(Error::invalid("a job's argument cannot use `in_state`; give it a `Follow` parameter that does"))
    }
}

impl JobEnv<'_> {
    #[inline]
    pub fn number(&self, number: &Number) -> f32 {
        number.0.evaluate(self.params.slots()) as f32
    }

    #[inline]
    pub fn point(&self, point: &Point) -> Vec3 {
        point.0.unwrap_or_else(|param| self.get(param))
    }
}
