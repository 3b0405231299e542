//! Outputs, levels of detail, budgets, sliced work, background loads and the profiler.

use std::time::Duration;

use playgraph::*;

use crate::common::probe::{Probe, character, try_def};
use crate::common::{near, refused};
use crate::scheduling::steer;

#[test]
fn outputs_switch_both_ways_and_change_no_bit_of_what_they_keep() {
    let def = GraphDef::load("graphs/hero.ron").unwrap();
    let rig = def.rig();
    let [hand, finger, toe] = ["hand.L", "fingers.L", "toe.R"].map(|name| rig.joint(name).unwrap());
    let outputs =
        [Output::exposed(rig, [hand]).unwrap(), Output::NONE, Output::rigid_below(rig, [hand]).unwrap(), Output::ALL];
    let (mut full, mut thin) = (Character::new(&def), Character::new(&def));
    for frame in 0..800 {
        let (kind, before) = (frame / 7 % 4, thin.clone());
        thin.set_output(&outputs[kind]).unwrap();
        let [want, got] =
            [&mut full, &mut thin].map(|hero| (steer(hero, 4, frame), hero.run(1, 0.02), hero.root_motion()));
        assert_eq!(got, want);
        assert_eq!(thin.joint_matrix(hand), [&full, &before, &full, &full][kind].joint_matrix(hand));
        assert_eq!(thin.joint_matrix(toe), [&before, &before, &full, &full][kind].joint_matrix(toe));
        if kind == 2 {
            near(
                thin.joint_matrix(finger).to_cols_array(),
                (full.joint_matrix(hand) * rig.raw_joint(finger).rest.into()).to_cols_array(),
                1e-6,
            );
        }
    }
    refused(character("root: Rest").set_output(&outputs[0]), &["another rig"]);
}

#[test]
fn interpolation_glides_between_poses() {
    let mut character = character("root: Loop('b')");
    character.set_pose_rate(PoseRate::Every(4)).unwrap();
    character.set_interpolation(true);
    let shown = [(); 12].map(|()| (character.run(1, 0.1), character.time("b")).1);
    near(shown, [0.1, 0.1, 0.1, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9], 1e-5);
}

#[test]
fn a_policy_does_not_flicker_on_a_boundary() {
    let levels = |first, second| [(first, PoseRate::Every(2), Output::ALL), (second, PoseRate::Every(4), Output::ALL)];
    let (policy, mut character) = (LodPolicy::by_distance(0.1, levels(10.0, 20.0)).unwrap(), character("root: Rest"));
    let seen =
        [10.5, 11.5, 9.5, 10.5, 8.5, 50.0, 0.0].map(|distance| policy.apply(&mut character, Some(distance)).unwrap());
    assert_eq!(seen, [0, 1, 1, 1, 0, 2, 0]);
    LodPolicy::by_screen_size(0.1, levels(100.0, 20.0)).unwrap().apply(&mut character, Some(50.0)).unwrap();
    assert_eq!(character.pose_rate(), PoseRate::Every(2));
    refused(LodPolicy::by_distance(0.1, levels(20.0, 10.0)), &["rising"]);
}

#[test]
fn a_culled_character_comes_back_with_the_pose_of_one_that_never_was() {
    let (def, mut graph) = (try_def("root: Loop('a')").unwrap(), Graph::new());
    let ([seen, culled], policy) = (
        [(); 2].map(|()| graph.spawn(&def)),
        LodPolicy::by_distance(0.0, [(1.0, PoseRate::Every(4), Output::ALL)]).unwrap(),
    );
    for frame in 0..55 {
        policy.apply(&mut graph[culled], Some(5.0).filter(|_| !(4..54).contains(&frame))).unwrap();
        graph.step(0.05).unwrap();
        assert!(!(4..54).contains(&frame) || !graph[culled].was_posed());
    }
    near([graph[culled].time("a")], [0.75], 1e-5);
    assert_eq!(graph[culled].pose_hash(), graph[seen].pose_hash());
}

#[test]
fn a_follower_shows_its_leaders_pose_and_keeps_its_own_events() {
    let mut graph = Graph::new();
    let [leader, follower] = ["root: Loop('a')", "root: Once('c')"].map(|fields| graph.insert(character(fields)));
    graph.set_leader(follower, Some(leader)).unwrap();
    refused(graph.set_leader(leader, Some(follower)), &["itself"]);
    graph.step(0.75).unwrap();
    graph.shown(follower).unwrap().weighs(&[("a", 1.0)]);
    assert_eq!((graph[follower].was_posed(), graph[follower].events()[0].name()), (false, "c"));
    graph.remove(leader).unwrap();
    graph.step(0.0).unwrap();
    graph.shown(follower).unwrap().weighs(&[("c", 1.0)]);
}

#[test]
fn a_budget_lowers_the_least_important_first_and_starves_none() {
    let (def, mut scheduler) = (try_def("root: Loop('a')").unwrap(), Scheduler::new());
    let crowd = scheduler.add(Graph::new());
    for importance in [0.0, 1.0, f32::INFINITY] {
        let id = scheduler[crowd].spawn(&def);
        scheduler[crowd][id].set_importance(importance).unwrap();
    }
    let mut poses = |budget, frames| {
        scheduler.set_budget(Some(budget));
        (0..frames).fold([0; 3], |poses, _| {
            scheduler.update(0.01).unwrap();
            [0, 1, 2].map(|index| poses[index] + u32::from(scheduler[crowd].characters()[index].was_posed()))
        })
    };
    // No frame meets the first budget, and every frame the second, so the machine's speed does not matter.
    let (none, ample) = (Duration::ZERO, Duration::from_secs(3600));
    let early = poses(none, 16);
    assert!(early[0] < 10 && early[1] == 16, "{early:?}");
    poses(none, 40);
    assert_eq!(poses(none, 80), [10, 10, 80]);
    poses(ample, 120);
    assert_eq!(poses(ample, 80), [80; 3]);
}

