//! Graphs, the scheduler, threads, SIMD levels and pose rates.

use std::sync::Arc;

use playgraph::*;

use crate::common::probe::{Probe, try_def};
use crate::common::refused;

fn pool(threads: usize) -> Arc<rayon::ThreadPool> {
    Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap())
}

/// Gives a hero the same random inputs for the same numbers.
pub fn steer(hero: &mut Character, index: usize, frame: usize) {
    let mut dice = fastrand::Rng::with_seed((index as u64) << 32 | frame as u64);
    match dice.u32(..90) {
        0..3 => hero.set("speed", dice.f32() * 5.0 - 1.0),
        3 => hero.set("strafe", dice.f32() * 2.0 - 1.0),
        4..7 => hero.set(["crouching", "aiming", "grounded"][dice.usize(..3)], dice.bool()),
        7..13 => hero.fire(["jump", "roll", "attack", "attack", "hit"][dice.usize(..5)]),
        13 => hero.play("gesture", "wave").map(drop),
        _ => Ok(()),
    }
    .unwrap();
}

#[test]
fn threads_simd_grouping_and_mode_change_no_bit() {
    let hero = GraphDef::load("graphs/hero.ron").unwrap();
    let run = |mut scheduler: Scheduler, group: usize, manual: bool| {
        let graphs: Vec<_> =
            (0..300 / group).map(|_| scheduler.add(if manual { Graph::manual() } else { Graph::new() })).collect();
        (0..300).for_each(|index| _ = scheduler[graphs[index / group]].insert(Character::new(&hero)));
        let mut seen = Vec::new();
        for frame in 0..100 {
            let heroes = scheduler.iter_mut().flat_map(|(_, graph)| graph.characters_mut());
            heroes.enumerate().for_each(|(index, hero)| steer(hero, index, frame));
            if manual {
                scheduler.advance_manual(&graphs, 0.021).and_then(|()| scheduler.pose_manual(&graphs)).unwrap();
            } else {
                scheduler.update(0.021).unwrap();
            }
            let heroes = scheduler.iter().flat_map(|(_, graph)| graph.characters());
            seen.extend(heroes.map(|hero| (hero.pose_hash(), hero.root_motion(), hero.events().to_vec())));
        }
        seen
    };
    let want = run(Scheduler::new().with_pool(pool(1)), 300, false);
    assert!(want.iter().map(|seen| seen.2.len()).sum::<usize>() > 2000);
    for (index, level) in SimdLevel::available().into_iter().enumerate() {
        assert!(
            run(Scheduler::new().with_pool(pool(4)).with_simd(level), [1, 30][index % 2], index % 2 == 1) == want,
            "{level}"
        );
    }
    let mut alone = Character::new(&hero);
    for frame in 0..100 {
        steer(&mut alone, 17, frame);
        alone.step(0.021).unwrap();
        assert_eq!(alone.pose_hash(), want[300 * frame + 17].0);
    }
}

#[test]
fn modes_pauses_and_time_scales_change_while_it_runs() {
    let (def, mut scheduler) =
        (try_def("clips: {'b': (events: [(0.25, 'x')])}, root: Loop('b')").unwrap(), Scheduler::new());
    let graphs = [Graph::new(), Graph::manual(), Graph::manual()].map(|graph| scheduler.add(graph));
    let ids = graphs.map(|graph| scheduler[graph].spawn(&def));
    scheduler[graphs[0]].spawn(&GraphDef::load("graphs/two_clips.ron").unwrap());
    let times = |scheduler: &Scheduler| [0, 1, 2].map(|n| scheduler[graphs[n]][ids[n]].at("b").y);
    scheduler.update(0.25).unwrap();
    scheduler.step_manual(&[graphs[1], graphs[2], graphs[1]], 0.5).unwrap();
    assert_eq!(times(&scheduler), [0.25, 0.5, 0.5]);
    refused(scheduler.step_manual(&[graphs[1], graphs[0]], 0.5), &["automatic"]);
    refused(scheduler.update(-1.0), &["`dt`"]);
    assert_eq!(scheduler[graphs[0]][ids[0]].events().len(), 1);
    scheduler[graphs[0]].set_paused(true);
    scheduler[graphs[1]].set_mode(UpdateMode::Automatic);
    scheduler[graphs[1]].set_time_scale(2.0).unwrap();
    scheduler.update(0.25).unwrap();
    assert_eq!(times(&scheduler), [0.25, 1.0, 0.5]);
    assert!(scheduler[graphs[0]][ids[0]].events().is_empty());
    assert!(scheduler[graphs[1]].get(ids[2]).is_none() && Scheduler::new().get(graphs[0]).is_none());
    assert_ne!(scheduler[graphs[1]][ids[1]].seed_fraction(), scheduler[graphs[2]][ids[2]].seed_fraction());
    assert!(scheduler[graphs[1]].remove(ids[1]).is_some() && scheduler[graphs[1]].get(ids[1]).is_none());
}

