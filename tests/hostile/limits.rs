//! Each limit refuses what is past it, says how to move it, and lets through what is just within it.
//! The command's tests try the default ones, on files made to blow up, under a cap on memory.

use playgraph::*;

use crate::common::refused;
use crate::samples::{self, MODEL};

fn with(set: impl FnOnce(&mut Limits)) -> Limits {
    let mut limits = Limits::default();
    set(&mut limits);
    limits
}

fn load(limits: Limits, fields: &str) -> Result<GraphDef> {
    let text = format!("Graph(rig: 'body.glb', {fields})").replace('\'', "\"");
    let (a, b) = (&b"Graph(include: [\"b.ron\"])"[..], &b"Graph()"[..]);
    samples::loader(&[("a.ron", a), ("b.ron", b)]).limits(limits).load_str(&text, "graph.ron")
}

#[test]
fn a_limit_admits_its_own_value_and_refuses_one_more() {
    type Set = fn(&mut Limits, usize);
    let three = "root: Mixer([(1, Rest), (1, Rest)])";
    let cases: [(&str, Set, usize, &str); 9] = [
        ("file_bytes", |limits, most| limits.file_bytes = most, samples::GLB.len(), three),
        ("text_bytes", |limits, most| limits.text_bytes = most, 34, "root: Rest"),
        ("text_bytes", |limits, most| limits.text_bytes = most, 54 + 25 + 7, "include: ['a.ron'], root: Rest"),
        ("joints", |limits, most| limits.joints = most, 18, three),
        // `walk` has four tracks, and the longest has three keys.
        ("keys", |limits, most| limits.keys = most, 12, three),
        ("clip_seconds", |limits, most| limits.clip_seconds = most as f64, 1, three),
        ("nodes", |limits, most| limits.nodes = most, 3, three),
        ("nesting", |limits, most| limits.nesting = most, 2, three),
        ("includes", |limits, most| limits.includes = most, 2, "include: ['a.ron', 'b.ron'], root: Rest"),
    ];
    for (field, set, needed, fields) in cases {
        load(with(|limits| set(limits, needed)), fields).unwrap();
        let error = load(with(|limits| set(limits, needed - 1)), fields).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
        assert!(error.to_string().contains(&format!("`Limits::{field}` raises it")), "{error}");
    }
}

#[test]
fn every_format_is_held_to_the_limits() {
    for bytes in [samples::GLB.clone(), samples::bvh().into(), samples::FBX.into()] {
        let load = |limits| samples::loader(&[("model", &bytes)]).limits(limits).load_model("model");
        refused(load(with(|limits| limits.joints = 2)), &["model", "`Limits::joints`"]);
        refused(load(with(|limits| limits.decoded_bytes = 2 * bytes.len())), &["`Limits::decoded_bytes`"]);
        let model = load(with(|limits| limits.clip_seconds = 0.1)).unwrap();
        refused(model.clip("#0"), &["`Limits::clip_seconds`"]);
        model.clip_for(model.rig(), "#0", &ClipSettings::new().range(0.0, 0.1)).unwrap();
    }
}

#[test]
fn each_load_has_the_whole_of_the_decoded_bytes() {
    let loader = samples::loader(&[]).limits(with(|limits| limits.decoded_bytes = 100_000));
    for _ in 0..20 {
        loader.load_model("body.glb").unwrap();
        loader.load_str(samples::GRAPH, "graph.ron").unwrap();
    }
    let copies: String =
        (0..20).map(|copy| format!("\"{copy}\": (file: \"{copy}/body.glb\", clip: \"walk\"),")).collect();
    let text = format!("Graph(rig: \"body.glb\", clips: {{{copies}}}, root: Rest)");
    refused(loader.load_str(&text, "graph.ron"), &["`Limits::decoded_bytes`"]);
}

