//! The shape of a graph file, for serde. Each name and number is kept as a slice of the text, which gives its place.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use ron::value::RawValue;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::clip::{EventValue, Start};
use crate::param::{Point, Value};

pub(super) type Leaf<'a> = &'a RawValue;

/// A map in the order written, with any repeated keys.
#[derive(Clone)]
pub(super) struct Table<'a, T>(pub Vec<(Leaf<'a>, T)>);

impl<T> Default for Table<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Table<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
            type Value = Table<'de, T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a table such as { \"name\": .. }")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Table)
            }
        }

        deserializer.deserialize_map(Entries(PhantomData))
    }
}

/// Tells `field: None` from a field that is left out.
fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "'de: 'a")]
pub(super) struct Graph<'a> {
    pub version: Option<Leaf<'a>>,
    pub include: Vec<Leaf<'a>>,
    pub rig: Option<Leaf<'a>>,
    pub scale: Option<Leaf<'a>>,
    pub avatar: Option<Leaf<'a>>,
    pub hide: Option<Vec<Leaf<'a>>>,
    pub root_motion: Option<RootMotion<'a>>,
    pub tolerance: Option<Leaf<'a>>,
    pub storage: Option<crate::clip::Storage>,
    pub curves: Table<'a, Leaf<'a>>,
    pub clips: Table<'a, Clip<'a>>,
    pub params: Table<'a, Param<'a>>,
    pub masks: Table<'a, Table<'a, Leaf<'a>>>,
    pub subgraphs: Table<'a, Node<'a>>,
    pub root: Option<Node<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "'de: 'a")]
pub(super) struct Clip<'a> {
    pub file: Option<Leaf<'a>>,
    pub clip: Option<Leaf<'a>>,
    pub range: Option<(Leaf<'a>, Leaf<'a>)>,
    pub seconds: Option<Leaf<'a>>,
    pub cues: Vec<Cue<'a>>,
    pub events: Vec<Event<'a>>,
    pub markers: Vec<(Leaf<'a>, String)>,
    pub windows: Vec<Window<'a>>,
    pub repeat: Option<String>,
    pub curves: Table<'a, Vec<(f32, f32)>>,
    pub sync: Option<bool>,
    pub relative_to: Option<Reference<'a>>,
    #[serde(deserialize_with = "present")]
    pub root_motion: Option<Option<RootMotion<'a>>>,
    pub retarget: bool,
    pub avatar: Option<Leaf<'a>>,
    pub lock_feet: bool,
    pub mirror: bool,
    pub seamless: bool,
    pub footsteps: bool,
    pub scale: Option<Leaf<'a>>,
    pub weight: Option<Leaf<'a>>,
    pub meta: Table<'a, String>,
    pub tolerance: Option<Leaf<'a>>,
    pub storage: Option<crate::clip::Storage>,
}

pub(super) type Data = BTreeMap<String, EventValue>;

#[derive(Clone, Deserialize)]
#[serde(bound = "'de: 'a", expecting = r#"(time, "name") or (time, "name", { "key": value })"#)]
pub(super) struct Event<'a>(pub Leaf<'a>, pub String, #[serde(default)] pub Data);

