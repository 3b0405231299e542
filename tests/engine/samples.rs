//! Files of each format's version 1 mean what they did. The samples are never edited.

use playgraph::glam::Vec3;
use playgraph::*;

use crate::common::probe::Probe;
use crate::common::{near, refused};

/// The value of `show` that picks the sample graph's state machine. Each lower one picks another kind of node.
const MACHINE: i32 = 14;

fn graph() -> GraphDef {
    GraphDef::load("tests/samples/graph-v1.ron").unwrap()
}

/// Each clip that shows, with its weight and time.
fn shown(character: &Character) -> Vec<(&str, [f32; 2])> {
    character.clip_weights().map(|clip| (clip.clip.name(), [clip.weight, clip.seconds as f32])).collect()
}

#[track_caller]
fn shows(character: &Character, want: &[(&str, [f32; 2])]) {
    let got = shown(character);
    assert!(got.iter().map(|clip| clip.0).eq(want.iter().map(|clip| clip.0)), "{got:?} is not {want:?}");
    got.iter().zip(want).for_each(|(got, want)| near(got.1, want.1, 1e-5));
}

#[test]
fn every_node_of_a_version_1_graph_shows_its_clips() {
    let quarter = [("idle", [0.75, 0.5]), ("talk", [0.25, 0.5])];
    let wanted: [&[_]; MACHINE as usize] = [
        &[("idle", [0.25, 0.5]), ("talk", [0.75, 0.5])],
        &quarter,
        &[("wave", [1.0, 1.0])],
        &[("aim", [1.0, 0.5])],
        &[("idle", [0.5, 0.5])],
        &quarter,
        &quarter,
        &quarter,
        &quarter,
        &[("idle", [1.0, 0.5]), ("talk", [0.5, 0.5]), ("flinch", [0.25, 0.5])],
        &[("talk", [1.0, 0.5])],
        &[("idle", [1.0, 0.1])],
        &[("left_wave", [1.0, 0.5])],
        &[("idle", [1.0, 0.5])],
    ];
    let def = graph();
    for (show, want) in wanted.into_iter().enumerate() {
        let mut character = Character::new(&def);
        character.set("show", show as i32).and_then(|()| character.step(0.5)).unwrap();
        shows(&character, want);
        match show {
            12 => assert!(character.at("hand.R").y > 1.4, "mirrored twice, it waves with its right hand"),
            13 => near(character.at("hand.L").to_array(), [0.2, 1.3, 0.3], 1e-3),
            _ => {}
        }
    }
}

#[test]
fn the_transitions_of_a_version_1_graph_are_taken() {
    let mut character = Character::new(&graph());
    character.set("show", MACHINE).and_then(|()| character.step(0.25)).unwrap();
    character.fire("go").and_then(|()| character.fire("soon")).and_then(|()| character.step(2.0)).unwrap();
    let entered = character.events().iter().filter(|event| event.kind().as_str() == "enter");
    let (names, seconds): (Vec<_>, Vec<_>) = entered.map(|event| (event.name(), event.seconds() as f32)).unzip();
    assert_eq!(names, ["b", "c", "a", "d"]);
    near(seconds, [0.0, 0.05, 1.35, 1.6], 1e-5);
    near([character.root_motion().translation.z], [2.5], 1e-3);
}

#[test]
fn a_version_1_pack_has_its_settings() {
    let pack = Loader::new().load_pack("tests/samples/pack-v1.ron").unwrap();
    assert!(pack.iter().map(|(name, _)| name).eq(["dash", "flinch", "hop", "jab", "lean", "left_wave", "walk"]));
    let [jab, walk] = ["jab", "walk"].map(|name| pack.get(name).unwrap());
    assert_eq!((jab.weight(), jab.meta("means")), (0.5, Some("attack")));
    assert!(jab.has_root_motion() && !walk.has_root_motion());
    let mut hopper = Character::looping(pack.get("hop").unwrap());
    let heights = [0.25, 0.5].map(|dt| hopper.step(dt).map(|()| hopper.at("hips").y).unwrap());
    near([heights[1] - heights[0]], [0.1], 1e-4);
    let grip = |clip| {
        let mut character = Character::looping(clip);
        character.step(0.3).unwrap();
        character.float(pack.rig().channel("grip").unwrap())
    };
    near([jab.seconds() as f32, grip(jab), grip(walk)], [0.4, 0.75, 0.25], 1e-4);
}

