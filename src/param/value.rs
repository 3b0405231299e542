//! Numbers and points as they are written: fixed, or in terms of parameters.

use std::fmt;

use glam::Vec3;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

use crate::base::origin::At;

/// A number, or an expression such as `"1 - speed / 3"`. It converts from `f32`, `f64`, `i32` and strings, and can be
/// one of a job's arguments in a file.
#[derive(Clone, Debug)]
pub struct Value(pub(crate) At<ValueSource>);

/// The order here is that in saved state and in bundles.
#[derive(Clone, Debug, Serialize, serde::Deserialize)]
pub(crate) enum ValueSource {
    Fixed(f64),
    Expression(String),
}

impl Value {
    /// Its number, unless it is an expression.
    pub(crate) fn fixed(&self) -> Option<f64> {
        if let ValueSource::Fixed(number) = self.0.value { Some(number) } else { None }
    }
}

/// `(x, y, z)`, an expression for a vector such as a `Vec3` parameter's name or `"aim + (0, 0.1, 0)"`, or a point
/// [on a joint](Self::on_joint). It converts from [`Vec3`], arrays and strings, and can be one of a job's arguments in a
/// file.
#[derive(Clone, Debug)]
pub struct Point(pub(crate) PointSource);

#[derive(Clone, Debug, Serialize, serde::Deserialize)]
pub(crate) enum PointSource {
    Fixed(#[serde(with = "axes")] Vec3),
    Expression(String),
    Joint(String, #[serde(with = "axes")] Vec3),
}

mod axes {
    use super::*;

    pub fn serialize<S: Serializer>(point: &Vec3, to: S) -> Result<S::Ok, S::Error> {
        point.to_array().serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec3, D::Error> {
        <[f32; 3]>::deserialize(from).map(Vec3::from)
    }
}

impl Point {
    /// The point at `offset` in a joint's own space, wherever the pose that reaches the job has that joint. A file
    /// spells it `Joint("hand.R", (0, 0.1, 0))`.
    pub fn on_joint(joint: impl Into<String>, offset: impl Into<Vec3>) -> Self {
        Self(PointSource::Joint(joint.into(), offset.into()))
    }
}

macro_rules! converts {
    ($target:ident by $wrap:expr; $($type:ty),*) => {
        $(impl From<$type> for $target {
            fn from(value: $type) -> Self {
                Self($wrap(value.into()))
            }
        })*
    };
}

converts!(Value by |number| At::new(ValueSource::Fixed(number)); f32, f64, i32);
converts!(Value by |text| At::new(ValueSource::Expression(text)); &str, String, &String);
converts!(Point by PointSource::Fixed; Vec3, [f32; 3]);
converts!(Point by PointSource::Expression; &str, String, &String);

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

/// A value or a point, as it is written.
enum Written {
    Number(f64),
    Text(String),
    List(Vec<Written>),
}

/// Reads one, and says what is expected if there is none. RON gives `Joint(..)` as a list, without its name.
#[derive(Clone, Copy)]
struct Expecting(&'static str);

impl<'de> DeserializeSeed<'de> for Expecting {
    type Value = Written;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Written, D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Expecting {
    type Value = Written;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_f64<E>(self, number: f64) -> Result<Written, E> {
        Ok(Written::Number(number))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Written, E> {
        Ok(Written::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Written, E> {
        Ok(Written::Number(number as f64))
    }

    fn visit_str<E>(self, text: &str) -> Result<Written, E> {
        Ok(Written::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Written, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect::<Result<_, _>>().map(Written::List)
    }
}

impl Written {
    fn fixed_point(&self) -> Option<Vec3> {
        let Self::List(axes) = self else { return None };
        let [Self::Number(x), Self::Number(y), Self::Number(z)] = axes[..] else { return None };
        Some(Vec3::new(x as f32, y as f32, z as f32))
    }

    fn expression(&self) -> Option<String> {
        match self {
            Self::Number(number) => Some(number.to_string()),
            Self::Text(text) => Some(text.clone()),
            Self::List(_) => None,
        }
    }

    fn point(&self) -> Option<PointSource> {
        let other = || match self {
            Self::Number(_) => None,
            Self::Text(text) => Some(PointSource::Expression(text.clone())),
            Self::List(items) => match &items[..] {
                [Self::Text(joint)] => Some(PointSource::Joint(joint.clone(), Vec3::ZERO)),
                [Self::Text(joint), offset] => Some(PointSource::Joint(joint.clone(), offset.fixed_point()?)),
                [x, y, z] => Some(PointSource::Expression(format!(
                    "({}, {}, {})",
                    x.expression()?,
                    y.expression()?,
                    z.expression()?
                ))),
                _ => None,
            },
        };
        self.fixed_point().map(PointSource::Fixed).or_else(other)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        const WANTED: &str = "a number, or an expression in double quotes";
        if !from.is_human_readable() {
            return Deserialize::deserialize(from).map(|tagged| Self(At::new(tagged)));
        }
        match Expecting(WANTED).deserialize(from)? {
            Written::Number(number) => Ok(number.into()),
            Written::Text(text) => Ok(text.into()),
            Written::List(_) => Err(de::Error::custom(format_args!("expected {WANTED}"))),
        }
    }
}

impl<'de> Deserialize<'de> for Point {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        const WANTED: &str =
            r#"(x, y, z), a Vec3 parameter or an expression in double quotes, or Joint("name", (x, y, z))"#;
        if !from.is_human_readable() {
            return PointSource::deserialize(from).map(Self);
        }
        let point = Expecting(WANTED).deserialize(from)?.point();
        point.map(Self).ok_or_else(|| de::Error::custom(format_args!("expected {WANTED}")))
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match &self.0.value {
            tagged if !to.is_human_readable() => tagged.serialize(to),
            ValueSource::Fixed(number) => number.serialize(to),
            ValueSource::Expression(text) => text.serialize(to),
        }
    }
}

impl Serialize for Point {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            tagged if !to.is_human_readable() => tagged.serialize(to),
            PointSource::Fixed(point) => point.to_array().serialize(to),
            PointSource::Expression(text) => text.serialize(to),
            PointSource::Joint(joint, offset) => (joint, offset.to_array()).serialize(to),
        }
    }
}
