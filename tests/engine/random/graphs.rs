//! Random graphs.

use std::sync::LazyLock;

use fastrand::Rng;
use playgraph::*;

use super::jobs::{job, logic};
use super::pick;

/// The name of every graph's first root, a mixer. No call pauses or removes it.
pub const TOP: &str = "top";
pub const CLIPS: [&str; 10] = ["walk", "run", "idle", "roll", "punch", "wave", "flinch", "still", "combo", "guard"];
pub const STATES: [&str; 4] = ["A", "B", "C", "D"];

/// Clips with events, windows, markers, curves and root motion. No two of their times are in a simple ratio, so that
/// unrelated things are not due at one instant.
const PACK: &str = r#"Graph(rig: "mannequin.glb", curves: { "grip": 0.25, "smile.L": 0, "smile.R": 0 }, root: Rest, clips: {
    "walk": (events: [(0, "step"), (0.5231, "step")], markers: [(0.0413, "left"), (0.5519, "right")]),
    "run": (events: [(0.3119, "stride")], markers: [(0.1123, "right"), (0.4271, "left")], windows: [(0.0517, 0.2903, "air"), (0.5077, 0.0193, "push")]),
    "idle": (curves: { "smile.L": [(0, 0), (1, 1)] }, sync: false),
    "roll": (root_motion: (joint: "root"), windows: [(0.1511, 0.8537, "dodging")]),
    "punch": (windows: [(0.1493, 0.2543, "hit"), (0.2011, 0.5581, "cancel")], curves: { "grip": [(0, 0), (0.3, 1)] }),
    "wave": (weight: 0.8, events: [(0.4177, "hello", {"loud": true})], root_motion: (joint: "hips", vertical: true)),
    "flinch": (clip: "hit", relative_to: FirstFrame),
    "combo": (cues: [(at: 0, clip: "roll"), (at: 0.6113, clip: "punch", fade: 0.2, speed: 1.31)]),
    "guard": (clip: "cross", windows: [(0.2719, 0.4937, "hit")], repeat: "hit"),
    "still": (clip: "aim", range: (0.1, 0.1)),
})"#;

static LIBRARY: LazyLock<GraphDef> = LazyLock::new(|| Loader::new().load_str(PACK, "assets/random.ron").unwrap());

pub fn rig() -> &'static Rig {
    LIBRARY.rig()
}

/// What random graphs may hold.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    /// Springs, locked feet and ragdolls, whose pose depends on how often the character has been posed.
    pub has_springs: bool,
    /// What the manual says depends on a step's size: damping, questions such as `in_state`, distance matching, and rings
    /// of transitions or choices.
    pub depends_on_step_size: bool,
    /// Whether the user's jobs call [`JobSetup::uses_only`].
    pub jobs_declare_joints: bool,
}

impl Recipe {
    pub const EVERYTHING: Self = Self { has_springs: true, depends_on_step_size: true, jobs_declare_joints: true };

    /// Each `version` but 0 has other nodes in a few places, under the same names.
    pub fn graph(self, seed: u64, version: u64) -> GraphDef {
        let root = Maker { recipe: self, version, machines: Vec::new(), caches: Vec::new() }.node(seed, "n", 3);
        let damping = if self.depends_on_step_size { ParamDef::Damped(0.3, 0.1) } else { ParamDef::Float(0.3) };
        let builder = GraphDef::builder(rig())
            .clips(LIBRARY.clips())
            .param("v", ParamDef::Float(0.6))
            .param("w", damping)
            .param("n", ParamDef::Int(0))
            .param("p", ParamDef::Bool(false))
            .param("q", ParamDef::Bool(true))
            .param("at", ParamDef::Vec3(0.2, 1.2, 0.3))
            .param("ground", ParamDef::DampedVec3(0.0, 0.1, 0.0, if self.depends_on_step_size { 0.1 } else { 0.0 }))
            .param("go", ParamDef::Trigger)
            .param("soon", ParamDef::Buffered(0.2917))
            .follow("eased", "if(p, 1, 0)", 0.08)
            .mask("upper", [("spine", 0.5), ("chest", 1.0), ("grip", 1.0)])
            .mask("arm", [("upper_arm.R", 1.0)])
            .mask("leg", [("thigh.L", 0.7), ("root", 0.2)]);
        // Expressions may only ask about windows that some clip of the graph has.
        builder.build(NodeDef::mixer([(1, root), (0, NodeDef::once("punch"))]).named(TOP)).unwrap()
    }
}

pub struct Maker {
    pub recipe: Recipe,
    pub version: u64,
    /// The machines that `in_state` may name. Each has a state `A`.
    pub machines: Vec<String>,
    /// The cached poses that a leaf may read.
    pub caches: Vec<String>,
}

impl Maker {
    /// A node that is named after its place in the tree. Its inputs have seeds of their own, so that another version of
    /// the graph can replace one subtree and leave the others as they are.
    pub fn node(&mut self, seed: u64, name: &str, depth: u32) -> NodeDef {
        let is_replaced = self.version > 0 && Rng::with_seed(seed ^ self.version << 56).u32(..8) == 0;
        let dice = &mut Rng::with_seed(if is_replaced { !seed ^ self.version } else { seed });
        let node = if depth == 0 { self.leaf(dice, name).named(name) } else { self.branch(dice, name, depth - 1) };
        if dice.u32(..5) == 0 { node.speed(self.speed(dice)) } else { node }
    }

