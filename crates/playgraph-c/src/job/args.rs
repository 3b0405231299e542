//! A job's arguments, whose types only the host knows.

use std::fmt;

use playgraph::{Point, Value};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

/// The arguments as they are written: at the top, fields or nothing.
pub(super) enum Args {
    Number(f64),
    Text(String),
    List(Vec<Args>),
    Fields(Vec<(Args, Args)>),
}

impl Args {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn value(&self) -> Option<Value> {
        if let &Self::Number(number) = self { Some(number.into()) } else { self.text().map(Value::from) }
    }

    /// A graph file's `Joint("hand", (0, 1, 0))` comes as a list, without its name.
    pub fn point(&self) -> Option<Point> {
        let fixed = |point: &Self| match point {
            Self::List(axes) => match axes[..] {
                [Self::Number(x), Self::Number(y), Self::Number(z)] => Some([x as f32, y as f32, z as f32]),
                _ => None,
            },
            _ => None,
        };
        match self {
            Self::List(items) if items.len() == 2 => Some(Point::on_joint(items[0].text()?, fixed(&items[1])?)),
            _ => fixed(self).map(Point::from).or(self.text().map(Point::from)),
        }
    }
}

impl<'de> Deserialize<'de> for Args {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(AnyArgs)
    }
}

struct AnyArgs;

impl<'de> Visitor<'de> for AnyArgs {
    type Value = Args;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, a flag, text or a point")
    }

    fn visit_unit<E>(self) -> Result<Args, E> {
        Ok(Args::Fields(Vec::new()))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Args, E> {
        Ok(Args::Number(u8::from(flag).into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Args, E> {
        Ok(Args::Number(number))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Args, E> {
        Ok(Args::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Args, E> {
        Ok(Args::Number(number as f64))
    }

    fn visit_str<E>(self, text: &str) -> Result<Args, E> {
        Ok(Args::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Args, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Args::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Args, A::Error> {
        std::iter::from_fn(|| fields.next_entry().transpose()).collect::<Result<_, _>>().map(Args::Fields)
    }
}
