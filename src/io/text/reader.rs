//! A graph file's text: decoding it, parsing it, and reading its names and numbers with their places.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ron::error::SpannedError;
use ron::extensions::Extensions;
use serde::Deserialize;

use super::mistakes::{expected, explain, place_of};
use super::syntax::{Leaf, Table};
use crate::base::error::{Error, MAX_DIAGNOSTICS, Result, check_range};
use crate::base::limits;
use crate::base::origin::{At, Name, Origin, Source};
use crate::io::import::files::beside;
use crate::io::import::utf16;
use crate::param::Value;
use crate::param::ValueSource;

const VERSION: u32 = 1;

/// UTF-8 with or without a byte order mark, or UTF-16 with one.
pub(super) fn decode(name: &str, bytes: &[u8]) -> Result<Arc<Source>> {
    let text = match utf16::units(bytes) {
        Some(units) => {
            String::from_utf16(&units).ok().filter(|_| bytes.len().is_multiple_of(2)).ok_or_else(String::new)
        }
        None => {
            let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
            let valid = |length| String::from_utf8_lossy(&bytes[..length]).into_owned();
            str::from_utf8(bytes).map(str::to_owned).map_err(|error| valid(error.valid_up_to()))
        }
    };
    // A line may end in a lone carriage return, which RON's comments would run past.
    let source =
        |text: String| Arc::new(Source { name: name.to_owned(), text: text.replace("\r\n", "\n").replace('\r', "\n") });
    match text.map(source).map_err(source) {
        Ok(source) if !source.text.contains('\0') => Ok(source),
        Ok(source) | Err(source) => {
            let error = Error::invalid("this is not UTF-8 text, or UTF-16 with a byte order mark; save it as UTF-8");
            Err(Origin { offset: source.text.find('\0').unwrap_or(source.text.len()), source }.locate(error))
        }
    }
}

pub(super) fn options() -> ron::Options {
    // The deepest kind of node takes about seven of the parser's levels.
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME)
        .with_recursion_limit(8 * limits::NODE_DEPTH)
}

/// Whether it is a string, plain or raw.
pub(super) fn is_text(leaf: Leaf) -> bool {
    leaf.trim().get_ron().ends_with(['"', '#'])
}

