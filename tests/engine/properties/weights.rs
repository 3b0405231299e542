//! Properties of random graphs on the probe rig, whose pose shows each clip's weight and time.

use std::collections::BTreeMap;

use fastrand::Rng;
use playgraph::*;

use crate::common::near;
use crate::common::probe::{CLIPS, Probe, try_def};

const GRAPHS: u64 = 400;
/// Every fade lasts at least this long, and no node that fades is sped up.
const SHORTEST_FADE: f64 = 0.2;
const SETTINGS: &str = "clips: {
    'a': (events: [(0, 'a0'), (0.37, 'a1'), (1, 'a2')], windows: [(0.2, 0.7, 'wa')], markers: [(0.1, 'L'), (0.6, 'R')]),
    'b': (events: [(0.9, 'b0')], windows: [(0, 2, 'wb')], markers: [(0.3, 'R'), (1.1, 'L')], weight: 0.7),
    'c': (events: [(0.25, 'c0')], windows: [(0.1, 0.3, 'wc'), (0.2, 0.5, 'wd')]),
}";

struct Maker {
    dice: Rng,
    machines: usize,
    slots: usize,
    /// Whether transitions may hold in a ring, or fade inertially.
    rings: bool,
    inertial: bool,
}

impl Maker {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.dice.usize(..choices.len())]
    }

    fn list(&mut self, count: usize, mut item: impl FnMut(&mut Self, usize) -> String) -> String {
        (0..count).map(|index| item(self, index)).collect::<Vec<_>>().join(", ")
    }

    fn fade(&mut self) -> String {
        let eases = &["Linear", "Smooth", "Inertial"][..2 + usize::from(self.inertial)];
        format!("fade: {}, ease: {}", self.pick(&["0.2", "0.33", "0.9"]), self.pick(eases))
    }

    /// No node leaves weight to the rest pose, so the probe's weights should always sum to 1.
    fn node(&mut self, depth: usize) -> String {
        let count = self.dice.usize(2..=3);
        let below = |maker: &mut Self| maker.node(depth - 1);
        match if depth == 0 { 0 } else { self.dice.u32(..11) } {
            0 | 1 => {
                let (speed, mode) = (
                    self.pick(&["1", "1", "-1", "1.7", "'v - 0.3'"]),
                    self.pick(&["Loop", "Loop", "Once", "PingPong"]),
                );
                format!(
                    "Speed(by: {speed}, input: {mode}('{}'))",
                    self.pick(&["a", "b", "c", "d", "pose"][..4 + usize::from(self.rings)])
                )
            }
            2 => format!("Mixer([(1, {}), ('v', {})])", below(self), below(self)),
            3 => format!(
                "Blend1D(by: 'v', points: [{}])",
                self.list(count, |maker, n| format!("({n}, {})", below(maker)))
            ),
            4 => {
                let kind = self.pick(&["SimpleDirectional", "FreeformDirectional", "FreeformCartesian"]);
                let points =
                    self.list(3, |maker, n| format!("({}, {})", ["(0, 1)", "(1, -1)", "(-1, -1)"][n], below(maker)));
                format!("Blend2D(x: 'v - 0.5', y: 0.3, kind: {kind}, points: [{points}])")
            }
            5 => format!("Layers([(input: {}), (input: {}, weight: 'v')])", below(self), below(self)),
            6 => {
                self.slots += 1;
                format!("Slots(name: 's{}', {}, input: {})", self.slots - 1, self.fade(), below(self))
            }
            7 => match self.dice.u32(..3) {
                0 => format!(
                    "Select(by: 'n', sync: true, {}, inputs: [{}])",
                    self.fade(),
                    self.list(count, |maker, _| below(maker))
                ),
                1 => format!("Sequence(repeat: true, {}, inputs: [Once('d'), {}])", self.fade(), below(self)),
                _ => format!("Random(repeat: true, {}, inputs: [(1, Once('c')), (2, Loop('a'))])", self.fade()),
            },
            _ => self.machine(depth, count),
        }
    }

    fn machine(&mut self, depth: usize, count: usize) -> String {
        self.machines += 1;
        let name = format!("m{}", self.machines - 1);
        let states = self.list(count, |maker, n| format!("'{name}.{n}': {}", maker.node(depth - 1)));
        let transitions = self.list(2 * count, |maker, _| {
            let (from, to) = (maker.dice.usize(..count), maker.dice.usize(..count));
            let fired = ["when: 'go'", "when: 'soon', after_passes: 0.1", "when: 'hit && p', restart: true"];
            let lasting = ["after_passes: 0.8", "at_phase: 0.5", "when: 'p'", "when: '!q', before_passes: 1.5"];
            // Without rings, whatever can go on holding leads only to a later state.
            let (from, condition) = match maker.dice.u32(..3) {
                0 if maker.rings => ("*".to_owned(), maker.pick(&lasting)),
                0 => ("*".to_owned(), maker.pick(&fired)),
                _ if maker.rings || to > from => (format!("{name}.{from}"), maker.pick(&lasting)),
                _ => (format!("{name}.{from}"), maker.pick(&fired)),
            };
            let start = maker.pick(&["sync: true", "start_phase: 0.3", "start_phase: 0"]);
            let interrupt =
                maker.pick(&["Target", "Target", "Never", "Source", "SourceThenTarget", "TargetThenSource"]);
            format!(
                "(from: '{from}', to: '{name}.{to}', {condition}, {}, {start}, interrupt: {interrupt})",
                maker.fade()
            )
        });
        format!("StateMachine(name: '{name}', states: {{{states}}}, transitions: [{transitions}])")
    }
}

