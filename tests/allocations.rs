//! Steady frames allocate nothing. This is its own binary, with one test, as it replaces the allocator.

#[path = "common/counting.rs"]
mod counting;
#[path = "common/gltf.rs"]
#[allow(dead_code, reason = "other tests use the rest")]
mod gltf;
#[path = "common/vrm.rs"]
#[allow(dead_code, reason = "other tests use the rest")]
mod vrm;

use std::sync::Arc;

use playgraph::*;

const HERO_WITH_JOBS: &str = r#"Graph(
    include: ["hero.ron"],
    subgraphs: { "aim": Job(kind: "spring", args: { "root": "neck", "tip": "head" }, inputs: [TwoBoneIk(
        root: "upper_arm.L", mid: "forearm.L", tip: "hand.L", target: (0.1, 1.3, 0.3), input: Loop("aim"),
    )]) },
)"#;

const ACTION: &str = r#"Graph(
    include: ["action.ron"],
    curves: { "grip": 0 },
    clips: { "wave": (windows: [(0.2, 0.5, "hold", { "force": 2 })], repeat: "hold", curves: { "grip": [(0, 0), (2, 1)] }) },
    root: Cache(name: "legs", pose: Use("on_the_ground"), input: Slots(name: "hands", input: Mixer([
        (1, Job(kind: "ragdoll", args: {}, inputs: [Cached("legs")])),
        ("curve(grip) + phase(body)", Sync(group: "gait", input: Loop("run"))),
        (0.3, Sync(group: "gait", input: Blend1D(by: "stride", match_speed: true, points: [(0, Loop("idle")), (1, Loop("walk"))]))),
    ]))),
)"#;

const MATCHING: &str = r#"Graph(include: ["matching.ron"], storage: Compact, root: StateMachine(name: "body",
    states: { "move": Match(name: "move", velocity: "velocity", clips: ["idle", "walk", "run", "start", "stop"]), "creep": Loop("crouch_walk") },
    transitions: [(from: "move", to: "creep", when: "crouch", match_pose: true), (from: "creep", to: "move", when: "!crouch", match_pose: true)],
))"#;

/// Searches, jumps, and entering states by the pose.
fn matching_frames(walker: &mut Character) -> Result<()> {
    (0..600).try_for_each(|frame| {
        walker.set("velocity", [0.0, 0.0, [0.0, 1.5, 3.5][frame / 70 % 3]])?;
        walker.set("crouch", frame % 300 > 250).and_then(|()| walker.step(1.0 / 60.0))
    })
}

/// Starts, stops, warps, sections, held channels and questions.
fn action_frames(hero: &mut Character, (locals, velocities): &mut (Vec<Transform>, Vec<JointVelocity>)) -> Result<()> {
    let (grip, wave) = (hero.rig().channel("grip")?, hero.play("hands", "wave")?);
    for frame in 0..400 {
        hero.set("go", frame < 150).and_then(|()| hero.set("travelled", frame as f32 * 0.02))?;
        hero.fire("lunge").and_then(|()| hero.set_channel(grip, 0.5))?;
        if frame == 90 {
            hero.release_play(wave)?;
        }
        hero.step(1.0 / 60.0)?;
        hero.local_transforms(locals).and_then(|()| hero.joint_velocities(velocities))?;
    }
    Ok(())
}

/// Transitions, inertial fades, restarts and events, with a new play on every frame for a tenth of the crowd.
fn busy_frames(scheduler: &mut Scheduler, crowd: GraphId, frames: usize) -> usize {
    let (mut dice, mut events) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..frames {
        for (index, hero) in scheduler[crowd].characters_mut().iter_mut().enumerate() {
            match dice.u32(..40) {
                _ if index % 10 == 0 => hero.play("gesture", ["wave", "punch"][dice.usize(..2)]).map(drop),
                0 => hero.set("speed", dice.f32() * 4.0),
                1 => hero.set(["crouching", "aiming", "grounded", "dead"][dice.usize(..4)], dice.u8(..3) == 0),
                2..7 => hero.fire(["jump", "roll", "attack", "attack", "hit"][dice.usize(..5)]),
                7 => hero.set("grounded", true),
                _ => Ok(()),
            }
            .unwrap();
            events += hero.events().len() + hero.states().count() - 2;
        }
        scheduler.update(1.0 / 60.0).unwrap();
    }
    events
}

#[test]
fn steady_frames_allocate_nothing() {
    let hero = Loader::new().load_str(HERO_WITH_JOBS, "graphs/jobs.ron").unwrap();
    for threads in [1, 2] {
        let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
        // Another crowd warms each worker's scratch memory, so the counted one is new from its first step.
        let new_crowd = || {
            let mut scheduler = Scheduler::new().with_pool(pool.clone());
            let crowd = scheduler.add(Graph::new());
            (0..300).for_each(|_| _ = scheduler[crowd].spawn(&hero));
            (scheduler, crowd)
        };
        let lone = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
        pool.broadcast(|_| {
            let (scheduler, crowd) = new_crowd();
            busy_frames(&mut scheduler.with_pool(lone.clone()), crowd, 300)
        });
        let (mut scheduler, crowd) = new_crowd();
        // Called from outside the pool, rayon's own queue would allocate on one call in 63.
        let (events, usage) = pool.install(|| counting::usage(|| busy_frames(&mut scheduler, crowd, 300)));
        assert!(events > 10_000, "{events}");
        assert_eq!(usage.allocations, 0, "on {threads} threads");
    }

    let mut scheduler = Scheduler::new();
    let crowd = scheduler.add(Graph::new());
    (0..30).for_each(|_| _ = scheduler[crowd].spawn(&hero));
    busy_frames(&mut scheduler, crowd, 300);
    let mut saved = scheduler[crowd].snapshot();
    let rewind = |frames| {
        scheduler[crowd].snapshot_into(&mut saved);
        busy_frames(&mut scheduler, crowd, 9);
        scheduler[crowd].restore(&saved);
        busy_frames(&mut scheduler, crowd, frames);
    };
    assert_eq!(counting::usage(|| (1..40).for_each(rewind)).1.allocations, 0, "in snapshots and restores");

    let model = Model::from_bytes(&vrm::version_1().glb()).unwrap();
    let root = Vrm::new().gaze([1.0; 3]).over(NodeDef::looping("sway"));
    let mut avatar = Character::new(&GraphDef::builder(model.rig()).clips_of(&model).build(root).unwrap());
    avatar.step(0.1).unwrap();
    assert_eq!(counting::usage(|| (0..30).for_each(|_| avatar.step(0.1).unwrap())).1.allocations, 0, "in a VRM");

    let action = Loader::new().load_str(ACTION, "graphs/test.ron").unwrap();
    let (mut hero, mut answers) = (Character::new(&action), Default::default());
    action_frames(&mut hero, &mut answers).unwrap();
    assert_eq!(
        counting::usage(|| action_frames(&mut hero, &mut answers).unwrap()).1.allocations,
        0,
        "in an action game"
    );

    let mut walker = Character::new(&Loader::new().load_str(MATCHING, "graphs/test.ron").unwrap());
    matching_frames(&mut walker).unwrap();
    assert_eq!(counting::usage(|| matching_frames(&mut walker).unwrap()).1.allocations, 0, "in motion matching");

    let two_clips = GraphDef::load("graphs/two_clips.ron").unwrap();
    let (character, usage) = counting::usage(|| Box::new(Character::new(&two_clips)));
    let besides_output = usage.kept - size_of_val(character.joint_matrices()) - size_of_val(character.floats());
    assert!(besides_output <= 1024, "{besides_output} bytes");
}