/// Reads one file, gathering its errors. What cannot be read comes out as a default.
pub(super) struct Reader<'a> {
    pub source: &'a Arc<Source>,
    pub path: &'a Path,
    pub errors: Vec<Error>,
    /// The bytes of names, numbers and arguments read so far.
    pub bytes: usize,
    /// Where the last value that could not be read begins. Its stand-in is no cause for another error.
    unreadable: Option<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Arc<Source>, path: &'a Path) -> Self {
        Self { source, path, errors: Vec::new(), bytes: 0, unreadable: None }
    }

    /// Parses the whole file as a `T`, whose own version is `version_of` it. `example` is for one who left it empty.
    pub fn parse<T: Deserialize<'a>>(&mut self, version_of: fn(&T) -> Option<Leaf<'a>>, example: &str) -> Option<T> {
        #[derive(Deserialize)]
        #[serde(bound = "'de: 'a")]
        struct Graph<'a> {
            version: Option<Leaf<'a>>,
        }

        #[derive(Deserialize)]
        #[serde(bound = "'de: 'a")]
        struct Avatar<'a> {
            version: Option<Leaf<'a>>,
        }

        let text = self.source.text.as_str();
        let parsed = options().from_str::<T>(text);
        // A newer file has fields that are unknown here, and its version is the thing to report.
        let version = match &parsed {
            Ok(file) => version_of(file),
            Err(error) if error.code == ron::Error::ExceededRecursionLimit => None,
            Err(_) => {
                let graph = options().from_str::<Graph>(text).map(|file| file.version);
                graph.or_else(|_| options().from_str::<Avatar>(text).map(|file| file.version)).ok().flatten()
            }
        };
        match (version.map(|leaf| self.get::<u32>(leaf)), parsed) {
            (Some(version), _) if version.value != VERSION && self.errors.is_empty() => {
                let message = format!("the file is version {}; this playgraph reads version {VERSION}", version.value);
                self.fail(&version, Error::invalid(message));
            }
            (_, Ok(file)) => return Some(file),
            (_, Err(_)) if text.trim().is_empty() => {
                self.fail(&self.at(text, ()), Error::invalid(format!("the file is empty; {example}")));
            }
            (_, Err(error)) => self.fail_within(text, &error),
        }
        None
    }

    /// `text` is a slice of the source.
    pub fn at<T>(&self, text: &str, value: T) -> At<T> {
        At { value, origin: Some(Origin { source: self.source.clone(), offset: self.offset_of(text) }) }
    }

    fn offset_of(&self, text: &str) -> usize {
        text.as_ptr().addr() - self.source.text.as_ptr().addr()
    }

    pub fn fail<T>(&mut self, at: &At<T>, error: Error) {
        let is_stand_in = at.origin.as_ref().is_some_and(|origin| Some(origin.offset) == self.unreadable);
        if self.errors.len() < MAX_DIAGNOSTICS && !is_stand_in {
            self.errors.push(at.locate(error));
        }
    }

    pub fn fail_within(&mut self, text: &str, error: &SpannedError) {
        let (before, rest) = self.source.text.split_at(self.offset_of(place_of(error, text)));
        self.fail(&self.at(rest, ()), explain(&error.code, before, rest));
        self.unreadable = Some(self.offset_of(text));
    }

    pub fn get<T: Deserialize<'a> + Default>(&mut self, leaf: Leaf<'a>) -> At<T> {
        let text = leaf.trim().get_ron();
        self.bytes += text.len();
        let value = options().from_str(text).map_err(|error| self.fail_within(text, &error));
        self.at(text, value.unwrap_or_default())
    }

    pub fn name(&mut self, leaf: Leaf<'a>) -> Name {
        self.get(leaf)
    }

    pub fn number(&mut self, what: &str, leaf: Leaf<'a>, range: std::ops::RangeInclusive<f64>) -> At<f64> {
        let mut number = self.get::<f64>(leaf);
        if let Err(error) = check_range(what, number.value, range) {
            self.fail(&number, error);
            number.value = 0.0;
        }
        number
    }

    /// A number, or an expression in a string.
    pub fn value(&mut self, leaf: Leaf<'a>) -> Value {
        let text = leaf.trim().get_ron();
        if is_text(leaf) {
            let expression = self.name(leaf);
            return Value(expression.with(ValueSource::Expression(expression.value.clone())));
        }
        self.bytes += text.len();
        let number = options().from_str(text).unwrap_or_else(|_| {
            let before = &self.source.text[..self.offset_of(text)];
            self.fail(&self.at(text, ()), expected("a number, or an expression in double quotes", before, text));
            0.0
        });
        Value(self.at(text, ValueSource::Fixed(number)))
    }

    /// A path, relative to this file.
    pub fn file(&mut self, leaf: Leaf<'a>) -> At<PathBuf> {
        let written = self.name(leaf);
        if written.value.contains(char::is_control) {
            let message =
                format!("the path {:?} holds a control character, as `\\` starts an escape; write `/`", written.value);
            self.fail(&written, Error::invalid(message));
        }
        written.with(beside(self.path, &written.value))
    }

    /// A table's entries by name. A repeated name is an error.
    pub fn table<'t, T>(&mut self, what: &str, table: &'t Table<'a, T>) -> Vec<(Name, &'t T)> {
        let mut seen = HashSet::new();
        let mut entries = Vec::new();
        for (key, value) in &table.0 {
            let name = self.name(key);
            if seen.insert(name.value.clone()) {
                entries.push((name, value));
            } else {
                self.fail(&name, Error::invalid(format!("{what} `{}` is listed twice", name.value)));
            }
        }
        entries
    }
}
