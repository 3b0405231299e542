//! The caller's pointers as Rust's references, with an error for each one that is null or misaligned.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use crate::status::{Fault, Outcome, PG_STATUS_INVALID, PG_STATUS_NULL, PgStatus};

/// A string that has to be there.
macro_rules! text {
    ($pointer:expr) => {
        $crate::pointers::text($pointer, stringify!($pointer))?
    };
}

/// A string that may be null.
macro_rules! optional_text {
    ($pointer:expr) => {
        if $pointer.is_null() { None } else { Some(text!($pointer)) }
    };
}

/// One value to read.
macro_rules! input {
    ($pointer:expr) => {
        &list!($pointer, 1)[0]
    };
}

/// An array to read.
macro_rules! list {
    ($pointer:expr, $count:expr) => {
        $crate::pointers::checked($pointer.cast_mut(), $count, stringify!($pointer))?.as_ref()
    };
}

/// An array to write, which need not have been initialised.
macro_rules! room {
    ($pointer:expr, $count:expr) => {
        $crate::pointers::checked($crate::pointers::uninit($pointer), $count, stringify!($pointer))?.as_mut()
    };
}

/// One value to write.
macro_rules! output {
    ($pointer:expr) => {
        &mut room!($pointer, 1)[0]
    };
}

/// One value to write, unless the pointer is null.
macro_rules! optional_output {
    ($pointer:expr) => {
        room!($pointer, usize::from(!$pointer.is_null())).first_mut()
    };
}

pub(crate) fn uninit<T>(pointer: *mut T) -> *mut MaybeUninit<T> {
    pointer.cast()
}

pub(crate) fn checked<T>(pointer: *mut T, count: usize, name: &str) -> Outcome<NonNull<[T]>> {
    let Some(start) = NonNull::new(pointer).or((count == 0).then(NonNull::dangling)) else {
        return Err(refusal(PG_STATUS_NULL, name, "is null"));
    };
    if !start.is_aligned() {
        Err(refusal(PG_STATUS_INVALID, name, "is not aligned for its type"))
    } else if count > isize::MAX as usize / size_of::<T>() {
        Err(refusal(PG_STATUS_INVALID, name, "is said to be longer than any array"))
    } else {
        Ok(NonNull::slice_from_raw_parts(start, count))
    }
}

#[cold]
fn refusal(status: PgStatus, name: &str, fault: &str) -> Fault {
    Fault::new(status, format!("`{name}` {fault}"))
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    checked(pointer.cast_mut(), 1, name)?;
    CStr::from_ptr(pointer).to_str().map_err(|_| refusal(PG_STATUS_INVALID, name, "is not UTF-8"))
}

/// The first `needed` places of an array that the caller has given.
pub(crate) fn enough<T>(room: &mut [T], needed: usize) -> Outcome<&mut [T]> {
    let given = room.len();
    room.get_mut(..needed).ok_or_else(|| Fault::too_small(given, needed))
}

/// Writes `items` at the start of an array, or nothing if they do not fit.
pub(crate) fn fill<T>(room: &mut [MaybeUninit<T>], items: impl ExactSizeIterator<Item = T>) -> Outcome {
    enough(room, items.len())?.iter_mut().zip(items).for_each(|(place, item)| _ = place.write(item));
    Ok(())
}

/// An array as numbers that can be read. They are all 0.
pub(crate) fn zeroed<T: bytemuck::Pod>(room: &mut [MaybeUninit<T>]) -> &mut [T] {
    room.fill(MaybeUninit::new(T::zeroed()));
    // SAFETY: each has just been written.
    unsafe { std::slice::from_raw_parts_mut(room.as_mut_ptr().cast(), room.len()) }
}