struct Case {
    character: Character,
    root: String,
    slots: usize,
}

impl Case {
    fn new(seed: u64, rings: bool, inertial: bool) -> Self {
        let mut maker = Maker { dice: Rng::with_seed(seed), machines: 0, slots: 0, rings, inertial };
        let root = maker.node(3);
        let mut character = Character::new(
            &try_def(&format!(
                "{SETTINGS}, root: Mixer([(1, Named(name: 'all', input: {}))])",
                format_args!("Mixer([(1, {root})])")
            ))
            .unwrap(),
        );
        character.set("v", 0.4 + maker.dice.f32()).unwrap();
        Self { character, root, slots: maker.slots }
    }

    /// Gives an input that should not make the pose jump, and returns any play's id.
    fn poke(&mut self, dice: &mut Rng) -> Option<PlayId> {
        let (character, slots) = (&mut self.character, format!("s{}", dice.usize(..self.slots.max(1))));
        match dice.u32(..8) {
            0 => character.set(["p", "q"][dice.usize(..2)], dice.bool()).unwrap(),
            1 => character.set("n", dice.i32(0..3)).unwrap(),
            2 | 3 => character.fire(["go", "hit", "soon"][dice.usize(..3)]).unwrap(),
            4 | 5 if self.slots > 0 => {
                let options = [PlayOptions::new(), PlayOptions::new().looping(), PlayOptions::new().hold().speed(-2.0)]
                    [dice.usize(..3)];
                return Some(character.play_with(&*slots, CLIPS[dice.usize(..5)].0, options).unwrap());
            }
            6 if self.slots > 0 => character.stop(&*slots).unwrap(),
            _ => {}
        }
        None
    }

    fn weights(&self) -> [f32; 5] {
        CLIPS.map(|(clip, _)| self.character.weight(clip))
    }
}

