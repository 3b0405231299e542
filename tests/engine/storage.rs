//! However a clip is stored, it stays within its tolerance, and takes no more room than it should.

use playgraph::glam::{Quat, Vec3};
use playgraph::*;

use crate::common::probe::turn;
use crate::common::{near, shared};

const STORAGES: [Storage; 2] = [Storage::Fast, Storage::Compact];

/// Samples linear and stepped keys with glam, apart from the engine.
fn reference(rig: &Rig, clip: &RawClip, seconds: f32) -> Vec<glam::DMat4> {
    let mut locals: Vec<Transform> = rig.joints().map(|joint| rig.raw_joint(joint).rest).collect();
    for track in &clip.tracks {
        let next = track.times.partition_point(|&time| time <= seconds);
        let (from, to) = (next.saturating_sub(1), next.min(track.times.len() - 1));
        let holds = from == to || track.interpolation == Interpolation::Step;
        let t = if holds { 0.0 } else { (seconds - track.times[from]) / (track.times[to] - track.times[from]) };
        let vector = || Vec3::from_slice(&track.values[3 * from..]).lerp(Vec3::from_slice(&track.values[3 * to..]), t);
        let rotation = |key: usize| Quat::from_slice(&track.values[4 * key..]).as_dquat().normalize();
        match track.target {
            Target::Translation(joint) => locals[joint].translation = vector(),
            Target::Scale(joint) => locals[joint].scale = vector(),
            Target::Rotation(joint) => locals[joint].rotation = rotation(from).slerp(rotation(to), t.into()).as_quat(),
            _ => {}
        }
    }
    let mut models: Vec<glam::DMat4> = Vec::new();
    for (joint, local) in rig.joints().zip(locals) {
        let local =
            glam::Mat4::from_scale_rotation_translation(local.scale, local.rotation, local.translation).as_dmat4();
        models.push(rig.parent(joint).map_or(local, |parent| models[parent.index()] * local));
    }
    models
}

fn posed(character: &mut Character, seconds: f32) -> &Character {
    character.seek(character.root(), f64::from(seconds)).and_then(|()| character.step(0.0)).unwrap();
    character
}

fn playing(clip: &Clip) -> Character {
    Character::new(&GraphDef::builder(clip.rig()).build(NodeDef::once(clip)).unwrap())
}

/// Checks so many moments, for a rig that is no larger than a person. Returns the clip's bytes.
#[track_caller]
fn stays_within(metres: f32, (rig, raw): (&Rig, &RawClip), storage: Storage, moments: usize) -> usize {
    let clip = Clip::new(rig, raw, &ClipSettings::new().tolerance(metres).storage(storage)).unwrap();
    let (mut character, mut most) = (playing(&clip), 0.0_f64);
    for seconds in (0..moments).map(|part| raw.seconds() as f32 * (part as f32 + 0.3) / moments as f32) {
        for (got, want) in posed(&mut character, seconds).joint_matrices().iter().zip(reference(rig, raw, seconds)) {
            for point in Vec3::AXES.map(|axis| axis * 0.03) {
                most =
                    most.max(got.transform_point(point).as_dvec3().distance(want.transform_point3(point.as_dvec3())));
            }
        }
    }
    let (name, reported) = (&raw.name, clip.packing_error());
    assert!(
        most < metres.into() && most < f64::from(reported) + 5e-6,
        "{name} is off by {most} in {storage:?}, and reports {reported}"
    );
    clip.bytes()
}

#[test]
fn real_clips_stay_within_their_tolerance() {
    let ual = shared("assets/humanoids/ual/AnimationLibrary_Godot_Standard.gltf");
    for model in ual.into_iter().chain(["assets/mannequin.glb".into()]).map(|path| Model::load(path).unwrap()) {
        for (raw, storage) in model.raw_clips().iter().flat_map(|raw| STORAGES.map(|storage| (raw, storage))) {
            for (metres, moments) in [(1e-4, 211), (1e-3, 53), (1e-2, 23)] {
                stays_within(metres, (model.rig(), raw), storage, moments);
            }
        }
    }
}

#[test]
fn a_capture_stays_within_its_tolerance_between_all_its_frames() {
    let Some(path) = shared("assets/bvh/cmu_01_01.bvh") else { return };
    let model = Model::load(path).unwrap().scaled(0.056444).unwrap();
    let [fast, compact] =
        STORAGES.map(|storage| stays_within(2e-4, (model.rig(), &model.raw_clips()[0]), storage, 12_007));
    assert!(2 * compact < fast && compact < 265_167, "{compact} and {fast}");
}

