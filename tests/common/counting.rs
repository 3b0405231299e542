//! An allocator that counts, and has a cap. A binary that includes this file runs on it.
#![allow(dead_code, reason = "each binary uses its own part")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

struct Counting;

/// An allocation that would take the process past this fails, which ends the test before the machine starts to swap.
const MOST_BYTES: usize = 1 << 30;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
static BYTES: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// This thread's allocations, and the bytes that it has allocated less those that it has freed.
    static OWN: Cell<(usize, isize)> = const { Cell::new((0, 0)) };
}

fn count_own(allocations: usize, bytes: isize) {
    OWN.with(|own| own.set((own.get().0 + allocations, own.get().1 + bytes)));
}

#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
// SAFETY: every call goes to the system's allocator unchanged, or fails as an allocation may.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > MOST_BYTES.saturating_sub(BYTES.load(Relaxed)) {
            return std::ptr::null_mut();
        }
        ALLOCATIONS.fetch_add(1, Relaxed);
        count_own(1, layout.size() as isize);
        PEAK.fetch_max(BYTES.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.fetch_sub(layout.size(), Relaxed);
        count_own(0, -(layout.size() as isize));
        // SAFETY: the pointer came from `alloc` above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The bytes that are allocated now.
pub fn bytes() -> usize {
    BYTES.load(Relaxed)
}

/// What some work allocated, on any thread.
pub struct Usage {
    pub allocations: usize,
    /// The bytes that it left allocated, and the most at any moment.
    pub kept: usize,
    pub peak: usize,
}

pub fn usage<T>(work: impl FnOnce() -> T) -> (T, Usage) {
    let (allocations, bytes) = (ALLOCATIONS.load(Relaxed), BYTES.load(Relaxed));
    PEAK.store(bytes, Relaxed);
    let result = work();
    let (kept, peak) = (BYTES.load(Relaxed).saturating_sub(bytes), PEAK.load(Relaxed) - bytes);
    (result, Usage { allocations: ALLOCATIONS.load(Relaxed) - allocations, kept, peak })
}

/// What some work allocated on the calling thread. Tests that run beside it do not count.
pub struct OwnUsage {
    pub allocations: usize,
    /// The bytes that it allocated, less those that it freed.
    pub growth: isize,
}

pub fn own_usage<T>(work: impl FnOnce() -> T) -> (T, OwnUsage) {
    let (before, result, after) = (OWN.get(), work(), OWN.get());
    (result, OwnUsage { allocations: after.0 - before.0, growth: after.1 - before.1 })
}
