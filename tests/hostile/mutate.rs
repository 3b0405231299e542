//! Damage that keeps enough of a file's structure to get past its parser.

use serde_json::{Value, json};

use crate::dice::{Dice, Rng};

pub fn bytes(dice: &mut Rng, bytes: &mut Vec<u8>) {
    for _ in 0..dice.usize(1..4) {
        if bytes.len() < 8 {
            return;
        }
        let (at, from) = (dice.usize(..bytes.len() - 4), dice.usize(..bytes.len() - 4));
        match dice.u8(..12) {
            0 => bytes.truncate(at),
            1 => bytes.copy_within(from..from + 4, at),
            2 | 3 => bytes[at & !3..][..4].copy_from_slice(&(dice.odd() as f32).to_le_bytes()),
            4 | 5 => bytes[at..][..4].copy_from_slice(&(dice.odd() as i64 as u32).to_le_bytes()),
            6..9 => bytes[at] ^= 1 << dice.u8(..8),
            _ => bytes[at] = dice.u8(..),
        }
    }
}

/// Replaces, moves or drops words, numbers and marks. Words mostly give way to their own kind.
pub fn text(dice: &mut Rng, text: &str) -> String {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte) || !byte.is_ascii();
    let words = text.as_bytes().chunk_by(|a, b| in_word(a) && in_word(b));
    let mut words: Vec<String> = words.map(|word| String::from_utf8_lossy(word).into()).collect();
    let kind = |word: &String| (word.parse::<f64>().is_ok(), word.starts_with(char::is_uppercase), word.len() > 1);
    for _ in 0..dice.usize(1..4) {
        let mut find = |wanted: &dyn Fn(&String) -> bool| {
            std::iter::repeat_with(|| dice.usize(..words.len())).take(50).find(|&at| wanted(&words[at])).unwrap_or(0)
        };
        let (number, word, any) = (find(&|word| kind(word).0), find(&|word| word.len() > 1), find(&|_| true));
        let alike = find(&|other| kind(other) == kind(&words[word]));
        match dice.u8(..12) {
            0..4 => words[number] = format!("{:?}", dice.odd()),
            4 => words[number] = dice.pick(&["0", "3", "4294967296", "18446744073709551615", "-1"]).to_owned(),
            5..9 => words[word] = words[alike].clone(),
            9 => words[any].clear(),
            10 => words[any] = words[any..].iter().take(dice.usize(..40)).cloned().collect::<String>().repeat(2),
            _ => words[any] = dice.pick(&["\"", "é", "\u{feff}", "/*", "\r", "\\", "(", "}", "#", "r#\"", "'"]).into(),
        }
    }
    words.concat()
}

/// Changes values anywhere in the tree.
pub fn json(dice: &mut Rng, root: &mut Value) {
    for _ in 0..dice.usize(1..4) {
        let (other, value) = (somewhere(dice, root).clone(), somewhere(dice, root));
        match (dice.u8(..10), &mut *value) {
            (0, _) => *value = other,
            (1, _) => *value = dice.pick(&[json!(null), json!([]), json!({}), json!(""), json!(true), json!(u64::MAX)]),
            (2..7, Value::Number(old)) if old.is_u64() => {
                let near = old.as_u64().unwrap().saturating_add_signed(dice.i64(-4..=4));
                *value = dice.pick(&[near, near, near, 0, 1, 5121, 5122, 5125, 65536, 1 << 31]).into();
            }
            (_, Value::Number(_)) => *value = dice.odd().into(),
            (_, Value::String(_)) => {
                let words = ["VEC3", "VEC4", "SCALAR", "MAT4", "STEP", "CUBICSPLINE", "scale", "weights", "hips", "é"];
                *value = dice.pick(&words).into();
            }
            (2..6, Value::Array(list)) if !list.is_empty() => list.push(dice.pick(list)),
            (_, Value::Array(list)) if !list.is_empty() => drop(list.remove(dice.usize(..list.len()))),
            (2..6, Value::Object(fields)) => {
                let (odd, index) = (dice.odd(), dice.usize(..6));
                let (name, field) = dice.pick(&[
                    ("scale", json!([odd, odd, odd])),
                    ("scale", json!([1, odd, -1])),
                    ("rotation", json!([odd, 0, 0, odd])),
                    ("matrix", json!([odd, 0, 0, 0, 0, 1, odd, 0, 0, 0, 1, 0, 0, 0, odd, 1])),
                    ("weights", json!([odd])),
                    ("normalized", json!(true)),
                    ("byteStride", json!(4 * index)),
                    ("children", json!([index])),
                    (["mode", "mesh", "skin", "indices", "byteOffset", "JOINTS_1"][index], json!(index)),
                ]);
                fields.insert(name.into(), field);
            }
            (_, Value::Object(fields)) if !fields.is_empty() => {
                fields.remove(&dice.pick(&fields.keys().cloned().collect::<Vec<_>>()));
            }
            _ => {}
        }
    }
}

fn somewhere<'a>(dice: &mut Rng, mut value: &'a mut Value) -> &'a mut Value {
    for depth in 0.. {
        let count = value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len())).unwrap_or(0);
        if count == 0 || (depth > 0 && dice.one_in(6)) {
            break;
        }
        let index = dice.usize(..count);
        value = match value {
            Value::Array(list) => &mut list[index],
            other => other.as_object_mut().unwrap().values_mut().nth(index).unwrap(),
        };
    }
    value
}
