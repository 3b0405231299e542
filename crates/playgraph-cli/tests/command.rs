//! The built command, on the project's own files.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

/// With its drive, for a graph on another.
fn mannequin() -> std::path::PathBuf {
    std::path::absolute(concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/mannequin.glb")).unwrap()
}

fn playgraph(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_playgraph"));
    command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).args(args.split(' '));
    command
}

fn lines(args: &str) -> Vec<Value> {
    let output = playgraph(args).arg("--json").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn inspect_and_sample_describe_a_model() {
    let model = &lines("inspect assets/mannequin.glb")[0];
    assert_eq!((model["clips"].as_array().unwrap().len(), &model["channels"][0]), (20, &json!("body.smile")));
    let sample = &lines("sample assets/mannequin.glb --clip roll --time 9 --vertices")[0];
    assert_eq!((&sample["joints"][0]["name"], &sample["joints"][0]["matrix"][14]), (&json!("root"), &json!(2.5)));
    assert!(sample["meshes"][0]["positions"][0][2].as_f64().unwrap() > 2.0);
}

#[test]
fn a_time_may_be_a_fraction() {
    for command in ["run graphs/hero.ron --frames 2 --dt", "sample assets/mannequin.glb --clip roll --time"] {
        assert_eq!(lines(&format!("{command} 1/8")), lines(&format!("{command} 0.125")));
        let refused = playgraph(&format!("{command} 16ms")).output().unwrap();
        let said = String::from_utf8(refused.stderr).unwrap();
        assert!(refused.status.code() == Some(2) && said.contains("such as 0.02 or 1/60"), "{said}");
    }
    assert_eq!(playgraph("run graphs/hero.ron --frames 2 --dt 1/0").output().unwrap().status.code(), Some(1));
}

#[test]
fn run_gives_inputs_before_their_frames() {
    let frames = lines("run graphs/talker.ron --frames 3 --set 1:talking=true --play 2:gesture=wave --stop 2:gesture");
    assert_eq!(frames.iter().map(|frame| &frame["states"]["body"]).collect::<Vec<_>>(), ["idle", "talk", "talk"]);
    assert_eq!([&frames[1]["events"][0]["kind"], &frames[2]["events"][0]["kind"]], ["exit", "interrupted"]);
}

#[test]
fn a_point_and_a_direction_stay_where_they_were_as_the_character_moves() {
    let frames =
        lines("run graphs/action.ron --frames 36 --fire 0:lunge --point 0:reach=1,0,2 --direction 0:ahead=1,0,0");
    let place = [0, 1, 2].map(|axis| &frames[35]["position"][axis]).into_iter().chain([&frames[35]["yaw"]]);
    let misses =
        place.zip([1.0, 0.0, 2.0, std::f64::consts::FRAC_PI_2]).map(|(got, want)| (got.as_f64().unwrap() - want).abs());
    assert!(misses.fold(0.0, f64::max) < 1e-3, "{}", frames[35]["position"]);
}

#[test]
fn a_point_is_measured_from_where_a_loaded_character_stands() {
    let folder = tempfile::tempdir().unwrap();
    let save = folder.path().join("lunging.state").display().to_string();
    lines(&format!("run graphs/action.ron --frames 20 --fire 0:lunge --point 0:reach=1,0,2 --save {save}"));
    let frames = lines(&format!("run graphs/action.ron --frames 16 --load {save} --point 0:reach=0.5,0,1"));
    let position = &frames[15]["position"];
    assert!(
        [(0, 0.5), (2, 1.0)].iter().all(|&(axis, want)| (position[axis].as_f64().unwrap() - want).abs() < 1e-3),
        "{position}"
    );
}

#[test]
fn a_games_own_job_is_passed_through_and_events_print_their_data() {
    let folder = tempfile::tempdir().unwrap();
    let (path, rig) = (folder.path().join("own.ron"), mannequin());
    let clips = r#"{"walk": (events: [(0, "step", {"foot": "left", "force": 2})])}"#;
    std::fs::write(
        &path,
        format!(r#"Graph(rig: {rig:?}, clips: {clips}, root: Job(kind: "cloth", inputs: [Loop("walk")]))"#),
    )
    .unwrap();
    let report = &lines(&format!("check {}", path.display()))[0];
    assert!(report["ok"] == true && report["warnings"][0]["message"].as_str().unwrap().contains("`cloth`"), "{report}");
    let frame = &lines(&format!("run {} --frames 1", path.display()))[0];
    assert_eq!(frame["events"][0]["data"], json!({"foot": "left", "force": 2.0}));
}

#[test]
fn bench_reports_ordered_statistics_in_every_mode() {
    for mode in ["auto", "shared", "each"] {
        let stats = &lines(&format!("bench graphs/two_clips.ron --characters 20 --frames 10 --lod 2 --mode {mode}"))[0];
        let times = ["median_ms", "p95_ms", "p99_ms", "max_ms"].map(|field| stats[field].as_f64().unwrap());
        assert!(times.is_sorted() && stats["frames"] == 10, "{stats}");
    }
}

#[test]
fn check_lists_errors_as_json() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.ron");
    std::fs::write(&path, "Graph(\n  root: Rest)").unwrap();
    let output = playgraph("check --json").arg(&path).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &report["ok"], &report["errors"][0]["line"]),
        (Some(1), &json!(false), &json!(1))
    );
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2() {
    for (args, code, word) in [
        ("inspect README.md", 1, "README.md"),
        ("sample assets/mannequin.glb --clip wlak", 1, "did you mean `walk`"),
        ("run graphs/hero.ron --frames 9 --set 5:sped=1", 1, "did you mean `speed`"),
        ("run graphs/hero.ron --frames 9 --set 5:dead=1", 1, "`true` or `false`"),
        ("run graphs/hero.ron --frames 9 --dt -1", 1, "`dt`"),
        ("run graphs/hero.ron --frames 9 --set speed=1", 2, "frame"),
        ("bench graphs/hero.ron --characters 0", 2, "characters"),
        ("explain graphs/action.ron --recording run.json --point 0:reach=1,0,2", 2, "--point"),
        ("explain graphs/action.ron --recording run.json --direction 0:ahead=1,0,0", 2, "--direction"),
    ] {
        let output = playgraph(args).output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(code), &[][..]), "{args}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(word), "{args}");
    }
}

