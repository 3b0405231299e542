//! What a graph has: its rig, parameters, clips and warnings.

use std::ffi::c_char;
use std::sync::{Arc, OnceLock};

use playgraph::{Character, ClipSet, GraphDef, ParamDef};

use crate::handles::{self, Object};
use crate::indices::{channel_at, index_or_none, joint_at, nth};
use crate::math::PgTransform;
use crate::mesh_arrays::Meshes;
use crate::names::lasting;
use crate::status::{Outcome, PgStatus, call};

/// A checked graph with its rig, clips and meshes. It never changes, and any number of threads may use it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgGraph {
    /// 0 for none.
    pub id: u32,
}

/// What a graph's handle stands for.
pub(crate) struct Def {
    pub def: GraphDef,
    /// Laid out when they are first asked for.
    meshes: OnceLock<Meshes>,
}

impl Object for Def {
    const KIND: &str = "graph";
}

impl Def {
    pub fn add(def: GraphDef) -> PgGraph {
        PgGraph { id: handles::add(Self { def, meshes: OnceLock::new() }) }
    }

    pub fn meshes(&self) -> &Meshes {
        self.meshes.get_or_init(|| Meshes::new(self.def.model().map_or(&[], |model| model.meshes())))
    }
}

impl PgGraph {
    pub(crate) fn get(self) -> Outcome<Arc<Def>> {
        handles::get(self.id)
    }
}

/// How many of each thing a graph or a pack has.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub struct PgCounts {
    pub joints: u32,
    /// Morph weights and named curves.
    pub channels: u32,
    pub params: u32,
    pub clips: u32,
    pub meshes: u32,
    pub warnings: u32,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// A joint of a rig. Parents come before their children.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgJoint {
    /// It is unique in the rig.
    pub name: *const c_char,
    /// Its parent's index, or `PG_NONE`.
    pub parent: u32,
    /// Its index among the nodes of the model's file, or `PG_NONE`.
    pub file_node: u32,
    /// Its rest transform, relative to its parent.
    pub rest: PgTransform,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// A float channel of a rig.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgChannel {
    /// It is unique in the rig.
    pub name: *const c_char,
    /// For a morph weight, the joint that holds its mesh, whose channels are in its targets' order. Otherwise `PG_NONE`.
    pub joint: u32,
    /// Its value where no clip animates it.
    pub rest: f32,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// The type of a parameter: one of the `PG_PARAM_` numbers.
pub type PgParamType = u32;
/// For `pg_set_float`.
pub const PG_PARAM_FLOAT: PgParamType = 0;
/// For `pg_set_int`.
pub const PG_PARAM_INT: PgParamType = 1;
/// For `pg_set_bool`.
pub const PG_PARAM_BOOL: PgParamType = 2;
/// For `pg_set_vec3`.
pub const PG_PARAM_VEC3: PgParamType = 3;
/// For `pg_fire`.
pub const PG_PARAM_TRIGGER: PgParamType = 4;

pub(crate) fn param_type(def: ParamDef) -> PgParamType {
    match def {
        ParamDef::Int(_) => PG_PARAM_INT,
        ParamDef::Bool(_) => PG_PARAM_BOOL,
        ParamDef::Vec3(..) | ParamDef::DampedVec3(..) => PG_PARAM_VEC3,
        ParamDef::Trigger | ParamDef::Buffered(_) => PG_PARAM_TRIGGER,
        _ => PG_PARAM_FLOAT,
    }
}

/// A parameter of a graph.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgParam {
    /// It is unique in the graph.
    pub name: *const c_char,
    /// Which function sets it.
    pub r#type: PgParamType,
    /// The value that it starts with. Only a vector uses more than the first number, and a flag is 0 or 1.
    pub initial: [f64; 3],
    /// The time constant of a damped one, or how long a buffered trigger waits. Otherwise 0.
    pub seconds: f32,
    /// It follows an expression, and so cannot be set.
    pub is_read_only: bool,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

