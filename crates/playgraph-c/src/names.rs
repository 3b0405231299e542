//! Names as C strings that last as long as the process. A host can then cache its own copies by their addresses.

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char};
use std::sync::{PoisonError, RwLock};

use xxhash_rust::xxh3::Xxh3DefaultBuilder;

static NAMES: RwLock<HashMap<Box<str>, &CStr, Xxh3DefaultBuilder>> =
    RwLock::new(HashMap::with_hasher(Xxh3DefaultBuilder::new()));

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

pub(crate) fn lasting(name: &str) -> *const c_char {
    if let Some(known) = NAMES.read().unwrap_or_else(PoisonError::into_inner).get(name) {
        return known.as_ptr();
    }
    let mut names = NAMES.write().unwrap_or_else(PoisonError::into_inner);
    names.entry(name.into()).or_insert_with(|| Box::leak(c_string(name).into_boxed_c_str())).as_ptr()
}

pub(crate) fn lasting_or_null(name: Option<&str>) -> *const c_char {
    name.map_or(std::ptr::null(), lasting)
}
