//! The same bits everywhere: named runs, each with a committed hash. `.ci/platforms` plays them on other platforms.
//!
//! After a change that is meant to move bits: `WRITE_HASHES=1 cargo test --test bits`

mod runs;

const HASHES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/bits/hashes.txt");

#[test]
fn every_run_has_its_committed_hashes_at_every_simd_level() {
    let table = runs::table().unwrap();
    if std::env::var_os("WRITE_HASHES").is_some() {
        return std::fs::write(HASHES, table).unwrap();
    }
    let committed = std::fs::read_to_string(HASHES).unwrap();
    let changed: Vec<_> = table.lines().filter(|line| !committed.lines().any(|known| known == *line)).collect();
    assert!(
        table.lines().eq(committed.lines()),
        "these runs have other bits:\n{}\nIf that is meant, run: WRITE_HASHES=1 cargo test --test bits",
        changed.join("\n")
    );
}

#[test]
fn every_run_gives_other_results_without_what_it_is_named_for() {
    for run in runs::all() {
        let [with, without] = [true, false].map(|with| run.play(with).unwrap().results);
        assert_ne!(with, without, "{}", run.name);
    }
}
