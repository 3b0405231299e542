//! What a game asks of a motion matcher, and what it gets.

use playgraph::glam::DVec3;

use super::{DT, Walker, load};
use crate::common::{near, refused};

#[test]
fn a_few_loops_keep_up_any_speed_from_a_creep_to_a_run_in_any_direction() {
    for clips in ["GAITS", "'idle', 'walk', 'run'"] {
        let def = load(&format!("root: Match(name: 'move', velocity: 'velocity', clips: [{clips}])")).unwrap();
        let mut walker = Walker::new(&def);
        for (leg, speed) in [0.7, 0.0, 1.0, 2.9, 1.5, 2.0, 2.3, 3.8, 0.0, 2.6, 1.2].into_iter().enumerate() {
            let (sin, cos) = (2.4 * leg as f64).sin_cos();
            let travel = walker.go(4, [speed * sin, speed * cos]);
            let missed = travel.as_dvec3().distance(DVec3::new(sin, 0.0, cos) * speed);
            assert!(missed < 0.03, "{clips} miss {speed} m/s by {missed}");
        }
    }
}

#[test]
fn a_steady_goal_is_met_with_no_jumps() {
    for (speed, clip) in [(0.0, "idle"), (1.3, "walk"), (3.2, "run")] {
        let mut walker = Walker::with("velocity: 'velocity'");
        walker.go(3, [0.0, speed]);
        walker.watch(5, [0.0, speed], |now| {
            assert_eq!(now.playing().0, clip);
            assert!(!now.character.describe_plan().contains("inertial"));
        });
    }
}

#[test]
fn with_no_steering_it_goes_at_its_clips_own_speed() {
    near([Walker::with("velocity: 'velocity', steer: 0").go(4, [0.0, 1.3]).length()], [1.5], 0.005);
}

#[test]
fn a_shorter_response_sets_off_sooner() {
    let [quick, slow] = [0.1, 0.8].map(|response| {
        let mut walker = Walker::with(&format!("velocity: 'velocity', response: {response}"));
        walker.go(1, [0.0, 0.0]);
        walker.go(1, [0.0, 1.5]).z
    });
    assert!(quick > 0.8 && slow < 0.7 * quick, "{quick} and {slow}");
}

#[test]
fn with_a_facing_it_strafes_and_uses_a_mirror_image_to_go_right() {
    let mut walker = Walker::new(&load("").unwrap());
    for (velocity, clip, is_mirrored) in [([1.2, 0.0], "strafe_left", false), ([-1.2, 0.0], "strafe_left", true)] {
        let mut from = walker.position;
        for frame in 0..240 {
            from = if frame == 180 { walker.position } else { from };
            walker.aim("facing", DVec3::Z);
            walker.aim("velocity", DVec3::new(velocity[0], 0.0, velocity[1]));
            walker.step(DT);
        }
        let playing = walker.report().candidates.remove(0);
        assert_eq!((&*playing.clip, playing.is_mirrored), (clip, is_mirrored));
        near([(walker.position - from).x as f32, walker.yaw as f32], [velocity[0] as f32, 0.0], 0.03);
    }
}

#[test]
fn it_keeps_to_a_path_and_stays_with_a_capsule() {
    let circle = |seconds: f64| DVec3::new(4.0 - 4.0 * (seconds * 0.35).cos(), 0.0, 4.0 * (seconds * 0.35).sin());
    for goal in ["path: ['a', 'b', 'c']", "velocity: 'velocity', follow: 'capsule'"] {
        let params = ["a", "b", "c", "capsule"].map(|name| format!("'{name}': Vec3(0, 0, 0)")).join(", ");
        let def = load(&format!("params: {{{params}}}, root: Match(name: 'move', clips: [GAITS], {goal})")).unwrap();
        let mut walker = Walker::new(&def);
        for frame in 0..900 {
            let now = f64::from(frame) * DT;
            for (name, ahead) in [("capsule", 0.0), ("a", 1.0 / 3.0), ("b", 2.0 / 3.0), ("c", 1.0)] {
                walker.aim(name, circle(now + ahead) - walker.position);
            }
            walker.aim("velocity", (circle(now + DT) - circle(now)) / DT);
            walker.step(DT);
            let off = walker.position.distance(circle(now + DT));
            assert!(frame < 240 || off < 0.12, "with {goal} it is {off} off in frame {frame}");
        }
    }
}

#[test]
fn tagged_frames_play_only_while_their_condition_holds_and_then_no_others_do() {
    let mut walker = Walker::new(&load("").unwrap());
    for crouch in [false, true, false] {
        walker.character.set("crouch", crouch).unwrap();
        walker.go(1, [0.0, 1.0]);
        for speed in [1.0, 0.0, 3.0] {
            walker.watch(2, [0.0, speed], |now| assert_eq!(now.playing().0.starts_with("crouch"), crouch));
        }
    }
}