impl PgParam {
    fn new(graph: &GraphDef, name: &str, def: ParamDef) -> Self {
        let one = |number: f64| [number, 0.0, 0.0];
        let (initial, seconds) = match def {
            ParamDef::Float(value) => (one(value.into()), 0.0),
            ParamDef::Damped(value, seconds) => (one(value.into()), seconds),
            ParamDef::Int(value) => (one(value.into()), 0.0),
            ParamDef::Bool(value) => (one(u8::from(value).into()), 0.0),
            ParamDef::Vec3(x, y, z) => ([x, y, z].map(f64::from), 0.0),
            ParamDef::DampedVec3(x, y, z, seconds) => ([x, y, z].map(f64::from), seconds),
            ParamDef::Buffered(seconds) => (one(0.0), seconds),
            _ => (one(0.0), 0.0),
        };
        let r#type = param_type(def);
        // Only a character can say this.
        let is_read_only = r#type == PG_PARAM_FLOAT && Character::new(graph).follows_expression(name) == Ok(true);
        Self { name: lasting(name), r#type, initial, seconds, is_read_only, reserved: [0; _] }
    }
}

/// A clip of a graph or a pack.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub struct PgClip {
    pub seconds: f64,
    pub name: *const c_char,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

pub(crate) fn clip_at(clips: &ClipSet, index: u32) -> Outcome<PgClip> {
    let (name, clip) = nth("clip", clips.iter(), index)?;
    Ok(PgClip { seconds: clip.seconds(), name: lasting(name), reserved: [0; _] })
}

/// Destroys a graph. Its characters go on, and keep what they need of it.
#[unsafe(no_mangle)]
pub extern "C" fn pg_graph_destroy(graph: PgGraph) -> PgStatus {
    call(|| handles::remove::<Def>(graph.id))
}

/// Counts what a graph has, for the functions that take an index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_graph_counts(graph: PgGraph, counts: *mut PgCounts) -> PgStatus {
    call(|| {
        let def = &graph.get()?.def;
        output!(counts).write(PgCounts {
            joints: def.rig().joint_count() as u32,
            channels: def.rig().channel_count() as u32,
            params: def.params().count() as u32,
            clips: def.clips().len() as u32,
            meshes: def.model().map_or(0, |model| model.meshes().len() as u32),
            warnings: def.warnings().len() as u32,
            reserved: [0; _],
        });
        Ok(())
    })
}

/// Describes a joint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_graph_joint(graph: PgGraph, index: u32, joint: *mut PgJoint) -> PgStatus {
    call(|| {
        let graph = graph.get()?;
        let (rig, found) = (graph.def.rig(), joint_at(graph.def.rig(), index)?);
        let raw = rig.raw_joint(found);
        let (parent, file_node) = (index_or_none(raw.parent), index_or_none(raw.file_node));
        output!(joint).write(PgJoint {
            name: lasting(rig.joint_name(found)),
            parent,
            file_node,
            rest: raw.rest.into(),
            reserved: [0; _],
        });
        Ok(())
    })
}

/// Finds a joint's index by its name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_graph_find_joint(graph: PgGraph, name: *const c_char, index: *mut u32) -> PgStatus {
    call(|| {
        output!(index).write(graph.get()?.def.rig().joint(text!(name))?.index() as u32);
        Ok(())
    })
}

/// Describes a float channel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_graph_channel(graph: PgGraph, index: u32, channel: *mut PgChannel) -> PgStatus {
    call(|| {
        let graph = graph.get()?;
        let (rig, found) = (graph.def.rig(), channel_at(graph.def.rig(), index)?);
        let (name, raw) = (lasting(rig.channel_name(found)), rig.raw_channel(found));
        output!(channel).write(PgChannel { name, joint: index_or_none(raw.joint), rest: raw.rest, reserved: [0; _] });
        Ok(())
    })
}

/// Finds a float channel's index by its name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_graph_find_channel(graph: PgGraph, name: *const c_char, index: *mut u32) -> PgStatus {
    call(|| {
        output!(index).write(graph.get()?.def.rig().channel(text!(name))?.index() as u32);
        Ok(())
    })
}

/// Describes a parameter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_graph_param(graph: PgGraph, index: u32, param: *mut PgParam) -> PgStatus {
    call(|| {
        let graph = graph.get()?;
        let (name, def) = nth("parameter", graph.def.params(), index)?;
        output!(param).write(PgParam::new(&graph.def, name, def));
        Ok(())
    })
}

/// Describes a clip. They are in order of name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_graph_clip(graph: PgGraph, index: u32, clip: *mut PgClip) -> PgStatus {
    call(|| {
        output!(clip).write(clip_at(graph.get()?.def.clips(), index)?);
        Ok(())
    })
}

/// Gives one of the things that loading found odd, with its file and place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_graph_warning(graph: PgGraph, index: u32, warning: *mut *const c_char) -> PgStatus {
    call(|| {
        output!(warning).write(lasting(&nth("warning", graph.get()?.def.warnings(), index)?.to_string()));
        Ok(())
    })
}
