//! The command on small files that would blow up, under a cap on memory, and with nowhere to write.
#![cfg(target_os = "linux")]

#[path = "../../../tests/common/gltf.rs"]
mod gltf;

use std::fs::{self, File};
use std::process::{Command, Stdio};

use gltf::Gltf;
use serde_json::{Value, json};
use tempfile::TempDir;

const MANNEQUIN: &[u8] = include_bytes!("../../../assets/mannequin.glb");

/// A folder with `body.glb`, and `graph.ron` that loops its walk.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("body.glb", MANNEQUIN);
        folder.graph("body.glb", "root: Loop('walk')");
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn graph(&self, rig: &str, fields: &str) {
        self.write("graph.ron", format!("Graph(rig: '{rig}', {fields})").replace('\'', "\""));
    }

    /// The command, in 500 MB. The cap on the processor is only there to end a run that would never end.
    fn command(&self, shell: &str, args: &str) -> Command {
        let mut command = Command::new("sh");
        command.arg("-c").arg(format!("ulimit -v 500000; ulimit -t 120; {shell} exec \"$@\""));
        command.args(["sh", env!("CARGO_BIN_EXE_playgraph")]).args(args.split(' '));
        command.current_dir(&self.0).env("RAYON_NUM_THREADS", "1").env("MALLOC_ARENA_MAX", "1");
        command
    }

    #[track_caller]
    fn exits(&self, args: &str, code: i32, words: &str) {
        let output = self.command("", args).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(code) && message.contains(words), "{args}: {}: {message}", output.status);
    }
}

fn repeated(count: usize, write: impl Fn(usize) -> String) -> String {
    (0..count).map(write).collect()
}

fn with_joints(count: usize) -> Gltf {
    let mut file = Gltf::new();
    file.json["nodes"] = vec![json!({}); count].into();
    file
}

#[test]
fn a_model_that_would_blow_up_is_refused_first() {
    let folder = Folder::new();
    let refused = |file: &Gltf, words| {
        folder.write("model.glb", file.glb());
        folder.graph("model.glb", "root: Rest");
        folder.exits("check graph.ron", 1, words);
    };
    let long: Vec<_> = (0..50_000).map(|key| (key as f32 / 30.0, [(key % 2) as f32; 3])).collect();

    let mut shared_keys = with_joints(1);
    shared_keys.keys("a", 0, "translation", &long);
    shared_keys.json["animations"] = vec![shared_keys.json["animations"][0].clone(); 5000].into();
    refused(&shared_keys, "`--limit decoded_bytes`");

    let mut shared_frames = with_joints(2000);
    shared_frames.keys("a", 0, "translation", &long);
    (1..2000).for_each(|node| _ = shared_frames.keys("a", node, "translation", &[(0.0, [0.0; 3]), (999.0, [1.0; 3])]));
    refused(&shared_frames, "`--limit keys`");

    let mut many_clips = with_joints(10_000);
    many_clips.json["animations"] = vec![json!({"channels": [], "samplers": []}); 10_000].into();
    refused(&many_clips, "`--limit decoded_bytes`");
    refused(&with_joints(70_000), "70000 nodes; the limit is 65535");

    let mut mesh = Gltf::new();
    let face = mesh.face(None, &["smile"]);
    let changed = |change: &dyn Fn(&mut Value)| {
        let mut file = Gltf { json: mesh.json.clone(), bin: mesh.bin.clone() };
        change(&mut file.json);
        file
    };
    refused(&changed(&|json| json["accessors"][0]["count"] = 1_000_000_000.into()), "`--limit decoded_bytes`");
    refused(&changed(&|json| json["nodes"][face]["name"] = "x".repeat(2000).into()), "has 2000 bytes");
    refused(&changed(&|json| (0..300).for_each(|field| json[field.to_string()] = 0.into())), "too many fields");
    let instances = changed(&|json| {
        json["nodes"] = vec![json!({"mesh": 0}); 10_000].into();
        json["meshes"][0]["primitives"] = vec![json!({"attributes": {"POSITION": 0}}); 10_000].into();
    });
    refused(&instances, "`--limit decoded_bytes`");
    let compressed = changed(&|json| {
        let packed = json!({"buffer": 0, "byteLength": 36, "byteStride": 4, "count": 1 << 28, "mode": "ATTRIBUTES"});
        let view = json!({"buffer": 0, "byteLength": 1 << 30, "extensions": {"EXT_meshopt_compression": packed}});
        json["bufferViews"] = vec![view; 3].into();
    });
    refused(&compressed, "`--limit decoded_bytes`");

    File::create(folder.0.path().join("huge.glb")).unwrap().set_len(2 << 30).unwrap();
    folder.exits("inspect huge.glb", 1, "huge.glb: the file has too many bytes; the limit is 1024 MiB");
    folder.write("deep.bvh", format!("HIERARCHY ROOT a {{ {}", "JOINT a { ".repeat(70_000)));
    folder.exits("inspect deep.bvh", 1, "too many joints");
    folder.write("ends.bvh", format!("HIERARCHY ROOT a {{ {}", "End Site { ".repeat(60_000)));
    folder.exits("inspect ends.bvh", 1, "the name `a_end");
}

