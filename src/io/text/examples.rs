//! How the parts of a graph file that have a shape are written, for messages about those that were written otherwise.

/// Each begins with the field or the word that it is an example of. Fields whose shape depends on their node are left out.
const EXAMPLES: &[&str] = &[
    r#"include: ["base.ron"]"#,
    r#"rig: "hero.glb""#,
    r#"hide: ["cape"]"#,
    r#"root_motion: (joint: "root")"#,
    "storage: Compact",
    r#"params: { "speed": Float(0), "jump": Trigger }"#,
    r#"masks: { "upper": { "spine": 1 } }"#,
    "range: (0.5, 2)",
    r#"cues: [(at: 0, clip: "idle")]"#,
    r#"events: [(0.5, "step")]"#,
    r#"markers: [(0.5, "left")]"#,
    r#"windows: [(0.2, 0.4, "hit")]"#,
    r#"relative_to: Frame("idle", 0)"#,
    r#"meta: { "surface": "stone" }"#,
    r#"input: Loop("idle")"#,
    r#"pose: Loop("idle")"#,
    r#"states: { "stand": Loop("idle") }"#,
    r#"transitions: [(from: "stand", to: "air", when: "jump")]"#,
    r#"to: "stand""#,
    r#"except: ["dead"]"#,
    r#"when: "speed > 1""#,
    "ease: Smooth",
    "mode: Add",
    "weights: (feet: 2)",
    "Float(0)",
    "Damped(0, 0.1)",
    "Int(0)",
    "Bool(false)",
    "Vec3(0, 0, 0)",
    "DampedVec3(0, 0, 0, 0.1)",
    "Buffered(0.2)",
    r#"Follow("speed", 0.1)"#,
    r#"Loop("idle")"#,
    r#"Once("jump")"#,
    r#"PingPong("sway")"#,
    r#"Mixer([(0.5, Loop("walk")), (0.5, Loop("run"))])"#,
    r#"Direct([(0.5, Loop("smile"))])"#,
    r#"Layers([(input: Loop("idle")), (input: Loop("wave"), mask: "upper")])"#,
    r#"Blend1D(by: "speed", points: [(0, Loop("idle")), (1.5, Loop("walk"))])"#,
    r#"Blend2D(x: "x", y: "y", kind: FreeformCartesian, points: [((0, 0), Loop("idle"))])"#,
    r#"Select(by: "stance", inputs: [Loop("idle"), Loop("crouch")])"#,
    r#"Random(inputs: [(1, Once("jab")), (2, Once("kick"))])"#,
    r#"Match(name: "move", clips: ["walk", "run"], velocity: "velocity")"#,
    r#"Graph(rig: "hero.glb", clips: { "run": (file: "run.glb") }, root: Loop("run"))"#,
];

/// An example for a field, or for a word such as a node's kind.
pub(super) fn example(word: &str) -> Option<&'static str> {
    EXAMPLES.iter().copied().find(|example| example.strip_prefix(word).is_some_and(|rest| rest.starts_with([':', '('])))
}
