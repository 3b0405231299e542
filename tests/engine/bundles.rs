//! Bundles play as their sources do, hold what they are asked to, and are refused when damaged.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use playgraph::*;
use serde::Deserialize;

use crate::common::bundle::{Part, join, split};
use crate::common::{near, refused, vrm};

const HERO: &str = "graphs/hero.ron";
const SAMPLE_GRAPH: &str = "tests/samples/bundle-v1.ron";

fn bundle(graph: &str, settings: &BundleSettings) -> Bundled {
    Loader::new().bundle(graph, settings).unwrap()
}

fn open(bytes: &[u8]) -> Result<Bundle> {
    Loader::new().open_bundle_bytes(bytes.to_vec())
}

/// A loader that has this text as `graphs/own.ron`, and reads all else from the disk.
fn with_text(text: &str) -> Loader {
    let text = text.replace('\'', "\"");
    Loader::new()
        .files(move |path| if path.ends_with("own.ron") { Ok(text.clone().into()) } else { std::fs::read(path) })
}

/// Every step of a game that gives each parameter a new value now and then.
fn played(def: &GraphDef) -> Vec<Character> {
    let (mut character, mut dice) = (Character::with_seed(def, 3), fastrand::Rng::with_seed(5));
    let step = |_| {
        for (name, kind) in def.params() {
            drop(match (kind, dice.u8(..12)) {
                (ParamDef::Bool(_), 0) => character.set(name, dice.bool()),
                (ParamDef::Trigger | ParamDef::Buffered(_), 0) => character.fire(name),
                (ParamDef::Vec3(..) | ParamDef::DampedVec3(..), 0) => {
                    character.set(name, [dice.f32(), 1.0, 2.0 * dice.f32()])
                }
                (_, 0) => character.set(name, 2.0 * dice.f32()),
                _ => Ok(()),
            });
        }
        if dice.u8(..20) == 0 {
            drop(character.play("gesture", "wave"));
        }
        character.step(0.04).unwrap();
        character.clone()
    };
    (0..100).map(step).collect()
}

fn bits(def: &GraphDef) -> Vec<(u64, u64, Vec<String>)> {
    let events = |character: &Character| character.events().iter().map(|event| format!("{event:?}")).collect();
    played(def).iter().map(|character| (character.pose_hash(), character.checksum(), events(character))).collect()
}

#[test]
fn every_graph_plays_from_its_bundle_with_the_same_bits() {
    let folder = tempfile::tempdir().unwrap();
    let graphs =
        ["action", "hero", "matching", "talker", "tutorial", "two_clips"].map(|name| format!("graphs/{name}.ron"));
    let samples = ["graph", "state", "bundle"].map(|name| format!("tests/samples/{name}-v1.ron"));
    for graph in graphs.iter().chain(&samples) {
        let (bundled, file) = (bundle(graph, &BundleSettings::new()), folder.path().join("one.playgraph"));
        bundled.save(&file).unwrap();
        let wanted = bits(&GraphDef::load(graph).unwrap());
        assert!(bits(&GraphDef::load(&file).unwrap()) == wanted, "{graph}, from a file");
        assert!(bits(&open(&bundled.bytes).unwrap().graph().unwrap()) == wanted, "{graph}, from bytes");
    }
}

#[test]
fn state_that_was_saved_on_the_sources_loads_exactly_on_the_bundle() {
    let (saved, mut bytes) = (played(&GraphDef::load(SAMPLE_GRAPH).unwrap()).pop().unwrap(), Vec::new());
    saved.save_state(StateForm::Full, &mut bytes).unwrap();
    let mut loaded =
        Character::new(&open(&bundle(SAMPLE_GRAPH, &BundleSettings::new()).bytes).unwrap().graph().unwrap());
    assert!(loaded.load_state(&bytes).unwrap().is_exact());
    assert_eq!(loaded.checksum(), saved.checksum());
}

/// The sample is never edited.
#[test]
fn a_version_1_bundle_plays_as_its_graph_does() {
    let kept = Loader::new().keep_models().load("tests/samples/bundle-v1.playgraph").unwrap();
    let source = Loader::new().keep_models().load(SAMPLE_GRAPH).unwrap();
    let events = |character: &Character| Vec::from_iter(character.events().iter().map(Event::to_string));
    for (got, want) in played(&kept).iter().zip(played(&source)) {
        assert_eq!(events(got), events(&want));
        near(got.floats(), want.floats(), 1e-3);
        for (got, want) in got.joint_matrices().iter().zip(want.joint_matrices()) {
            near(got.to_cols_array(), want.to_cols_array(), 5e-3);
        }
    }
    assert_eq!(kept.clips().get("talk").unwrap().meta("by"), Some("ear"));
    assert_eq!(kept.model().unwrap().meshes()[0].positions(), source.model().unwrap().meshes()[0].positions());
}