#[test]
fn the_pose_rate_never_changes_the_game() {
    let mut heroes = vec![Character::new(&GraphDef::load("graphs/hero.ron").unwrap()); 2];
    let (mut scheduler, mut poses) = (Scheduler::new(), 0);
    for frame in 0..2000 {
        heroes[1].set_pose_rate([PoseRate::Every(3), PoseRate::Never, PoseRate::Every(7)][frame / 50 % 3]).unwrap();
        heroes.iter_mut().for_each(|hero| steer(hero, 1, frame));
        scheduler.step_characters(&mut heroes, 0.02).unwrap();
        assert_eq!((heroes[0].events(), heroes[0].root_motion()), (heroes[1].events(), heroes[1].root_motion()));
        if heroes[1].was_posed() {
            assert_eq!(heroes[0].pose_hash(), heroes[1].pose_hash());
            poses += 1;
        }
    }
    assert!((300..360).contains(&poses), "{poses}");
}

#[test]
fn characters_at_one_rate_stay_spread_evenly_as_others_leave() {
    let (def, mut graph) = (try_def("root: Loop('a')").unwrap(), Graph::new());
    for _ in 0..100 {
        let id = graph.spawn(&def);
        graph[id].set_pose_rate(PoseRate::Every(4)).unwrap();
    }
    let posed = |graph: &mut Graph| {
        (graph.step(0.01).unwrap(), graph.characters().iter().filter(|one| one.was_posed()).count()).1
    };
    assert_eq!([(); 5].map(|()| posed(&mut graph)), [100, 25, 25, 25, 25]);
    let one_turn: Vec<_> = graph.ids().filter(|&id| graph[id].was_posed()).collect();
    one_turn.into_iter().for_each(|id| drop(graph.remove(id)));
    let later = [(); 12].map(|()| posed(&mut graph));
    assert!(later[8..].iter().all(|count| (18..=19).contains(count)), "{later:?}");
}

#[test]
fn a_clone_goes_on_with_the_same_bits() {
    let mut hero = Character::new(&GraphDef::load("graphs/hero.ron").unwrap());
    let play = |hero: &mut Character, from: usize| {
        (from..from + 40).map(|frame| (steer(hero, 2, frame), hero.run(1, 0.02), hero.pose_hash())).collect::<Vec<_>>()
    };
    for from in (0..1000).step_by(40) {
        assert_eq!(play(&mut hero.clone(), from), play(&mut hero, from));
    }
}

#[test]
fn restoring_a_graph_undoes_spawns_and_removals() {
    let (def, mut graph) = (GraphDef::load("graphs/hero.ron").unwrap(), Graph::new());
    let ids = [0, 1, 2].map(|_| graph.spawn(&def));
    graph.characters_mut().iter_mut().for_each(|hero| hero.set_pose_rate(PoseRate::Every(3)).unwrap());
    graph.step(0.1).unwrap();
    let saved = graph.snapshot();
    let future = |graph: &mut Graph| {
        graph[ids[1]].fire("roll").unwrap();
        let late = graph.spawn(&def);
        (0..5).for_each(|_| graph.step(0.05).unwrap());
        (late, (graph.checksum(), graph.characters().iter().map(Character::pose_hash).collect::<Vec<_>>()))
    };
    let (late, first) = future(&mut graph);
    graph.remove(ids[0]).unwrap();
    assert_ne!(graph.checksum(), first.0);
    graph.restore(&saved);
    assert_eq!(future(&mut graph).1, first);
    assert!(graph.get(ids[0]).is_some() && graph.get(late).is_none());
}