    fn leaf(&self, dice: &mut Rng, name: &str) -> NodeDef {
        let clip = pick(dice, &CLIPS);
        match dice.u32(..14) {
            // Its velocity is in the frame in which a step begins, and these games do not turn that with the character.
            13 if self.recipe.depends_on_step_size => {
                let matcher = MatchDef::new(name, ["walk", "run", "idle", clip]).lock_feet(self.recipe.has_springs);
                let matcher =
                    matcher.tag(MatchTag::new(["run"]).when("p")).steer(self.weight(dice)).mirror(dice.bool());
                match dice.u32(..3) {
                    0 => matcher.velocity("at * 6 * v").into(),
                    1 => matcher.velocity("at * 3").facing("ground").follow("ground").into(),
                    _ => matcher.path(["at", "at * 2", "at * 3 * w"]).into(),
                }
            }
            10 if self.recipe.depends_on_step_size => {
                NodeDef::match_distance("roll", pick(dice, &[Distance::Travelled, Distance::Remaining]), "2 * w")
            }
            11 | 12 if !self.caches.is_empty() => NodeDef::cached(pick(dice, &self.caches)),
            0 => NodeDef::rest(),
            1 => NodeDef::scrub(clip, self.weight(dice)),
            2 | 3 => NodeDef::ping_pong(clip),
            4..7 => NodeDef::once(clip),
            _ => NodeDef::looping(clip),
        }
    }

    fn inputs(&mut self, dice: &mut Rng, name: &str, depth: u32, count: usize) -> Vec<NodeDef> {
        (0..count)
            .map(|place| self.node(dice.u64(..), &format!("{name}{place}"), dice.u32(depth / 2..=depth)))
            .collect()
    }

    fn weighted(&self, dice: &mut Rng, inputs: Vec<NodeDef>) -> Vec<(Value, NodeDef)> {
        inputs.into_iter().map(|input| (self.weight(dice), input)).collect()
    }