/// Limbs of eight joints, of which only some move, so that they straddle the groups that are decoded together.
fn creature(joints: usize, frames: usize, odd_frame: Option<usize>) -> (Rig, RawClip) {
    let rest = Transform::new([0.05, 0.24, 0.0], turn(Vec3::Z, 5.0), Vec3::ONE);
    let all = (0..joints).map(|joint| RawJoint::new(format!("j{joint}"), (joint % 8 > 0).then(|| joint - 1), rest));
    let mut dice = fastrand::Rng::with_seed(9);
    let track = |joint: usize| {
        let (pace, noise) = (0.02 + 0.003 * (joint % 17) as f32, &mut || (dice.f32() - 0.5) * 0.002);
        let key = |frame: usize| {
            let sway = Vec3::new((frame as f32 * pace).sin(), noise(), 0.3 * (frame as f32 * pace * 1.7).cos());
            // The first joint spins round and round.
            let angles = if joint == 0 { Vec3::Y * frame as f32 * 0.07 } else { sway * 0.5 };
            let angles = if Some(frame) == odd_frame { Vec3::new(1.0, -1.5, 1.0) } else { angles };
            (frame as f32 / 60.0, Quat::from_scaled_axis(angles).to_array())
        };
        RawTrack::linear(Target::Rotation(joint), (0..frames).map(key))
    };
    let mut tracks = Vec::from_iter((0..joints).filter(|joint| joint % 11 < 7).map(track));
    let bob = (0..frames)
        .map(|frame| (frame as f32 / 60.0, [0.05, 0.24 + 0.1 * (frame as f32 * 0.1).sin(), frame as f32 * 0.001]));
    tracks.push(RawTrack::linear(Target::Translation(8), bob));
    (Rig::new(all.collect(), Vec::new()).unwrap(), RawClip::new("creature", tracks))
}

#[test]
fn a_large_rig_that_moves_in_part_and_spins_stays_within_its_tolerance() {
    for (frames, storage) in [5, 17, 34, 300].into_iter().flat_map(|frames| STORAGES.map(|storage| (frames, storage))) {
        let (rig, raw) = creature(131, frames, None);
        stays_within(2e-4, (&rig, &raw), storage, 997);
    }
}

#[test]
fn one_odd_frame_adds_little_and_is_kept() {
    for (storage, odd_frame) in STORAGES.into_iter().flat_map(|storage| [(storage, 0), (storage, 700)]) {
        let [plain, odd] = [None, Some(odd_frame)].map(|odd| {
            let (rig, raw) = creature(24, 2000, odd);
            stays_within(2e-4, (&rig, &raw), storage, 6007)
        });
        assert!(odd * 100 < plain * 112, "{odd} bytes against {plain} in {storage:?}");
    }
}

#[test]
fn a_joint_that_only_sways_takes_a_byte_for_each_number_that_changes() {
    let rig = Rig::new(vec![RawJoint::new("x", None, Transform::IDENTITY)], Vec::new()).unwrap();
    let sway = (0..=1000).map(|key| (key as f32 / 30.0, turn(Vec3::Y, (key as f32 * 0.3).sin()).to_array()));
    let bytes = stays_within(
        1e-3,
        (&rig, &RawClip::new("sway", vec![RawTrack::linear(Target::Rotation(0), sway)])),
        Storage::Fast,
        101,
    );
    assert!(bytes < 1001 * 2 + 1000, "{bytes}");
}

#[test]
fn a_compact_face_keeps_its_floats_within_the_tolerance_and_logic_reads_them() {
    let rig =
        Rig::new(Vec::new(), (0..21).map(|index| RawChannel::curve(format!("c{index}"), 0.25)).collect()).unwrap();
    let value = |channel: usize, seconds: f32| 0.5 + 0.5 * (seconds * (1.0 + channel as f32 * 0.1)).sin();
    let keys = |channel| (0..600).map(move |frame| (frame as f32 / 60.0, [value(channel, frame as f32 / 60.0)]));
    let raw =
        RawClip::new("face", (0..21).map(|channel| RawTrack::linear(Target::Float(channel), keys(channel))).collect());
    let [fast, compact] = STORAGES.map(|storage| Clip::new(&rig, &raw, &ClipSettings::new().storage(storage)).unwrap());
    assert!(compact.bytes() * 4 < fast.bytes(), "{} and {}", compact.bytes(), fast.bytes());
    let def = GraphDef::builder(&rig).follow("read", "curve(c17)", 0.0).build(NodeDef::once(&compact)).unwrap();
    let mut character = Character::new(&def);
    for seconds in (0..600).step_by(7).map(|frame| frame as f32 / 60.0) {
        near(
            posed(&mut character, seconds).floats(),
            Vec::from_iter((0..21).map(|channel| value(channel, seconds))),
            1e-4,
        );
        character.step(0.0).unwrap();
        near([character.get::<f32>("read").unwrap()], [value(17, seconds)], 1e-4);
    }
}

#[test]
fn joints_that_are_asked_for_alone_have_the_bits_of_the_whole_pose() {
    let (rig, raw) = creature(131, 100, None);
    let clip = Clip::new(&rig, &raw, &ClipSettings::new().storage(Storage::Compact)).unwrap();
    for joint in rig.joints().step_by(5) {
        let (mut whole, mut part) = (playing(&clip), playing(&clip));
        part.set_output(&Output::exposed(&rig, [joint]).unwrap()).unwrap();
        assert_eq!(posed(&mut part, 0.77).joint_matrix(joint), posed(&mut whole, 0.77).joint_matrix(joint));
    }
}