#[test]
fn an_output_never_replaces_the_graph() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("graph.ron");
    let text = format!("Graph(rig: {:?}, root: Rest)", mannequin());
    std::fs::write(&path, &text).unwrap();
    for args in ["run --frames 1 --record", "run --frames 1 --save", "bench --frames 1 --profile"] {
        let output = playgraph(args).args([&path, &path]).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("this is an input"), "{args}");
        assert_eq!((output.status.code(), std::fs::read_to_string(&path).unwrap()), (Some(1), text.clone()));
    }
}

#[test]
fn an_output_never_replaces_a_file_that_the_graph_includes() {
    let folder = tempfile::tempdir().unwrap();
    let [outer, inner] = ["outer.ron", "inner.ron"].map(|name| folder.path().join(name));
    let text = format!("Graph(rig: {:?}, root: Rest)", mannequin());
    std::fs::write(&outer, r#"Graph(include: ["inner.ron"])"#).unwrap();
    std::fs::write(&inner, &text).unwrap();
    for (before, option) in [
        ("run --frames 1", "--save"),
        ("bench --frames 1", "--profile"),
        ("bake assets/mannequin.glb --clip walk --graph", "--out"),
    ] {
        let output = playgraph(before).arg(&outer).arg(option).arg(&inner).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("this is an input"), "{before}");
        assert_eq!(std::fs::read_to_string(&inner).unwrap(), text);
    }
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let mut child = playgraph("run graphs/hero.ron --frames 1000000 --json")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]));
}