#[derive(Clone, Deserialize)]
#[serde(bound = "'de: 'a", expecting = r#"(from, to, "name") or (from, to, "name", { "key": value })"#)]
pub(super) struct Window<'a>(pub Leaf<'a>, pub Leaf<'a>, pub String, #[serde(default)] pub Data);

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub(super) struct Cue<'a> {
    pub at: Leaf<'a>,
    pub clip: Leaf<'a>,
    pub fade: Option<Leaf<'a>>,
    pub start: Option<Leaf<'a>>,
    pub speed: Option<Leaf<'a>>,
    #[serde(default)]
    pub looping: bool,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub(super) enum Reference<'a> {
    FirstFrame,
    Frame(Leaf<'a>, Leaf<'a>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub(super) struct RootMotion<'a> {
    pub joint: Leaf<'a>,
    pub vertical: Option<bool>,
    pub turn: Option<bool>,
    #[serde(default)]
    pub start: Start,
    pub heading: Option<Leaf<'a>>,
    pub floor: Option<Leaf<'a>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(bound = "'de: 'a")]
pub(super) enum Param<'a> {
    Follow(Leaf<'a>, f32),
    Float(f32),
    Damped(f32, f32),
    Int(i32),
    Bool(bool),
    Vec3(f32, f32, f32),
    DampedVec3(f32, f32, f32, f32),
    Trigger,
    Buffered(f32),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub(super) enum Node<'a> {
    Rest,
    Loop(Leaf<'a>),
    Once(Leaf<'a>),
    PingPong(Leaf<'a>),
    Scrub {
        clip: Leaf<'a>,
        by: Leaf<'a>,
    },
    Speed {
        by: Leaf<'a>,
        input: Box<Node<'a>>,
    },
    Named {
        name: Leaf<'a>,
        input: Box<Node<'a>>,
    },
    Prefixed {
        by: Leaf<'a>,
        input: Box<Node<'a>>,
    },
    Mirror {
        by: Leaf<'a>,
        fade: Option<Leaf<'a>>,
        input: Box<Node<'a>>,
    },
    Warp {
        window: Leaf<'a>,
        target: Option<Leaf<'a>>,
        facing: Option<Leaf<'a>>,
        input: Box<Node<'a>>,
    },
    Match {
        name: Leaf<'a>,
        clips: Vec<Leaf<'a>>,
        velocity: Option<Leaf<'a>>,
        path: Option<Vec<Leaf<'a>>>,
        facing: Option<Leaf<'a>>,
        follow: Option<Leaf<'a>>,
        #[serde(default)]
        tags: Vec<Tag<'a>>,
        weights: Option<Leaf<'a>>,
        response: Option<Leaf<'a>>,
        steer: Option<Leaf<'a>>,
        fade: Option<Leaf<'a>>,
        mirror: Option<bool>,
        lock_feet: Option<bool>,
    },
    MatchDistance {
        clip: Leaf<'a>,
        travelled: Option<Leaf<'a>>,
        remaining: Option<Leaf<'a>>,
        #[serde(default)]
        turning: bool,
    },
    Sync {
        group: Leaf<'a>,
        #[serde(default)]
        leads: bool,
        input: Box<Node<'a>>,
    },
    Cache {
        name: Leaf<'a>,
        pose: Box<Node<'a>>,
        input: Box<Node<'a>>,
    },
    Cached(Leaf<'a>),
    Use(Leaf<'a>),
    Mixer(Vec<(Leaf<'a>, Node<'a>)>),
    Direct(Vec<(Leaf<'a>, Node<'a>)>),
    Blend1D {
        by: Leaf<'a>,
        #[serde(default)]
        match_speed: bool,
        points: Vec<(Leaf<'a>, Node<'a>)>,
    },
    Blend2D {
        x: Leaf<'a>,
        y: Leaf<'a>,
        kind: Blend2dKind,
        #[serde(default)]
        match_speed: bool,
        points: Vec<((Leaf<'a>, Leaf<'a>), Node<'a>)>,
    },
    Layers(Vec<Layer<'a>>),
    StateMachine {
        name: Leaf<'a>,
        start: Option<Leaf<'a>>,
        states: Table<'a, Node<'a>>,
        #[serde(default)]
        transitions: Vec<Transition<'a>>,
    },
    Select {
        by: Leaf<'a>,
        fade: Option<Leaf<'a>>,
        ease: Option<Ease>,
        sync: Option<bool>,
        inputs: Vec<Node<'a>>,
    },
    Random {
        fade: Option<Leaf<'a>>,
        ease: Option<Ease>,
        repeat: Option<bool>,
        seed: Option<u16>,
        inputs: Vec<(Leaf<'a>, Node<'a>)>,
    },
    Sequence {
        fade: Option<Leaf<'a>>,
        ease: Option<Ease>,
        repeat: Option<bool>,
        inputs: Vec<Node<'a>>,
    },
    Slots {
        name: Leaf<'a>,
        fade: Option<Leaf<'a>>,
        ease: Option<Ease>,
        mask: Option<Leaf<'a>>,
        input: Box<Node<'a>>,
    },
    TwoBoneIk {
        name: Option<Leaf<'a>>,
        root: Leaf<'a>,
        mid: Leaf<'a>,
        tip: Leaf<'a>,
        target: Point,
        pole: Option<Point>,
        rotation: Option<Point>,
        soft: Option<f32>,
        weight: Option<Value>,
        input: Box<Node<'a>>,
    },
    Job {
        kind: Leaf<'a>,
        name: Option<Leaf<'a>>,
        args: Option<Leaf<'a>>,
        #[serde(default)]
        inputs: Vec<Node<'a>>,
    },
    Logic {
        kind: Leaf<'a>,
        name: Option<Leaf<'a>>,
        args: Option<Leaf<'a>>,
        #[serde(default)]
        inputs: Vec<Node<'a>>,
    },
}

#[derive(Clone, Copy, Deserialize)]
pub(super) enum Blend2dKind {
    SimpleDirectional,
    FreeformDirectional,
    FreeformCartesian,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub(super) struct Tag<'a> {
    pub clips: Vec<Leaf<'a>>,
    pub range: Option<Leaf<'a>>,
    pub when: Option<Leaf<'a>>,
    pub bias: Option<Leaf<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub(super) struct Layer<'a> {
    pub input: Node<'a>,
    pub weight: Option<Leaf<'a>>,
    pub mask: Option<Leaf<'a>>,
    pub mode: Option<LayerMode>,
    pub space: Option<Leaf<'a>>,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) enum LayerMode {
    Override,
    Add,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub(super) enum Space {
    #[default]
    Local,
    Model,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
pub(super) struct Transition<'a> {
    pub from: Leaf<'a>,
    #[serde(default)]
    pub except: Vec<Leaf<'a>>,
    pub to: Leaf<'a>,
    pub when: Option<Leaf<'a>>,
    pub after_passes: Option<Leaf<'a>>,
    pub before_passes: Option<Leaf<'a>>,
    pub at_phase: Option<Leaf<'a>>,
    pub in_window: Option<Leaf<'a>>,
    pub fade: Option<Leaf<'a>>,
    pub ease: Option<Ease>,
    pub start_phase: Option<Leaf<'a>>,
    pub sync: Option<bool>,
    pub match_pose: Option<bool>,
    pub interrupt: Option<Interrupt>,
    pub restart: Option<bool>,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) enum Ease {
    Linear,
    Smooth,
    Inertial,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) enum Interrupt {
    Target,
    Never,
    Source,
    SourceThenTarget,
    TargetThenSource,
}
