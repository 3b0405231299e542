//! The arguments of the built-in jobs. A new job is on a humanoid's left side.

use super::Type::{Flag, List, Mention, Number, Point, Struct, Table, Text, Tuple, Value};
use super::{Field, JOINT, MASK, Symbol, Type, X, Y, Z, optional, required};

pub const WEIGHT: Field = optional("weight", Value, "1", "How much of it shows.");
pub const SHOULDER: Field = required("root", JOINT, "<joint LeftUpperArm>", "The top of the limb.");
pub const ELBOW: Field = required("mid", JOINT, "<joint LeftLowerArm>", "The joint that bends.");
pub const HAND: Field = required("tip", JOINT, "<joint LeftHand>", "The joint that reaches.");
pub const REACH: Field = required("target", Point, "<param reach <point LeftHand>>", "In model space.").position();
pub const POLE: Field = optional("pole", Point, "", "A point that the limb bends toward.").position();
pub const ROTATION: Field = optional("rotation", Point, "", "The tip's, as an axis times radians.");
pub const SOFT: Field = optional("soft", Number, "0", "Eases the limb into being straight.");
const PELVIS: Field = required("pelvis", JOINT, "<joint Hips>", "");
const AXIS: Field = optional("axis", Tuple(&[X, Y, Z]), "", "In the joint's own space.");
const VELOCITY: Field = optional("velocity", Point, "", "The character's through the world, in its own frame.");
const RESET: Field = optional("reset", Value, "0", "It starts afresh whenever this changes.");
const LEG: [Field; 3] = [
    required("root", JOINT, "<joint LeftUpperLeg>", "The hip."),
    required("mid", JOINT, "<joint LeftLowerLeg>", "The knee."),
    required("tip", JOINT, "<joint LeftFoot>", "The ankle."),
];

pub const TWO_BONE_IK: Type = Struct(&[SHOULDER, ELBOW, HAND, REACH, POLE, ROTATION, SOFT, WEIGHT]);

const FOOT: Type = Struct(&[
    LEG[0],
    LEG[1],
    LEG[2],
    required("ground", Point, "(0, 0, 0)", "The ground under it.").position(),
    optional("normal", Point, "", "The ground's slope."),
    optional("toe", JOINT, "", "Stays flat when the heel lifts."),
    optional("toe_ground", Point, "", "A second point of the ground.").position(),
]);
const FEET: &str = "[
    (root: <joint LeftUpperLeg>, mid: <joint LeftLowerLeg>, tip: <joint LeftFoot>, ground: <param left_ground <ground LeftFoot>>),
    (root: <joint RightUpperLeg>, mid: <joint RightLowerLeg>, tip: <joint RightFoot>, ground: <param right_ground <ground RightFoot>>),
]";

pub const PLANT_FEET: Type = Struct(&[
    PELVIS,
    optional("max_offset", Number, "0.5", "The furthest that a foot is raised or lowered."),
    optional("smoothing", Number, "0", "The seconds that the pelvis takes to follow."),
    optional("lock", Flag, "false", "Holds each foot still while it is down."),
    optional("position", Point, "", "Where the character stands in the world."),
    optional("yaw", Value, "", "Its turn there, in radians."),
    optional("airborne", Value, "", "The feet are let go while this is above 0."),
    WEIGHT,
    required("feet", List(&required("foot", FOOT, "", "")), FEET, ""),
]);

const LEGS: &str = "[
    (<joint LeftUpperLeg>, <joint LeftLowerLeg>, <joint LeftFoot>),
    (<joint RightUpperLeg>, <joint RightLowerLeg>, <joint RightFoot>),
]";

pub const STRIDE: Type = Struct(&[
    PELVIS,
    optional("scale", Value, "1", "The steps' length, as a share of the clip's."),
    optional("turn", Value, "0", "Degrees to turn the steps."),
    optional("along", Point, "", "The way that the clip goes."),
    optional("spine", List(&required("joint", JOINT, "<joint Spine>", "")), "", "Joints that turn back."),
    WEIGHT,
    required("legs", List(&required("leg", Tuple(&LEG), "", "")), LEGS, ""),
]);

pub const RAGDOLL: Type = Struct(&[optional("mask", MASK, "", "The part of the body that goes limp."), WEIGHT]);

const TURNING: Type =
    Tuple(&[required("joint", JOINT, "<joint Head>", ""), required("most degrees", Number, "60", "")]);

pub const LOOK_AT: Type = Struct(&[
    required("joints", List(&required("joint", TURNING, "", "")), "", "From the lowest up."),
    required("target", Point, "<param look <ahead Head>>", "In model space.").position(),
    optional("forward", Tuple(&[X, Y, Z]), "", "The way that the body faces."),
    WEIGHT,
]);

pub const CHAIN_IK: Type = Struct(&[SHOULDER, HAND, REACH, optional("iterations", Number, "", "").whole(), WEIGHT]);

const TWISTING: Type =
    Tuple(&[required("joint", JOINT, "<joint LeftLowerArm>", ""), required("share", Number, "0.5", "")]);

pub const TWIST: Type = Struct(&[
    required("source", JOINT, "<joint LeftHand>", "The joint whose twist is shared out."),
    required("joints", List(&required("joint", TWISTING, "", "")), "", ""),
    AXIS,
]);

pub const CORRECTIVE: Type = Struct(&[
    required("joint", JOINT, "<joint LeftLowerArm>", "The joint whose turn is read."),
    required("channel", Mention(Symbol::Channel), "<channel>", "The morph that it drives."),
    required("degrees", Tuple(&[required("at 0", Number, "0", ""), required("at 1", Number, "90", "")]), "", ""),
    AXIS,
]);

pub const SPRING: Type = Struct(&[
    required("root", JOINT, "<joint LeftLowerArm>", "The top of the chain."),
    required("tip", JOINT, "<joint LeftHand>", "Its end."),
    optional("frequency", Number, "", "In hertz."),
    optional("damping", Number, "", "At 1 it does not overshoot."),
    optional("force", Point, "", "Such as gravity or wind."),
    VELOCITY,
    RESET,
    WEIGHT,
]);

pub const VRM: Type = Struct(&[
    optional("expressions", Table(&Text, &required("weight", Value, "1", "")), "", "Added to what the clips give."),
    optional("gaze", Point, "", "A point for the eyes to follow.").position(),
    VELOCITY,
    optional("wind", Point, "", "Added to every spring bone's gravity."),
    optional("springs", Value, "1", "How much the spring bones show."),
    RESET,
]);
