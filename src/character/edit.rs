//! Adding, connecting, reweighting and removing the nodes of a running character.

use std::sync::Arc;

use super::{Character, Input};
use crate::base::checksum::Checksum;
use crate::base::error::{Error, Result, check_range};
use crate::base::limits;
use crate::base::stamp::Stamp;
use crate::def::{LayerDef, NodeDef};
use crate::math::SimdLevel;
use crate::node::{Compiler, Kind, LayerStyle, NodeIndex, Note, Step, Tables, Workspace};
use crate::param::{ParamDef, ParamTable, Scalar, Value};
use crate::program::{GraphDef, NodeId, NodeRef, Program};

impl Character {
    /// Changes its running nodes between steps.
    pub(super) fn change<R>(&mut self, change: impl FnOnce(&mut Step) -> R) -> R {
        let (tables, instance) = (&self.logic.program.tables, &mut self.logic.instance);
        Workspace::with(SimdLevel::best(), |workspace| change(&mut instance.change(tables, workspace)))
    }

    /// Its own copy of the tables, for an edit that cannot fail. `what` goes into its checksum.
    pub(super) fn edit_tables(&mut self, what: &str, node: NodeIndex) -> &mut Tables {
        self.recorder.note_change();
        self.logic.instance.is_dirty = true;
        let program = Program::edit(&mut self.logic.program);
        let mut sum = Checksum(program.fingerprint);
        sum.text(what);
        sum.word(node.get() as u64);
        program.fingerprint = sum.0;
        &mut program.tables
    }

    /// Compiles something into its own copy of the tables, or changes nothing. Names are those of `def`, and the result
    /// will hang under `parent`.
    pub(super) fn compile<T>(
        &mut self,
        def: &GraphDef,
        parent: Option<NodeIndex>,
        compile: impl FnOnce(&mut Compiler) -> Option<T>,
    ) -> Result<T> {
        let program = Program::edit(&mut self.logic.program);
        let depth = parent.map_or(0, |parent| program.tables.upward(parent).count());
        let mut compiler = Compiler::new(&mut program.tables, def.library(), Stamp::new());
        (compiler.depth, compiler.fingerprint) = (depth, Checksum(program.fingerprint));
        let made = compile(&mut compiler);
        program.fingerprint = compiler.finish()?.0.0;
        self.logic.instance.params.extend(&program.tables.params);
        self.logic.instance.is_dirty = true;
        self.recorder.note_change();
        Ok(made.expect("a compiler makes nothing only when it has an error"))
    }

    /// The handle of a subtree that has just been compiled, once there is room for it to run.
    pub(super) fn added(&mut self, top: NodeIndex) -> NodeId {
        self.logic.instance.make_room_for(&self.logic.program.tables, top);
        NodeId::of(self.tables(), top)
    }

    /// Adds a node and all below it. It starts once it is [connected](Self::connect) or [made the root](Self::set_root).
    ///
    /// # Errors
    /// With every mistake in the description.
    pub fn add(&mut self, node: impl Into<NodeDef>) -> Result<NodeId> {
        let node = self.compile(&self.def.clone(), None, |compiler| compiler.node(&node.into(), None))?;
        Ok(self.added(node))
    }

    /// Adds a whole graph, such as a controller, as one node. Its parameters and named nodes get `prefix` before
    /// their names. A parameter that the character already has is shared.
    ///
    /// # Errors
    /// If it is for another rig, a node's name is taken, or a shared parameter has another type.
    pub fn add_graph(&mut self, def: &GraphDef, prefix: &str) -> Result<NodeId> {
        if !self.rig().accepts(def.rig()) {
            return Err(Error::handle("the graph is for another rig, or has curves that this character lacks"));
        }
        let mut table = ParamTable::clone(&self.tables().params);
        for (name, param) in def.params() {
            let name = format!("{prefix}{name}");
            match table.find(&name).map(|entry| entry.def.type_name()) {
                None => table.add(&name, param)?,
                Some(own) if own == param.type_name() => {}
                Some(own) => {
                    return Err(Error::invalid(format!(
                        "parameter `{name}` is {own} here, and {} in the graph",
                        param.type_name()
                    )));
                }
            }
        }
        let ((root, goals), is_another) = (def.description(), !self.is_from(def));
        let node = self.compile(def, None, |compiler| {
            compiler.tables.params = Arc::new(table);
            compiler.prefix.push_str(prefix);
            compiler.adds_graph = is_another;
            compiler.goals(goals);
            compiler.node(root, None)
        })?;
        Ok(self.added(node))
    }

