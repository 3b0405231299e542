//! Graph files but for their nodes, avatar files, and the file of the canvas.

use super::Type::{
    Choice, Expression, Flag, List, Mention, Name, Node, Number, Other, Path, Struct, Table, Text, Tuple, Word,
};
use super::{CLIP_NAME, Field, JOINT, Kind, MASK, Symbol, Type, X, Y, Z, kind, optional, required};

/// A graph file.
pub const GRAPH: Type = Struct(&[
    optional("version", Number, "1", "The format's."),
    optional("include", List(&required("file", Path, "\"\"", "")), "", "Graph files that are read first."),
    optional("rig", Path, "", "The character's model."),
    optional("scale", Number, "1", "Resizes the model."),
    optional("avatar", Path, "", "A file of corrections to the humanoid mapping."),
    optional("hide", List(&required("mesh", Mention(Symbol::Mesh), "<mesh>", "")), "", "Meshes not to draw.")
        .overriding(),
    ROOT_MOTION,
    TOLERANCE,
    STORAGE,
    optional(
        "curves",
        Table(&Text, &required("rest", Number, "0", "")),
        "",
        "Float channels to add, with their rest values.",
    ),
    optional("clips", Table(&Name(Symbol::Clip), &required("clip", CLIP, "", "")), "", ""),
    optional("params", Table(&Name(Symbol::Param), &required("type", Choice(PARAMS), "", "")), "", ""),
    optional("masks", Table(&Name(Symbol::Mask), &required("joints", MASK, "", "")), "", ""),
    optional("subgraphs", Table(&Name(Symbol::Subgraph), &required("node", Node, "Loop(<clip>)", "")), "", ""),
    required("root", Node, "Rest", "The node whose pose is the character's."),
]);

const TOLERANCE: Field = optional("tolerance", Number, "0.0001", "Metres of error allowed, on a 1.8 m rig.");
const STORAGE: Field =
    optional("storage", Word(&["Fast", "Compact"]), "Fast", "Compact is smaller, and slower to sample.").overriding();
const ROOT_MOTION: Field = optional(
    "root_motion",
    Struct(&[
        required("joint", JOINT, "<root>", "The joint whose travel moves the character."),
        optional("vertical", Flag, "false", "Whether height counts too."),
        optional("turn", Flag, "true", "Whether turning counts too."),
        optional(
            "start",
            Word(&["File", "Body", "Travel"]),
            "File",
            "As recorded; over the origin; or also going along +Z.",
        ),
        optional("heading", Number, "0", "Degrees to turn the whole clip to the left."),
        optional("floor", Number, "0", "The height of the take's floor."),
    ]),
    "",
    "Takes travel out of the pose, and reports it to the game.",
);

const TIME: Field = required("time", Number, "0", "Seconds on the file's clock.");
const FROM: Field = required("from", Number, "0", "Seconds on the file's clock.");
const TO: Field = required("to", Number, "0.1", "Seconds on the file's clock.");
const DATA: Field = optional("data", Other, "", "For the game, such as {\"foot\": \"left\"}.");
const EVENT: Field = required("event", Tuple(&[TIME, required("name", Text, "\"event\"", ""), DATA]), "", "");
const MARKER: Field = required("marker", Tuple(&[TIME, required("name", Text, "\"left\"", "")]), "", "");
const WINDOW: Field = required("window", Tuple(&[FROM, TO, required("name", Text, "\"window\"", ""), DATA]), "", "");
const KEY: Field = required("key", Tuple(&[TIME, required("value", Number, "0", "")]), "", "");
const CUE: Type = Struct(&[
    required("at", Number, "0", "When it begins."),
    CLIP_NAME,
    optional("fade", Number, "0", "Seconds."),
    optional("start", Number, "0", "Seconds into its clip."),
    optional("speed", Number, "1", ""),
    optional("looping", Flag, "false", ""),
]);
const REFERENCES: &[Kind] = &[
    kind("FirstFrame", "Its own first frame.", Tuple(&[])),
    kind("Frame", "A time in a clip.", Tuple(&[CLIP_NAME, TIME])),
];

/// An entry of `clips`.
pub const CLIP: Type = Struct(&[
    optional("file", Path, "", "The model that has it, if that is not the rig's."),
    optional("clip", Text, "", "Its name in that file."),
    optional("retarget", Flag, "false", "Go through the humanoid mapping, not through joints' names."),
    optional("avatar", Path, "", "Corrections to the humanoid mapping of its file."),
    optional("range", Tuple(&[FROM, TO]), "", "The part of the take to keep."),
    optional("seamless", Flag, "false", "Makes its ends meet."),
    optional("footsteps", Flag, "false", "Adds an event and a marker wherever a foot lands."),
    optional("lock_feet", Flag, "false", "Keeps a foot planted while the source's is. It needs `retarget`."),
    optional("mirror", Flag, "false", "Exchanges left and right."),
    optional("sync", Flag, "true", "Whether a blend keeps it in step."),
    ROOT_MOTION,
    optional("events", List(&EVENT), "", "Moments that the game hears of."),
    optional("markers", List(&MARKER), "", "Moments that a blend lines up."),
    optional("windows", List(&WINDOW), "", "Stretches of time, for transitions, warps and hits."),
    optional("curves", Table(&Mention(Symbol::Channel), &required("keys", List(&KEY), "[(0, 0)]", "")), "", ""),
    optional("repeat", Mention(Symbol::Window), "", "A window that plays go round until they are released."),
    optional("relative_to", Choice(REFERENCES), "", "Makes it a difference, for additive layers."),
    optional("scale", Number, "", "Its file's unit in the rig's. It is measured if left out."),
    optional("weight", Number, "1", "Its base weight in a slot."),
    optional("seconds", Number, "", "The length of a clip of curves or cues."),
    optional("cues", List(&required("cue", CUE, "", "")), "", "Makes it of other clips."),
    optional("meta", Table(&Text, &required("text", Text, "\"\"", "")), "", "For the game."),
    TOLERANCE,
    STORAGE,
]);

const FIRST: Field = required("first value", Number, "0", "");
const LAG: Field = required("seconds", Number, "0.1", "The time constant with which it moves.");

/// The types of parameter.
pub const PARAMS: &[Kind] = &[
    kind("Float", "A number.", Tuple(&[FIRST])),
    kind("Damped", "A number that moves toward the value set.", Tuple(&[FIRST, LAG])),
    kind("Int", "A whole number.", Tuple(&[FIRST.whole()])),
    kind("Bool", "True or false.", Tuple(&[required("first value", Flag, "false", "")])),
    kind("Trigger", "True for one instant.", Tuple(&[])),
    kind(
        "Buffered",
        "A trigger that waits to be used.",
        Tuple(&[required("seconds", Number, "0.2", "How long it waits.")]),
    ),
    kind("Vec3", "A point or a direction.", Tuple(&[X, Y, Z])),
    kind("DampedVec3", "A point that moves toward the one set.", Tuple(&[X, Y, Z, LAG])),
    kind("Follow", "A number that follows an expression.", Tuple(&[required("goal", Expression, "\"0\"", ""), LAG])),
];

pub const AVATAR: Type = Struct(&[
    optional("version", Number, "1", ""),
    optional("joints", Table(&Text, &required("joint", JOINT, "None", "")), "", ""),
]);

/// For each page of the canvas, where each of its nodes is.
pub const LAYOUT: Type = Table(&Text, &required("page", Table(&Text, &required("at", Tuple(&[X, Y]), "", "")), "", ""));
