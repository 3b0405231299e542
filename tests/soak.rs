//! A million frames of a busy game leave memory flat. This is its own binary, as it replaces the allocator.

#[path = "common/counting.rs"]
mod counting;

use playgraph::*;

const ROUNDS: usize = 10;
const FRAMES_IN_A_ROUND: usize = 100_000;
const MOST_CHARACTERS: usize = 3;

/// The hero under every other kind of node. `extras` chooses which of those its aim layer shows.
const WITH_EVERYTHING: &str = r#"Graph(
    include: ["hero.ron"],
    curves: { "grip": 0 },
    params: { "velocity": Vec3(0, 0, 0), "travelled": Float(0), "extras": Int(0) },
    clips: {
        "wave": (windows: [(0.2, 0.5, "hold", { "force": 2 })], repeat: "hold", storage: Compact),
        "lunge": (file: "../assets/action.glb", root_motion: (joint: "root"), windows: [(0.3, 0.6, "close_in")]),
        "combo": (cues: [(at: 0, clip: "punch"), (at: 0.4, clip: "cross", fade: 0.1)]),
    },
    subgraphs: {
        "aim": Select(by: "extras", fade: 0.2, ease: Inertial, inputs: [
            Job(kind: "spring", args: { "root": "neck", "tip": "head" }, inputs: [TwoBoneIk(
                root: "upper_arm.L", mid: "forearm.L", tip: "hand.L", target: (0.1, 1.3, 0.3), input: Loop("aim"),
            )]),
            Match(name: "move", velocity: "velocity", clips: ["idle", "walk", "run"]),
            Warp(window: "close_in", target: "velocity", input: Loop("lunge")),
            MatchDistance(clip: "lunge", travelled: "travelled"),
            Cache(name: "legs", pose: Sync(group: "gait", input: Loop("walk")), input: Mixer([
                (1, Job(kind: "ragdoll", args: {}, inputs: [Cached("legs")])),
                ("0.5 + curve(grip)", Sync(group: "gait", input: Loop("run"))),
                (0.3, Cached("legs")),
            ])),
            Job(kind: "plant_feet", args: {
                "pelvis": "hips", "lock": true, "smoothing": 0.1, "position": "velocity", "yaw": 0,
                "feet": [(root: "thigh.L", mid: "shin.L", tip: "foot.L", toe: "toe.L", ground: (0, 0.05, 0))],
            }, inputs: [Job(kind: "stride", inputs: [Loop("combo")], args: {
                "pelvis": "hips", "legs": [("thigh.L", "shin.L", "foot.L")], "scale": "1 + travelled",
            })]),
            StateMachine(name: "gait", states: {
                "walk": Blend1D(by: "speed", match_speed: true, points: [(0, Loop("idle")), (1.5, Loop("walk"))]),
                "creep": Loop("crouch_walk"),
            }, transitions: [
                (from: "walk", to: "creep", when: "crouching", match_pose: true),
                (from: "creep", to: "walk", when: "!crouching", match_pose: true),
            ]),
        ]),
    },
)"#;

struct Game {
    dice: fastrand::Rng,
    defs: [GraphDef; 2],
    crowd: Graph,
    /// It is never removed, reloaded or restored, any of which would free what its edits had leaked.
    veteran: Character,
    saved: GraphSnapshot,
    state: Vec<u8>,
    /// Spawns, despawns, edits, plays, restores, reloads, events and loads of saved state.
    counts: [usize; 8],
}

