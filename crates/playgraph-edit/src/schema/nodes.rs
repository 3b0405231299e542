//! The kinds of node, and transitions.

use super::Type::{
    Args, Expression, Flag, List, Mention, Name, Node, Number, Point, Sources, Struct, Table, Text, Tuple, Value, Word,
};
use super::{CLIP_NAME, Field, INPUT, Kind, Symbol, Type, jobs, kind, optional, required, usual};

const FADE: Field = optional("fade", Value, "0.2", "The seconds of the cross-fade.");
const EASE: Field = optional("ease", Word(&["Linear", "Smooth", "Inertial"]), "Linear", "The shape of the fade.");
const MASK: Field = optional("mask", Mention(Symbol::Mask), "", "The part of the body that it affects.");
const MATCH_SPEED: Field =
    optional("match_speed", Flag, "false", "Plays at the pace that keeps the feet from sliding.");
const SPEED: &str = "<param speed Damped(0, 0.1)>";
const STATE: Type = Mention(Symbol::State);
const INPUTS: Field = required("inputs", List(&INPUT), "", "");
const WEIGHTED: Field =
    required("inputs", List(&required("input", Tuple(&[required("weight", Value, "1", ""), INPUT]), "", "")), "", "");
const OPTIONAL_NAME: Field = optional("name", Name(Symbol::Node), "", "What the game calls it.");

const fn name(start: &'static str) -> Field {
    required("name", Name(Symbol::Node), start, "What the game calls it.")
}

/// An item of a machine's `transitions`.
const TRANSITION: Type = Struct(&[
    required("from", Sources, "\"*\"", "A state, several with commas between, or * for any."),
    optional(
        "except",
        List(&required("state", STATE, "<state>", "")),
        "",
        "With *, the states that it does not leave.",
    ),
    required("to", STATE, "<state>", ""),
    optional("when", Expression, "", "A condition, such as: jump && speed > 1"),
    optional("in_window", Mention(Symbol::Window), "", "Only while the state has this window open."),
    optional("after_passes", Number, "", "Only once the state has played so many times."),
    optional("before_passes", Number, "", "Only until the state has played so many times."),
    optional("at_phase", Number, "", "Only as the state passes this share of its length."),
    FADE,
    EASE,
    optional("start_phase", Value, "", "The share of its length at which the target starts."),
    optional("sync", Flag, "false", "The target starts in step."),
    optional("match_pose", Flag, "false", "The target starts at its frame that is most like the pose."),
    optional(
        "interrupt",
        Word(&["Target", "Never", "Source", "SourceThenTarget", "TargetThenSource"]),
        "Target",
        "Whose transitions may cut the fade short.",
    ),
    optional("restart", Flag, "false", "It may lead to the current state."),
]);

const LAYER: Type = Struct(&[
    INPUT,
    optional("weight", Value, "1", ""),
    MASK,
    optional("mode", Word(&["Override", "Add"]), "Override", ""),
    optional("space", Word(&["Local", "Model"]), "Local", "In model space, an aim keeps its direction."),
]);
const POINT_ON_A_LINE: Type = Tuple(&[required("at", Number, "<along>", ""), INPUT]);
const PLACE_IN_A_PLANE: Type =
    Tuple(&[required("x", Number, "<leftward>", ""), required("y", Number, "<forward>", "")]);
const POINT_IN_A_PLANE: Type = Tuple(&[required("at", PLACE_IN_A_PLANE, "", ""), INPUT]);
const CLIPS: Field = required("clips", List(&CLIP_NAME), "", "");
const TAG: Type = Struct(&[
    CLIPS,
    optional("range", Tuple(&[required("from", Number, "0", ""), required("to", Number, "1", "")]), "", "Seconds."),
    optional("when", Expression, "", "These clips are played only while it holds."),
    usual("bias", Value, "0", "Added to their cost."),
]);
const MATCH_WEIGHTS: Type = Struct(&[
    optional("feet", Number, "1", ""),
    optional("foot_velocities", Number, "1", ""),
    optional("body_velocity", Number, "1", ""),
    optional("path", Number, "1", ""),
    optional("facing", Number, "1", ""),
]);
const JOB: Type = Struct(&[
    required("kind", Text, "<job>", "A built-in job, or one that the game registers."),
    OPTIONAL_NAME,
    usual("inputs", List(&INPUT), "[<input>]", ""),
    optional("args", Args, "", ""),
]);

