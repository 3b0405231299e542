//! `playgraph bake`, as a user runs it.

use std::path::Path;
use std::process::{Command, Output};

use playgraph::{BakedMap, MapKind};
use serde_json::Value;

const MANNEQUIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/mannequin.glb");

fn bake(folder: &Path, args: &str) -> Output {
    std::fs::copy(MANNEQUIN, folder.join("m.glb")).unwrap();
    Command::new(env!("CARGO_BIN_EXE_playgraph"))
        .current_dir(folder)
        .args(["bake", "m.glb"])
        .args(args.split(' '))
        .output()
        .unwrap()
}

#[test]
fn bake_writes_a_map_and_reports_its_size_and_error() {
    let folder = tempfile::tempdir().unwrap();
    let output = bake(folder.path(), "-o a.ktx2 --clip walk --clip run --max-size 2048 --equip m.glb --json");
    let (report, path): (Value, _) = (serde_json::from_slice(&output.stdout).unwrap(), folder.path().join("a.ktx2"));
    let map = BakedMap::load(&path).unwrap();
    assert_eq!(report["bytes"], path.metadata().unwrap().len());
    assert!((1e-5..0.002).contains(&report["error_at_frames"].as_f64().unwrap()));
    assert_eq!(report["description"]["parts"].as_array().unwrap().len(), 6);
    assert!(map.layout().frames == 31 + 19 && map.layout().width <= 2048);

    let graph =
        r#"Graph(rig: "m.glb", clips: {"dive": (clip: "roll", root_motion: (joint: "root"))}, root: Loop("dive"))"#;
    std::fs::write(folder.path().join("g.ron"), graph).unwrap();
    let output = bake(folder.path(), "-o a.ktx2 --graph g.ron --clip dive --kind joints");
    assert!(String::from_utf8_lossy(&output.stdout).contains("largest error: "), "{output:?}");
    let map = BakedMap::load(&path).unwrap();
    assert!(map.kind() == MapKind::Joints && map.clip("dive").is_ok() && map.bounds().max.z < 1.5);
}

#[test]
fn bad_input_leaves_the_old_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.ktx2"), "old").unwrap();
    for (args, wanted) in [
        ("-o a.ktx2 --clip wlak", "did you mean `walk`"),
        ("-o a.ktx2 --fps -1", "the frame rate is -1"),
        ("-o a.ktx2 --max-size 8", "do not fit"),
        ("-o nowhere/a.ktx2 --clip run", "nowhere/a.ktx2: cannot be written"),
        ("-o ./m.glb", "would replace it"),
    ] {
        let output = bake(folder.path(), args);
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(wanted),
            "{output:?}"
        );
    }
    assert_eq!(std::fs::read(folder.path().join("a.ktx2")).unwrap(), b"old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}