#[test]
fn a_graph_that_would_blow_up_is_refused_first() {
    let folder = Folder::new();
    folder.write("small.glb", with_joints(1).glb());
    folder.write("large.glb", with_joints(20_000).glb());
    (0..1100).for_each(|at| folder.write(&format!("{at}.ron"), "Graph()"));
    (0..20).for_each(|at| folder.write(&format!("deep{at}.ron"), format!("Graph(include: [\"deep{}.ron\"])", at + 1)));
    let doubled = |levels: usize, leaf: &str| {
        let level = |at| format!("'{at}': Mixer([(1, Use('{0}')), (1, Use('{0}'))]),", at + 1);
        format!("subgraphs: {{{} '{levels}': {leaf}}}, root: Use('0')", repeated(levels, level))
    };
    let wide = |count| format!("root: Mixer([{}])", "(1, Rest),".repeat(count));
    let listed = |table: &str, count, entry: &str| {
        format!("{table}: {{{}}}, root: Rest", repeated(count, |at| format!("'e{at}': {entry},")))
    };
    for (rig, fields, words) in [
        ("small.glb", " ".repeat(17 << 20), "`--limit text_bytes`"),
        ("small.glb", doubled(60, "Rest"), "`--limit text_bytes`"),
        (
            "small.glb",
            doubled(12, &format!("Speed(by: '1{}', input: Rest)", " ".repeat(100_000))),
            "`--limit text_bytes`",
        ),
        ("small.glb", format!("root: Prefixed(by: '{}', input: Rest)", "p".repeat(100_000)), "has 100000 bytes"),
        ("small.glb", wide(70_000), "too many nodes"),
        ("small.glb", format!("root: {}", "Speed(by: 1, input: ".repeat(100_000)), "too deep"),
        ("small.glb", format!("root: Speed(by: '{}', input: Rest)", "(".repeat(100_000)), "too many terms"),
        ("small.glb", format!("include: [{}]", repeated(1100, |at| format!("'{at}.ron',"))), "`--limit includes`"),
        ("small.glb", "include: ['deep0.ron']".to_owned(), "too deep"),
        ("large.glb", wide(5000), "`--limit decoded_bytes`"),
        ("large.glb", listed("masks", 20_000, "{}"), "`--limit decoded_bytes`"),
        ("large.glb", listed("masks", 500, "{'an_unknown_joint_with_quite_a_long_name': 1}"), "no joint"),
        ("body.glb", listed("clips", 100_000, "(clip: 'idle')"), "`--limit decoded_bytes`"),
        ("body.glb", listed("clips", 50_000, "(clip: 'unknown')"), "no clip"),
    ] {
        folder.graph(rig, &fields);
        folder.exits("check graph.ron", 1, words);
    }
}

