//! A job's arguments, as a graph file has them.

use std::fmt;

use serde::de::{self, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};

use super::mistakes::explain_within;
use super::reader::{Reader, options};
use super::syntax::{Leaf, Table};
use crate::base::error::{Error, Result};
use crate::base::limits::{self, Limit};
use crate::base::origin::At;
use crate::def::JobFactory;
use crate::io::args::Arg;
use crate::io::jobs::{Args, JobKinds, NamedJob, Role};

/// The text, in each way that it could be meant.
pub(in crate::io) struct ArgsText(Vec<String>);

impl ArgsText {
    pub fn get<A: DeserializeOwned>(&self) -> Result<A> {
        let attempts =
            self.0.iter().map(|text| options().from_str::<A>(text).map_err(|error| explain_within(&error, text)));
        let args = attempts.reduce(|first, other| first.or_else(|error| other.map_err(|_| error)));
        args.unwrap_or_else(|| Err(Error::invalid("there are none")))
    }

    pub fn as_written(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    /// In a form that needs no parser.
    pub fn parsed(&self) -> Result<Arg> {
        parse(self.as_written(), 0)
    }
}

impl<'a> Reader<'a> {
    pub fn job(&mut self, kinds: &JobKinds, (kind, role): (Leaf<'a>, Role), args: Option<Leaf<'a>>) -> At<JobFactory> {
        let kind = self.name(kind);
        let spellings = args.map_or_else(|| vec!["()".to_owned(), "{}".to_owned()], |args| spellings(self, args));
        kind.with(kinds.factory(NamedJob { role, kind: kind.value.clone(), args: Args::Text(ArgsText(spellings)) }))
    }
}

/// RON spells a struct `(name: ..)` and a map `{"name": ..}`. Arguments written as a map may be meant for either.
fn spellings<'a>(reader: &mut Reader<'a>, args: Leaf<'a>) -> Vec<String> {
    let written = args.trim().get_ron();
    if !written.starts_with('{') {
        reader.bytes += written.len();
        return vec![written.to_owned()];
    }
    let table = reader.get::<Table<Leaf>>(args).value;
    let fields = table
        .0
        .iter()
        .map(|(key, value)| format!("r#{}: {}\n,", key.trim().get_ron().trim_matches('"'), value.get_ron()));
    vec![format!("({})", fields.collect::<String>()), written.to_owned()]
}

/// RON's own untyped value drops the names of variants, so each level is taken apart here: first its name, and then what
/// follows that.
fn parse(text: &str, depth: usize) -> Result<Arg> {
    Limit::ceiling(limits::NODE_DEPTH).check(depth, "a job's arguments lie too deep")?;
    let named = text.strip_prefix("r#").filter(|rest| !rest.starts_with(['"', '#'])).unwrap_or(text);
    let is_in_name = |letter: char| letter.is_alphanumeric() || "_.+-".contains(letter);
    let (name, rest) = named.split_at(named.find(|letter| !is_in_name(letter)).unwrap_or(named.len()));
    let is_number =
        ["inf", "NaN"].iter().any(|word| name.strip_prefix(word).is_some_and(|end| ["", "f32", "f64"].contains(&end)));
    let is_literal = is_number || ["true", "false"].contains(&name) || rest.starts_with(['"', '#', '\'']);
    let is_named = name.starts_with(|letter: char| letter.is_alphabetic() || letter == '_') && !is_literal;
    if is_named && rest.is_empty() {
        return Ok(Arg::Word(name.to_owned()));
    }
    let (name, body) = if is_named { (Some(name.to_owned()), rest) } else { (None, text) };
    let level =
        Level { name, opening: if is_named { '(' } else { body.chars().next().unwrap_or_default() }, body, depth };
    options().from_str_seed(body, level).map_err(|error| explain_within(&error, body))
}

struct Level<'a> {
    name: Option<String>,
    opening: char,
    body: &'a str,
    depth: usize,
}

impl Level<'_> {
    fn inner<E: de::Error>(&self, leaf: Leaf) -> Result<Arg, E> {
        parse(leaf.trim().get_ron(), self.depth + 1).map_err(E::custom)
    }
}

impl<'de> de::DeserializeSeed<'de> for Level<'_> {
    type Value = Arg;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Arg, D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Level<'_> {
    type Value = Arg;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value that a bundle can hold")
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Arg, E> {
        Ok(Arg::Flag(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Arg, E> {
        Ok(Arg::Signed(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Arg, E> {
        Ok(Arg::Unsigned(number))
    }

    /// Rounding twice could change a bit, so the text is read at both widths.
    fn visit_f64<E>(self, number: f64) -> Result<Arg, E> {
        Ok(Arg::Float(number, options().from_str(self.body).unwrap_or(number as f32)))
    }

    fn visit_char<E>(self, letter: char) -> Result<Arg, E> {
        Ok(Arg::Letter(letter))
    }

    fn visit_str<E>(self, text: &str) -> Result<Arg, E> {
        Ok(Arg::Text(text.to_owned()))
    }

    fn visit_unit<E>(self) -> Result<Arg, E> {
        Ok(Arg::List(self.name, Vec::new()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Arg, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose()).map(|item| self.inner(item?));
        let items = items.collect::<Result<_, _>>()?;
        Ok(if self.opening == '[' { Arg::Array(items) } else { Arg::List(self.name, items) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Arg, A::Error> {
        let mut all = Vec::new();
        loop {
            let key = match self.opening {
                '{' => entries.next_key()?.map(|key| self.inner(key)).transpose()?,
                _ => entries.next_key_seed(Level { name: None, ..self })?,
            };
            let Some(key) = key else { return Ok(Arg::Map(self.name, all)) };
            all.push((key, self.inner(entries.next_value()?)?));
        }
    }
}
