//! Random graphs.

use std::sync::LazyLock;

use fastrand::Rng;
use playgraph::*;

use super::jobs::job;
use super::pick;

/// The name of every graph's first root, a mixer. No call pauses or removes it.
pub const TOP: &str = "top";
pub const CLIPS: [&str; 8] = ["walk", "run", "idle", "roll", "punch", "wave", "flinch", "still"];
pub const STATES: [&str; 4] = ["A", "B", "C", "D"];

/// Clips with events, windows, markers, curves and root motion. No two of their times are in a simple ratio, so that
/// unrelated things are not due at one instant.
const PACK: &str = r#"Graph(rig: "mannequin.glb", curves: { "grip": 0.25, "smile.L": 0, "smile.R": 0 }, root: Rest, clips: {
    "walk": (events: [(0, "step"), (0.5231, "step")], markers: [(0.0413, "left"), (0.5519, "right")]),
    "run": (events: [(0.3119, "stride")], markers: [(0.1123, "right"), (0.4271, "left")], windows: [(0.0517, 0.2903, "air")]),
    "idle": (curves: { "smile.L": [(0, 0), (1, 1)] }, sync: false),
    "roll": (root_motion: (joint: "root"), windows: [(0.1511, 0.8537, "dodging")]),
    "punch": (windows: [(0.1493, 0.2543, "hit"), (0.2011, 0.5581, "cancel")], curves: { "grip": [(0, 0), (0.3, 1)] }),
    "wave": (weight: 0.8, events: [(0.4177, "hello")], root_motion: (joint: "hips", vertical: true)),
    "flinch": (clip: "hit", relative_to: FirstFrame),
    "still": (clip: "aim", range: (0.1, 0.1)),
})"#;

static LIBRARY: LazyLock<GraphDef> = LazyLock::new(|| Loader::new().load_str(PACK, "assets/random.ron").unwrap());

pub fn rig() -> &'static Rig {
    LIBRARY.rig()
}

/// What random graphs may hold.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    /// Springs, whose pose depends on how often the character has been posed.
    pub has_springs: bool,
    /// What the manual says depends on a step's size: damping, `in_state`, and rings of transitions or choices.
    pub depends_on_step_size: bool,
    /// Whether the user's jobs call [`JobSetup::uses_only`].
    pub jobs_declare_joints: bool,
}

impl Recipe {
    pub const EVERYTHING: Self = Self { has_springs: true, depends_on_step_size: true, jobs_declare_joints: true };

    /// Each `version` but 0 has other nodes in a few places, under the same names.
    pub fn graph(self, seed: u64, version: u64) -> GraphDef {
        let root = Maker { recipe: self, version, machines: Vec::new() }.node(seed, "n", 3);
        let damping = if self.depends_on_step_size { ParamDef::Damped(0.3, 0.1) } else { ParamDef::Float(0.3) };
        let builder = GraphDef::builder(rig())
            .clips(LIBRARY.clips())
            .param("v", ParamDef::Float(0.6))
            .param("w", damping)
            .param("n", ParamDef::Int(0))
            .param("p", ParamDef::Bool(false))
            .param("q", ParamDef::Bool(true))
            .param("at", ParamDef::Vec3(0.2, 1.2, 0.3))
            .param("ground", ParamDef::Vec3(0.0, 0.1, 0.0))
            .param("go", ParamDef::Trigger)
            .param("soon", ParamDef::Buffered(0.2917))
            .follow("eased", "if(p, 1, 0)", 0.08)
            .mask("upper", [("spine", 0.5), ("chest", 1.0), ("grip", 1.0)])
            .mask("arm", [("upper_arm.R", 1.0)])
            .mask("leg", [("thigh.L", 0.7), ("root", 0.2)]);
        builder.build(NodeDef::mixer([(1, root)]).named(TOP)).unwrap()
    }
}

pub struct Maker {
    pub recipe: Recipe,
    pub version: u64,
    /// The machines that `in_state` may name. Each has a state `A`.
    pub machines: Vec<String>,
}

