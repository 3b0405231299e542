//! Live edits, each of which changes one character.

use std::ffi::c_char;

use playgraph::{Character, LayerDef, NodeDef, NodeRef, ParamDef, Value};

use crate::crowd::PgCharacter;
use crate::graph::{PgGraph, PgParamType, param_type};
use crate::growth::check_reserved;
use crate::status::{Fault, Outcome, PgStatus, call};
use crate::windows::note_windows;

/// A kind of node to add: one of the `PG_NODE_` numbers.
pub type PgNodeKind = u32;
/// A clip that loops.
pub const PG_NODE_LOOP: PgNodeKind = 0;
/// A clip that plays once and holds its last frame.
pub const PG_NODE_ONCE: PgNodeKind = 1;
/// A clip that turns round at each end.
pub const PG_NODE_PING_PONG: PgNodeKind = 2;
/// A mixer with no inputs yet.
pub const PG_NODE_MIXER: PgNodeKind = 3;
/// Layers, with none yet.
pub const PG_NODE_LAYERS: PgNodeKind = 4;
/// A copy of one of the graph's subgraphs, which can be any nodes at all.
pub const PG_NODE_SUBGRAPH: PgNodeKind = 5;

/// A node to add.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PgNode {
    /// What it is.
    pub kind: PgNodeKind,
    /// The name of its clip or its subgraph.
    pub source: *const c_char,
    /// The name by which later calls find it, or null.
    pub name: *const c_char,
    /// Room for later fields.
    pub reserved: [u64; 8],
}

impl PgNode {
    unsafe fn get(&self) -> Outcome<NodeDef> {
        let &Self { kind, source, name, reserved } = self;
        check_reserved("PgNode", &reserved)?;
        let node = match kind {
            PG_NODE_LOOP => NodeDef::looping(text!(source)),
            PG_NODE_ONCE => NodeDef::once(text!(source)),
            PG_NODE_PING_PONG => NodeDef::ping_pong(text!(source)),
            PG_NODE_MIXER => NodeDef::empty_mixer(),
            PG_NODE_LAYERS => NodeDef::layers([]),
            PG_NODE_SUBGRAPH => NodeDef::subgraph(text!(source)),
            _ => return Err(Fault::unknown("PgNodeKind", kind)),
        };
        Ok(optional_text!(name).into_iter().fold(node, NodeDef::named))
    }
}

/// The node of this name, or the root for null.
pub(crate) unsafe fn find<'a>(character: &Character, node: *const c_char) -> Outcome<NodeRef<'a>> {
    Ok(optional_text!(node).map_or(character.root().into(), NodeRef::from))
}

unsafe fn value(number: f64, expression: *const c_char) -> Outcome<Value> {
    Ok(optional_text!(expression).map_or(number.into(), Value::from))
}

/// Adds a node. It starts once it is connected or made the root. In all these edits, a null name stands for the root.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_add_node(character: PgCharacter, node: *const PgNode) -> PgStatus {
    call(|| character.write(|character| Ok(character.add(input!(node).get()?)?)).map(drop))
}

/// Adds a whole graph of the same rig as an input of a mixer, at weight 1. Its parameters and named nodes get `prefix`
/// before their names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_add_graph(
    character: PgCharacter,
    mixer: *const c_char,
    graph: PgGraph,
    prefix: *const c_char,
) -> PgStatus {
    call(|| {
        character.write(|character| {
            // It takes two edits, and the second may be refused.
            let mut edited = character.clone();
            let def = &graph.get()?.def;
            let added = edited.add_graph(def, text!(prefix))?;
            edited.connect(find(character, mixer)?, added, 1)?;
            note_windows(def.clips());
            *character = edited;
            Ok(())
        })
    })
}

/// Makes a node an input of a mixer. Its weight is `expression` or, if that is null, `weight`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_connect(
    character: PgCharacter,
    mixer: *const c_char,
    node: *const c_char,
    weight: f64,
    expression: *const c_char,
) -> PgStatus {
    call(|| character.write(|own| Ok(own.connect(find(own, mixer)?, find(own, node)?, value(weight, expression)?)?)))
}

