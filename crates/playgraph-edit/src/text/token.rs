//! RON's tokens, with the spaces and comments that a parser drops.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    /// One of `\n`, `\r\n` and `\r`.
    LineEnd,
    /// With a byte order mark, and attributes such as `#![enable(..)]`, which no edit concerns.
    Space,
    Comment,
    Text,
    /// A number, a name or a character.
    Word,
    Sign(u8),
    /// A string or a comment that the file ends in.
    Unclosed,
}

impl Token {
    pub fn is_blank(self) -> bool {
        matches!(self, Self::LineEnd | Self::Space | Self::Comment)
    }
}

/// `from` has to lie between two tokens.
pub fn tokens(text: &str, mut from: usize) -> impl Iterator<Item = (Token, Range<usize>)> {
    std::iter::from_fn(move || {
        let (token, length) = first(&text[from..])?;
        from += length;
        Some((token, from - length..from))
    })
}

pub fn comments(text: &str) -> impl Iterator<Item = &str> {
    tokens(text, 0).filter(|(token, _)| *token == Token::Comment).map(|(_, span)| &text[span])
}

/// Rust's white space, which is RON's, but for the ends of lines.
fn is_space(letter: char) -> bool {
    matches!(
        letter,
        ' ' | '\t' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{200e}' | '\u{200f}' | '\u{2028}' | '\u{2029}' | '\u{feff}'
    )
}

fn first(rest: &str) -> Option<(Token, usize)> {
    let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
    let closed = |token, length: Option<usize>| length.map_or((Token::Unclosed, rest.len()), |length| (token, length));
    Some(match rest.as_bytes() {
        [] => return None,
        [b'\r', b'\n', ..] => (Token::LineEnd, 2),
        [b'\r' | b'\n', ..] => (Token::LineEnd, 1),
        [sign @ (b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b':'), ..] => (Token::Sign(*sign), 1),
        [b'/', b'/', ..] => (Token::Comment, until(|letter| matches!(letter, '\r' | '\n'))),
        [b'/', b'*', ..] => closed(Token::Comment, block_comment(rest.as_bytes())),
        [b'#', ..] => closed(Token::Space, rest.find(']').map(|end| end + 1)),
        [b'"', ..] => closed(Token::Text, quote(rest.as_bytes())),
        [b'\'', ..] => closed(Token::Word, quote(rest.as_bytes())),
        [b'r', ..] if rest[1..].trim_start_matches('#').starts_with('"') => closed(Token::Text, raw_string(rest)),
        _ if rest.starts_with(is_space) => (Token::Space, until(|letter| !is_space(letter))),
        [b'/', ..] => (Token::Sign(b'/'), 1),
        _ => (Token::Word, until(|letter| is_space(letter) || "\r\n()[]{},:/\"".contains(letter))),
    })
}

/// The length of a block comment, with those nested in it. None if it is not closed.
fn block_comment(bytes: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match bytes.get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

fn quote(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

fn raw_string(rest: &str) -> Option<usize> {
    let open = rest.find('"')?;
    let close = format!("\"{}", &rest[1..open]);
    Some(open + 1 + rest[open + 1..].find(&close)? + close.len())
}