#[test]
fn a_builders_limits_hold_for_live_edits() {
    let builder = GraphDef::builder(MODEL.rig()).limits(with(|limits| (limits.nodes, limits.nesting) = (3, 2)));
    let mut character = Character::new(&builder.build(NodeDef::empty_mixer()).unwrap());
    let [mixer, rest] = [NodeDef::empty_mixer(), NodeDef::rest()].map(|node| character.add(node).unwrap());
    refused(character.add(NodeDef::rest()), &["`Limits::nodes`"]);
    refused(
        character.add_graph(&GraphDef::builder(MODEL.rig()).build(NodeDef::rest()).unwrap(), ""),
        &["`Limits::nodes`"],
    );
    character.connect(character.root(), mixer, 1).unwrap();
    refused(character.connect(mixer, rest, 1), &["`Limits::nesting`"]);
}

#[test]
fn a_ceiling_cannot_be_raised() {
    let deep = (0..100).fold(NodeDef::rest(), |node, _| node.speed(1));
    let builder = GraphDef::builder(MODEL.rig()).limits(with(|limits| limits.nesting = 1000));
    refused(builder.build(deep), &["the limit is 100, and cannot be raised"]);

    let marked = |name: fn(usize) -> String| {
        let settings = (0..300).fold(ClipSettings::new(), |all, at| all.marker(at as f64 / 300.0, name(at)));
        MODEL.clip_for(MODEL.rig(), "walk", &settings)
    };
    marked(|at| (at % 2).to_string()).unwrap();
    refused(marked(|at| at.to_string()), &["markers", "the limit is 256"]);

    let joints = (0..1025usize).map(|at| RawJoint::new(at.to_string(), at.checked_sub(1), Transform::IDENTITY));
    let rig = Rig::new(joints.collect(), Vec::new()).unwrap();
    let spring = |tip| GraphDef::builder(&rig).build(Spring::new("0", tip).over(NodeDef::rest()));
    spring("1023").unwrap();
    refused(spring("1024"), &["`1024`", "the limit is 1024"]);
}

#[test]
fn a_step_stops_reporting_at_the_limit_on_events_and_still_passes() {
    let fields =
        "clips: {'walk': (events: [(0.5, 'a'), (0.5, 'b')], root_motion: (joint: 'root'))}, root: Loop('walk')";
    for (most, reported) in [(10, 10), (1000, 200)] {
        let mut character = Character::new(&load(with(|limits| limits.events = most), fields).unwrap());
        character.step(100.25).unwrap();
        assert_eq!((character.events().len(), character.clip_seconds(character.root()).unwrap()), (reported, 0.25));
    }
    refused(load(with(|limits| limits.events = 1), fields), &["`Limits::events`"]);
}

#[test]
fn numbers_that_would_overflow_a_pose_are_refused_by_name() {
    let grown = |scale: f32| {
        let rest = Transform::new([0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0], [scale; 3]);
        Rig::new((0..5usize).map(|at| RawJoint::new(format!("j{at}"), at.checked_sub(1), rest)).collect(), Vec::new())
    };
    refused(grown(1e4), &["`j2`", "out of range"]);
    let tracks = (0..5).map(|joint| RawTrack::linear(Target::Scale(joint), [(0.0, [1.0; 3]), (1.0, [1e10; 3])]));
    let clip = Clip::new(&grown(1.0).unwrap(), &RawClip::new("grow", tracks.collect()), &ClipSettings::new());
    refused(clip, &["`grow`", "`j2`", "out of range"]);
}

#[test]
fn root_motion_that_overflows_is_not_reported() {
    let root = "Direct([(100, ".repeat(30) + "Loop('walk')" + &")])".repeat(30);
    let def = load(Limits::default(), &format!("root_motion: (joint: 'root'), root: {root}")).unwrap();
    let mut character = Character::new(&def);
    character.step(0.1).unwrap();
    assert_eq!(character.root_motion().translation, glam::Vec3::ZERO);
}

#[test]
fn a_rest_scale_too_small_to_divide_by_counts_as_zero() {
    let mut file = samples::gltf();
    file.json["nodes"][2]["scale"] = vec![1.0, 1e-45, 1.0].into();
    let text = br#"Graph(rig: "body.glb", params: {"p": Bool(true)},
        root: Mirror(by: "p", input: Direct([(2, Loop("jump"))])))"#;
    assert!(crate::harness::graph_on(&file.glb(), text));
}
