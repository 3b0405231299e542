//! A bundle that has been damaged and given good checksums again is refused, or plays.

use playgraph::*;

use crate::common::bundle::{Part, join, number, split};
use crate::common::{refused, vrm};
use crate::dice::{Dice, Rng, campaign};
use crate::{graphs, harness, mutate, samples};

fn damage(dice: &mut Rng, parts: &mut Vec<Part>) {
    // Most parts are clips, and the others deserve as much.
    let kind = dice.pick(&["rig", "clip", "clip", "matching", "graph", "meshes"]);
    let places = Vec::from_iter((0..parts.len()).filter(|&place| parts[place].kind == kind));
    let (place, other) = (dice.choice(places).unwrap_or(0), parts[dice.usize(..parts.len())].clone());
    let Part { kind, name, links, bytes, .. } = &mut parts[place];
    // Counts and indices lie near the ends of a part, and numbers between.
    let near = dice.usize(..bytes.len().clamp(1, 400));
    let at = dice.pick(&[near, bytes.len().saturating_sub(near + 1), dice.clone().usize(..bytes.len().max(1))]);
    let end = bytes.len().min(at + 1);
    match dice.u8(..20) {
        0 => *bytes = other.bytes,
        1 => (*kind, *name) = (other.kind, other.name),
        2 => links.iter_mut().chain([&mut 0]).take(1).for_each(|link| *link = dice.u64(..30)),
        3 => drop(parts.remove(place)),
        4..8 => mutate::bytes(dice, bytes),
        8..10 => drop(bytes.splice(at..end, number(dice.odd() as u64))),
        10..13 => bytes.iter_mut().skip(at).zip((dice.odd() as f32).to_le_bytes()).for_each(|(own, new)| *own = new),
        13..16 => bytes[at..end].fill(dice.u8(..6)),
        _ => bytes[at..end].iter_mut().for_each(|byte| *byte ^= 1 << dice.u8(..8)),
    }
}

/// Its numbers are bounded one by one, and not in their products, so its poses need not be finite.
fn play(bytes: Vec<u8>) -> Result<()> {
    drop(samples::loader(&[("bundle", &bytes)]).limits(harness::limits()).export("bundle"));
    let def = Loader::new().keep_models().limits(harness::limits()).open_bundle_bytes(bytes)?.graph()?;
    let mut characters = Vec::from_iter(def.clips().iter().map(|(_, clip)| Character::looping(clip)));
    characters.push(Character::new(&def));
    let meshes = MeshSet::new(def.model().unwrap().meshes(), SkinSettings::new());
    for character in &mut characters {
        for (step, dt) in [0.0, 0.11, 0.2, 0.07, 0.3, 2.5].into_iter().enumerate() {
            drop((character.set("at", [step as f32 - 2.0, 1.0, 1.0]), character.set("p", step == 2)));
            drop((character.play("gesture", "wave"), (step == 3).then(|| character.fire("go"))));
            character.step(dt).unwrap();
        }
    }
    let (last, mut state) = (characters.last().unwrap(), Vec::new());
    drop((
        last.report().to_string(),
        last.save_state(StateForm::Full, &mut state),
        Character::new(&def).load_state(&state),
    ));
    for mesh in meshes.meshes() {
        let [mut positions, mut normals] = [(); 2].map(|()| vec![glam::Vec3::ZERO; mesh.positions().len()]);
        let out = SkinnedVertices::new(&mut positions).normals(&mut normals);
        Skinner::new(mesh, SkinSettings::new()).skin(last.joint_matrices(), last.floats(), out).unwrap();
    }
    Ok(())
}

#[test]
fn damaged_bundles_with_good_checksums_play_or_are_refused() {
    let text = br#"Graph(rig: "avatar", root: Job(kind: "vrm", args: (wind: (3, 0, 0)), inputs: [Rest]))"#;
    let avatar = samples::loader(&[("avatar", &vrm::version_1().glb()), ("graph.ron", text)]);
    let avatar = avatar.bundle("graph.ron", &BundleSettings::new()).unwrap().bytes;
    let bundles = [&std::fs::read("tests/samples/bundle-v1.playgraph").unwrap(), &avatar].map(|bytes| split(bytes));
    campaign("bundles", 2000, |dice| {
        let mut parts = bundles[usize::from(dice.one_in(5))].clone();
        (0..dice.pick(&[1, 1, 2])).for_each(|_| damage(dice, &mut parts));
        play(join(&parts)).is_ok()
    });
}

#[test]
fn random_graphs_play_from_their_bundles_with_the_same_bits_and_survive_damage() {
    campaign("bundled graphs", 400, |dice| {
        let loader = samples::loader(&[("graph.ron", graphs::graph(dice).as_bytes())]).limits(harness::limits());
        let Ok(source) = loader.load("graph.ron") else { return false };
        let bytes = loader.bundle("graph.ron", &BundleSettings::new().unused_clips(dice.bool())).unwrap().bytes;
        let read = loader.open_bundle_bytes(bytes.clone()).unwrap().graph().unwrap();
        let [got, want] = [&read, &source].map(|def| harness::play(Character::new(def)));
        assert_eq!((got.pose_hash(), got.checksum()), (want.pose_hash(), want.checksum()));
        for mut parts in vec![split(&bytes); 5] {
            damage(dice, &mut parts);
            drop(play(join(&parts)));
        }
        true
    });
}

#[test]
fn nodes_that_lie_too_deep_are_refused() {
    let bytes = samples::loader(&[("graph.ron", samples::GRAPH.as_bytes())])
        .bundle("graph.ron", &BundleSettings::new())
        .unwrap()
        .bytes;
    let mut parts = split(&bytes);
    // No jobs, parameters, goals, masks or subgraphs, and then one wrapper inside another.
    parts.iter_mut().find(|part| part.kind == "graph").unwrap().bytes = [vec![0; 5], vec![19; 1_000_000]].concat();
    refused(play(join(&parts)), &["too deep"]);
}

#[test]
fn a_gaze_with_no_range_is_refused() {
    let avatar =
        samples::loader(&[("avatar", &vrm::version_1().glb()), ("graph.ron", br#"Graph(rig: "avatar", root: Rest)"#)]);
    let mut parts = split(&avatar.bundle("graph.ron", &BundleSettings::new()).unwrap().bytes);
    // Nothing else in its rig is 90.
    let place = parts[0].bytes.windows(4).position(|bytes| bytes == 90_f32.to_le_bytes()).unwrap();
    parts[0].bytes[place..][..4].fill(0);
    refused(play(join(&parts)), &["`rig`", "VRM"]);
}
