//! Runs that each play a small graph, under parameters that never stop changing.

use playgraph::glam::Vec3;
use playgraph::{Character, Result};

use super::files::{loader, wave};
use super::{Run, crowd};

/// Each is a name, then a graph's fields, in which `«this|that»` is the thing named, and what replaces it in the control.
const SCENES: &[(&str, &str)] = &[
    ("damping", r#"root: Scrub(clip: "aim", by: "0.5 + «damped|x» / 2")"#),
    ("following", r#"root: Scrub(clip: "aim", by: "«follower|if(go, 1, 0)»")"#),
    ("speed", r#"root: Speed(by: "«1.7 * x|1»", input: PingPong("talk"))"#),
    ("mixer", r#"root: Mixer([("abs(x)", Loop("talk")), (0.3, Rest), («"abs(y)"|0», Loop("run"))])"#),
    ("direct", r#"root: «Direct|Mixer»([("abs(x)", Loop("talk")), ("abs(y)", Loop("run"))])"#),
    (
        "blend_1d",
        r#"clips: {
            "walk": (events: [(0.1, "step")], markers: [(0, "left"), (0.5, "right")]),
            "run": (events: [(0.4, "step")], markers: [(0, "left"), (0.2, "right")]),
        },
        root: Blend1D(by: «"x"|0.1», points: [(-0.9, Loop("idle")), (0.1, Loop("walk")), (0.8, Loop("run"))])"#,
    ),
    ("blend_2d_simple", r#"root: Blend2D(x: "x", y: "y", kind: «SimpleDirectional|FreeformCartesian», points: WAYS)"#),
    (
        "blend_2d_directional",
        r#"root: Blend2D(x: "x", y: "y", kind: «FreeformDirectional|SimpleDirectional», points: WAYS)"#,
    ),
    (
        "blend_2d_cartesian",
        r#"root: Blend2D(x: "x", y: "y", kind: «FreeformCartesian|FreeformDirectional», points: WAYS)"#,
    ),
    ("fade_linear", r#"root: Select(by: "1 + x", fade: «0.3|0», inputs: [Loop("talk"), Loop("run"), Loop("kick")])"#),
    (
        "fade_smooth",
        r#"root: Select(by: "1 + x", fade: 0.3, ease: «Smooth|Linear», inputs: [Loop("talk"), Loop("run"), Loop("kick")])"#,
    ),
    (
        "fade_inertial",
        r#"root: Select(by: "1 + x", fade: «0.3|0», ease: Inertial, inputs: [Loop("talk"), Loop("run"), Loop("roll")])"#,
    ),
    (
        "random",
        r#"root: Speed(by: 3, input: Random(repeat: true, inputs: [(1, Once("punch")), («2|0», Once("hit")), (1, Once("land"))]))"#,
    ),
    (
        "layers_masked",
        r#"root: Layers([(input: Loop("run")), (input: Loop("wave"), weight: "abs(x)", «mask: "upper"|»)])"#,
    ),
    (
        "layers_model_space",
        r#"root: Layers([(input: Loop("run")), (input: Loop("aim"), weight: "abs(x)", mask: "upper", space: «Model|Local»)])"#,
    ),
    (
        "layers_additive",
        r#"clips: {"flinch": (clip: "hit", relative_to: FirstFrame)},
        root: Layers([(input: Loop("run")), (input: Loop("flinch"), weight: «"abs(x)"|0», mode: Add)])"#,
    ),
    (
        "two_bone_ik",
        r#"root: TwoBoneIk(root: "upper_arm.R", mid: "forearm.R", tip: "hand.R", target: "at", pole: (-1, 1, -1),
            weight: «"1.5 * abs(y)"|0», input: Loop("walk"))"#,
    ),
    (
        "two_bone_ik_soft",
        r#"root: Job(kind: "two_bone_ik", inputs: [Loop("walk")], args: {
            "root": "upper_arm.L", "mid": "forearm.L", "tip": "hand.L", "target": "at", "rotation": "slope", "soft": «0.2|0»})"#,
    ),
    (
        "plant_feet",
        r#"root: Job(kind: "plant_feet", inputs: [Loop("walk")], args: {"pelvis": "hips", "weight": «1|0», "feet": [
            (root: "thigh.L", mid: "shin.L", tip: "foot.L", ground: (0.1, 0.13, 0), normal: "slope"),
            (root: "thigh.R", mid: "shin.R", tip: "foot.R", ground: (-0.1, -0.11, 0)),
        ]})"#,
    ),
    (
        "look_at",
        r#"root: Job(kind: "look_at", inputs: [Loop("walk")], args: {
            "joints": [("neck", 30), ("head", 50)], "target": "at", "weight": «"abs(y)"|0»})"#,
    ),
    (
        "chain_ik",
        r#"root: Job(kind: "chain_ik", inputs: [Loop("walk")], args: {
            "root": "chest", "tip": "hand.L", "target": "at", "weight": «"1.5 * abs(y)"|0»})"#,
    ),
    (
        "twist",
        r#"root: Job(kind: "twist", inputs: [Loop("cross")], args: {"source": "chest", "joints": [("spine", «0.6|0»)]})"#,
    ),
    (
        "corrective",
        r#"curves: {"bulge": 0},
        root: Job(kind: "corrective", inputs: [Loop("run")], args: {
            "joint": "shin.L", "channel": "bulge", "degrees": («10, 120|179, 180»)})"#,
    ),
    (
        "spring",
        r#"root: Job(kind: "spring", inputs: [Loop("run")], args: {
            "root": "upper_arm.L", "tip": "fingers.L", "force": (0, -9.8, 0), "velocity": "at", "weight": «1|0»})"#,
    ),
    (
        "root_motion",
        r#"clips: {
            "roll": (root_motion: (joint: "root")),
            "veer": (file: "veer.glb", root_motion: (joint: "root", vertical: true, turn: «true|false»)),
        },
        root: Mixer([("abs(x)", Loop("roll")), ("abs(y)", Loop("veer"))])"#,
    ),
    ("retargeting", r#"clips: {"stride": («file: "stride.bvh"|clip: "walk"», retarget: true)}, root: Loop("stride")"#),
    (
        "foot_locking",
        r#"clips: {"stride": (file: "stride.bvh", retarget: true, lock_feet: «true|false»)}, root: Loop("stride")"#,
    ),
    (
        "seamless_cut",
        r#"clips: {"stride": (file: "stride.bvh", retarget: true, range: (0.1, 0.8), seamless: «true|false»,
            root_motion: (joint: "root", start: Travel, heading: 20, floor: 0.01))},
        root: Loop("stride")"#,
    ),
    ("footsteps", r#"clips: {"run": (footsteps: «true|false»)}, root: Loop("run")"#),
    (
        "vrm",
        r#"rig: "avatar.vrm", root: Job(kind: "vrm", inputs: [Loop("sway")], args: {
            "expressions": {"happy": "x", "blink": "y"}, "gaze": "at", "velocity": "at", "springs": «1|0»})"#,
    ),
    ("functions", r#"root: Scrub(clip: "aim", by: "«sqrt(length(at)) * abs(sin(atan2(x, y)) * cos(y))|0»")"#),
    (
        "curve_in_expression",
        r#"clips: {"walk": (curves: {"k": [(0, 0), (1, 1)]})},
        root: Mixer([(0.5, Loop("walk")), («"curve(k)"|0», Loop("run"))])"#,
    ),
    (
        "warp",
        r#"clips: {"roll": (root_motion: (joint: "root"), windows: [(0.1, 0.9, "w")])},
        root: Warp(window: "w", target: "at", facing: "«slope|at»", input: Loop("roll"))"#,
    ),
    (
        "distance_matching",
        r#"clips: {"roll": (root_motion: (joint: "root"))}, root: MatchDistance(clip: "roll", travelled: "«1 + x|0»")"#,
    ),
    (
        "matched_speed",
        r#"root: Blend1D(by: "2 + x", match_speed: «true|false», points: [(1, Loop("walk")), (3, Loop("run"))])"#,
    ),
    (
        "sync_group",
        r#"root: Mixer([("abs(x)", Sync(group: "a", input: Loop("walk"))), (0.5, Sync(group: "«a|b»", input: Loop("run")))])"#,
    ),
    (
        "cached_pose",
        r#"root: Cache(name: "c", pose: Loop("run"), input: Mixer([("abs(x)", «Cached("c")|Rest»), (0.5, Loop("talk"))]))"#,
    ),
    (
        "cues",
        r#"clips: {"scene": (cues: [(at: 0, clip: "run", looping: true), (at: 0.1, clip: "kick", fade: «0.4|0»)])}, root: Loop("scene")"#,
    ),
    (
        "stride",
        r#"root: Job(kind: "stride", inputs: [Loop("walk")], args: (pelvis: "hips", scale: "1 + x", turn: "40 * y", weight: «1|0»,
            spine: ["spine"], legs: [("thigh.L", "shin.L", "foot.L"), ("thigh.R", "shin.R", "foot.R")]))"#,
    ),
    (
        "sure_feet",
        r#"root: Job(kind: "plant_feet", inputs: [Loop("walk")], args: (
            pelvis: "hips", smoothing: 0.1, lock: «true|false», position: "at / 4", yaw: "y", feet: [
                (root: "thigh.L", mid: "shin.L", tip: "foot.L", toe: "toe.L", ground: "at / 9", normal: "slope"),
                (root: "thigh.R", mid: "shin.R", tip: "foot.R", ground: (-0.1, -0.11, 0)),
        ]))"#,
    ),
    (
        "motion_matching",
        r#"root: Match(name: "m", velocity: "at * 3", clips: ["idle", "walk", "run", "strafe_left", "roll"], steer: «1|0»)"#,
    ),
    (
        "match_pose",
        r#"root: StateMachine(name: "m", states: {"a": Loop("run"), "b": Loop("walk")}, transitions: [
            (from: "a", to: "b", when: "x > 0", match_pose: «true|false»), (from: "b", to: "a", when: "x < 0")])"#,
    ),
    ("mirrored_clip", r#"clips: {"other": (clip: "kick", mirror: «true|false»)}, root: Loop("other")"#),
    ("mirror_node", r#"root: Mirror(by: "«go|false»", fade: 0.15, input: Loop("kick"))"#),
];

/// For a scene that names no rig of its own.
const MANNEQUIN: &str = r#"rig: "mannequin.glb", masks: {"upper": {"spine": 0.4, "chest": 1}},"#;

const COMMON: &str = r#"
    params: {
        "x": Float(0), "y": Float(0), "go": Bool(false), "at": Vec3(0, 0, 0), "slope": Vec3(0, 1, 0),
        "damped": Damped(0, 0.13), "follower": Follow("if(go, 1, 0)", 0.09),
    },"#;

const WAYS: &str = r#"[
    ((0, 0), Loop("idle")), ((0.1, 0.9), Loop("run")), ((0, -0.7), Loop("walk_back")),
    ((0.8, 0.2), Loop("strafe_left")), ((-0.8, 0), Loop("strafe_right")),
]"#;

pub fn runs() -> Vec<Run> {
    let run = |&(name, fields): &(&'static str, &'static str)| {
        Run::new(name, move |with| {
            let [before, this, that, after] = parts(fields);
            let rig = if fields.starts_with("rig:") { "" } else { MANNEQUIN };
            let text = format!("Graph({rig}{COMMON}{before}{}{after})", if with { this } else { that });
            crowd::play(name, &loader().load_str(&text.replace("WAYS", WAYS), name)?, 40, drive)
        })
    };
    SCENES.iter().map(run).collect()
}

fn parts(fields: &str) -> [&str; 4] {
    let parts: Vec<_> = fields.split(['«', '|', '»']).collect();
    parts.try_into().expect("a scene has one choice")
}

fn drive(character: &mut Character, tick: usize) -> Result<()> {
    let (x, y) = (wave(tick, 37), wave(tick, 23));
    character.set("x", x)?;
    character.set("y", y)?;
    character.set("damped", x)?;
    character.set("go", tick % 26 < 13)?;
    character.set("at", Vec3::new(0.7 * x, 1.3 + 0.4 * y, 0.3))?;
    character.set("slope", Vec3::new(0.3 * y, 1.0, 0.4 * x))
}
