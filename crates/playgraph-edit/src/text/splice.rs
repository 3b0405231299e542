//! The fewest bytes to change for each kind of edit, laid out as their neighbours are.
//!
//! Text that comes in or goes out is a *snippet*: its lines end in `\n`, and are indented from its own first line, by four
//! spaces a level. No edit drops a comment. One whose value has gone moves to a line of its own, above where that was.

use std::ops::Range;

use super::token::{Token, comments, tokens};
use super::tree::{Group, Item, Value};

const LEVEL: &str = "    ";
/// The characters in a line that is still easy to read.
const WIDTH: usize = 120;

/// The bytes to take out, and what to put there.
pub type Splice = (Range<usize>, String);

/// The splices may not overlap. Those at one offset go in in their order.
pub fn apply(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(span, _)| span.start);
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (span, new) in splices {
        result.extend([&text[done..span.start], &new]);
        done = span.end;
    }
    result + &text[done..]
}

/// One file's text, and its habits.
pub struct Splicer<'a> {
    text: &'a str,
    line_end: &'a str,
    /// One level of indentation.
    level: &'a str,
    /// Where lines start, but for those inside a string or a comment.
    lines: Vec<usize>,
}

fn leading_spaces(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches([' ', '\t']).len()]
}

/// Gives each line of `text` after its first another indentation and another end.
fn reindented(text: &str, line_end: &str, indent: impl Fn(&str) -> String) -> String {
    let (mut result, mut is_line_start) = (String::new(), false);
    for (token, span) in tokens(text, 0) {
        let own = &text[span];
        match (token, std::mem::replace(&mut is_line_start, token == Token::LineEnd)) {
            (Token::LineEnd, _) => result += line_end,
            (Token::Space, true) => result += &indent(own),
            (_, true) => result += &(indent("") + own),
            _ => result += own,
        }
    }
    result
}

impl<'a> Splicer<'a> {
    pub fn new(text: &'a str) -> Self {
        let ends = Vec::from_iter(tokens(text, 0).filter(|(token, _)| *token == Token::LineEnd).map(|(_, span)| span));
        let first = text.len() - text.trim_start_matches('\u{feff}').len();
        let lines = Vec::from_iter([first].into_iter().chain(ends.iter().map(|end| end.end)));
        let level = lines.iter().map(|&line| leading_spaces(&text[line..])).find(|indent| !indent.is_empty());
        let line_end = ends.first().map_or("\n", |end| &text[end.clone()]);
        Self { text, line_end, level: level.unwrap_or(LEVEL), lines }
    }

    fn line_start(&self, at: usize) -> usize {
        self.lines[self.lines.partition_point(|&line| line <= at).saturating_sub(1)]
    }

