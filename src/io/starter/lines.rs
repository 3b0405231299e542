//! RON text, a line at a time.

pub(super) type Lines = Vec<String>;

/// A RON string. It is on one line, so it is safe in a comment too.
pub(super) fn quoted(text: &str) -> String {
    format!("{text:?}")
}

/// Indented lines between two others, or nothing if there are none.
pub(super) fn block(open: &str, lines: Lines, close: &str) -> Lines {
    if lines.is_empty() {
        return lines;
    }
    let indented = lines.into_iter().map(|line| if line.is_empty() { line } else { format!("    {line}") });
    [open.to_owned()].into_iter().chain(indented).chain([close.to_owned()]).collect()
}

pub(super) fn wrap(before: &str, mut lines: Lines, after: &str) -> Lines {
    lines.first_mut().into_iter().for_each(|line| line.insert_str(0, before));
    lines.last_mut().into_iter().for_each(|line| line.push_str(after));
    lines
}
