//! Reading joint names as riggers write them: `mixamorig:LeftUpLeg`, `thigh.L`, `lThigh`, `Bip01 L Thigh`.

use std::ops::Range;

/// The name without a namespace or path.
pub(crate) fn unqualified(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

/// Where each word or number of a name lies.
fn spans(name: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let mut previous = ' ';
    for (at, letter) in name.char_indices() {
        let end = at + letter.len_utf8();
        let opens_word =
            letter.is_uppercase() && (previous.is_lowercase() || name[end..].starts_with(char::is_lowercase));
        // Japanese has no spaces or capitals, so a side is a word wherever it stands.
        let opens_word = opens_word || [previous, letter].iter().any(|letter| matches!(letter, '左' | '右'));
        let continues = previous.is_alphanumeric() && previous.is_numeric() == letter.is_numeric() && !opens_word;
        match spans.last_mut() {
            _ if !letter.is_alphanumeric() => {}
            // `lefthand` has no capital to part it.
            Some(last)
                if continues && !["left", "right"].iter().any(|side| name[last.clone()].eq_ignore_ascii_case(side)) =>
            {
                last.end = end;
            }
            _ => spans.push(at..end),
        }
        previous = letter;
    }
    spans
}

/// Its words and numbers, in small letters.
pub(crate) fn words(name: &str) -> Vec<String> {
    spans(name).into_iter().map(|span| name[span].to_lowercase()).collect()
}

/// Whether a word in small letters means the right side, if it means a side.
pub(crate) fn side(word: &str) -> Option<bool> {
    match word {
        "l" | "left" | "lf" | "lt" | "左" => Some(false),
        "r" | "right" | "rt" | "右" => Some(true),
        _ => None,
    }
}

/// The name with left and right exchanged, in the same letter case.
pub(crate) fn other_side(name: &str) -> String {
    const PAIRS: [[&str; 2]; 6] =
        [["l", "r"], ["L", "R"], ["left", "right"], ["Left", "Right"], ["LEFT", "RIGHT"], ["左", "右"]];
    let mut swapped = name.to_owned();
    for span in spans(name).into_iter().rev() {
        let word = &name[span.clone()];
        if let Some([left, right]) = PAIRS.into_iter().find(|pair| pair.contains(&word)) {
            swapped.replace_range(span, if word == left { right } else { left });
        }
    }
    swapped
}
