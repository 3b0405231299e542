//! RON as text: where its values lie, and how to change one and nothing else.

pub(crate) mod splice;
pub(crate) mod token;
pub(crate) mod tree;

/// Text as a RON string.
pub fn quoted(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => letter.escape_default().to_string(),
        _ => letter.to_string(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escaped)))
}

/// A number as a person would type it: rounded to so many decimals, with no zeros at its end.
pub fn number(value: f64, decimals: i32) -> String {
    let unit = 10f64.powi(decimals);
    // Adding zero turns -0 into 0.
    ((value * unit).round() / unit + 0.0).to_string()
}

/// Seconds, as exactly as any frame rate needs.
pub fn time(seconds: f64) -> String {
    number(seconds, 4)
}
