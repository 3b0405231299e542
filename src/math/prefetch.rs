//! Asking for memory before it is needed.

/// Starts to fetch all of these, and perhaps a line more.
#[inline(always)]
pub(crate) fn lines<T>(items: &[T]) {
    let (mut address, end) = (items.as_ptr().addr() & !63, items.as_ptr().addr() + size_of_val(items));
    while address < end {
        line(address);
        line(address + 64);
        address += 128;
    }
}

/// Starts to fetch the cache line at any address. It changes nothing but the speed.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "only x86 has this in stable Rust"))]
pub(crate) fn line(address: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        on_x86(sse2, address);
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn on_x86(sse2: Sse2, address: usize) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        #[allow(unsafe_code, unused_unsafe, reason = "it is not yet a safe function in Rust 1.90")]
        // SAFETY: a prefetch reads nothing, and never faults.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address));
        }
    }
);