    /// Adds a parameter, for nodes and transitions that are added after it.
    ///
    /// # Errors
    /// If the name is taken or not one that an expression can use, or a number is out of range.
    pub fn add_param(&mut self, name: &str, def: ParamDef) -> Result<()> {
        let program = Program::edit(&mut self.logic.program);
        Arc::make_mut(&mut program.tables.params).add(name, def)?;
        self.logic.instance.params.extend(&program.tables.params);
        self.recorder.note_change();
        Ok(())
    }

    /// Adds a layer on top of the others.
    ///
    /// # Errors
    /// If `layers` is not a layers node, or with every mistake in the description.
    pub fn add_layer<'a>(&mut self, layers: impl Into<NodeRef<'a>>, layer: LayerDef) -> Result<NodeId> {
        let parent = self.find(layers.into())?;
        if !matches!(self.tables()[parent].kind, Kind::Layers(_)) {
            return Err(self.tables().wrong_kind(parent, "a layers node"));
        }
        let node = self.compile(&self.def.clone(), Some(parent), |compiler| compiler.layer(&layer, None))?;
        let id = self.added(node);
        self.attach(parent, node);
        Ok(id)
    }

    /// A plain number, which may be set on every frame, needs no compiler and no copy of the tables.
    fn scalar(&mut self, value: Value) -> Result<Scalar> {
        if let Some(number) = value.fixed() {
            return check_range("the value", number, -limits::VALUE..=limits::VALUE).map(|()| Scalar::fixed(number));
        }
        self.compile(&self.def.clone(), None, |compiler| Some(compiler.scalar(&value)))
    }

    fn check_open(&self, parent: NodeIndex) -> Result<()> {
        if self.tables()[parent].kind.is_open() {
            return Ok(());
        }
        Err(self.tables().wrong_kind(parent, "a mixer, direct, layers or job node, whose inputs can change"))
    }

    fn check_loose(&self, node: NodeIndex) -> Result<()> {
        let tables = self.tables();
        if tables[node].parent.is_none() && node != tables.root {
            return Ok(());
        }
        let node = tables.describe(node);
        Err(Error::invalid(format!("{node} is already connected or the root; `disconnect` or `set_root` frees it")))
    }

    fn attach(&mut self, parent: NodeIndex, input: NodeIndex) {
        self.edit_tables("connect", parent).attach(parent, input);
        self.change(|step| step.connect(input));
        self.is_edited = true;
    }

    /// Makes an unconnected node the last input of a mixer, direct, layers or job node.
    ///
    /// # Errors
    /// If a handle is stale, the input has a parent, it would be its own ancestor, or the weight does not check.
    pub fn connect<'a>(
        &mut self,
        parent: impl Into<NodeRef<'a>>,
        input: impl Into<NodeRef<'a>>,
        weight: impl Into<Value>,
    ) -> Result<()> {
        let (parent, input, tables) = (self.find(parent.into())?, self.find(input.into())?, self.tables());
        self.check_open(parent)?;
        if tables.upward(parent).any(|above| above == input) {
            return Err(Error::invalid(format!("{} would be its own input, in a cycle", tables.describe(input))));
        }
        self.check_loose(input)?;
        let depth = tables.upward(parent).count() + tables.height(input);
        tables.limits.on_nesting().check(depth, "the nodes would lie too deep")?;
        let weight = self.scalar(weight.into())?;
        let node = &mut self.edit_tables("input", input)[input];
        (node.weight, node.layer) = (Scalar::fixed(1.0), LayerStyle::default());
        self.set_number(input, Note::Weight, weight);
        self.attach(parent, input);
        Ok(())
    }

    /// Takes a node away from its parent. If it is connected again before the next step, it goes on undisturbed;
    /// if not, it stops, and will start afresh.
    ///
    /// # Errors
    /// If the handle is stale, or the node is not an input of a mixer, direct, layers or job node.
    pub fn disconnect<'a>(&mut self, node: impl Into<NodeRef<'a>>) -> Result<()> {
        let (node, tables) = (self.find(node.into())?, self.tables());
        let no_parent = || Error::invalid(format!("{} is not an input of any node", tables.describe(node)));
        self.check_open(tables[node].parent.ok_or_else(no_parent)?)?;
        self.change(|step| step.disconnect(node));
        self.edit_tables("disconnect", node).detach(node);
        self.is_edited = true;
        Ok(())
    }

    /// Makes an unconnected node the root, and returns the old root, which is now unconnected. Connecting that under
    /// the new one, before the next step, puts a mixer or a job over a running graph.
    ///
    /// # Errors
    /// If the handle is stale, or the node is connected.
    pub fn set_root<'a>(&mut self, node: impl Into<NodeRef<'a>>) -> Result<NodeId> {
        let (node, old) = (self.find(node.into())?, self.root());
        self.check_loose(node)?;
        self.edit_tables("root", node).root = node;
        self.change(|step| step.change_root());
        self.is_edited = true;
        Ok(old)
    }

    /// Removes a node and all below it. The next step reports the exits, closes and interruptions that this causes.
    ///
    /// # Errors
    /// If the handle is stale, or the node is the root or cannot be [disconnected](Self::disconnect).
    pub fn remove<'a>(&mut self, node: impl Into<NodeRef<'a>>) -> Result<()> {
        let node = self.find(node.into())?;
        if self.check_loose(node).is_err() {
            self.disconnect(NodeId::of(self.tables(), node))?;
        }
        self.discard(node);
        Ok(())
    }

    /// Stops and removes a subtree that is not running under a parent.
    pub(super) fn discard(&mut self, top: NodeIndex) {
        self.change(|step| step.forget(top));
        let tables = self.edit_tables("remove", top);
        tables.detach(top);
        tables.downward(top).collect::<Vec<_>>().into_iter().for_each(|node| tables.remove(node));
    }

    /// Gives a node its `Weight` or `Speed`. A number is the character's own state, and an expression goes into the tables.
    fn set_number(&mut self, node: NodeIndex, note: Note, value: Scalar) {
        let number = value.number();
        if number.is_none() {
            let own = &mut self.edit_tables("expression", node)[node];
            *if note == Note::Speed { &mut own.speed } else { &mut own.weight } = value;
        }
        self.change(|step| step.set_note(node, note, number));
    }

    /// Sets the weight, a number or an expression, that a node has in its mixer, direct, layers or random node.
    ///
    /// # Errors
    /// If the handle is stale, the node's parent has no such weights, or the value does not check.
    pub fn set_weight<'a>(&mut self, node: impl Into<NodeRef<'a>>, weight: impl Into<Value>) -> Result<()> {
        let (node, tables) = (self.find(node.into())?, self.tables());
        if !tables[node].parent.is_some_and(|parent| tables[parent].kind.has_weights()) {
            return Err(tables.wrong_kind(node, "an input of a mixer, direct, layers or random node"));
        }
        let weight = self.scalar(weight.into())?;
        self.note(|own| Some(Input::SetWeight(own.address(node)?, weight.number()?)));
        self.set_number(node, Note::Weight, weight);
        self.is_edited = true;
        Ok(())
    }

    /// Sets a node's own speed to a number or an expression. A negative one plays it backward, from where it is.
    ///
    /// # Errors
    /// If the handle is stale, or the value does not check.
    pub fn set_speed<'a>(&mut self, node: impl Into<NodeRef<'a>>, speed: impl Into<Value>) -> Result<()> {
        let (node, speed) = (self.find(node.into())?, speed.into());
        let speed = self.scalar(speed)?;
        self.note(|own| Some(Input::SetSpeed(own.address(node)?, speed.number()?)));
        self.set_number(node, Note::Speed, speed);
        Ok(())
    }
}
