//! A job's arguments in a bundle. Their type is the game's, so they are kept as the shape of their text, which serde then
//! reads as it would that text.

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

use crate::base::stored::{Reader, Stored, Writer, stored};

#[derive(Clone, Debug)]
pub(super) enum Arg {
    Flag(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64, f32),
    Letter(char),
    Text(String),
    /// A name by itself, such as `None`.
    Word(String),
    /// In square brackets.
    Array(Vec<Arg>),
    /// In round brackets, which may follow a name.
    List(Option<String>, Vec<Arg>),
    /// A struct's fields, or a map's entries.
    Map(Option<String>, Vec<(Arg, Arg)>),
}

impl Stored for Arg {
    fn write(&self, to: &mut Writer) {
        self.write_level(to);
    }

    fn read(from: &mut Reader) -> crate::Result<Self> {
        from.nested(Self::read_level)
    }
}

stored!(enum Arg as write_level, read_level {
    0 => Flag(flag),
    1 => Signed(number),
    2 => Unsigned(number),
    3 => Float(wide, narrow),
    4 => Letter(letter),
    5 => Text(text),
    6 => Word(word),
    7 => Array(items),
    8 => List(name, items),
    9 => Map(name, entries),
});

impl Arg {
    /// All the text in it.
    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::Text(text) | Self::Word(text) => vec![text],
            Self::Array(items) | Self::List(_, items) => items.iter().flat_map(Self::texts).collect(),
            Self::Map(_, entries) => {
                entries.iter().flat_map(|(key, value)| [key, value]).flat_map(Self::texts).collect()
            }
            _ => Vec::new(),
        }
    }

    fn name(&self) -> Option<&str> {
        match self {
            Self::Word(name) | Self::List(Some(name), _) | Self::Map(Some(name), _) => Some(name),
            _ => None,
        }
    }

    /// What lies in its round brackets, if that is one thing.
    fn only_item(&self) -> Option<&Self> {
        if let Self::List(_, items) = self { items.first().filter(|_| items.len() == 1) } else { None }
    }

    fn is_empty(&self) -> bool {
        matches!(self, Self::List(_, items) if items.is_empty()) || matches!(self, Self::Map(_, all) if all.is_empty())
    }
}

fn visit_entries<'de, V: Visitor<'de>>(entries: &'de [(Arg, Arg)], visitor: V) -> Result<V::Value, Error> {
    MapDeserializer::new(entries.iter().map(|(key, value)| (key, value))).deserialize_any(visitor)
}

fn visit_items<'de, V: Visitor<'de>>(items: &'de [Arg], visitor: V) -> Result<V::Value, Error> {
    SeqDeserializer::new(items.iter()).deserialize_any(visitor)
}

impl<'de> IntoDeserializer<'de> for &'de Arg {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for &'de Arg {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            _ if matches!(self.name(), Some("Some" | "None"))
                && (self.only_item().is_some() || matches!(self, Arg::Word(_))) =>
            {
                self.deserialize_option(visitor)
            }
            &Arg::Flag(flag) => visitor.visit_bool(flag),
            &Arg::Signed(number) => visitor.visit_i64(number),
            &Arg::Unsigned(number) => visitor.visit_u64(number),
            &Arg::Float(number, _) => visitor.visit_f64(number),
            &Arg::Letter(letter) => visitor.visit_char(letter),
            Arg::Text(text) => visitor.visit_borrowed_str(text),
            Arg::Word(_) => visitor.visit_unit(),
            Arg::List(_, items) if items.is_empty() => visitor.visit_unit(),
            Arg::Array(items) | Arg::List(_, items) => visit_items(items, visitor),
            Arg::Map(_, entries) => visit_entries(entries, visitor),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if let Arg::Float(_, number) = *self { visitor.visit_f32(number) } else { self.deserialize_any(visitor) }
    }

    /// `Some` may be left out, as in a graph file.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match (self.name(), self.only_item()) {
            (Some("None"), _) => visitor.visit_none(),
            (Some("Some"), Some(item)) => visitor.visit_some(item),
            (Some("Some"), None) => Err(de::Error::custom("expected one value after `Some`")),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_empty() { visitor.visit_unit() } else { self.deserialize_any(visitor) }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor
            .visit_newtype_struct(self.only_item().ok_or_else(|| de::Error::custom("expected one value in brackets"))?)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_empty() { visit_entries(&[], visitor) } else { self.deserialize_any(visitor) }
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        visitor.visit_enum(self)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f64 char str string bytes byte_buf seq tuple tuple_struct identifier
        ignored_any
    }
}

impl<'de> de::EnumAccess<'de> for &'de Arg {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        let name = self.name().ok_or_else(|| de::Error::custom("expected the name of a variant"))?;
        Ok((seed.deserialize(name.into_deserializer())?, self))
    }
}

impl<'de> de::VariantAccess<'de> for &'de Arg {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        if let Arg::Word(_) = self { Ok(()) } else { Err(de::Error::custom("expected a name with no brackets")) }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.only_item().ok_or_else(|| de::Error::custom("expected one value in brackets"))?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        if let Arg::List(_, items) = self { visit_items(items, visitor) } else { self.deserialize_any(visitor) }
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &'static [&'static str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }
}