#[test]
fn the_bytes_depend_on_neither_the_path_nor_the_comments() {
    let text = std::fs::read_to_string(HERO).unwrap();
    let moved =
        with_text(&format!("// Another remark.\n\n{text}")).bundle("tests/../graphs/own.ron", &BundleSettings::new());
    assert!(moved.unwrap().bytes == bundle(HERO, &BundleSettings::new()).bytes);
}

/// A loader that has `graphs/own.ron`, and that graph's bundle as `graphs/other.playgraph`.
fn including(other: &str, text: &str) -> Loader {
    let (text, bytes) = (text.replace('\'', "\""), bundle(other, &BundleSettings::new()).bytes);
    Loader::new().files(move |path| match path.file_name().and_then(|name| name.to_str()) {
        Some("own.ron") => Ok(text.clone().into()),
        Some("other.playgraph") => Ok(bytes.clone()),
        _ => std::fs::read(path),
    })
}

#[test]
fn an_included_bundle_gives_what_its_graph_file_would() {
    let changes =
        "clips: { 'wave': (file: '../assets/mannequin.glb', clip: 'hit'), 'both': (cues: [(at: 0, clip: 'idle')]) },
        params: { 'speed': Float(3), 'more': Float(1) }";
    for other in [HERO, SAMPLE_GRAPH, "graphs/matching.ron"] {
        let extras = if other == HERO { &["", changes, "rig: '../assets/mannequin.glb'"][..] } else { &[""] };
        for extra in extras {
            let wanted = with_text(&format!("Graph(include: ['../{other}'], {extra})")).load("graphs/own.ron").unwrap();
            let loader = including(other, &format!("Graph(include: ['other.playgraph'], {extra})"));
            assert!(bits(&loader.load("graphs/own.ron").unwrap()) == bits(&wanted), "{other} with {extra}");
            let again = loader.bundle("graphs/own.ron", &BundleSettings::new()).unwrap();
            assert!(bits(&open(&again.bytes).unwrap().graph().unwrap()) == bits(&wanted), "{other}, bundled again");
        }
    }
}

#[test]
fn an_included_bundles_clips_cannot_be_cut_or_moved_to_another_rig() {
    let load = |extra| including(HERO, &format!("Graph(include: ['other.playgraph'], {extra})")).load("graphs/own.ron");
    refused(load("clips: { 'walk': (range: (0, 0.5)) }"), &["own.ron:1:", "`walk` needs a `file`"]);
    refused(load("rig: '../assets/mannequin.glb', scale: 2"), &["own.ron:1:17", "another rig", "--for"]);
}