/// Takes a node from its parent, and keeps it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_disconnect(character: PgCharacter, node: *const c_char) -> PgStatus {
    call(|| character.write(|own| Ok(own.disconnect(find(own, node)?)?)))
}

/// Deletes a node and all below it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_remove_node(character: PgCharacter, node: *const c_char) -> PgStatus {
    call(|| character.write(|own| Ok(own.remove(find(own, node)?)?)))
}

/// Makes a node the root. If `parent` is not null, the old root goes on as an input of that mixer, at weight 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_set_root(character: PgCharacter, node: *const c_char, parent: *const c_char) -> PgStatus {
    call(|| {
        character.write(|character| {
            let mut edited = character.clone();
            let old = edited.set_root(text!(node))?;
            optional_text!(parent).map(|parent| edited.connect(parent, old, 1)).transpose()?;
            *character = edited;
            Ok(())
        })
    })
}

/// Adds a layer on top of a node's others, at weight 1. `mask` is one of the graph's, or null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_add_layer(
    character: PgCharacter,
    layers: *const c_char,
    node: *const PgNode,
    mask: *const c_char,
    is_additive: bool,
) -> PgStatus {
    call(|| {
        let layer = optional_text!(mask).into_iter().fold(LayerDef::new(input!(node).get()?), LayerDef::mask);
        let layer = if is_additive { layer.additive() } else { layer };
        character.write(|own| Ok(own.add_layer(find(own, layers)?, layer)?)).map(drop)
    })
}

/// Sets an input's or a layer's weight to `expression` or, if that is null, to `weight`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_set_weight(
    character: PgCharacter,
    node: *const c_char,
    weight: f64,
    expression: *const c_char,
) -> PgStatus {
    call(|| character.write(|own| Ok(own.set_weight(find(own, node)?, value(weight, expression)?)?)))
}

/// Sets a node's speed to `expression` or, if that is null, to `speed`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_set_speed(
    character: PgCharacter,
    node: *const c_char,
    speed: f64,
    expression: *const c_char,
) -> PgStatus {
    call(|| character.write(|own| Ok(own.set_speed(find(own, node)?, value(speed, expression)?)?)))
}

/// Stops or starts the clocks of a node and all below it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_set_paused(character: PgCharacter, node: *const c_char, is_paused: bool) -> PgStatus {
    call(|| character.write(|own| Ok(own.set_paused(find(own, node)?, is_paused)?)))
}

/// Moves a clip node's clock, with no events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_seek(character: PgCharacter, node: *const c_char, seconds: f64) -> PgStatus {
    call(|| character.write(|own| Ok(own.seek(find(own, node)?, seconds)?)))
}

/// Starts a node afresh at a phase from 0 to 1. Restarting each root at its own keeps a crowd from marching in step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_restart(character: PgCharacter, node: *const c_char, phase: f64) -> PgStatus {
    call(|| character.write(|own| Ok(own.restart(find(own, node)?, phase)?)))
}

/// Adds a parameter, which starts at 0, for the nodes and transitions that are added after it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_add_param(character: PgCharacter, name: *const c_char, r#type: PgParamType) -> PgStatus {
    call(|| {
        let defs = [
            ParamDef::Float(0.0),
            ParamDef::Int(0),
            ParamDef::Bool(false),
            ParamDef::Vec3(0.0, 0.0, 0.0),
            ParamDef::Trigger,
        ];
        let def = defs.into_iter().find(|&def| param_type(def) == r#type);
        character
            .write(|own| Ok(own.add_param(text!(name), def.ok_or_else(|| Fault::unknown("PgParamType", r#type))?)?))
    })
}

/// Adds a state to a machine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_add_state(
    character: PgCharacter,
    machine: *const c_char,
    state: *const c_char,
    node: *const PgNode,
) -> PgStatus {
    call(|| character.write(|own| Ok(own.add_state(find(own, machine)?, text!(state), input!(node).get()?)?)).map(drop))
}

/// Removes a state that is not showing, with its transitions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_remove_state(
    character: PgCharacter,
    machine: *const c_char,
    state: *const c_char,
) -> PgStatus {
    call(|| character.write(|own| Ok(own.remove_state(find(own, machine)?, text!(state))?)))
}
