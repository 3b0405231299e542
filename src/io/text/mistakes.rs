//! The RON parser's complaints, in the manual's words: which field, what it takes, and what stands there instead.

use ron::Error as Ron;
use ron::error::SpannedError;

use super::examples::example;
use crate::base::error::{Error, ErrorKind, suggestion_among};
use crate::base::limits::{self, Limit};

/// `text` from the place that the parser complains of.
pub(super) fn place_of<'a>(error: &SpannedError, text: &'a str) -> &'a str {
    let start = error.span.start;
    let line: usize = text.split_inclusive('\n').take(start.line.saturating_sub(1)).map(str::len).sum();
    let column = text[line..].char_indices().nth(start.col.saturating_sub(1));
    &text[column.map_or(text.len(), |(offset, _)| line + offset)..]
}

pub(super) fn explain_within(error: &SpannedError, text: &str) -> Error {
    let rest = place_of(error, text);
    explain(&error.code, &text[..text.len() - rest.len()], rest)
}

/// `before` is the text up to the place of the complaint, and `rest` is the text from there on.
pub(super) fn explain(error: &Ron, before: &str, rest: &str) -> Error {
    let unknown = |what: &str, found: &str, known: &[&str]| {
        let way_out = suggestion_among(found, known.iter().copied(), known.len());
        Error::new(ErrorKind::NotFound, format!("unknown {what} `{found}`{way_out}"))
    };
    let wanted = match error {
        Ron::NoSuchStructField { expected, found, .. } => return unknown("field", found, expected),
        Ron::NoSuchEnumVariant { expected, found, outer } => {
            return unknown(if outer.as_deref() == Some("Node") { "node" } else { "word" }, found, expected);
        }
        Ron::MissingStructField { field, outer } => {
            return Error::invalid(format!(
                "{} is missing the field `{field}`",
                outer.as_ref().map_or("it".to_owned(), |outer| format!("this `{outer}`"))
            ));
        }
        Ron::DuplicateStructField { field, .. } => {
            return Error::invalid(format!("the field `{field}` is given twice"));
        }
        Ron::ExceededRecursionLimit => return Limit::ceiling(limits::NODE_DEPTH).refuse("the nodes lie too deep"),
        Ron::InvalidEscape(_) => {
            return Error::invalid("a backslash in a string starts an escape; in a path, write `/`");
        }
        Ron::Eof => return Error::invalid("the file ends too soon; is a bracket or a quote not closed?"),
        Ron::ExpectedStringEnd => return Error::invalid("this text has no closing quote"),
        Ron::UnclosedBlockComment => return Error::invalid("this comment has no closing `*/`"),
        Ron::ExpectedDifferentLength { expected, found } => {
            // Serde's own words for a tuple end in its size.
            let size = expected.rsplit(' ').find(|word| word.parse::<usize>().is_ok());
            let wanted = size.map_or(expected.clone(), |size| format!("{size} values"));
            return in_field(&format!("expected {wanted}, found {found}"), None, before);
        }
        Ron::TrailingCharacters => {
            return Error::invalid("the file goes on after its last bracket; is there one closing bracket too many?");
        }
        Ron::ExpectedFloat | Ron::FloatUnderscore => "a number",
        Ron::ExpectedInteger | Ron::InvalidIntegerDigit { .. } => "a whole number",
        Ron::IntegerOutOfBounds => "a whole number that is not negative, and not so large",
        Ron::ExpectedBoolean => "`true` or `false`",
        Ron::ExpectedString | Ron::ExpectedChar => "text in double quotes",
        Ron::ExpectedIdentifier | Ron::SuggestRawIdentifier(_) => "the name of a node, a field or a choice",
        Ron::ExpectedArray => "a list in square brackets",
        Ron::ExpectedMap => "a table such as `{ \"name\": .. }`",
        Ron::ExpectedStructLike
        | Ron::ExpectedNamedStructLike(_)
        | Ron::ExpectedDifferentStructName { .. }
        | Ron::ExpectedUnit => "values in round brackets",
        Ron::ExpectedMapColon => "a colon",
        Ron::ExpectedComma => "a comma or a closing bracket",
        Ron::ExpectedArrayEnd => "a comma or a closing `]`",
        Ron::ExpectedMapEnd => "a comma or a closing `}`",
        Ron::ExpectedStructLikeEnd | Ron::ExpectedOptionEnd => "a comma or a closing `)`",
        Ron::ExpectedRawValue | Ron::UnexpectedChar(_) => "a value",
        other => {
            let mut message = other.to_string();
            message.get_mut(..1).map(str::make_ascii_lowercase);
            return in_field(&message, None, before);
        }
    };
    expected(wanted, before, rest)
}

