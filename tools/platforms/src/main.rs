//! Prints this platform's SIMD levels, and then the hashes that `tests/bits/hashes.txt` holds.

#[path = "../../../tests/bits/runs/mod.rs"]
mod runs;
#[cfg(target_family = "wasm")]
mod web;

fn main() {
    #[cfg(target_family = "wasm")]
    web::start();
    let levels: Vec<_> = playgraph::SimdLevel::available().into_iter().map(|level| level.name()).collect();
    let report = format!("{}\n{}", levels.join(" "), runs::table().unwrap());
    #[cfg(target_family = "wasm")]
    web::print(&report);
    #[cfg(not(target_family = "wasm"))]
    print!("{report}");
}
