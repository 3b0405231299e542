//! `playgraph new` and `playgraph render`, in an empty folder.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
/// A leg of two bones that swings a quarter turn in a second, and back.
const LEG: &str = "HIERARCHY\nROOT hip\n{\nOFFSET 0 1 0\nCHANNELS 3 Zrotation Xrotation Yrotation\nJOINT foot\n{\n\
    OFFSET 0 -1 0\nCHANNELS 3 Zrotation Xrotation Yrotation\nEnd Site\n{\nOFFSET 0 0 0.2\n}\n}\n}\n\
    MOTION\nFrames: 3\nFrame Time: 1\n0 0 0 0 0 0\n90 0 0 0 0 0\n0 0 0 0 0 0\n";

fn studio() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(format!("{ROOT}/assets/mannequin.glb"), folder.path().join("man.glb")).unwrap();
    folder
}

/// Other people's files, beside the checkout. CI fails only if that folder is there and lacks this path.
fn shared(name: &str) -> Option<PathBuf> {
    let folder = Path::new(ROOT).join("../shared");
    let path = folder.join(name);
    if path.exists() {
        return Some(path);
    }
    assert!(std::env::var_os("CI").is_none() || !folder.exists(), "{} is missing", path.display());
    // The test runner hides what `eprintln!` prints for a test that passes.
    std::io::stderr().write_all(format!("skipped: what needs ../shared/{name}\n").as_bytes()).unwrap();
    None
}

fn playgraph(folder: &Path, args: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_playgraph")).current_dir(folder).args(args.split(' ')).output().unwrap()
}

/// The last line of JSON. Standard error is not a terminal, so it has to be free of progress.
fn json(folder: &Path, args: &str) -> Value {
    let output = playgraph(folder, &format!("{args} --json"));
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(0), ""), "{args}");
    serde_json::from_str(String::from_utf8(output.stdout).unwrap().lines().last().unwrap()).unwrap()
}

fn refusal(folder: &Path, args: &str) -> String {
    let output = playgraph(folder, args);
    assert_eq!(output.status.code(), Some(1), "{args}");
    String::from_utf8(output.stderr).unwrap()
}

/// A PNG's pixels, cut into pictures of this width.
fn pictures(path: &Path, width: usize) -> Vec<Vec<[u8; 3]>> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(fs::read(path).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let count = reader.next_frame(&mut bytes).unwrap().width as usize / width;
    let rows = || bytes.as_chunks::<3>().0.chunks(width);
    (0..count).map(|index| rows().skip(index).step_by(count).flatten().copied().collect()).collect()
}

#[test]
fn a_folder_of_takes_becomes_a_graph_that_matches_them_and_check_says_what_they_cannot_do() {
    let studio = studio();
    let folder = studio.path();
    fs::create_dir(folder.join("takes")).unwrap();
    fs::copy(format!("{ROOT}/assets/action.glb"), folder.join("takes/action.glb")).unwrap();
    let [made, checked] = ["new man.glb takes --matching --json", "check man.ron --json"].map(|args| {
        let output = playgraph(folder, args);
        let warnings = String::from_utf8_lossy(&output.stderr);
        assert!(warnings.lines().count() == 2 && warnings.lines().all(|line| line.contains("`get_up_")), "{warnings}");
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    });
    assert_eq!(made["params"], json!(["velocity"]));
    let matching = &checked["matching"][0];
    assert!(matching["gaps"][0].as_str().unwrap().starts_with("nothing is faster than"), "{matching}");
    let last = json(folder, "run man.ron --frames 240 --direction 0:velocity=-1.2,0,0");
    assert!(last["position"][0].as_f64().unwrap() < -3.0, "{}", last["position"]);
}