#[test]
fn weights_sum_to_one_and_poses_stay_finite_and_never_jump() {
    for seed in 0..GRAPHS {
        let inertial = seed % 2 == 1;
        let (mut case, mut dice) = (Case::new(seed, true, inertial), Rng::with_seed(seed));
        case.character.run(1, 0.0);
        for _ in 0..200 {
            // A step of 0 s takes the transitions, and must show exactly what was showing.
            let before: Vec<f32> =
                case.character.joint_matrices().iter().flat_map(JointMatrix::to_cols_array).collect();
            case.poke(&mut dice);
            case.character.run(1, 0.0);
            near(
                case.character.joint_matrices().iter().flat_map(JointMatrix::to_cols_array).collect::<Vec<_>>(),
                before,
                1e-4,
            );

            let (before, dt) = (case.weights(), dice.f64() * 0.02);
            case.character.run(1, dt);
            assert!(case.character.joint_matrices().iter().all(JointMatrix::is_finite), "{}", case.root);
            // Three fades may be nested, and none moves faster than three times its mean.
            near(case.weights(), before, (9.0 * dt / SHORTEST_FADE) as f32 + 1e-4);
            if !inertial {
                near([case.weights().iter().sum()], [1.0], 1e-4);
            }
        }
    }
}

#[test]
fn enters_pair_with_exits_opens_with_closes_and_plays_end_once() {
    let mut checked = 0;
    for seed in 0..GRAPHS {
        let (mut case, mut dice) = (Case::new(seed, true, true), Rng::with_seed(seed));
        let (mut open, mut plays) = (BTreeMap::<String, i32>::new(), BTreeMap::new());
        for step in 0..=150 {
            plays.extend(case.poke(&mut dice).map(|id| (id, 0)));
            match (step, dice.u32(..30)) {
                (150, _) => case.character.remove("all").unwrap(),
                (_, 0) => case.character.restart("all", dice.f32()).unwrap(),
                (_, 1..5) => case.character.set("v", [0.0, 0.3, 1.0, 1.6][dice.usize(..4)]).unwrap(),
                _ => {}
            }
            case.character.step([0.0, 0.016, 0.1, 1.3][dice.usize(..4)]).unwrap();
            for event in case.character.events() {
                let change = match event.kind() {
                    EventKind::Enter | EventKind::Open => 1,
                    EventKind::Exit | EventKind::Close => -1,
                    EventKind::Clip => continue,
                    _ => (event.play().inspect(|id| *plays.get_mut(id).unwrap() += 1), 0).1,
                };
                let machine = event.node_name().filter(|_| event.clip().is_none());
                let count = open.entry(machine.unwrap_or(event.name()).to_owned()).or_default();
                *count += change;
                assert!(*count >= 0 && (machine.is_none() || *count <= 1), "{event:?} in {}", case.root);
                checked += 1;
            }
        }
        assert!(
            open.values().all(|&count| count == 0) && plays.values().all(|&count| count == 1),
            "{open:?} {plays:?} in {}",
            case.root
        );
    }
    assert!(checked > 50_000, "{checked}");
}

#[test]
fn long_and_short_steps_agree() {
    for seed in 0..GRAPHS {
        let mut pair = [(); 2].map(|()| (Case::new(seed, false, true), Rng::with_seed(seed)));
        for round in 0..12 {
            pair.iter_mut().for_each(|(case, dice)| (0..2).for_each(|_| _ = case.poke(dice)));
            let [(long, _), (short, _)] = &mut pair;
            let place = format!("in round {round} of seed {seed}: {}", long.root);
            // A machine that is restarted cannot take one transition twice at an instant, and takes it in the next
            // step, as a ring does. Steps of no length let it.
            assert_eq!(long.character.run(3, 0.0), short.character.run(3, 0.0), "{place}");
            assert_eq!(long.character.run(1, 1.0), short.character.run(60, 1.0 / 60.0), "{place}");
            assert!(long.character.states().eq(short.character.states()), "{place}");
            for (clip, _) in CLIPS {
                assert!(long.character.at(clip).distance(short.character.at(clip)) < 1e-3, "{clip} {place}");
            }
        }
    }
}