#[test]
fn inspect_shows_the_humanoid_mapping_with_its_corrections() {
    let humanoid = &lines("inspect assets/mannequin.glb")[0]["humanoid"];
    assert_eq!(
        (&humanoid["parts"]["LeftLowerArm"], &humanoid["missing"][0]),
        (&json!("forearm.L"), &json!("UpperChest"))
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("avatar.ron");
    std::fs::write(&path, r#"Avatar(joints: {"Neck": None})"#).unwrap();
    let output = playgraph("inspect assets/mannequin.glb --avatar").arg(&path).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("Missing: UpperChest Neck "));
}

#[test]
fn a_recorded_run_replays_and_explains_itself() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("roll.json").display().to_string();
    let inputs = "--set 0:speed=2 --fire 5:roll --fire 20:attack";
    let run = lines(&format!("run graphs/hero.ron --frames 30 --seed 4 --lod 2 {inputs} --record {file}"));
    assert_eq!(lines(&format!("replay graphs/hero.ron {file}")), run);

    let explained = lines(&format!("explain graphs/hero.ron --frame 20 --recording {file}"));
    assert_eq!(lines(&format!("explain graphs/hero.ron --frame 20 {inputs}")), explained);
    let body = &explained[0]["tree"]["inputs"][0]["inputs"][0]["machine"];
    let jab = body["transitions"].as_array().unwrap().iter().find(|one| one["to"] == "jab").unwrap();
    assert_eq!(
        [&body["current"], &jab["blocker"], &jab["conditions"][0]["values"]],
        ["roll", "other_state", "attack = true"]
    );
}

#[test]
fn a_run_goes_on_from_its_save_with_its_seed_and_can_be_recorded_from_there() {
    let folder = tempfile::tempdir().unwrap();
    let [save, record] = ["hero.state", "rest.json"].map(|name| folder.path().join(name).display().to_string());
    let run = "run graphs/hero.ron --seed 4 --set 0:speed=2 --fire 8:roll --play 5:gesture=wave";
    let whole = lines(&format!("{run} --frames 80"));
    lines(&format!("{run} --frames 10 --save {save}"));
    // It may save over the file that it has loaded.
    let rest = lines(&format!("run graphs/hero.ron --frames 70 --load {save} --save {save} --record {record}"));
    let shown = |frames: &[Value]| Vec::from_iter(frames.iter().map(|frame| json!([frame["hash"], frame["events"]])));
    assert_eq!(shown(&rest), shown(&whole[10..]));
    assert_eq!(lines(&format!("replay graphs/hero.ron {record}")), rest);
    let mut hero = playgraph::Character::new(&playgraph::GraphDef::load("../../graphs/hero.ron").unwrap());
    assert!(hero.load_state(&std::fs::read(&save).unwrap()).unwrap().is_exact() && hero.seed() == 4);
}

#[test]
fn a_save_warns_of_what_another_graph_loses_and_is_refused_if_cut_short() {
    let folder = tempfile::tempdir().unwrap();
    let save = folder.path().join("hero.state").display().to_string();
    lines(&format!("run graphs/hero.ron --frames 10 --set 0:speed=2 --save {save}"));
    let load = || {
        let output = playgraph(&format!("run graphs/talker.ron --frames 1 --load {save}")).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    let (code, message) = load();
    assert!(code == Some(0) && message.contains("warning") && message.contains("`speed`"), "{message}");
    std::fs::write(&save, &std::fs::read(&save).unwrap()[..40]).unwrap();
    let (code, message) = load();
    assert!(code == Some(1) && message.contains("hero.state") && message.contains("cut short"), "{message}");
}

#[test]
fn every_command_that_opens_a_graph_opens_its_bundle() {
    let folder = tempfile::tempdir().unwrap();
    let [bundle, picture, map] =
        ["hero.playgraph", "strip.png", "map.ktx2"].map(|name| folder.path().join(name).display().to_string());
    let report = &lines(&format!("bundle graphs/hero.ron --out {bundle}"))[0];
    assert_eq!(report["bytes"], std::fs::metadata(&bundle).unwrap().len());
    for command in ["run GRAPH --frames 20 --set 0:speed=3 --play 2:gesture=wave", "explain GRAPH", "check GRAPH"] {
        assert_eq!(lines(&command.replace("GRAPH", &bundle)), lines(&command.replace("GRAPH", "graphs/hero.ron")));
    }
    let [drawn, wanted] = [&bundle, "graphs/hero.ron"].map(|graph| {
        lines(&format!("render {graph} --frames 2 --size 48x48 --out {picture}"));
        std::fs::read(&picture).unwrap()
    });
    assert_eq!(drawn, wanted);
    lines(&format!("bench {bundle} --frames 1"));
    lines(&format!("bake {bundle} --graph {bundle} --clip wave --kind joints --out {map}"));
    assert_eq!(lines(&format!("inspect {bundle}"))[0]["joints"], lines("inspect assets/mannequin.glb")[0]["joints"]);
    let refusal = playgraph(&format!("bundle {bundle} --out {bundle}")).output().unwrap();
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("this is a bundle"));
}