#[test]
fn a_version_1_avatar_file_corrects_the_mapping() {
    let (path, model) = ("tests/samples/avatar-v1.ron", Model::load("assets/mannequin.glb").unwrap());
    let avatar = Avatar::new(Loader::new().load_avatar(&model, path).unwrap().rig()).unwrap();
    assert_eq!([Part::LeftHand, Part::Neck].map(|part| avatar.joint(part)), [model.rig().joint("hand.L").ok(), None]);
    assert!(format!("{:?}", avatar.range(Part::LeftLowerArm)).contains("1.5707964"));

    let newer = std::fs::read_to_string(path).unwrap().replace("version: 1", "version: 2, wings: true");
    let result = Loader::new().files(move |_| Ok(newer.clone().into())).load_avatar(&model, path);
    assert_eq!(result.as_ref().unwrap_err().kind(), ErrorKind::Invalid);
    refused(result, &["avatar-v1.ron:3:", "version 2"]);
}

#[test]
fn every_input_of_a_version_1_recording_is_given() {
    let recording = Loader::new().load_recording("tests/samples/recording-v1.json", &graph()).unwrap();
    let wanted: [&[_]; 5] = [
        &[("idle", [0.25, 0.25]), ("talk", [0.75, 0.25])],
        &[("idle", [0.4, 0.75]), ("talk", [0.6, 1.0])],
        &[("jab", [1.0, 0.125])],
        &[("idle", [1.0, 0.25]), ("wave", [0.25, 1.0])],
        &[("idle", [1.0, 0.75])],
    ];
    let mut replay = recording.replay();
    for want in wanted {
        assert!(replay.step().unwrap());
        shows(replay.character(), want);
    }
    let character = replay.character();
    assert_eq!((character.seed(), character.get("slow"), character.get("at")), (7, Ok(0.75f32), Ok([0.0, 1.0, 0.5])));
}

/// What the sample maps were baked from, with a clip `rise` that lifts the joint by 2 and turns `bulge` on in a second.
fn triangle() -> MeshSet {
    let rig = Rig::new(vec![RawJoint::new("base", None, Transform::IDENTITY)], vec![RawChannel::curve("bulge", 0.0)])
        .unwrap();
    let mut raw = RawMesh::default();
    (raw.positions, raw.triangles) = (vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![0, 1, 2]);
    raw.joints = vec![rig.joint("base").unwrap()];
    raw.morphs = vec![RawMorph::new(rig.channel("bulge").unwrap(), vec![Vec3::Z, Vec3::ZERO, Vec3::ZERO])];
    MeshSet::new(&[Mesh::new(&rig, raw).unwrap()], SkinSettings::new())
}

#[test]
fn version_1_baked_maps_play() {
    for (name, kind) in [("vertices", MapKind::Vertices), ("joints", MapKind::Joints)] {
        let map = BakedMap::load(format!("tests/samples/{name}-v1.ktx2")).unwrap();
        let rise = map.clip("rise").unwrap();
        assert!(map.kind() == kind && rise.frames == 5 && map.layout().layers > 1);
        let positions = map.positions(&triangle(), rise.once(0.625)).unwrap();
        near(positions[0].to_array(), [0.0, 1.25, 0.625], 1e-3);
        near(positions[2].to_array(), [0.0, 2.25, 0.0], 1e-3);
    }
}

#[test]
fn a_version_1_timeline_has_its_cues_marks_and_curves() {
    let timeline = Loader::new().load_timeline("tests/samples/timeline-v1.ron").unwrap();
    let mut player = timeline.player().unwrap();
    player.step(3.0).unwrap();
    let line = player.events().find(|(_, event)| event.name() == "line").unwrap();
    assert_eq!((timeline.seconds(), line.0, line.1.data().text("id")), (5.0, "hero", Some("hello")));
    let (hero, (position, yaw)) = (player.character("hero").unwrap(), player.place("hero").unwrap());
    near([position.x, position.z, yaw.to_degrees()].map(|number| number as f32), [1.0, -3.0, 90.0], 1e-4);
    assert!(hero.in_window("talking"));
    // Two seconds into the cue, at half speed from half a second.
    let wave = GraphDef::load("graphs/hero.ron").unwrap().clips().get("wave").unwrap().clone();
    near(
        hero.at("hand.R").to_array(),
        wave.joint_matrix_at(wave.rig().joint("hand.R").unwrap(), 1.5).translation().to_array(),
        1e-4,
    );
    near(player.character("camera").unwrap().floats(), [1.75], 1e-4);
}
