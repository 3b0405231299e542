//! The header and its listing are those of the source. `WRITE_API=1` rewrites them.

use std::fs;

fn check(path: &str, wanted: &str) {
    if std::env::var_os("WRITE_API").is_some() {
        fs::write(path, wanted).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == wanted, "{path} is out of date; run this test with WRITE_API=1");
}

#[test]
fn the_header_and_the_listing_are_made_from_the_source() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let made = |config| {
        let mut bytes = Vec::new();
        cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate().unwrap().write(&mut bytes);
        String::from_utf8(bytes).unwrap()
    };
    check("include/playgraph.h", &made(config.clone()));
    let (header, include_guard, line_length) = (None, None, usize::MAX);
    let bare =
        cbindgen::Config { header, include_guard, line_length, documentation: false, cpp_compat: false, ..config };
    // Later releases change these lines, and so they are no promises.
    let is_promised =
        |line: &&str| !line.is_empty() && !line.contains(" reserved[") && !line.contains("PG_ABI_VERSION");
    let lines = made(bare).lines().filter(is_promised).fold(String::new(), |all, line| all + line + "\n");
    check("../../api/playgraph-c.txt", &lines);
}

#[test]
fn every_struct_but_the_handles_and_the_maths_ends_in_reserved_room() {
    let header = fs::read_to_string("include/playgraph.h").unwrap();
    let bodies = header.split("typedef struct ").skip(1).map(|rest| rest.split_once("\n}").unwrap().0);
    let can_grow = |body: &str| body.lines().last().unwrap().contains("uint64_t reserved[");
    let fixed = bodies.filter(|body| !can_grow(body) && !body.ends_with("uint32_t id;"));
    let mut names = Vec::from_iter(fixed.map(|body| body.split_once(' ').unwrap().0));
    names.sort_unstable();
    assert_eq!(names, ["PgBounds", "PgMatrix", "PgQuat", "PgRootMotion", "PgTransform", "PgVec3"]);
}
