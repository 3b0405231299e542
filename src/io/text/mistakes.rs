//! The RON parser's complaints, in the manual's words: which field, what it takes, and what stands there instead.

use ron::Error as Ron;
use ron::error::SpannedError;

use crate::base::error::{Error, ErrorKind, suggestion};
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
        Error::new(ErrorKind::NotFound, format!("unknown {what} `{found}`{}", suggestion(found, known.iter().copied())))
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
        Ron::TrailingCharacters => "nothing more; is there one closing bracket too many",
        Ron::ExpectedFloat | Ron::FloatUnderscore => "a number",
        Ron::ExpectedInteger | Ron::InvalidIntegerDigit { .. } => "a whole number",
        Ron::IntegerOutOfBounds => "a whole number that is not negative, and not so large",
        Ron::ExpectedBoolean => "`true` or `false`",
        Ron::ExpectedString => "text in double quotes",
        Ron::ExpectedIdentifier => "a name, such as a node's, or a field's in `(field: value)`",
        Ron::ExpectedArray => "a list in square brackets",
        Ron::ExpectedMap => "a table such as `{ \"name\": .. }`",
        Ron::ExpectedStructLike | Ron::ExpectedNamedStructLike(_) | Ron::ExpectedUnit => "values in round brackets",
        Ron::ExpectedMapColon => "a colon",
        Ron::ExpectedComma => "a comma or a closing bracket",
        Ron::ExpectedArrayEnd => "a comma or a closing `]`",
        Ron::ExpectedMapEnd => "a comma or a closing `}`",
        Ron::ExpectedStructLikeEnd | Ron::ExpectedOptionEnd => "a comma or a closing `)`",
        Ron::ExpectedRawValue | Ron::UnexpectedChar(_) => "a value",
        other => {
            let mut message = other.to_string();
            message.get_mut(..1).map(str::make_ascii_lowercase);
            return in_field(Error::invalid(message), before);
        }
    };
    expected(wanted, before, rest)
}

/// Says what was `wanted` at the start of `rest`, and what is there.
pub(super) fn expected(wanted: &str, before: &str, rest: &str) -> Error {
    let (wanted, hint) =
        wanted.split_once("; ").map_or((wanted, String::new()), |(wanted, hint)| (wanted, format!("; {hint}?")));
    let found = tokens(rest).next().map_or("the end".to_owned(), |found| format!("`{found:.40}`"));
    in_field(Error::invalid(format!("expected {wanted}, found {found}{hint}")), before)
}

/// Adds the innermost field or table entry that is still open at the end of `before`.
fn in_field(error: Error, before: &str) -> Error {
    let (mut open, mut last) = (vec![None], "");
    for token in tokens(before) {
        match token {
            "(" | "[" | "{" => open.push(None),
            ")" | "]" | "}" => drop(open.pop()),
            ":" | "," => open.last_mut().into_iter().for_each(|field| *field = (token == ":").then_some(last)),
            _ => last = token.trim_start_matches("r#").trim_matches('"'),
        }
    }
    match open.into_iter().flatten().last() {
        Some(field) => error.context(format_args!("in `{field:.40}`")),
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