#[test]
fn many_names_cost_no_more_than_their_number() {
    let (folder, count) = (Folder::new(), 15_000);
    let params =
        repeated(count, |at| format!("'point{at}': Vec3(0, 0, 0), 'follower{at}': Follow('point{at}.x + seed', 1),"));
    let curves = repeated(count, |at| format!("'curve{at}': 0,"));
    folder.write("one.glb", with_joints(1).glb());
    folder.graph(
        "one.glb",
        &format!("params: {{{params}}}, curves: {{{curves}}}, masks: {{'m': {{{curves}}}}}, root: Rest"),
    );
    folder.exits("run graph.ron --frames 2", 0, "");
}

#[test]
fn a_key_far_in_the_future_is_refused_or_costs_little() {
    let folder = Folder::new();
    let end = 20 + u32::from_le_bytes(MANNEQUIN[12..16].try_into().unwrap()) as usize;
    let mut file =
        Gltf { json: serde_json::from_slice(&MANNEQUIN[20..end]).unwrap(), bin: MANNEQUIN[end + 8..].into() };
    file.json["animations"] = json!([]);
    file.keys("walk", 0, "translation", &[(0.0, [0.0; 3]), (1e9, [0.0, 0.0, 5.0])]);
    file.keys("walk", 1, "rotation", &[(0.0, [0.0, 0.0, 0.0, 1.0]), (1e9, [0.0, 0.6, 0.0, 0.8])]);
    folder.write("far.glb", file.glb());
    let raised = "--limit clip_seconds=1e9";
    for (settings, args) in [
        ("", "run graph.ron --frames 3 --dt 3600"),
        ("retarget: true, lock_feet: true", "check graph.ron"),
        ("mirror: true, root_motion: (joint: 'hips')", "render graph.ron --frames 2 --size 8x8 --out far.png"),
        ("", "sample far.glb --clip walk --time 1e8"),
        ("", "new far.glb"),
    ] {
        folder.graph("body.glb", &format!("clips: {{'walk': (file: 'far.glb', {settings})}}, root: Loop('walk')"));
        folder.exits(args, 1, "`--limit clip_seconds`");
        folder.exits(&format!("{args} {raised}"), 0, "");
    }
    folder.exits(&format!("bake far.glb --out far.ktx2 {raised}"), 1, "the limit is 3600 s");
    folder.exits("inspect far.glb", 0, "");
    folder.graph("body.glb", "clips: {'walk': (file: 'far.glb', range: (0, 1), retarget: true)}, root: Loop('walk')");
    folder.exits("check graph.ron", 0, "");
}

#[test]
fn a_huge_speed_ends_its_step_at_the_limit_on_events() {
    let folder = Folder::new();
    let clips = format!("clips: {{'walk': (events: [{}])}}", "(0.5, 'e'),".repeat(1000));
    folder.graph("body.glb", &format!("{clips}, root: Speed(by: 1e30, input: Loop('walk'))"));
    for (option, events) in [("", 100_000), (" --limit events=2000", 2000)] {
        let output = folder.command("", &format!("run graph.ron --frames 1 --dt 3600{option}")).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap().matches("[clip e]").count(), events);
    }
}

