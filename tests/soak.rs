//! A million frames of a busy game leave memory flat. This is its own binary, as it replaces the allocator.

#[path = "common/counting.rs"]
mod counting;

use playgraph::*;

const ROUNDS: usize = 10;
const FRAMES_IN_A_ROUND: usize = 100_000;
const MOST_CHARACTERS: usize = 3;

const WITH_JOBS: &str = r#"Graph(
    include: ["hero.ron"],
    subgraphs: { "aim": Job(kind: "spring", args: { "root": "neck", "tip": "head" }, inputs: [TwoBoneIk(
        root: "upper_arm.L", mid: "forearm.L", tip: "hand.L", target: (0.1, 1.3, 0.3), input: Loop("aim"),
    )]) },
)"#;

struct Game {
    dice: fastrand::Rng,
    defs: [GraphDef; 2],
    crowd: Graph,
    /// It is never removed, reloaded or restored, any of which would free what its edits had leaked.
    veteran: Character,
    saved: GraphSnapshot,
    /// Spawns, despawns, edits, plays, restores, reloads and events.
    counts: [usize; 7],
}

impl Game {
    fn frame(&mut self) -> Result<()> {
        let Self { dice, defs, crowd, veteran, saved, counts } = self;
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
            6..16 => hero.play("gesture", ["wave", "punch"][dice.usize(..2)]).map(|_| count(3))?,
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
    let defs =
        [GraphDef::load("graphs/hero.ron"), Loader::new().load_str(WITH_JOBS, "graphs/jobs.ron")].map(Result::unwrap);
    let mut crowd = Graph::new();
    crowd.spawn(&defs[0]);
    let (dice, veteran) = (fastrand::Rng::with_seed(1), Character::new(&defs[1]));
    let mut game = Game { dice, saved: crowd.snapshot(), defs, crowd, veteran, counts: [0; 7] };
    let rounds: [_; ROUNDS] = std::array::from_fn(|_| {
        let before = counting::bytes();
        let ((), usage) = counting::usage(|| (0..FRAMES_IN_A_ROUND).for_each(|_| game.frame().unwrap()));
        game.clear();
        (counting::bytes(), before + usage.peak)
    });
    println!("bytes held after each round, and at its peak: {rounds:?}");
    println!("spawns, despawns, edits, plays, restores, reloads and events: {:?}", game.counts);
    assert!(game.counts.iter().all(|&count| count > 300));
    // Lists take a few rounds to reach their longest, and what a round leaves depends on its last frames.
    let most = |rounds: &[(usize, usize)]| rounds.iter().fold((0, 0), |a, b| (a.0.max(b.0), a.1.max(b.1)));
    let ((early_held, early_peak), (held, peak)) = (most(&rounds[..ROUNDS / 2]), most(&rounds[ROUNDS / 2..]));
    assert!(held < early_held + 2048 && peak < early_peak + 16_384);
}