#[test]
fn an_included_pack_adds_clips_and_leaves_the_model_and_the_curves() {
    let pack = "Graph(rig: '../assets/mannequin.glb', curves: { 'glow': 0.5 }, clips: { 'bow': (clip: 'wave') })";
    let pack = with_text(pack).bundle("graphs/own.ron", &BundleSettings::new().meshes(false)).unwrap().bytes;
    let hero = bundle(HERO, &BundleSettings::new()).bytes;
    let load = |first: &str, extra: &str| {
        let text = format!(r#"Graph(include: ["{first}", "pack"], {extra})"#);
        let files = [("own.ron", text.into_bytes()), ("pack", pack.clone()), ("hero", hero.clone())];
        let own = move |path: &std::path::Path| {
            files.iter().find(|(name, _)| path.ends_with(name)).map(|(_, bytes)| bytes.clone())
        };
        Loader::new()
            .keep_models()
            .files(move |path| own(path).map_or_else(|| std::fs::read(path), Ok))
            .load("graphs/own.ron")
    };
    for first in ["hero.ron", "hero"] {
        let def = load(first, r#"curves: { "glow": 0.5 }"#).unwrap();
        assert!(!def.model().unwrap().meshes().is_empty() && def.clips().contains("bow") && def.clips().contains("#3"));
        refused(load(first, r#"curves: { "glow": 1 }"#), &["own.ron:1:", "`glow` rests at 0.5"]);
    }
}

#[test]
fn a_bundle_exports_the_clips_and_meshes_that_its_graph_does() {
    let [got, want] = ["graphs/other.playgraph", HERO]
        .map(|path| Model::from_bytes(&including(HERO, "").export(path).unwrap().bytes).unwrap());
    assert_eq!(Vec::from_iter(got.clip_names()), Vec::from_iter(want.clip_names()));
    let skinned = |model: &Model| {
        let mut character = Character::looping(&model.clip_for(model.rig(), "run", &ClipSettings::new()).unwrap());
        character.step(0.2).unwrap();
        let mut all = Vec::new();
        for mesh in model.meshes() {
            let mut positions = vec![glam::Vec3::ZERO; mesh.positions().len()];
            let out = SkinnedVertices::new(&mut positions);
            Skinner::new(mesh, SkinSettings::new()).skin(character.joint_matrices(), character.floats(), out).unwrap();
            all.extend(positions.iter().flat_map(|position| position.to_array()));
        }
        all
    };
    near(skinned(&got), skinned(&want), 1e-4);
}

#[test]
fn a_graph_of_curves_alone_exports_with_no_nodes() {
    let export = with_text("Graph(curves: { 'glow': 0 }, root: Rest)").export("graphs/own.ron").unwrap();
    assert!(export.clips.is_empty() && export.bytes.starts_with(b"glTF"));
}

#[test]
fn meshes_skin_as_their_models_do_and_can_be_left_out() {
    let avatar = vrm::version_1().glb();
    let text = r#"Graph(rig: "avatar.vrm", root: Job(kind: "vrm", args: (wind: (3, 0, 0)), inputs: [Rest]))"#;
    let with_avatar =
        Loader::new().files(move |path| Ok(if path.ends_with("own.ron") { text.into() } else { avatar.clone() }));
    for (loader, graph) in [(Loader::new().keep_models(), "graphs/talker.ron"), (with_avatar.keep_models(), "own.ron")]
    {
        let (source, bundled) = (loader.load(graph).unwrap(), loader.bundle(graph, &BundleSettings::new()).unwrap());
        let read = Loader::new().keep_models().open_bundle_bytes(bundled.bytes.clone()).unwrap().graph().unwrap();
        let [got, want] = [&read, &source].map(|def| {
            let posed = played(def).pop().unwrap();
            let mesh = |mesh: &Mesh| {
                let positions = mesh.posed_positions(posed.joint_matrices(), posed.floats()).unwrap();
                (mesh.name().to_owned(), positions, mesh.normals().to_vec(), mesh.triangles().to_vec(), mesh.color())
            };
            (posed.pose_hash(), Vec::from_iter(def.model().unwrap().meshes().iter().map(mesh)))
        });
        assert!(got == want && !want.1.is_empty());
        let bare = loader.bundle(graph, &BundleSettings::new().meshes(false)).unwrap();
        assert!(bare.bytes.len() + bundled.mesh_bytes < bundled.bytes.len() && bare.mesh_bytes == 0);
        assert!(open(&bare.bytes).unwrap().model().unwrap().meshes().is_empty());
    }
}

#[test]
fn unused_clips_are_those_that_nothing_names() {
    let loader = with_text(
        "Graph(rig: '../assets/mannequin.glb', clips: {'wave': (), 'scene': (cues: [(at: 0, clip: 'kick')])},
        subgraphs: {'later': Once('jump')}, root: Mixer([(1, Prefixed(by: 'crouch_', input: Loop('walk'))), (1, Loop('#0'))]))",
    );
    let bundled = loader.bundle("graphs/own.ron", &BundleSettings::new().unused_clips(false)).unwrap();
    let first = Model::load("assets/mannequin.glb").unwrap().raw_clips()[0].name.clone();
    let mut wanted = vec!["crouch_walk", "jump", "kick", "scene", "walk", "wave", &first];
    wanted.sort_unstable();
    assert_eq!(Vec::from_iter(bundled.clips.iter().map(|clip| &clip.name)), wanted);
    assert_eq!(bundled.dropped.len(), 20 - 6);
    assert!(bundled.clips.iter().all(|clip| clip.packing_error <= 1e-4 && clip.bytes > 0));
}

#[test]
fn clips_load_one_by_one_and_graphs_share_what_is_alike() {
    let (loader, whole) = (Loader::new(), BundleSettings::new());
    let [hero, talker] =
        [HERO, "graphs/talker.ron"].map(|graph| loader.open_bundle_bytes(bundle(graph, &whole).bytes).unwrap());
    let def = hero.graph_alone().unwrap();
    assert!(
        def.clips().contains("walk") && !def.clips().contains("wave") && hero.clip_names().any(|name| name == "wave")
    );
    let (mut character, wave) = (Character::new(&def), hero.clip("wave").unwrap());
    character.play("gesture", &wave).and_then(|_| character.step(0.5)).unwrap();
    assert!(character.clip_weights().any(|playing| *playing.clip == wave));
    assert!(
        talker.clip("hit").unwrap() == hero.clip("hit").unwrap()
            && talker.graph().unwrap().clips().get("idle") == def.clips().get("idle")
    );
    assert!(talker.clip("walk").unwrap() != hero.clip("walk").unwrap(), "only the hero's has events");
    refused(hero.clip("wav"), &["the bundle", "`wave`"]);
}

#[test]
fn a_pack_is_bundled_for_the_rig_that_will_play_it() {
    let (folder, hero) = (tempfile::tempdir().unwrap(), GraphDef::load(HERO).unwrap());
    let (loader, file) =
        (with_text("Graph(rig: '../assets/action.glb', scale: 2, clips: {'vault': ()})"), folder.path().join("pack"));
    loader.bundle("graphs/own.ron", &BundleSettings::new()).unwrap().save(&file).unwrap();
    assert_eq!(GraphDef::load(&file).unwrap_err().kind(), ErrorKind::NoRoot);
    assert_eq!(Loader::new().load_pack(&file).unwrap().len(), 1);
    refused(Loader::new().load_pack_for(&file, hero.rig()), &["pack", "another rig", "--for"]);
    loader.bundle("graphs/own.ron", &BundleSettings::new().for_rig(hero.rig())).unwrap().save(&file).unwrap();
    let [got, want] = [file.as_path(), "graphs/own.ron".as_ref()].map(|path| {
        let (pack, mut character) = (loader.load_pack_for(path, hero.rig()).unwrap(), Character::new(&hero));
        character.play("gesture", pack.get("vault").unwrap()).and_then(|_| character.step(0.4)).unwrap();
        character.pose_hash()
    });
    assert_eq!(got, want);
}

#[derive(Clone)]
struct Idle;

impl Job for Idle {}

#[derive(Debug, Deserialize, PartialEq)]
enum Shape {
    Dot,
    Ball(f32),
    Pair(i8, char),
    Box { side: f64, tag: Option<String> },
}

#[derive(Debug, Default, Deserialize, PartialEq)]
struct Metres(f32);

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    shapes: Vec<Shape>,
    maybe: [Option<u64>; 3],
    by_number: BTreeMap<i32, (bool, ())>,
    reach: Metres,
    inner: Option<Box<Settings>>,
    r#type: String,
}

#[test]
fn a_games_own_job_gets_the_arguments_that_its_file_has_though_the_bundler_never_knew_it() {
    let all = r##"Settings(shapes: [Dot, Ball(1), Ball /* far */ (inf), Pair(-0x10, \'é\'), Box(side: 1e-3, tag: r#"a "b""#)],
        maybe: (None, Some(18446744073709551615), 7), by_number: {-1: (true, ())}, reach: Metres(1.00000005960464478),
        inner: (inner: Some(())), r#type: "Dot")"##.replace("\\", "");
    for args in [format!("args: {all},"), r#"args: {"reach": (2), "type": "map"},"#.to_owned(), String::new()] {
        let text =
            format!(r#"Graph(rig: "../assets/mannequin.glb", root: Job(kind: "game's", {args} inputs: [Rest]))"#);
        let files = Loader::new()
            .files(move |path| if path.ends_with("own.ron") { Ok(text.clone().into()) } else { std::fs::read(path) });
        let bytes = files.clone().pass_unknown_jobs().bundle("graphs/own.ron", &BundleSettings::new()).unwrap().bytes;
        refused(open(&bytes).unwrap().graph(), &["the bundle", "registered job `game's`"]);
        let given = Arc::new(Mutex::new(Vec::new()));
        let log = given.clone();
        let game = files.job("game's", move |args: Settings, _| {
            log.lock().unwrap().push(args);
            Ok(Idle)
        });
        game.load("graphs/own.ron").and_then(|_| game.open_bundle_bytes(bytes)?.graph()).unwrap();
        let given = given.lock().unwrap();
        assert!(given.len() == 2 && given[0] == given[1], "{given:?}");
    }
}

#[test]
fn any_changed_missing_or_added_byte_is_refused() {
    let (bytes, mut dice) = (bundle(SAMPLE_GRAPH, &BundleSettings::new()).bytes, fastrand::Rng::with_seed(1));
    // This loader has every clip already, and has to read them all the same.
    let loader = Loader::new();
    let load = |bytes: Vec<u8>| loader.open_bundle_bytes(bytes).and_then(|bundle| bundle.graph());
    let _kept = load(bytes.clone()).unwrap();
    for place in (0..400).chain((0..300).map(|_| dice.usize(..bytes.len()))) {
        let mut changed = bytes.clone();
        changed[place] ^= 1 << (place % 8);
        assert!(load(changed).is_err() && load(bytes[..place].to_vec()).is_err(), "at byte {place}");
    }
    refused(load([&bytes[..], &[0]].concat()), &["damaged", &format!("should have {}", bytes.len())]);
    refused(load([&bytes[..10], &bytes[11..]].concat()), &["line ends", "binary"]);
    refused(load(b"Graph()".to_vec()), &["not a bundle"]);
    let mut later = bytes;
    later[16] = 2;
    refused(load(later), &["version 2", "reads version 1"]);
}

#[test]
fn a_later_releases_part_is_passed_over_unless_it_is_needed() {
    let bytes = bundle(HERO, &BundleSettings::new()).bytes;
    let mut parts = split(&bytes);
    assert!(join(&parts) == bytes);
    parts.push(Part { kind: "cloth".into(), name: String::new(), is_needed: false, links: vec![0], bytes: vec![7; 9] });
    assert!(bits(&open(&join(&parts)).unwrap().graph().unwrap()) == bits(&GraphDef::load(HERO).unwrap()));
    parts.last_mut().unwrap().is_needed = true;
    refused(open(&join(&parts)), &["`cloth`", "later playgraph"]);
}

#[test]
fn a_matcher_takes_its_data_from_the_bundle() {
    let mut parts = split(&bundle("graphs/matching.ron", &BundleSettings::new()).bytes);
    // The last bytes say how firmly the feet stand in the last frames.
    let data = &mut parts.iter_mut().find(|part| part.kind == "matching").unwrap().bytes;
    let grips = Character::new(&GraphDef::load("graphs/matching.ron").unwrap())
        .report()
        .nodes()
        .find_map(|node| Some(node.matching.as_ref()?.frames));
    let first = data.len() - grips.unwrap();
    data[first..].fill(0);
    assert!(
        bits(&open(&join(&parts)).unwrap().graph().unwrap()) != bits(&GraphDef::load("graphs/matching.ron").unwrap())
    );
}

#[test]
fn a_bundle_is_held_to_the_loaders_limits() {
    let bytes = bundle(HERO, &BundleSettings::new()).bytes;
    type Lower = fn(&mut Limits);
    let lowered: [(Lower, _); 6] = [
        (|limits| limits.file_bytes = 1000, "file_bytes"),
        (|limits| limits.decoded_bytes = 100_000, "decoded_bytes"),
        (|limits| limits.text_bytes = 100, "text_bytes"),
        (|limits| limits.joints = 5, "joints"),
        (|limits| limits.nodes = 5, "nodes"),
        (|limits| limits.clip_seconds = 0.1, "clip_seconds"),
    ];
    for (lower, name) in lowered {
        let mut limits = Limits::default();
        lower(&mut limits);
        refused(
            Loader::new().limits(limits).open_bundle_bytes(bytes.clone()).and_then(|bundle| bundle.graph()),
            &[name],
        );
    }
}

#[test]
fn a_bundle_that_was_opened_in_the_background_goes_on_loading_clips() {
    let opening = Loader::new().in_background(|loader| loader.open_bundle("tests/samples/bundle-v1.playgraph"));
    assert_eq!(opening.wait().unwrap().clip("greet").unwrap().seconds(), 3.5);
}

#[test]
fn dropping_unused_clips_keeps_the_warnings_about_those_that_are_used() {
    let Some(take) = crate::common::shared("assets/bvh/cmu_01_01.bvh") else { return };
    let loader = with_text(&format!("Graph(rig: {:?}, root: Once('cmu_01_01'))", std::path::absolute(take).unwrap()));
    let warnings = loader.bundle("own.ron", &BundleSettings::new().unused_clips(false)).unwrap().warnings;
    assert!(warnings.iter().any(|warning| warning.message.contains("T-pose")), "{warnings:?}");
}
