//! The command on a drive where `canonicalize` fails, as it does on some of Windows's. Here a preloaded library makes it fail.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::fs;
use std::process::Command;

const REFUSING: &str = r#"
#include <errno.h>
#include <stdio.h>
char *realpath(const char *path, char *real) {
    fputs("no realpath\n", stderr);
    errno = EINVAL;
    return 0;
}"#;

#[test]
fn graphs_are_made_inputs_spared_and_links_confined_without_canonicalize() {
    let temporary = tempfile::tempdir().unwrap();
    let at = |name: &str| temporary.path().join(name);
    fs::write(at("refusing.c"), REFUSING).unwrap();
    let built =
        Command::new("cc").current_dir(&temporary).args("-shared -fPIC refusing.c -o refusing.so".split(' ')).status();
    assert!(built.unwrap().success());
    fs::create_dir(at("art")).unwrap();
    fs::write(at("art/knight.glb"), include_bytes!("../../../assets/mannequin.glb")).unwrap();
    fs::write(at("outside.ron"), r#"Graph(rig: "art/knight.glb", root: Rest)"#).unwrap();
    for (link, target) in [("art/out.ron", "../outside.ron"), ("alias.glb", "art/knight.glb")] {
        std::os::unix::fs::symlink(target, at(link)).unwrap();
    }

    let run = |args: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_playgraph"));
        let output = command
            .current_dir(&temporary)
            .env("LD_PRELOAD", at("refusing.so"))
            .args(args.split(' '))
            .output()
            .unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(errors.contains("no realpath"), "`{args}` never asked: {errors}");
        if output.status.success() { Ok(()) } else { Err(errors) }
    };
    run("new art/knight.glb --out art/knight.ron").unwrap();
    assert!(fs::read_to_string(at("art/knight.ron")).unwrap().contains(r#"rig: "knight.glb""#));
    run("check art/knight.ron --confine-to art").unwrap();
    assert!(run("check art/out.ron --confine-to art").unwrap_err().contains("is a link that leads outside"));
    assert!(run("export art/knight.ron --out alias.glb").unwrap_err().contains("this is an input"));
}
