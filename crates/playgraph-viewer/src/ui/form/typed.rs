//! Between a value in a file, and what its field shows: text without quotes, and numbers without ceremony.

use playgraph_edit::schema::Type;
use playgraph_edit::{View, quoted};

pub fn shown(view: &View) -> String {
    match (view.ty, view.text()) {
        (Type::Sources, _) => view.texts().join(", "),
        (Type::Other, _) | (_, None) => view.written().into(),
        (_, Some(text)) => text.into(),
    }
}

fn number(typed: &str) -> Option<String> {
    typed.trim().parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| number.to_string())
}

/// `typed` is not empty.
pub fn written(ty: Type, typed: &str) -> Result<String, &'static str> {
    let axes =
        || typed.trim_start_matches('(').trim_end_matches(')').split(',').map(number).collect::<Option<Vec<_>>>();
    Ok(match ty {
        Type::Number if typed.contains(',') => return Err("write a number with a point, such as 0.25"),
        Type::Number => number(typed).ok_or("it has to be a number")?,
        Type::Value => number(typed).unwrap_or_else(|| quoted(typed)),
        Type::Point if typed.starts_with("Joint(") => typed.into(),
        Type::Point => {
            axes().filter(|axes| axes.len() == 3).map_or_else(|| quoted(typed), |axes| format!("({})", axes.join(", ")))
        }
        Type::Sources => {
            match &Vec::from_iter(typed.split(',').map(str::trim).filter(|state| !state.is_empty()).map(quoted))[..] {
                [only] => only.clone(),
                several => format!("[{}]", several.join(", ")),
            }
        }
        Type::Path => quoted(&typed.replace('\\', "/")),
        Type::Other => typed.into(),
        _ => quoted(typed),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_typed_is_written_as_its_type_needs() {
        for (ty, typed, expected) in [
            (Type::Value, ".5", Ok("0.5")),
            (Type::Value, "inf", Ok("\"inf\"")),
            (Type::Number, "0,5", Err("write a number with a point, such as 0.25")),
            (Type::Point, "1,2, 3", Ok("(1, 2, 3)")),
            (Type::Point, "aim + (0, 1, 0)", Ok("\"aim + (0, 1, 0)\"")),
            (Type::Sources, "a, in air,", Ok("[\"a\", \"in air\"]")),
            (Type::Text, "7\"", Ok("\"7\\\"\"")),
        ] {
            assert_eq!(written(ty, typed).as_deref().map_err(|fault| *fault), expected);
        }
    }
}