/// Says what was `wanted` at the start of `rest`, and what is there.
pub(super) fn expected(wanted: &str, before: &str, rest: &str) -> Error {
    let found = tokens(rest).next();
    let hint = match found.and_then(|found| found.chars().next()) {
        Some('#') => Some("a comment begins with `//`"),
        Some('\'' | '“' | '”' | '‘') => Some("text goes in straight double quotes"),
        Some('<') => Some("is this a web page, sent in place of a missing file?"),
        _ => None,
    };
    let found = found.map_or("the end".to_owned(), |found| format!("`{found:.40}`"));
    in_field(&format!("expected {wanted}, found {found}"), hint, before)
}

/// One bracket that has been opened.
#[derive(Default)]
struct Bracket<'a> {
    /// The word before it, such as a node's kind.
    name: Option<&'a str>,
    /// The field or the table's key, with its quotes, whose value is being read.
    field: Option<&'a str>,
}

/// Puts the innermost field that is open at the end of `before` ahead of the `cause`. After that comes the `hint`, or else
/// an example of what is being written.
fn in_field(cause: &str, hint: Option<&str>, before: &str) -> Error {
    let (mut open, mut last) = (vec![Bracket::default()], "");
    for token in tokens(before) {
        match token {
            "(" | "[" | "{" => {
                open.push(Bracket { name: Some(last).filter(|last| last.starts_with(char::is_uppercase)), field: None })
            }
            ")" | "]" | "}" => drop(open.pop()),
            ":" | "," => open.last_mut().into_iter().for_each(|own| own.field = (token == ":").then_some(last)),
            _ => {}
        }
        last = token.trim_start_matches("r#");
    }
    let inward = open.iter().flat_map(|bracket| bracket.name.into_iter().chain(bracket.field));
    let written =
        inward.chain([last].into_iter().filter(|last| example(last).is_some() && last.starts_with(char::is_uppercase)));
    let mut outward = written.rev().filter(|word| !word.starts_with('"'));
    let shown = outward.next().and_then(|innermost| {
        let shows_field = |example: &&str| example.contains(&format!("{innermost}: "));
        example(innermost).or_else(|| outward.next().and_then(example).filter(shows_field))
    });
    let way_out = hint.map(str::to_owned).or(shown.map(|shown| format!("an example is `{shown}`")));
    let error = Error::invalid(way_out.map_or(cause.to_owned(), |way_out| format!("{cause}; {way_out}")));
    match open.iter().filter_map(|bracket| bracket.field).next_back() {
        Some(field) => error.context(format_args!("in `{:.40}`", field.trim_matches('"'))),
        None => error,
    }
}

/// Words, numbers, strings and marks, without comments.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_.+-#".contains(letter);
    let token = move || {
        text = text.trim_start();
        let past = |end: &str| text[2..].find(end).map(|at| 2 + at + end.len());
        let length = match text.chars().next()? {
            '/' if text.starts_with("//") => past("\n"),
            '/' if text.starts_with("/*") => past("*/"),
            '"' => {
                let mut is_escaped = true;
                text.find(|letter| {
                    let is_end = letter == '"' && !is_escaped;
                    is_escaped = letter == '\\' && !is_escaped;
                    is_end
                })
                .map(|at| at + 1)
            }
            first if is_in_word(first) => text.find(|letter| !is_in_word(letter)),
            mark => Some(mark.len_utf8()),
        };
        let token;
        (token, text) = text.split_at(length.unwrap_or(text.len()));
        Some(token)
    };
    std::iter::from_fn(token).filter(|token| !token.starts_with("//") && !token.starts_with("/*"))
}