#[test]
fn options_move_limits_and_confine_paths() {
    let folder = Folder::new();
    folder.exits(
        "check graph.ron --limit file_bytes=100KiB",
        1,
        "the limit is 102400, and `--limit file_bytes` raises",
    );
    folder.exits("check graph.ron --limit file_bytes=1MiB --limit nodes=1 --confine-to .", 0, "");
    folder.exits("check graph.ron --limit jionts=1", 2, "`joints`");
    folder.exits("check graph.ron --limit keys=-1", 2, "from 0 up");
    fs::create_dir(folder.0.path().join("mod")).unwrap();
    folder.write("mod/graph.ron", r#"Graph(rig: "../body.glb", root: Rest)"#);
    folder.exits("check mod/graph.ron --confine-to mod", 1, "outside `mod`");
    let mut file = Gltf::new();
    file.face(None, &["smile"]);
    folder.write("mod/model.gltf", file.text("../points.bin"));
    folder.write("points.bin", file.bin);
    folder.exits("inspect mod/model.gltf", 1, "`--buffers-anywhere`");
    folder.exits("inspect mod/model.gltf --buffers-anywhere", 0, "");
}

/// Every subcommand, and the file that it writes.
const COMMANDS: [(&str, Option<&str>); 13] = [
    ("run graph.ron --frames 2 --record run.json", Some("run.json")),
    ("replay graph.ron run.json", None),
    ("inspect body.glb", None),
    ("new body.glb --force --out new.ron", Some("new.ron")),
    ("check graph.ron", None),
    ("sample body.glb --vertices", None),
    ("explain graph.ron", None),
    ("render graph.ron --frames 1 --size 8x8 --bones --out run.png", Some("run.png")),
    ("render graph.ron --frames 1 --size 8x8 --bones --out run.gif", Some("run.gif")),
    ("bench graph.ron --frames 1 --profile trace.json", Some("trace.json")),
    ("bake body.glb --clip walk --fps 1 --out map.ktx2", Some("map.ktx2")),
    ("help", None),
    ("--version", None),
];

fn with_one_clip() -> Folder {
    let (folder, mut file) = (Folder::new(), Gltf::new());
    let face = file.face(None, &["smile"]);
    file.keys("walk", face, "translation", &[(0.0, [0.0; 3]), (1.0, [1.0; 3])]);
    folder.write("body.glb", file.glb());
    folder
}

#[test]
fn a_closed_pipe_is_a_quiet_exit_and_a_full_disk_an_error() {
    let folder = with_one_clip();
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    let full = || Stdio::from(File::options().write(true).open("/dev/full").unwrap());
    for (args, json) in COMMANDS.iter().flat_map(|(args, _)| [(args, ""), (args, "--json ")]) {
        let run = |stdout, stderr| {
            let output = folder.command("", &format!("{json}{args}")).stdout(stdout).stderr(stderr).output().unwrap();
            (output.status.code(), String::from_utf8(output.stderr).unwrap())
        };
        let (code, message) = run(closed(), Stdio::piped());
        assert!(code == Some(0) && !message.contains("error"), "{args}: {message}");
        let (code, message) = run(full(), Stdio::piped());
        assert!(code == Some(1) && message.contains("standard output: No space left"), "{args}: {message}");
        assert_eq!(run(full(), full()).0, Some(1), "{args}");
        assert_eq!([run(Stdio::null(), full()).0, run(Stdio::null(), closed()).0], [Some(0); 2], "{args}");
    }
    for (args, code) in [("check missing.ron", 1), ("check missing.ron --json", 1), ("check", 2)] {
        for sink in [&closed as &dyn Fn() -> Stdio, &full] {
            assert_eq!(
                folder.command("", args).stdout(sink()).stderr(sink()).status().unwrap().code(),
                Some(code),
                "{args}"
            );
        }
    }
}

#[test]
fn a_file_that_cannot_be_written_is_an_error_and_the_old_one_stays() {
    let folder = with_one_clip();
    let listing = || fs::read_dir(&folder.0).unwrap().count();
    for (args, file) in COMMANDS.iter().filter_map(|(args, file)| Some((args, (*file)?))) {
        folder.write(file, "old");
        let before = listing();
        // With no room for any file's contents, a write fails as on a full disk.
        let output = folder.command("trap '' XFSZ; ulimit -f 0;", args).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && message.contains(file), "{args}: {message}");
        assert_eq!((fs::read(folder.0.path().join(file)).unwrap(), listing()), (b"old".to_vec(), before), "{args}");

        fs::remove_file(folder.0.path().join(file)).unwrap();
        assert!(Command::new("mkfifo").arg(folder.0.path().join(file)).status().unwrap().success());
        folder.exits(args, 1, "not a plain file");
    }
}
