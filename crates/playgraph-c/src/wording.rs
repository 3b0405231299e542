//! The library's messages name Rust's functions as the way out. This gives them the names that the host has.

/// Rust's words, C's, and JavaScript's.
const WORDS: &[[&str; 3]] = &[
    ["`dt` is", "`seconds` is", "`seconds` is"],
    ["`Limits::clip_seconds`", "`PgLimits.clip_seconds`", "`limits.clipSeconds`"],
    ["`Limits::file_bytes`", "`PgLimits.file_bytes`", "`limits.fileBytes`"],
    ["`Limits::text_bytes`", "`PgLimits.text_bytes`", "`limits.textBytes`"],
    ["`Limits::decoded_bytes`", "`PgLimits.decoded_bytes`", "`limits.decodedBytes`"],
    ["`Limits::", "`PgLimits.", "`limits."],
    ["`Loader::buffers_anywhere`", "`PgLoaderSettings.buffers_anywhere`", "the option `buffersAnywhere`"],
    ["which `Loader::load_pack` reads", "which `pg_pack_load` reads", "which this package does not read"],
    [", or `BundleSettings::for_rig`", "", ""],
    [
        "make it for this one with `Model::clip_for`, or load its pack with `Loader::load_pack_for`",
        "give `pg_pack_load` this character's graph",
        "bundle it with this graph",
    ],
    ["give the graph its pack with `GraphDef::with_clips`, or declare", "declare", "declare"],
    ["a whole graph's, which `Graph::load_state` reads", WHOLE_CROWD, WHOLE_CROWD],
    ["`restart` takes", "`pg_restart` takes", "`restart` takes"],
    [
        "and playgraph-runtime reads nothing else",
        "and the library was built without the feature `sources`",
        "and only the engine of `playgraph/sources` reads graph files",
    ],
    [
        "playgraph was built without the `fbx` feature, which this file needs",
        "the library was built without the feature `fbx`, which this file needs",
        "this package reads no FBX; load what `playgraph bundle` makes of the graph",
    ],
];

const WHOLE_CROWD: &str = "a whole crowd's, which only Rust can load";

pub(crate) fn for_host(message: String) -> String {
    WORDS.iter().fold(message, |message, [rust, c, javascript]| {
        message.replace(rust, if cfg!(target_family = "wasm") { javascript } else { c })
    })
}

/// The library names a job that fails by its Rust type. The types of this crate mean nothing to the host.
pub(crate) fn of_failed_job(message: &str) -> String {
    let mut parts = message.split(concat!("job `", env!("CARGO_CRATE_NAME"), "::"));
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |all, part| all + "a job failed" + part.split_once("` panicked").map_or(part, |(_, cause)| cause))
}

/// The end of a message about an unknown name.
pub(crate) fn known<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names = std::collections::BTreeSet::from_iter(names);
    let quoted = Vec::from_iter(names.iter().map(|name| format!("`{name}`")));
    if quoted.is_empty() { "there are none".into() } else { format!("known: {}", quoted.join(", ")) }
}