#[test]
fn a_sliced_crowd_and_hierarchy_appear_only_when_whole() {
    let def = GraphDef::load("graphs/two_clips.ron").unwrap();
    let mut spawner = CrowdSpawner::new(Graph::new(), &def, 4);
    let slices = [(); 5].map(|()| {
        (spawner.work(Duration::ZERO, |index, one| one.set("run", index as f32).unwrap()), spawner.progress())
    });
    assert_eq!(
        slices.each_ref().map(|(graph, done)| (graph.is_some(), *done)),
        [(false, 0.25), (false, 0.5), (false, 0.75), (true, 1.0), (false, 1.0)]
    );
    assert_eq!(slices[3].0.as_ref().unwrap().characters()[2].get::<f32>("run").unwrap(), 2.0);

    let joints = [("hand", Some(2), 0.0), ("body", None, 1.0), ("arm", Some(1), 1.0)];
    let rig = Rig::new(
        joints.map(|(name, parent, x)| RawJoint::new(name, parent, Transform::from_translation([x, 0.0, 0.0]))).into(),
        vec![],
    )
    .unwrap();
    let mut export = HierarchyExport::<String>::new(&rig);
    let path = |joint: ExportedJoint<String>| {
        format!("{}/{}{}", joint.parent.map_or("", |path| path), joint.name, joint.rest.map_or("", |_| "*"))
    };
    assert_eq!(
        [(); 3].map(|()| export.work(Duration::ZERO, path).map(|paths| paths.join(" "))),
        [None, None, Some("/body*/arm*/hand /body* /body*/arm*".into())]
    );
}

#[test]
fn a_background_load_reports_progress_and_can_be_cancelled() {
    let mut loading = Loader::new().in_background(|loader| loader.load("graphs/talker.ron"));
    let def =
        std::iter::repeat_with(|| (std::thread::yield_now(), loading.poll()).1).flatten().next().unwrap().unwrap();
    assert_eq!((def.clips().iter().len(), loading.progress()), (20, (22, 22)));

    let (open_gate, gate) = std::sync::mpsc::channel::<()>();
    let (tell, told) = std::sync::mpsc::channel();
    let loading = Loader::new().in_background(move |loader| {
        gate.recv().unwrap();
        loader.load_model("assets/mannequin.glb").inspect_err(|error| tell.send(error.kind()).unwrap())
    });
    loading.cancel();
    open_gate.send(()).unwrap();
    assert_eq!([loading.wait().unwrap_err().kind(), told.recv().unwrap()], [ErrorKind::Cancelled; 2]);
}

#[test]
fn a_profile_accounts_for_every_frame_character_and_kind_of_work() {
    let (def, mut scheduler) = (GraphDef::load("graphs/hero.ron").unwrap(), Scheduler::new());
    let crowd = scheduler.add(Graph::new());
    (0..400).for_each(|_| _ = scheduler[crowd].spawn(&def));
    scheduler.update(0.01).unwrap();
    scheduler.start_profile();
    scheduler.update(0.01).and_then(|()| scheduler.advance(0.01)).and_then(|()| scheduler.pose()).unwrap();
    let (profile, mut trace) = (scheduler.stop_profile(), Vec::new());
    assert_eq!((profile.frames().frames, profile.workers().iter().map(|worker| worker.characters).sum()), (2, 1200));
    for kind in ["machine logic", "blend logic", "clip sampling", "local to model"] {
        assert!(profile.work().iter().any(|(name, _)| *name == kind), "{profile}");
    }
    profile.write_trace(&mut trace).unwrap();
    let trace: Vec<serde_json::Value> = serde_json::from_slice(&trace).unwrap();
    assert_eq!(trace.iter().filter_map(|event| event["args"]["characters"].as_u64()).sum::<u64>(), 1200);

    let stats = FrameStats::of((1..=100).rev().map(Duration::from_millis));
    near(
        [stats.mean_ms, stats.median_ms, stats.p95_ms, stats.p99_ms, stats.max_ms, stats.stddev_ms].map(|ms| ms as f32),
        [50.5, 50.0, 95.0, 99.0, 100.0, 28.866],
        1e-3,
    );
}

#[test]
fn each_joint_exposed_alone_under_a_mirror_has_the_bits_of_the_full_pose() {
    let text = r#"Graph(rig: "mannequin.glb", params: { "flip": Bool(false) },
        root: Mirror(by: "flip", fade: 0.4, input: Loop("kick")))"#;
    let def = Loader::new().load_str(text, "assets/test.ron").unwrap();
    for joint in def.rig().joints() {
        let [mut full, mut thin] = [0, 1].map(|_| Character::new(&def));
        thin.set_output(&Output::exposed(def.rig(), [joint]).unwrap()).unwrap();
        // Plain, partly mirrored, and mirrored. The thin one goes first, so that it cannot find the other's pose.
        for flip in [false, true, true] {
            for character in [&mut thin, &mut full] {
                character.set("flip", flip).and_then(|()| character.step(0.25)).unwrap();
            }
            assert_eq!(thin.joint_matrix(joint), full.joint_matrix(joint), "{}", def.rig().joint_name(joint));
        }
    }
}