const fn job(name: &'static str, about: &'static str, args: Type) -> Kind {
    Kind { job: Some(name), args, ..kind("Job", about, JOB) }
}

/// Every kind of node. A built-in job is a kind of its own, and comes before the `Job` that is any other.
pub const NODES: &[Kind] = &[
    kind("Loop", "A clip, over and over.", Tuple(&[CLIP_NAME])),
    kind("Once", "A clip, to its end.", Tuple(&[CLIP_NAME])),
    kind("PingPong", "A clip, forward and back.", Tuple(&[CLIP_NAME])),
    kind("Rest", "The rest pose.", Tuple(&[])),
    kind(
        "Scrub",
        "A clip held at a share of its length.",
        Struct(&[CLIP_NAME, required("by", Value, "0.5", "From 0 to 1.")]),
    ),
    kind(
        "MatchDistance",
        "A clip that keeps pace with a distance.",
        Struct(&[
            CLIP_NAME,
            usual("travelled", Value, "<param travelled Float(0)>", "The distance since it began."),
            optional("remaining", Value, "", "The distance to its end, in place of `travelled`."),
            optional("turning", Flag, "false", "The distance is a turn."),
        ]),
    ),
    kind(
        "Match",
        "Motion matching among takes.",
        Struct(&[
            name("<name match>"),
            usual("velocity", Point, "<param velocity Vec3(0, 0, 0)>", "The velocity to reach."),
            optional(
                "path",
                List(&required("point", Point, "(0, 0, 0)", "")),
                "",
                "Three points, in place of `velocity`.",
            ),
            optional("facing", Point, "", "The way to face, for strafing."),
            optional("follow", Point, "", "Where the game's capsule is."),
            optional("response", Value, "0.16", "The seconds in which it makes half of a change."),
            optional("steer", Value, "1", "How far it may bend its takes."),
            optional("fade", Number, "0.3", "The seconds of the fade at a jump."),
            optional("mirror", Word(&["true", "false"]), "", "Whether it plays mirror images too."),
            optional("lock_feet", Word(&["true", "false"]), "", "Whether it holds planted feet still."),
            optional("weights", MATCH_WEIGHTS, "", "How much each feature counts."),
            CLIPS,
            optional("tags", List(&required("tag", TAG, "", "")), "", "Clips for one situation."),
        ]),
    ),
    kind("Use", "A subgraph.", Tuple(&[required("subgraph", Mention(Symbol::Subgraph), "<subgraph>", "")])),
    kind("Cached", "The pose of a Cache above it.", Tuple(&[required("cache", Mention(Symbol::Cache), "<cache>", "")])),
    kind(
        "StateMachine",
        "States, and transitions between them.",
        Struct(&[
            name("<name body>"),
            optional("start", STATE, "", "The first state, if left out."),
            required("states", Table(&Name(Symbol::State), &INPUT), "{\n    <state>: <input>,\n}", ""),
            optional("transitions", List(&required("transition", TRANSITION, "", "")), "", "They are tried in order."),
        ]),
    ),
    kind(
        "Blend1D",
        "A blend along one number, such as speed.",
        Struct(&[
            required("by", Value, SPEED, ""),
            MATCH_SPEED,
            required("points", List(&required("point", POINT_ON_A_LINE, "", "")), "", ""),
        ]),
    ),
    kind(
        "Blend2D",
        "A blend over two numbers, for strafing or aiming.",
        Struct(&[
            required("x", Value, "<param strafe Damped(0, 0.1)>", ""),
            required("y", Value, SPEED, ""),
            required(
                "kind",
                Word(&["FreeformDirectional", "SimpleDirectional", "FreeformCartesian"]),
                "FreeformDirectional",
                "",
            ),
            MATCH_SPEED,
            required("points", List(&required("point", POINT_IN_A_PLANE, "", "")), "", ""),
        ]),
    ),
    kind(
        "Layers",
        "Poses over one another, each under a mask.",
        Tuple(&[required("layers", List(&required("layer", LAYER, "", "")), "", "")]),
    ),
    kind("Slots", "Plays any clip on demand: montages.", Struct(&[name("<name action>"), MASK, FADE, EASE, INPUT])),
    kind(
        "Select",
        "The input whose index is nearest to a number.",
        Struct(&[
            required("by", Value, "<param choice Int(0)>", ""),
            FADE,
            EASE,
            optional("sync", Flag, "false", "The next starts in step."),
            INPUTS,
        ]),
    ),
    kind(
        "Random",
        "A weighted draw.",
        Struct(&[
            FADE,
            EASE,
            optional("repeat", Flag, "false", "Draws again after each pass."),
            optional("seed", Number, "", "From 0 to 65,535.").whole(),
            WEIGHTED,
        ]),
    ),
    kind("Sequence", "One pass of each input.", Struct(&[FADE, EASE, optional("repeat", Flag, "false", ""), INPUTS])),
    kind("Mixer", "A weighted mix.", Tuple(&[WEIGHTED])),
    kind("Direct", "Differences from the rest pose, added.", Tuple(&[WEIGHTED])),
    kind("Speed", "Multiplies its input's speed.", Struct(&[required("by", Value, "1", ""), INPUT])),
    kind(
        "Mirror",
        "Exchanges left and right.",
        Struct(&[
            required("by", Expression, "<param mirrored Bool(true)>", "While this holds."),
            optional("fade", Number, "0", "Seconds."),
            INPUT,
        ]),
    ),
    kind(
        "Warp",
        "Bends root motion to a target.",
        Struct(&[
            required("window", Mention(Symbol::Window), "<window>", "It arrives as this closes."),
            usual("target", Point, "<param mark Vec3(0, 0, 2)>", "In the character's frame.").position(),
            optional("facing", Point, "", "The way to face there."),
            INPUT,
        ]),
    ),
    kind(
        "Sync",
        "Keeps its gait in step with a group.",
        Struct(&[
            required("group", Text, "\"legs\"", ""),
            optional("leads", Flag, "false", "The others follow it."),
            INPUT,
        ]),
    ),
    kind(
        "Cache",
        "A pose that several nodes share.",
        Struct(&[
            required("name", Name(Symbol::Cache), "<name shared>", ""),
            required("pose", Node, "<input>", ""),
            required("input", Node, "Cached(<name shared>)", ""),
        ]),
    ),
    kind("Named", "Names its input for the game.", Struct(&[name("<name part>"), INPUT])),
    kind("Prefixed", "Puts text before the names inside it.", Struct(&[required("by", Text, "\"left_\"", ""), INPUT])),
    kind(
        "TwoBoneIk",
        "An arm or a leg that reaches for a point.",
        Struct(&[
            OPTIONAL_NAME,
            jobs::SHOULDER,
            jobs::ELBOW,
            jobs::HAND,
            jobs::REACH,
            jobs::POLE,
            jobs::ROTATION,
            jobs::SOFT,
            jobs::WEIGHT,
            INPUT,
        ]),
    ),
    job("look_at", "Turns the head to a point.", jobs::LOOK_AT),
    job("plant_feet", "Stands the feet on uneven ground.", jobs::PLANT_FEET),
    job("stride", "Lengthens or turns the steps.", jobs::STRIDE),
    job("two_bone_ik", "TwoBoneIk, as a job.", jobs::TWO_BONE_IK),
    job("chain_ik", "A chain that reaches for a point.", jobs::CHAIN_IK),
    job("spring", "A chain that swings.", jobs::SPRING),
    job("twist", "Shares a joint's twist along a limb.", jobs::TWIST),
    job("corrective", "Drives a morph by a joint's turn.", jobs::CORRECTIVE),
    job("ragdoll", "Shows the game's physics.", jobs::RAGDOLL),
    job("vrm", "A VRM's gaze, expressions and springs.", jobs::VRM),
    kind("Job", "One of the game's own jobs.", JOB),
    kind("Logic", "One of the game's own rules.", JOB),
];
