//! Numbers and points as they are written: fixed, or in terms of parameters.

use std::fmt;

use glam::Vec3;
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

use crate::base::origin::At;

/// A number, or an expression such as `"1 - speed / 3"`. It converts from `f32`, `f64`, `i32` and strings, and can be
/// one of a job's arguments in a file.
#[derive(Clone, Debug)]
pub struct Value(pub(crate) At<Result<f64, String>>);

/// `(x, y, z)`, or the name of a `Vec3` parameter. It converts from [`Vec3`], arrays and strings, and can be one of a
/// job's arguments in a file.
#[derive(Clone, Debug)]
pub struct Point(pub(crate) Result<Vec3, String>);

macro_rules! converts {
    ($target:ident by $wrap:expr; $($type:ty),*) => {
        $(impl From<$type> for $target {
            fn from(value: $type) -> Self {
                Self($wrap(value.into()))
            }
        })*
    };
}

converts!(Value by |number| At::new(Ok(number)); f32, f64, i32);
converts!(Value by |text| At::new(Err(text)); &str, String, &String);
converts!(Point by Ok; Vec3, [f32; 3]);
converts!(Point by Err; &str, String, &String);

impl From<&Self> for Value {
    fn from(value: &Self) -> Self {
        value.clone()
    }
}

impl From<&Self> for Point {
    fn from(point: &Self) -> Self {
        point.clone()
    }
}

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

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self(At::new(either(from, "a number, or an expression in double quotes")?.map(|[number]| number))))
    }
}

impl<'de> Deserialize<'de> for Point {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self(
            either(from, "(x, y, z), or the name of a Vec3 parameter")?
                .map(|point| point.map(|axis| axis as f32).into()),
        ))
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match &self.0.value {
            Ok(number) => number.serialize(to),
            Err(text) => text.serialize(to),
        }
    }
}

impl Serialize for Point {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Ok(point) => point.to_array().serialize(to),
            Err(name) => name.serialize(to),
        }
    }
}
