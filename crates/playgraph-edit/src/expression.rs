//! The names inside an expression.

use std::ops::Range;

use crate::schema::Symbol;

/// A name in an expression.
pub(crate) struct Mention<'a> {
    pub symbol: Symbol,
    pub name: &'a str,
    /// With its quotes, if it has any.
    pub span: Range<usize>,
    /// For a state, its machine.
    pub machine: &'a str,
}

pub(crate) fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '.')
}

/// Whether an expression can use it without quotes.
pub(crate) fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(is_in_word)
        && !matches!(name, "true" | "false")
}

/// What the arguments of these functions name. Any other function takes numbers.
fn labels(function: &str) -> &'static [Symbol] {
    match function {
        "in_state" => &[Symbol::Node, Symbol::State],
        "phase" | "progress" => &[Symbol::Node],
        "in_window" | "window_weight" => &[Symbol::Window],
        "curve" => &[Symbol::Channel],
        _ => &[],
    }
}

/// The names in it, in order. A vector's axis, as in `aim.x`, is part of the name. It may be half typed.
pub(crate) fn mentions(text: &str) -> Vec<Mention<'_>> {
    let (mut found, mut expected, mut at) = (Vec::<Mention>::new(), labels(""), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let (name, length) = if matches!(first, '\'' | '"') {
            rest[1..].split_once(first).map_or((&rest[1..], rest.len()), |(name, _)| (name, name.len() + 2))
        } else if is_in_word(first) {
            let length = rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len());
            (&rest[..length], length)
        } else {
            expected = if first == ')' { &[] } else { expected };
            at += first.len_utf8();
            continue;
        };
        let (span, machine) = (at..at + length, found.last().map_or("", |last| last.name));
        at += length;
        if let [symbol, later @ ..] = expected {
            found.push(Mention { symbol: *symbol, name, span, machine });
            expected = later;
        } else if text[at..].trim_start().starts_with('(') {
            expected = labels(name);
        } else if is_plain(name) {
            found.push(Mention { symbol: Symbol::Param, name, span, machine });
        }
    }
    found
}

/// A name as an expression has to spell it.
pub(crate) fn spelled(name: &str) -> String {
    match name {
        _ if is_plain(name) => name.to_owned(),
        _ if name.contains('\'') => format!("\"{name}\""),
        _ => format!("'{name}'"),
    }
}