    fn branch(&mut self, dice: &mut Rng, name: &str, depth: u32) -> NodeDef {
        let kind = dice.u32(..25);
        if kind == 18 {
            return self.cache(dice, name, depth);
        }
        let count = match kind {
            3 => 3,
            10..13 | 19 => 1,
            _ => dice.usize(2..=3),
        };
        if (15..18).contains(&kind) {
            self.machines.push(name.to_owned());
        }
        let mut inputs = self.inputs(dice, name, depth, count);
        let choice = ChoiceOptions::new().fade(fade(dice));
        // A choice that repeats among poses, which have played every pass, is a ring.
        let repeats = dice.bool() && self.recipe.depends_on_step_size;
        let node = match kind {
            0 => NodeDef::mixer(self.weighted(dice, inputs)),
            1 => NodeDef::direct(self.weighted(dice, inputs)),
            2 if dice.bool() => NodeDef::blend_1d(self.weight(dice), [0.0, 0.7, 1.5].into_iter().zip(inputs)),
            2 => {
                let gaits = ["walk", "run"].map(NodeDef::looping).into_iter().chain(inputs);
                NodeDef::blend_1d(self.weight(dice), [0.7, 1.5, 0.0, -1.0, 2.0].into_iter().zip(gaits)).match_speed()
            }
            3 => {
                use Blend2dKind::*;
                let kind = pick(dice, &[SimpleDirectional, FreeformDirectional, FreeformCartesian]);
                let points = [[0.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].into_iter().zip(inputs);
                NodeDef::blend_2d("v - 0.6", self.weight(dice), kind, points)
            }
            4..7 => NodeDef::layers(inputs.into_iter().map(|input| self.layer(dice, input))),
            7 if dice.u32(..4) == 0 => NodeDef::select("n", choice, inputs).fade_by("0.3119 * abs(v)"),
            7 => NodeDef::select(pick(dice, &["n", "v * 2"]), pick(dice, &[choice, choice.sync()]), inputs),
            8 => NodeDef::random(if repeats { choice.repeat() } else { choice }, self.weighted(dice, inputs)),
            9 => NodeDef::sequence(if repeats { choice.repeat() } else { choice }, inputs),
            10 => inputs.remove(0).mirrored(self.flag(dice), pick(dice, &[0.0, 0.2311])),
            11 | 12 => {
                let slots = SlotsDef::new(name, inputs.remove(0)).fade(fade(dice));
                return if dice.bool() { slots.mask(mask(dice)) } else { slots }.into();
            }
            13 | 14 | 22.. => {
                // Most jobs drop the other inputs, and with those any machine among them.
                self.machines.retain(|machine| !machine.starts_with(name));
                return job(dice, self.recipe, name, inputs);
            }
            19 => {
                let input = NodeDef::mixer([(0.6, inputs.remove(0)), (0.4, NodeDef::looping("roll"))]);
                WarpDef::new("dodging", input)
                    .target(pick(dice, &["at", "at * 3 + ground", "(1, 0, 2)"]))
                    .facing("at")
                    .into()
            }
            20 => {
                let member = |input: NodeDef| match dice.u32(..4) {
                    0 => input.leading("legs"),
                    1 => input.synced("arms"),
                    _ => input.synced("legs"),
                };
                let members = inputs.into_iter().map(member).collect();
                NodeDef::mixer(self.weighted(dice, members))
            }
            21 => return logic(name, inputs),
            _ => {
                let states = STATES.into_iter().zip(inputs);
                let machine =
                    states.fold(StateMachineDef::new(name), |machine, (state, node)| machine.state(state, node));
                let add = |machine: StateMachineDef, _| machine.transition(self.transition(dice, &STATES[..count]));
                return (0..2 * count).fold(machine, add).into();
            }
        };
        node.named(name)
    }

    fn cache(&mut self, dice: &mut Rng, name: &str, depth: u32) -> NodeDef {
        let pose = self.node(dice.u64(..), &format!("{name}2"), depth);
        self.caches.push(name.to_owned());
        let readers = self.inputs(dice, name, depth, 2).into_iter().chain([NodeDef::cached(name)]).collect();
        self.caches.pop();
        NodeDef::cache(name, pose, NodeDef::mixer(self.weighted(dice, readers))).named(name)
    }

    pub fn layer(&self, dice: &mut Rng, input: NodeDef) -> LayerDef {
        let layer = LayerDef::new(input).weight(self.weight(dice));
        let layer = if dice.bool() { layer.mask(mask(dice)) } else { layer };
        match dice.u32(..4) {
            0 => layer.additive(),
            1 => layer.model_space(),
            _ => layer,
        }
    }

    pub fn transition(&self, dice: &mut Rng, states: &[&str]) -> Transition {
        let (from, to) = (dice.usize(..states.len()), dice.usize(..states.len()));
        let is_from_any = dice.u32(..4) == 0;
        let way =
            if is_from_any { Transition::from_any(states[to]) } else { Transition::new(states[from], states[to]) };
        // Without rings, a condition that can hold in the middle of a step leads only to a later state.
        let may_last = self.recipe.depends_on_step_size || (to > from && !is_from_any);
        let way = match dice.u32(..if may_last { 8 } else { 2 }) {
            0 => way.when("go"),
            1 => way.when("go && q").restart(),
            2 => way.when("soon").after_passes(0.1093),
            3 | 4 => way.after_passes(pick(dice, &[0.7919, 1.0, 2.0])),
            5 => way.at_phase(0.4513),
            6 => way.when(self.flag(dice)),
            _ => way.when("!q").before_passes(1.4983),
        };
        let way = match dice.u32(..4) {
            0 => way.sync(),
            1 => way.start_phase(pick(dice, &["0.3037", "seed"])),
            2 if dice.bool() => way.match_pose(),
            _ => way,
        };
        let way = way.fade(fade(dice));
        let way = if dice.u32(..6) == 0 { way.fade_by("0.2113 * v") } else { way };
        use Interrupt::*;
        way.interrupt(pick(dice, &[Target, Target, Never, Source, SourceThenTarget, TargetThenSource]))
    }

    fn flag(&self, dice: &mut Rng) -> String {
        if self.recipe.depends_on_step_size && !self.machines.is_empty() && dice.u32(..3) == 0 {
            let questions = ["in_state(M, A)", "in_state(M, A)", "phase(M) > 0.4", "progress(M) > 1", "in_window(hit)"];
            return pick(dice, &questions).replace('M', &pick(dice, &self.machines));
        }
        pick(dice, &["p", "q", "!p", "v > 0.8", "w < 0.5 || p"]).to_owned()
    }

    /// A number or an expression, mostly between 0 and 1, and at times outside.
    pub fn weight(&self, dice: &mut Rng) -> Value {
        match dice.u32(..8) {
            0..3 => pick(dice, &[0.0, 0.37, 1.0, 1.0]).into(),
            3 => format!("if({}, 0.9, 0)", self.flag(dice)).as_str().into(),
            4 if self.recipe.depends_on_step_size => {
                pick(dice, &["eased", "curve(grip)", "1 - window_weight(cancel)"]).into()
            }
            _ => pick(dice, &["v", "w", "1 - v", "seed", "sqrt(length(at) * v)"]).into(),
        }
    }

    pub fn speed(&self, dice: &mut Rng) -> Value {
        if dice.bool() {
            pick(dice, &[-1.0, 0.0, 0.613, 1.709]).into()
        } else {
            pick(dice, &["v - 0.3", "w + 0.5", "if(p, -1.13, 1)"]).into()
        }
    }
}

fn mask(dice: &mut Rng) -> &'static str {
    pick(dice, &["upper", "arm", "leg"])
}

pub fn fade(dice: &mut Rng) -> Fade {
    Fade::new(pick(dice, &[0.0, 0.1187, 0.3301, 0.9049]), pick(dice, &[Ease::Linear, Ease::Smooth, Ease::Inertial]))
}
