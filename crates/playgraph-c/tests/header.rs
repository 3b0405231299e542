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
    let lines = made(bare).lines().filter(|line| !line.is_empty()).fold(String::new(), |all, line| all + line + "\n");
    check("../../api/playgraph-c.txt", &lines);
}
