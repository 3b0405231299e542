//! Text that is safe to print.

/// Text from a file, with control characters spelled out so that a terminal does not act on them.
pub fn plain(text: &str) -> String {
    text.chars().flat_map(|c| if c.is_control() { c.escape_default().collect() } else { vec![c] }).collect()
}