#[test]
fn a_starter_walks_at_the_clips_own_speeds_and_chains_attacks() {
    let studio = studio();
    let (folder, made) = (studio.path(), json(studio.path(), "new man.glb"));
    let roles = ["back", "left", "attack_1", "attack_2", "attack_3"].map(|role| made["roles"][role].as_str().unwrap());
    assert_eq!(roles, ["walk_back", "strafe_left", "punch", "cross", "kick"]);
    // These are the speeds that the mannequin's clips were made for.
    let text = fs::read_to_string(folder.join("man.ron")).unwrap();
    assert!(text.contains(r#"((0, 1.5), Loop("walk"))"#) && text.contains(r#"((0, 3.5), Loop("run"))"#), "{text}");
    let combo = json(folder, "run man.ron --frames 30 --fire 0:attack --fire 10:attack");
    assert_eq!(combo["states"]["body"], "attack_2");
    let rolled = json(folder, "run man.ron --frames 120 --fire 0:roll");
    assert!((rolled["position"][2].as_f64().unwrap() - 2.5).abs() < 0.01 && rolled["states"]["body"] == "move");
}

#[test]
fn new_replaces_a_file_only_when_forced_and_never_the_model() {
    let studio = studio();
    let (folder, graph) = (studio.path(), studio.path().join("man.ron"));
    fs::write(&graph, "mine").unwrap();
    assert!(refusal(folder, "new man.glb").contains("--force"));
    assert_eq!(fs::read_to_string(&graph).unwrap(), "mine");
    assert!(refusal(folder, "new man.glb --out man.glb --force").contains("man.glb: this is an input"));
    assert!(refusal(folder, "new man.glb --out missing/man.ron").contains("missing"));
    json(folder, "new man.glb --force");
    assert_eq!((&json(folder, "check man.ron")["ok"], fs::read_dir(folder).unwrap().count()), (&json!(true), 2));
}

#[test]
fn a_name_full_of_syntax_stays_a_name() {
    let studio = studio();
    let mut model = fs::read(studio.path().join("man.glb")).unwrap();
    for (old, new) in [(r#""crouch_idle""#, r#""a\n\"),/*\\""#), (r#""strafe_left""#, r#""\"run\"left""#)] {
        let at = model.windows(old.len()).position(|found| found == old.as_bytes()).unwrap();
        model[at..at + old.len()].copy_from_slice(new.as_bytes());
    }
    fs::write(studio.path().join("man.glb"), model).unwrap();
    assert_eq!(json(studio.path(), "new man.glb")["roles"]["left"], "\"run\"left");
    assert_eq!(json(studio.path(), "check man.ron")["ok"], true);
}

#[test]
fn every_shared_model_gets_a_graph_that_draws() {
    let Some(assets) = shared("assets") else { return };
    let mut paths = vec![assets];
    let (folder, mut casts) = (tempfile::tempdir().unwrap(), json!({}));
    while let Some(path) = paths.pop() {
        if path.ends_with("mocap") {
            // Its long takes are all of one skeleton, from one tool.
            paths.extend(["RunPivotTurn1.fbx", "Crouching1.fbx"].map(|take| path.join(take)));
        } else if path.is_dir() {
            paths.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if ["glb", "gltf", "vrm", "vrma", "fbx", "bvh"].iter().any(|kind| path.extension().unwrap() == *kind) {
            let mut new = Command::new(env!("CARGO_BIN_EXE_playgraph"));
            let made = new.current_dir(&folder).args(["new", "--json", "--force", "-o", "a.ron"]).arg(&path);
            let made = made.output().unwrap();
            assert!(made.status.success(), "{path:?}: {}", String::from_utf8_lossy(&made.stderr));
            let roles = serde_json::from_slice::<Value>(&made.stdout).unwrap()["roles"].take();
            casts[path.file_stem().unwrap().to_str().unwrap()] = roles;
            // Some of these clips were not made to loop, and the warning that says so is the only one expected.
            let drawn = playgraph(folder.path(), "render a.ron -o a.png --frames 2 --size 8x8");
            let said = String::from_utf8(drawn.stderr).unwrap();
            assert!(
                drawn.status.success() && said.lines().all(|line| line.contains("do not meet")),
                "{path:?}: {said}"
            );
        }
    }
    for (model, role, clip) in [
        ("Knight", "idle", "Idle"),
        ("Knight", "walk", "Walking_A"),
        ("Knight", "fall", "Jump_Idle"),
        ("Knight", "attack_1", "1H_Melee_Attack_Chop"),
        ("Knight", "hit", "Hit_A"),
        ("Male_Casual", "run", "HumanArmature|Man_Run"),
        ("AnimationLibrary_Godot_Standard", "run", "Jog_Fwd_Loop"),
        ("AnimationLibrary_Godot_Standard", "roll", "Roll_RM"),
        ("Fox", "idle", "Survey"),
    ] {
        assert_eq!(casts[model][role], clip);
    }
    assert_eq!([&casts["cmu_02_01"], &casts["Casual"]], [&json!({}); 2]);
}

#[test]
fn a_strip_shows_the_inputs_taking_effect() {
    let studio = studio();
    json(studio.path(), "new man.glb");
    let strip = |inputs: &str| {
        let report =
            json(studio.path(), &format!("render man.ron -o a.png --frames 60 --pictures 3 --size 40x50{inputs}"));
        (report, pictures(&studio.path().join("a.png"), 40))
    };
    let ((report, rolling), (_, standing)) = (strip(" --fire 25:roll"), strip(""));
    let frames: Vec<_> =
        (0..3).map(|at| &report["pictures"][at]).map(|at| json!([at["frame"], at["states"]["body"]])).collect();
    assert_eq!(json!(frames), json!([[19, "move"], [39, "roll"], [59, "roll"]]));
    assert_eq!((rolling.len(), rolling[0].len()), (3, 40 * 50));
    let changed = |a: &[[u8; 3]], b: &[[u8; 3]]| a.iter().zip(b).filter(|(a, b)| a[2].abs_diff(b[2]) > 40).count();
    assert!(changed(&rolling[0], &rolling[2]) > 30 + 2 * changed(&standing[0], &standing[2]));
}

#[test]
fn a_rig_with_no_mesh_draws_as_bones_and_a_gif_keeps_time() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("leg.bvh"), LEG).unwrap();
    json(folder, "new leg.bvh");
    assert_eq!(json(folder, "render leg.ron -o a.png --frames 50 --pictures 2 --size 96x96")["drawn"], "bones");
    for picture in pictures(&folder.join("a.png"), 96) {
        assert!(picture.iter().filter(|[red, _, blue]| i32::from(*red) - i32::from(*blue) > 60).count() > 40);
    }
    json(folder, "render leg.ron -o a.gif --frames 60 --size 32x32");
    let mut gif = gif::Decoder::new(fs::File::open(folder.join("a.gif")).unwrap()).unwrap();
    let frames: Vec<_> = std::iter::from_fn(|| gif.read_next_frame().unwrap().cloned()).collect();
    assert_eq!((frames.len(), frames.iter().map(|frame| frame.delay).sum::<u16>()), (30, 100));
    assert_ne!(frames[0].buffer, frames[20].buffer);
}

#[test]
fn a_render_that_fails_leaves_the_old_picture() {
    let studio = studio();
    let folder = studio.path();
    json(folder, "new man.glb");
    fs::write(folder.join("a.png"), "old").unwrap();
    assert!(refusal(folder, "render man.ron -o a.png --fire 3:jmup").contains("jump"));
    assert!(refusal(folder, "render man.ron -o a.png --hide hat").contains("no mesh `hat`"));
    assert!(refusal(folder, "render man.ron -o a.png --pictures 99 --size 4096x4096").contains("too large"));
    assert!(refusal(folder, "render man.glb -o a.png").contains("playgraph new"));
    assert!(refusal(folder, "render man.ron -o man.ron").contains(".gif"));
    assert_eq!((fs::read(folder.join("a.png")).unwrap(), fs::read_dir(folder).unwrap().count()), (b"old".into(), 3));
}

#[test]
fn a_picture_has_the_models_texture() {
    let folder = studio();
    fs::copy(format!("{ROOT}/crates/playgraph-tooling/tests/card.gltf"), folder.path().join("card.gltf")).unwrap();
    json(folder.path(), "new card.gltf");
    json(folder.path(), "render card.ron --out card.png --pictures 1 --size 64x64 --angle 0");
    let pixels = &pictures(&folder.path().join("card.png"), 64)[0];
    // Its vertices' colour takes a quarter from the green, which is then 225 in sRGB.
    assert_eq!(
        [20 * 64 + 20, 20 * 64 + 44, 44 * 64 + 20].map(|at| pixels[at]),
        [[255, 0, 0], [0, 225, 0], [0, 0, 255]]
    );
}
