//! A file's values, each with the bytes that it takes. It knows RON's brackets, and nothing of graphs.

use std::iter::Peekable;
use std::ops::Range;

use super::token::{Token, tokens};

/// As deep as the library reads.
const MOST_DEPTH: usize = 512;

#[derive(Clone, Debug)]
pub struct Value {
    pub span: Range<usize>,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    Word,
    /// A string, with its escapes read.
    Text(String),
    Group(Group),
}

/// `Name(..)`, `(..)`, `[..]` or `{..}`.
#[derive(Clone, Debug)]
pub struct Group {
    /// Empty if it has none.
    pub name: Range<usize>,
    pub bracket: u8,
    /// Between the brackets.
    pub inside: Range<usize>,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub struct Item {
    /// With its key and any `Some(..)`, and without its comma.
    pub span: Range<usize>,
    pub key: Option<(String, Range<usize>)>,
    pub value: Value,
    pub comma: Option<usize>,
}

impl Item {
    /// The offset after its comma, if it has one.
    pub fn end(&self) -> usize {
        self.comma.map_or(self.span.end, |comma| comma + 1)
    }
}

impl Value {
    pub fn group(&self) -> Option<&Group> {
        if let Form::Group(group) = &self.form { Some(group) } else { None }
    }

    pub fn items(&self) -> &[Item] {
        self.group().map_or(&[], |group| &group.items)
    }
}

/// An offset, and what is wrong there.
pub type Fault = (usize, &'static str);

pub fn parse(text: &str) -> Result<Value, Fault> {
    let mut parser = Parser { text, tokens: tokens(text, 0).filter(|(token, _)| !token.is_blank()).peekable(), end: 0 };
    let value = parser.value(0)?;
    parser.tokens.next().map_or(Ok(value), |(_, span)| Err((span.start, "there is more after the value")))
}

struct Parser<'a, I: Iterator> {
    text: &'a str,
    tokens: Peekable<I>,
    /// The offset after the last token taken.
    end: usize,
}

impl<I: Iterator<Item = (Token, Range<usize>)>> Parser<'_, I> {
    fn next_start(&mut self) -> usize {
        self.tokens.peek().map_or(self.text.len(), |(_, span)| span.start)
    }

    /// Returns where the sign is.
    fn eat(&mut self, sign: u8) -> Option<usize> {
        let (_, span) = self.tokens.next_if(|(token, _)| *token == Token::Sign(sign))?;
        self.end = span.end;
        Some(span.start)
    }

    fn value(&mut self, depth: usize) -> Result<Value, Fault> {
        let (token, span) = self.tokens.next().ok_or((self.text.len(), "a value is missing"))?;
        self.end = span.end;
        let form = match token {
            _ if depth > MOST_DEPTH => return Err((span.start, "the brackets lie too deep")),
            Token::Text => Form::Text(string(&self.text[span.clone()]).ok_or((span.start, "it has a bad escape"))?),
            Token::Word if self.eat(b'(').is_none() => Form::Word,
            Token::Word => match self.group(span.clone(), b'(', depth)? {
                mut some if &self.text[span.clone()] == "Some" && some.items.len() == 1 => {
                    return Ok(some.items.remove(0).value);
                }
                group => Form::Group(group),
            },
            Token::Sign(bracket @ (b'(' | b'[' | b'{')) => {
                Form::Group(self.group(span.start..span.start, bracket, depth)?)
            }
            Token::Unclosed => return Err((span.start, "a quote or a comment is not closed")),
            _ => return Err((span.start, "a value is missing")),
        };
        Ok(Value { span: span.start..self.end, form })
    }

    fn group(&mut self, name: Range<usize>, bracket: u8, depth: usize) -> Result<Group, Fault> {
        let (start, mut items) = (self.end, Vec::<Item>::new());
        // In ASCII, `]` and `}` come two after their partners.
        let closing = if bracket == b'(' { b')' } else { bracket + 2 };
        loop {
            if let Some(end) = self.eat(closing) {
                return Ok(Group { name, bracket, inside: start..end, items });
            } else if items.last().is_some_and(|last| last.comma.is_none()) {
                return Err((self.next_start(), "a comma or a closing bracket is missing"));
            }
            items.push(self.item(depth + 1)?);
        }
    }

    fn item(&mut self, depth: usize) -> Result<Item, Fault> {
        let (start, first) = (self.next_start(), self.value(depth)?);
        let (key, value) = match (self.eat(b':'), first) {
            (None, value) => (None, value),
            (_, Value { span, form: Form::Text(name) }) => (Some((name, span)), self.value(depth)?),
            (_, Value { span, .. }) => {
                (Some((self.text[span.clone()].trim_start_matches("r#").to_owned(), span)), self.value(depth)?)
            }
        };
        Ok(Item { span: start..self.end, key, value, comma: self.eat(b',') })
    }
}

fn string(written: &str) -> Option<String> {
    match written.strip_prefix('"').filter(|_| !written.contains('\\')) {
        Some(plain) => Some(plain[..plain.len() - 1].to_owned()),
        None => ron::from_str(written).ok(),
    }
}