impl Game {
    fn frame(&mut self) -> Result<()> {
        let Self { dice, defs, crowd, veteran, saved, state, counts } = self;
        let id = crowd.ids().nth(dice.usize(..crowd.len())).unwrap();
        let is_veterans_turn = dice.u8(..4) == 0;
        let (population, hero) = (crowd.len(), if is_veterans_turn { &mut *veteran } else { &mut crowd[id] });
        let mut count = |kind: usize| counts[kind] += 1;
        match dice.u32(..500) {
            0 if population < MOST_CHARACTERS => {
                crowd.spawn(&defs[dice.usize(..2)]);
                count(0)
            }
            1 if population > 1 => {
                crowd.remove(id);
                count(1)
            }
            2..6 => edit(hero).map(|()| count(2))?,
            6..16 => {
                let play = hero.play("gesture", ["wave", "punch"][dice.usize(..2)])?;
                match dice.u8(..4) {
                    0 => hero.release_play(play)?,
                    1 => hero.seek_play(play, 0.2)?,
                    _ => hero.set_play_speed(play, 1.3)?,
                }
                count(3)
            }
            16..20 => crowd.snapshot_into(saved),
            20 => {
                crowd.restore(saved);
                count(4)
            }
            21 if !is_veterans_turn && dice.u8(..3) == 0 => {
                hero.reload(&defs[dice.usize(..2)]);
                count(5)
            }
            22 => hero.set_pose_rate(PoseRate::Every(dice.u32(1..5)))?,
            23..30 => hero.set(["speed", "strafe", "aim_pitch"][dice.usize(..3)], dice.f32() * 6.0 - 2.0)?,
            30..36 => hero.set(["crouching", "aiming", "grounded", "dead"][dice.usize(..4)], dice.u8(..4) == 0)?,
            36..42 => hero.set("grounded", true)?,
            42..60 => hero.fire(["jump", "roll", "attack", "hit"][dice.usize(..4)])?,
            60..64 => {
                let state = ["move", "jump", "roll"][dice.usize(..3)];
                hero.set_speed("reaction", &*format!("if(in_state(body, {state}), 1, 1.5)")).map(|()| count(2))?
            }
            64..72 if hero.is_from(&defs[1]) => {
                hero.set("extras", dice.i32(0..7)).and_then(|()| hero.set("aiming", true))?;
                hero.set("velocity", [dice.f32() - 0.5, 0.0, dice.f32() * 3.0])
                    .and_then(|()| hero.set("travelled", dice.f32()))?;
                let grip = hero.rig().channel("grip")?;
                if dice.bool() { hero.set_channel(grip, dice.f32())? } else { hero.release_channel(grip)? }
            }
            72 if !is_veterans_turn => {
                hero.save_state([StateForm::Full, StateForm::Logic][dice.usize(..2)], state)?;
                hero.hide_jump(0.1, |hero| hero.load_state(state)).map(|_| count(7))?
            }
            _ => {}
        }
        crowd.step(1.0 / 60.0)?;
        veteran.step(1.0 / 60.0)?;
        for hero in crowd.characters().iter().chain([&*veteran]) {
            counts[6] += hero.events().len();
            let (mut position, mut yaw) = Default::default();
            hero.root_motion().apply(&mut position, &mut yaw);
            // A sum is finite only if all its parts are.
            let matrices = hero.joint_matrices().iter().map(|matrix| matrix.transform_point(glam::Vec3::ONE));
            assert!((matrices.sum::<glam::Vec3>() + position + yaw + hero.floats().iter().sum::<f32>()).is_finite());
        }
        Ok(())
    }

    /// Brings the crowd to the same size and shape, so that rounds can be compared. The veteran is left as it is.
    fn clear(&mut self) {
        self.crowd.spawn(&self.defs[0]);
        let ids: Vec<_> = self.crowd.ids().collect();
        ids[..ids.len() - 1].iter().for_each(|&id| drop(self.crowd.remove(id)));
        self.crowd.snapshot_into(&mut self.saved);
    }
}

/// Puts a mixer with a new machine over the graph, or takes it away again.
fn edit(hero: &mut Character) -> Result<()> {
    if let Ok(mixer) = hero.node("extra") {
        hero.disconnect("gesture")?;
        hero.set_root("gesture")?;
        return hero.remove(mixer);
    }
    let machine =
        StateMachineDef::new("mood").state("calm", NodeDef::looping("idle")).state("busy", NodeDef::looping("talk"));
    let machine = machine.transition(Transition::new("calm", "busy").when("!in_state(body, move)"));
    let mixer = hero.add(NodeDef::mixer([("0.1 * speed", NodeDef::from(machine))]).named("extra"))?;
    let old = hero.set_root(mixer)?;
    hero.connect(mixer, old, 0.8)
}

#[test]
fn a_million_frames_keep_memory_flat_and_poses_finite() {
    let defs = [GraphDef::load("graphs/hero.ron"), Loader::new().load_str(WITH_EVERYTHING, "graphs/jobs.ron")]
        .map(Result::unwrap);
    let mut crowd = Graph::new();
    crowd.spawn(&defs[0]);
    let (dice, veteran) = (fastrand::Rng::with_seed(0), Character::new(&defs[1]));
    let mut game = Game {
        dice,
        saved: crowd.snapshot(),
        defs,
        crowd,
        veteran,
        state: Vec::with_capacity(1 << 14),
        counts: [0; 8],
    };
    let rounds: [_; ROUNDS] = std::array::from_fn(|round| {
        // The second half has the first half's luck, so that a greater peak is growth and not chance.
        game.dice.seed((round % (ROUNDS / 2)) as u64);
        let before = counting::bytes();
        let ((), usage) = counting::usage(|| (0..FRAMES_IN_A_ROUND).for_each(|_| game.frame().unwrap()));
        game.clear();
        (counting::bytes(), before + usage.peak)
    });
    println!("bytes held after each round, and at its peak: {rounds:?}");
    println!("spawns, despawns, edits, plays, restores, reloads, events and loads: {:?}", game.counts);
    assert!(game.counts.iter().all(|&count| count > 300));
    // Lists take a few rounds to reach their longest, and what a round leaves depends on its last frames.
    let most = |rounds: &[(usize, usize)]| rounds.iter().fold((0, 0), |a, b| (a.0.max(b.0), a.1.max(b.1)));
    let ((early_held, early_peak), (held, peak)) = (most(&rounds[..ROUNDS / 2]), most(&rounds[ROUNDS / 2..]));
    assert!(held < early_held + 2048 && peak < early_peak + 16_384);
}
