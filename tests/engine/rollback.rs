//! Restoring a snapshot after characters have come, gone or been reloaded.

use playgraph::*;

use crate::common::near;
use crate::common::probe::{Probe, try_def};

/// A version of one graph, which shows in how fast its clip plays.
fn at_speed(speed: u32) -> GraphDef {
    try_def(&format!("root: Speed(by: {speed}, input: Loop('b'))")).unwrap()
}

type Change = fn(&mut Graph, &GraphDef);

/// Each leaves the graph with other ids than its snapshot has, and keeps the second character.
const CHANGES: [Change; 3] = [
    |graph, def| _ = graph.spawn(def),
    |graph, _| _ = graph.remove(graph.ids().collect::<Vec<_>>()[0]),
    |graph, def| {
        graph.remove(graph.ids().collect::<Vec<_>>()[2]);
        graph.spawn(def);
    },
];

#[test]
fn every_restored_character_asks_for_its_matrices_to_be_uploaded() {
    for change in CHANGES {
        let (def, mut graph) = (at_speed(1), Graph::new());
        (0..3).for_each(|_| _ = graph.spawn(&def));
        graph.step(0.25).unwrap();
        graph.characters_mut().iter_mut().for_each(|character| character.set_pose_rate(PoseRate::Never).unwrap());
        graph.step(0.25).unwrap();
        assert!(!graph.characters().iter().any(Character::matrices_changed));
        let saved = graph.snapshot();
        graph.characters_mut().iter_mut().for_each(|character| character.pose().unwrap());
        change(&mut graph, &def);
        graph.restore(&saved);
        let shown: Vec<_> = graph.characters().iter().map(|one| (one.time("b"), one.matrices_changed())).collect();
        assert_eq!(shown, [(0.25, true); 3]);
    }
}

#[test]
fn a_recording_goes_on_through_a_restore_that_undoes_spawns_removals_and_a_reload() {
    for (change, reloads) in CHANGES.into_iter().flat_map(|change| [(change, false), (change, true)]) {
        let (def, mut graph) = (at_speed(1), Graph::new());
        let recorded = [0; 3].map(|_| graph.spawn(&def))[1];
        graph[recorded].start_recording();
        graph.step(0.25).unwrap();
        let saved = graph.snapshot();
        change(&mut graph, &def);
        graph.step(0.5).unwrap();
        if reloads {
            graph.reload(&def, &at_speed(2));
        }
        graph.restore(&saved);
        graph.step(0.125).unwrap();

        let recording = graph[recorded].stop_recording().expect("it is still being recorded");
        let mut replay = recording.replay();
        let times: Vec<_> =
            std::iter::from_fn(|| replay.step().unwrap().then(|| replay.character().time("b"))).collect();
        near(times, [0.25, 0.75, if reloads { 0.5 } else { 0.375 }], 1e-4);
    }
}

#[test]
fn a_restore_leaves_nobody_on_a_graph_that_has_been_reloaded_since() {
    for change in CHANGES {
        let (versions, other) = ([1, 2, 4].map(at_speed), at_speed(1));
        let mut scheduler = Scheduler::new();
        let graph = scheduler.add(Graph::new());
        let ids = [&versions[0], &versions[0], &versions[0], &other].map(|def| scheduler[graph].spawn(def));
        scheduler.update(0.5).unwrap();
        let saved = scheduler[graph].snapshot();
        // A character that is removed here misses both reloads, and the restore brings it back.
        change(&mut scheduler[graph], &versions[0]);
        scheduler[graph].reload(&versions[0], &versions[1]);
        scheduler.reload(&versions[1], &versions[2]);
        for _ in 0..2 {
            scheduler[graph].restore(&saved);
            assert_eq!(ids.map(|id| scheduler[graph][id].is_from(&versions[2])), [true, true, true, false]);
            scheduler.update(0.25).unwrap();
            near(ids.map(|id| scheduler[graph][id].time("b")), [1.5, 1.5, 1.5, 0.75], 1e-4);
        }
    }
}

#[test]
fn a_file_that_is_changed_and_changed_back_leaves_a_restored_character_on_the_last_version() {
    let ([first, second], mut graph) = ([1, 2].map(at_speed), Graph::new());
    let id = graph.spawn(&first);
    let before = graph.snapshot();
    graph.reload(&first, &second);
    let between = graph.snapshot();
    graph.reload(&second, &first);
    for saved in [&before, &between] {
        graph.restore(saved);
        assert!(graph[id].is_from(&first));
    }
    graph.reload(&first, &second);
    for saved in [&before, &between] {
        graph.restore(saved);
        assert!(graph[id].is_from(&second));
    }
}

#[test]
fn a_characters_restore_undoes_its_own_reload_but_not_its_graphs() {
    for (is_by_graph, time) in [(false, 0.75), (true, 1.0)] {
        let ([old, new], mut graph) = ([1, 2].map(at_speed), Graph::new());
        let id = graph.spawn(&old);
        graph.step(0.5).unwrap();
        let (own, whole) = (graph[id].snapshot(), graph.snapshot());
        for restores_whole in [false, true] {
            if is_by_graph {
                graph.reload(&old, &new);
            } else {
                graph[id].reload(&new);
            }
            graph.step(0.3).unwrap();
            if restores_whole {
                graph.restore(&whole);
            } else {
                graph[id].restore(&own);
            }
            assert_eq!([graph[id].is_from(&old), graph[id].is_from(&new)], [!is_by_graph, is_by_graph]);
            graph.step(0.25).unwrap();
            near([graph[id].time("b")], [time], 1e-4);
        }
    }
}