#[test]
fn a_range_can_be_barred_and_a_bias_or_a_weight_tips_the_choice() {
    let mut barred = Walker::with("velocity: 'velocity', tags: [(clips: ['idle'], range: (1, 2), when: 'false')]");
    barred.watch(10, [0.0, 0.0], |now| assert!(!matches!(now.playing(), (clip, 1.02..1.98) if clip == "idle")));
    let standing = |fields: &str| {
        let root = format!("root: Match(name: 'move', velocity: 'velocity', clips: ['idle', 'talk', 'run'], {fields})");
        let mut walker = Walker::new(&load(&root).unwrap());
        walker.go(1, [0.0, 0.0]);
        let first = walker.playing().0;
        walker.go(2, [0.0, 3.5]);
        [first, walker.playing().0]
    };
    assert_eq!(standing("tags: [(clips: ['talk'], bias: -2)]"), ["talk", "run"]);
    assert_eq!(standing("tags: [(clips: ['talk'], bias: 2)]"), ["idle", "run"]);
    assert_ne!(standing("weights: (path: 0, body_velocity: 0)")[1], "run");
}

#[test]
fn locking_holds_a_planted_foot_that_steering_would_drag() {
    let [locked, free] = [true, false].map(|lock| {
        let mut walker = Walker::with(&format!("velocity: 'velocity', lock_feet: {lock}"));
        walker.go(2, [0.0, 0.6]);
        let mut toes = Vec::new();
        walker.watch(4, [0.0, 0.6], |now| toes.push(now.in_world("toe.L")));
        let floor = toes.iter().map(|at| at.y).fold(f64::MAX, f64::min);
        let down = toes.windows(2).filter(|pair| pair[0].y.max(pair[1].y) < floor + 0.002);
        let steps = Vec::from_iter(down.map(|pair| pair[0].distance(pair[1]) / DT));
        assert!(steps.len() > 40, "{}", steps.len());
        steps.iter().sum::<f64>() / steps.len() as f64
    });
    assert!(free > 0.1 && locked < 0.2 * free, "{locked} and {free} m/s");
}

#[test]
fn it_explains_its_choice_and_what_its_clips_cannot_do() {
    let def =
        load("root: Match(name: 'move', velocity: 'velocity', facing: 'facing', clips: ['walk', 'run'])").unwrap();
    let mut walker = Walker::new(&def);
    walker.go(3, [0.0, 1.5]);
    let report = walker.report();
    for path in [&report.wanted, &report.chosen] {
        near(Vec::from_iter(path.iter().map(|point| point.position[2])), [0.5, 1.0, 1.5], 0.02);
    }
    assert_eq!((&*report.candidates[0].clip, report.candidates.len() > 2), ("walk", true));
    assert!(report.candidates[1..].is_sorted_by_key(|one| one.cost) && report.candidates[0].cost < 0.1);
    for gap in ["is faster than 3.5 m/s", "stands still", "turns left or right", "steps left or right", "goes backward"]
    {
        assert!(report.gaps.contains(&format!("nothing {gap}")), "{:?}", report.gaps);
    }
    let text = walker.character.report().to_string();
    assert!(text.contains("wanted path: (") && text.contains("playing walk"), "{text}");
}

#[test]
fn mistakes_are_named_with_their_places() {
    let cases: [(&str, &[&str]); 9] = [
        ("clips: ['walk']", &["test.ron:1:", "either a `velocity` or a `path`"]),
        ("velocity: 'velocity', clips: []", &["at least one clip"]),
        ("velocity: 'velocity', clips: ['wlak']", &["wlak", "walk"]),
        ("path: ['velocity'], clips: ['walk']", &["three points"]),
        ("velocity: 'velocity', clips: ['walk'], weights: (pat: 2)", &["pat", "path"]),
        ("velocity: 'velocity', clips: ['walk'], response: 0", &["`response`"]),
        ("velocity: 'velocity', clips: ['walk'], tags: [(clips: ['run'], when: 'crouch')]", &["`run`", "not among"]),
        ("velocity: 'velocity', clips: ['walk'], tags: [(clips: ['walk'])]", &["a `when` or a `bias`"]),
        ("velocity: 'velocity', clips: ['walk'], tags: [(clips: ['walk'], range: (5, 6), bias: 1)]", &["no frame"]),
    ];
    for (fields, words) in cases {
        refused(load(&format!("root: Match(name: 'move', {fields})")), words);
    }
    let brief = "clips: {'brief': (clip: 'start', file: '../assets/action.glb', range: (0.4, 0.55))}";
    let of = |clips: &str| load(&format!("{brief}, root: Match(name: 'move', velocity: 'velocity', clips: [{clips}])"));
    refused(of("'brief'"), &["none of its clips can be played"]);
    assert!(
        of("'brief', 'walk'").unwrap().warnings().iter().any(|one| one.message.contains("`brief` is never played"))
    );
}