    fn indent(&self, at: usize) -> &'a str {
        leading_spaces(&self.text[self.line_start(at)..])
    }

    fn starts_line(&self, at: usize) -> bool {
        self.line_start(at) + self.indent(at).len() == at
    }

    /// The end of the line, if only spaces and comments lie between here and there.
    fn rest_of_line(&self, at: usize) -> Option<Range<usize>> {
        let next = tokens(self.text, at).find(|(token, _)| !matches!(token, Token::Space | Token::Comment));
        next.filter(|(token, _)| *token == Token::LineEnd).map(|(_, span)| span)
    }

    /// The end of its last line, if it shares no line with another item.
    fn own_lines(&self, item: &Item) -> Option<Range<usize>> {
        self.rest_of_line(item.end()).filter(|_| self.starts_line(item.span.start))
    }

    fn laid_out(&self, snippet: &str, indent: &str) -> String {
        reindented(snippet, self.line_end, |own| format!("{indent}{}", own.replace(LEVEL, self.level)))
    }

    pub fn snippet(&self, span: Range<usize>) -> String {
        let indent = self.indent(span.start);
        reindented(&self.text[span], "\n", |own| own.strip_prefix(indent).unwrap_or("").replace(self.level, LEVEL))
    }

    /// Puts the comments in `span` above its first line, but for those that `kept` has.
    fn rescue(&self, span: Range<usize>, kept: &[&str]) -> Splice {
        let (line, indent) = (self.line_start(span.start), self.indent(span.start));
        let mut lost = Vec::from_iter(comments(&self.text[span]));
        for comment in kept.iter().flat_map(|snippet| comments(snippet)) {
            lost.iter().position(|own| *own == comment).map(|index| lost.remove(index));
        }
        (line..line, lost.iter().map(|comment| format!("{indent}{comment}{}", self.line_end)).collect())
    }

    /// `moved` is as much of the old value as has been put somewhere else.
    pub fn replace(&self, value: &Value, snippet: &str, moved: &str) -> Vec<Splice> {
        let new = self.laid_out(snippet, self.indent(value.span.start));
        vec![self.rescue(value.span.clone(), &[snippet, moved]), (value.span.clone(), new)]
    }

    /// Whether the line that has this offset would be too long with these one-line snippets in it.
    fn overflows(&self, at: usize, snippets: &[&str]) -> bool {
        let line = self.text[self.line_start(at)..].split(['\r', '\n']).next().unwrap_or_default();
        let added = snippets.concat();
        !added.contains('\n') && line.chars().chain(added.chars()).count() > WIDTH
    }

    /// `before`, with its last field on a line of its own if the line of a one-line value would grow too long.
    fn fitted(&self, value: &Value, before: &str, after: &str) -> String {
        let is_one_line = !self.text[value.span.clone()].contains(['\r', '\n']);
        let comma = tokens(before, 0).filter(|(token, _)| *token == Token::Sign(b',')).last();
        match comma.filter(|_| is_one_line && self.overflows(value.span.start, &[before, after])) {
            Some((_, comma)) => format!("{}\n{LEVEL}{}", &before[..comma.end], before[comma.end..].trim_start()),
            None => before.into(),
        }
    }

    /// Puts snippets before and after a value, whose later lines move in as far as its first has.
    pub fn surround(&self, value: &Value, before: &str, after: &str) -> Vec<Splice> {
        let before = &self.fitted(value, before, after);
        let further = before.rsplit_once('\n').map_or("", |(_, line)| leading_spaces(line)).replace(LEVEL, self.level);
        let (indent, Range { start, end }) = (self.indent(value.span.start), value.span.clone());
        let inner = self.lines.iter().filter(|&&line| value.span.contains(&line) && line > start);
        let inner = inner.filter(|&&line| !self.text[line..].starts_with(['\r', '\n']));
        let mut splices = vec![(start..start, self.laid_out(before, indent)), (end..end, self.laid_out(after, indent))];
        splices.extend(inner.map(|&line| (line..line, further.clone())));
        splices
    }

    /// `is_block` gives the first item of an empty group a line of its own.
    pub fn insert(&self, group: &Group, index: usize, snippet: &str, is_block: bool) -> Vec<Splice> {
        let (open, line_end) = (group.inside.start, self.line_end);
        let inline = |at: usize, before: &str, after: &str| {
            vec![(at..at, format!("{before}{}{after}", self.laid_out(snippet, self.indent(at))))]
        };
        let line = |at: usize, indent: &str, after: &str| {
            (at..at, format!("{line_end}{indent}{}{after}", self.laid_out(snippet, indent)))
        };
        if let Some(last) = index.checked_sub(1).and_then(|index| group.items.get(index)) {
            let (indent, after) = (self.indent(last.span.start), last.span.end);
            // What its author has nested on one line stays so.
            let brackets = tokens(&self.text[..open], self.line_start(open))
                .filter(|(token, _)| matches!(token, Token::Sign(b'(' | b'[' | b'{')));
            let is_full = last.key.is_some() && brackets.count() == 1 && self.overflows(after, &[", ", snippet]);
            let further = format!("{}{}", self.indent(open), self.level);
            return match (self.own_lines(last), last.comma) {
                (Some(end), Some(_)) => vec![line(end.start, indent, ",")],
                (Some(end), None) => vec![(after..after, ",".into()), line(end.start, indent, "")],
                (None, Some(comma)) if is_full => vec![line(comma + 1, &further, ",")],
                (None, None) if is_full => vec![(after..after, ",".into()), line(after, &further, "")],
                (None, Some(comma)) => inline(comma + 1, " ", ","),
                (None, None) => inline(after, ", ", ""),
            };
        }
        let (outer, inside) = (self.indent(open), &self.text[group.inside.clone()]);
        let inner = format!("{outer}{}", self.level);
        match (group.items.first(), self.rest_of_line(open)) {
            (Some(next), Some(end)) if self.own_lines(next).is_some() => {
                vec![line(end.start, self.indent(next.span.start), ",")]
            }
            (Some(next), _) => inline(next.span.start, "", ", "),
            (None, Some(end)) => vec![line(end.start, &inner, ",")],
            (None, None) if is_block => vec![line(open, &inner, &format!(",{line_end}{outer}"))],
            (None, None) if group.bracket == b'{' && inside.is_empty() => inline(open, " ", " "),
            (None, None) => inline(open, "", ""),
        }
    }

    /// Takes out an item with its comma, and with its line if nothing else is on that.
    pub fn remove(&self, group: &Group, index: usize) -> Vec<Splice> {
        let (item, text) = (&group.items[index], self.text);
        let (start, end) = (item.span.start, item.end());
        let (after_spaces, is_last) = (end + leading_spaces(&text[end..]).len(), index + 1 == group.items.len());
        let before_spaces = text[..start].trim_end_matches([' ', '\t']).len();
        let gone = match self.rest_of_line(end).filter(|line_end| line_end.start == after_spaces) {
            Some(line_end) if self.starts_line(start) => self.line_start(start)..line_end.end,
            _ if self.starts_line(start) => start..after_spaces,
            // The comma before it goes too, where the list has none at its end.
            _ if item.comma.is_none() && index > 0 && group.items[index - 1].end() == before_spaces => {
                before_spaces - 1..end
            }
            Some(_) => before_spaces..end,
            None if is_last && index > 0 => before_spaces..end,
            None => start..after_spaces,
        };
        vec![self.rescue(start..end, &[]), (gone, String::new())]
    }

    /// Two items change places. Where each has its lines to itself, the comments at their ends go along.
    pub fn exchange(&self, first: &Item, second: &Item) -> Vec<Splice> {
        let with_comment = |item: &Item| item.comma.and(self.own_lines(item)).map(|end| item.span.start..end.start);
        let (first, second) =
            with_comment(first).zip(with_comment(second)).unwrap_or((first.span.clone(), second.span.clone()));
        vec![(first.clone(), self.text[second.clone()].into()), (second, self.text[first].into())]
    }
}
