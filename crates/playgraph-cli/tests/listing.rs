//! The command's flags and JSON fields against their listing in `api/`. `WRITE_API=1` rewrites it.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
/// Objects whose keys are names from the user's files.
const MAPS: [&str; 7] = ["data", "states", "joints", "floats", "morph_weights", "roles", "parts"];

/// The fields that these print are listed. `TMP` is a scratch folder.
const RUNS: [&str; 19] = [
    "bundle TMP/odd.ron --drop-unused --out TMP/odd.playgraph",
    "loops assets/mannequin.glb --clip walk",
    "export graphs/hero.ron --out TMP/hero.glb",
    "inspect assets/mannequin.glb",
    "new assets/mannequin.glb --out TMP/new.ron",
    "check TMP/bad.ron",
    "check TMP/odd.ron",
    "check TMP/glitch.ron",
    "explain graphs/matching.ron",
    "run TMP/odd.ron --frames 1",
    "sample assets/mannequin.glb --vertices",
    "run graphs/hero.ron --frames 60 --set 0:speed=2 --play 0:gesture=wave --fire 30:roll --record TMP/run.json",
    "replay graphs/hero.ron TMP/run.json",
    "explain graphs/hero.ron",
    "explain graphs/hero.ron --recording TMP/run.json --frame 32",
    "explain tests/samples/graph-v1.ron --set 0:show=14",
    "render graphs/hero.ron --frames 1 --size 16x16 --out TMP/strip.png",
    "bench graphs/two_clips.ron --frames 1",
    "bake assets/mannequin.glb --clip wave --kind joints --out TMP/map.ktx2",
];

fn printed<'a>(args: impl IntoIterator<Item = &'a str>) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_playgraph")).current_dir(ROOT).args(args).output().unwrap();
    assert!(!output.stdout.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Its usage, then each option with its default and its choices.
fn flags(command: &str) -> Vec<String> {
    let help = printed([command, "-h"]).replace("playgraph.exe", "playgraph");
    // An argument that can be left out has a line of its own, so that adding one changes no other.
    let help = help.replace("> [", &format!(">\nUsage: playgraph {command} ["));
    let lines = help.lines().map(str::trim).filter_map(|line| {
        let flag = line.split("  ").next().filter(|flag| flag.starts_with('-') && !flag.ends_with("--help"));
        let values = ["[default: ", "[possible values: "].iter().find_map(|start| Some(&line[line.find(start)?..]));
        let usage = line.strip_prefix("Usage: playgraph ").map(str::to_owned);
        usage.or_else(|| Some(format!("{command} {} {}", flag?, values.unwrap_or_default()).trim().to_owned()))
    });
    lines.collect()
}

fn fields(path: &str, value: &Value, found: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(object) => {
            let is_map = MAPS.iter().any(|map| path.ends_with(map));
            let name = |key: &str| if is_map { format!("{path}.*") } else { format!("{path}.{key}") };
            return object.iter().for_each(|(key, value)| fields(&name(key), value, found));
        }
        // A node's inputs are nodes like it.
        Value::Array(items) if path.ends_with(".inputs") => {
            items.iter().for_each(|item| fields(path.trim_end_matches(".inputs"), item, found));
            "nodes"
        }
        Value::Array(items) => return items.iter().for_each(|item| fields(&format!("{path}[]"), item, found)),
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    found.insert(format!("{path}: {kind}"));
}

#[test]
fn the_flags_and_the_json_fields_are_those_listed() {
    let folder = tempfile::tempdir().unwrap();
    let rig = std::path::absolute(format!("{ROOT}/assets/mannequin.glb")).unwrap();
    let odd = format!(
        r#"Graph(rig: {rig:?}, params: {{"unused": Float(0)}}, root: Loop("walk"),
            clips: {{"walk": (events: [(0, "step", {{"a": 1, "b": true, "c": "text"}})])}})"#
    );
    std::fs::write(folder.path().join("odd.ron"), odd).unwrap();
    let glitch = format!(
        r#"Graph(rig: {rig:?}, root: Match(name: "move", velocity: (0, 0, 1), clips: ["cut"]),
            clips: {{"cut": (cues: [(at: 0, clip: "idle"), (at: 1, clip: "crouch_idle")])}})"#
    );
    std::fs::write(folder.path().join("glitch.ron"), glitch).unwrap();
    std::fs::write(folder.path().join("bad.ron"), "Graph(root: Rest)").unwrap();

    let (help, mut found) = (printed(["-h"]), BTreeSet::new());
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for command in commands.map_while(|line| line.split_whitespace().next()).filter(|command| *command != "help") {
        assert!(RUNS.iter().any(|run| run.starts_with(command)), "`{command}` needs a run");
        found.extend(flags(command));
    }
    for run in RUNS {
        let args: Vec<_> = run.split(' ').map(|arg| arg.replace("TMP", folder.path().to_str().unwrap())).collect();
        for line in printed(args.iter().map(String::as_str).chain(["--json"])).lines() {
            fields(&format!("{} prints ", args[0]), &serde_json::from_str(line).unwrap(), &mut found);
        }
    }

    let path = format!("{ROOT}/api/command.txt");
    if std::env::var_os("WRITE_API").is_some() {
        std::fs::write(&path, found.iter().flat_map(|line| [line, "\n"]).collect::<String>()).unwrap();
    }
    let listed: BTreeSet<_> = std::fs::read_to_string(path).unwrap().lines().map(str::to_owned).collect();
    let (gone, new): (Vec<_>, Vec<_>) = (listed.difference(&found).collect(), found.difference(&listed).collect());
    assert!(gone.is_empty() && new.is_empty(), "gone: {gone:#?}\nnew, to be listed with WRITE_API=1: {new:#?}");
}
