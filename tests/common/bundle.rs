//! A bundle taken apart and put together again, as `docs/bundles.md` lays it out, and with none of the library's code.

use xxhash_rust::xxh3::xxh3_128;

#[derive(Clone)]
pub struct Part {
    pub kind: String,
    pub name: String,
    pub is_needed: bool,
    pub links: Vec<u64>,
    pub bytes: Vec<u8>,
}

pub fn take_number(bytes: &mut &[u8]) -> u64 {
    let digits = bytes.split_off(..1 + bytes.iter().position(|&byte| byte < 128).unwrap()).unwrap();
    digits.iter().rev().fold(0, |number, &digit| number << 7 | u64::from(digit & 127))
}

fn take_text(bytes: &mut &[u8]) -> String {
    let length = take_number(bytes) as usize;
    String::from_utf8(bytes.split_off(..length).unwrap().to_vec()).unwrap()
}

pub fn number(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 128 {
        bytes.push(number as u8 | 128);
        number >>= 7;
    }
    [bytes, vec![number as u8]].concat()
}

fn checksum(bytes: &[u8]) -> u128 {
    xxh3_128(&[&(bytes.len() as u64).to_le_bytes(), bytes].concat())
}

pub fn split(bundle: &[u8]) -> Vec<Part> {
    let (mut index, mut rest) = bundle[40..].split_at(u32::from_le_bytes(bundle[20..24].try_into().unwrap()) as usize);
    let index = &mut index;
    let count = take_number(index);
    let part = |_| {
        let (kind, name, is_needed) = (take_text(index), take_text(index), take_number(index) == 1);
        let links = (0..take_number(index)).map(|_| take_number(index)).collect();
        let [length, ..] = [(); 3].map(|()| take_number(index));
        Part { kind, name, is_needed, links, bytes: rest.split_off(..length as usize).unwrap().to_vec() }
    };
    (0..count).map(part).collect()
}

pub fn join(parts: &[Part]) -> Vec<u8> {
    let mut index = number(parts.len() as u64);
    for Part { kind, name, is_needed, links, bytes } in parts {
        index.extend(
            [kind, name].into_iter().flat_map(|text| number(text.len() as u64).into_iter().chain(text.bytes())),
        );
        let sum = checksum(bytes);
        let numbers = [u64::from(*is_needed), links.len() as u64].into_iter().chain(links.iter().copied());
        index.extend(numbers.chain([bytes.len() as u64, sum as u64, (sum >> 64) as u64]).flat_map(number));
    }
    let header = [
        &b"\x89PLAYGRAPH\r\n\x1a\n\0\0\x01\0\0\0"[..],
        &(index.len() as u32).to_le_bytes(),
        &checksum(&index).to_le_bytes(),
    ];
    header.into_iter().chain([&index[..]]).chain(parts.iter().map(|part| &part.bytes[..])).collect::<Vec<_>>().concat()
}