impl Maker {
    /// A node that is named after its place in the tree. Its inputs have seeds of their own, so that another version of
    /// the graph can replace one subtree and leave the others as they are.
    pub fn node(&mut self, seed: u64, name: &str, depth: u32) -> NodeDef {
        let is_replaced = self.version > 0 && Rng::with_seed(seed ^ self.version << 56).u32(..8) == 0;
        let dice = &mut Rng::with_seed(if is_replaced { !seed ^ self.version } else { seed });
        let node = if depth == 0 { self.leaf(dice).named(name) } else { self.branch(dice, name, depth - 1) };
        if dice.u32(..5) == 0 { node.speed(self.speed(dice)) } else { node }
    }

    fn leaf(&self, dice: &mut Rng) -> NodeDef {
        let clip = pick(dice, &CLIPS);
        match dice.u32(..10) {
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
        let kind = dice.u32(..18);
        let count = match kind {
            3 => 3,
            10..13 => 1,
            _ => dice.usize(2..=3),
        };
        if kind >= 15 {
            self.machines.push(name.to_owned());
        }
        let mut inputs = self.inputs(dice, name, depth, count);
        let choice = ChoiceOptions::new().fade(fade(dice));
        // A choice that repeats among poses, which have played every pass, is a ring.
        let repeats = dice.bool() && self.recipe.depends_on_step_size;
        let node = match kind {
            0 => NodeDef::mixer(self.weighted(dice, inputs)),
            1 => NodeDef::direct(self.weighted(dice, inputs)),
            2 => NodeDef::blend_1d(self.weight(dice), [0.0, 0.7, 1.5].into_iter().zip(inputs)),
            3 => {
                use Blend2dKind::*;
                let kind = pick(dice, &[SimpleDirectional, FreeformDirectional, FreeformCartesian]);
                let points = [[0.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].into_iter().zip(inputs);
                NodeDef::blend_2d("v - 0.6", self.weight(dice), kind, points)
            }
            4..7 => NodeDef::layers(inputs.into_iter().map(|input| self.layer(dice, input))),
            7 => NodeDef::select(pick(dice, &["n", "v * 2"]), pick(dice, &[choice, choice.sync()]), inputs),
            8 => NodeDef::random(if repeats { choice.repeat() } else { choice }, self.weighted(dice, inputs)),
            9 => NodeDef::sequence(if repeats { choice.repeat() } else { choice }, inputs),
            10 => inputs.remove(0).mirrored(self.flag(dice), pick(dice, &[0.0, 0.2311])),
            11 | 12 => {
                let slots = SlotsDef::new(name, inputs.remove(0)).fade(fade(dice));
                return if dice.bool() { slots.mask(mask(dice)) } else { slots }.into();
            }
            13 | 14 => {
                // Most jobs drop the other inputs, and with those any machine among them.
                self.machines.retain(|machine| !machine.starts_with(name));
                return job(dice, self.recipe, name, inputs);
            }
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
            _ => way,
        };
        use Interrupt::*;
        way.fade(fade(dice)).interrupt(pick(dice, &[Target, Target, Never, Source, SourceThenTarget, TargetThenSource]))
    }

    fn flag(&self, dice: &mut Rng) -> String {
        if self.recipe.depends_on_step_size && !self.machines.is_empty() && dice.u32(..3) == 0 {
            return format!("in_state({}, A)", pick(dice, &self.machines));
        }
        pick(dice, &["p", "q", "!p", "v > 0.8", "w < 0.5 || p"]).to_owned()
    }

    /// A number or an expression, mostly between 0 and 1, and at times outside.
    pub fn weight(&self, dice: &mut Rng) -> Value {
        match dice.u32(..8) {
            0..3 => pick(dice, &[0.0, 0.37, 1.0, 1.0]).into(),
            3 => format!("if({}, 0.9, 0)", self.flag(dice)).as_str().into(),
            4 if self.recipe.depends_on_step_size => "eased".into(),
            _ => pick(dice, &["v", "w", "1 - v", "seed"]).into(),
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
