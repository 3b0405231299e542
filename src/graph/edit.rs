//! Adding, connecting, reweighting and removing the nodes of a running character.

use std::sync::Arc;

use super::character::Character;
use super::compile::{Compiler, Library};
use super::def::GraphDef;
use super::record::Input;
use super::tree::{Batch, NodeId, NodeRef, position};
use crate::base::error::{Error, Result, check_range};
use crate::base::limits;
use crate::def::{LayerDef, NodeDef};
use crate::node::layers::Style;
use crate::node::step::Reports;
use crate::node::{Kind, Node, NodeKey};
use crate::param::{ParamDef, ParamTable, Scalar, Value};

impl Character {
    pub(super) fn note_edit(&mut self) {
        self.stir();
        self.edited = true;
        self.recorder.note_change();
    }

    /// Compiles something that will hang under `parent`. `made` picks the new node out of it, if there is one.
    pub(super) fn compile<T>(
        &mut self,
        (library, table): (Arc<Library>, Arc<ParamTable>),
        parent: Option<NodeKey>,
        compile: impl FnOnce(&mut Compiler) -> T,
        made: impl Fn(&T) -> Option<&Node>,
    ) -> Result<T> {
        let depth = parent.map_or(0, |parent| self.tree.upward(parent).count());
        let index = Arc::make_mut(&mut self.tree.index);
        let mut compiler = Compiler::new(&self.rig, &library, table, index, &mut self.jobs, Batch::new());
        (compiler.depth, compiler.limits) = (depth, self.library.limits);
        let result = compile(&mut compiler);
        compiler.resolve_probes(self.tree.loose.iter().chain([&self.tree.root]).chain(made(&result)));
        self.table = compiler.finish()?;
        self.stir();
        self.probes_stale = true;
        self.recorder.note_change();
        self.params.extend(&self.table);
        Ok(result)
    }

    pub(super) fn own_names(&self) -> (Arc<Library>, Arc<ParamTable>) {
        (self.library.clone(), self.table.clone())
    }

    fn add_loose(
        &mut self,
        names: (Arc<Library>, Arc<ParamTable>),
        def: &NodeDef,
        prefix: &str,
        goals: &[(String, Value)],
    ) -> Result<NodeId> {
        let compile = |compiler: &mut Compiler| {
            compiler.prefix.push_str(prefix);
            compiler.goals(goals);
            compiler.node(def, None)
        };
        let node = self.compile(names, None, compile, |node| Some(node))?;
        let key = node.key;
        self.tree.loose.push(node);
        self.make_room_for(key);
        Ok(self.tree.id(key))
    }

    /// Adds a node and all below it. It starts once it is [connected](Self::connect) or [made the root](Self::set_root).
    ///
    /// # Errors
    /// With every mistake in the description.
    pub fn add(&mut self, node: impl Into<NodeDef>) -> Result<NodeId> {
        self.add_loose(self.own_names(), &node.into(), "", &[])
    }

    /// Adds a whole graph, such as a controller, as one node. Its parameters and named nodes get `prefix` before
    /// their names. A parameter that the character already has is shared.
    ///
    /// # Errors
    /// If it is for another rig, a node's name is taken, or a shared parameter has another type.
    pub fn add_graph(&mut self, def: &GraphDef, prefix: &str) -> Result<NodeId> {
        if !self.rig.accepts(def.rig()) {
            return Err(Error::handle("the graph is for another rig, or has curves that this character lacks"));
        }
        let mut table = ParamTable::clone(&self.table);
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
        self.add_loose((def.0.template.library.clone(), Arc::new(table)), &def.0.root, prefix, &def.0.recipe.goals)
    }

    /// Adds a parameter, for nodes and transitions that are added after it.
    ///
    /// # Errors
    /// If the name is taken or not one that an expression can use, or a number is out of range.
    pub fn add_param(&mut self, name: &str, def: ParamDef) -> Result<()> {
        Arc::make_mut(&mut self.table).add(name, def)?;
        self.recorder.note_change();
        self.params.extend(&self.table);
        Ok(())
    }

    /// Adds a layer on top of the others.
    ///
    /// # Errors
    /// If `layers` is not a layers node, or with every mistake in the description.
    pub fn add_layer<'a>(&mut self, layers: impl Into<NodeRef<'a>>, layer: LayerDef) -> Result<NodeId> {
        let parent = self.tree.key(layers.into())?;
        if !matches!(self.tree.node(parent).kind, Kind::Layers(_)) {
            return Err(self.tree.wrong_kind(parent, "a layers node"));
        }
        let compile = |compiler: &mut Compiler| compiler.layer(&layer, parent);
        let (style, node) = self.compile(self.own_names(), Some(parent), compile, |(_, node)| Some(node))?;
        let key = node.key;
        self.attach(parent, node, style);
        self.make_room_for(key);
        Ok(self.tree.id(key))
    }

    fn scalar(&mut self, value: Value) -> Result<Scalar> {
        // A plain number, which may be set on every frame, needs no compiler and no memory.
        if let Ok(number) = value.0.value {
            return check_range("the value", number, -limits::VALUE..=limits::VALUE).map(|()| Scalar::fixed(number));
        }
        self.compile(self.own_names(), None, |compiler| compiler.scalar(&value), |_| None)
    }

    fn check_open(&self, parent: NodeKey) -> Result<()> {
        match self.tree.node(parent).kind {
            Kind::Mixer(_) | Kind::Direct(_) | Kind::Layers(_) | Kind::Job(_) => Ok(()),
            _ => Err(self.tree.wrong_kind(parent, "a mixer, direct, layers or job node, whose inputs can change")),
        }
    }

    fn check_loose(&self, key: NodeKey) -> Result<()> {
        if self.tree.parent(key).is_none() && key != self.tree.root.key {
            return Ok(());
        }
        let node = self.tree.describe(key);
        Err(Error::invalid(format!("{node} is already connected or the root; `disconnect` or `set_root` frees it")))
    }

    fn attach(&mut self, parent: NodeKey, mut node: Node, style: Style) {
        self.end_calm();
        if !self.tree.lets_run(parent) {
            node.stop(&mut Reports { events: &mut self.events, seconds: 0.0 });
        }
        Arc::make_mut(&mut self.tree.index).links[node.key].parent = Some(parent);
        let parent = self.tree.node_mut(parent);
        parent.inputs.push(node);
        if let Kind::Layers(layers) = &mut parent.kind {
            layers.styles.push(style);
        }
        self.note_edit();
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
        let (parent, input) = (self.tree.key(parent.into())?, self.tree.key(input.into())?);
        self.check_open(parent)?;
        if self.tree.upward(parent).any(|above| above == input) {
            return Err(Error::invalid(format!("{} would be its own input, in a cycle", self.tree.describe(input))));
        }
        self.check_loose(input)?;
        let depth = self.tree.upward(parent).count() + self.tree.node(input).height();
        self.library.limits.on_nesting().check(depth, "the nodes would lie too deep")?;
        let weight = self.scalar(weight.into())?;
        let node = self.tree.loose.remove(position(&self.tree.loose, input));
        self.attach(parent, Node { weight, ..node }, Style::default());
        Ok(())
    }

    /// Takes a node away from its parent. If it is connected again before the next step, it goes on undisturbed;
    /// if not, it stops, and will start afresh.
    ///
    /// # Errors
    /// If the handle is stale, or the node is not an input of a mixer, direct, layers or job node.
    pub fn disconnect<'a>(&mut self, node: impl Into<NodeRef<'a>>) -> Result<()> {
        let key = self.tree.key(node.into())?;
        let parent = self.tree.parent(key);
        let parent =
            parent.ok_or_else(|| Error::invalid(format!("{} is not an input of any node", self.tree.describe(key))))?;
        self.check_open(parent)?;
        self.end_calm();
        let goes_on = self.tree.lets_run(key);
        let parent = self.tree.node_mut(parent);
        let index = position(&parent.inputs, key);
        let mut node = parent.inputs.remove(index);
        if let Kind::Layers(layers) = &mut parent.kind {
            layers.styles.remove(index);
        }
        if !goes_on {
            node.stop(&mut Reports { events: &mut self.events, seconds: 0.0 });
        }
        Arc::make_mut(&mut self.tree.index).links[key].parent = None;
        self.tree.loose.push(node);
        self.note_edit();
        Ok(())
    }

    /// Makes an unconnected node the root, and returns the old root, which is now unconnected. Connecting that under
    /// the new one, before the next step, puts a mixer or a job over a running graph.
    ///
    /// # Errors
    /// If the handle is stale, or the node is connected.
    pub fn set_root<'a>(&mut self, node: impl Into<NodeRef<'a>>) -> Result<NodeId> {
        let (key, old) = (self.tree.key(node.into())?, self.root());
        self.check_loose(key)?;
        self.end_calm();
        let index = position(&self.tree.loose, key);
        std::mem::swap(&mut self.tree.root, &mut self.tree.loose[index]);
        self.note_edit();
        Ok(old)
    }

    /// Removes a node and all below it. The next step reports the exits, closes and interruptions that this causes.
    ///
    /// # Errors
    /// If the handle is stale, or the node is the root or cannot be [disconnected](Self::disconnect).
    pub fn remove<'a>(&mut self, node: impl Into<NodeRef<'a>>) -> Result<()> {
        let key = self.tree.key(node.into())?;
        if self.check_loose(key).is_err() {
            self.disconnect(self.tree.id(key))?;
        }
        let node = self.tree.loose.remove(position(&self.tree.loose, key));
        self.discard(node);
        Ok(())
    }

    pub(super) fn discard(&mut self, mut node: Node) {
        self.recorder.note_change();
        node.stop(&mut Reports { events: &mut self.events, seconds: 0.0 });
        let index = Arc::make_mut(&mut self.tree.index);
        node.walk(&mut |node| {
            index.forget(node.key);
            if let Kind::Job(job) = &node.kind {
                self.jobs.remove(job.job);
            }
        });
    }

    /// Sets the weight, a number or an expression, that a node has in its mixer, direct, layers or random node.
    ///
    /// # Errors
    /// If the handle is stale, the node's parent has no such weights, or the value does not check.
    pub fn set_weight<'a>(&mut self, node: impl Into<NodeRef<'a>>, weight: impl Into<Value>) -> Result<()> {
        let key = self.tree.key(node.into())?;
        if !self.tree.parent(key).is_some_and(|parent| self.tree.node(parent).has_weights()) {
            return Err(self.tree.wrong_kind(key, "an input of a mixer, direct, layers or random node"));
        }
        let weight = self.scalar(weight.into())?;
        self.note(|own| Some(Input::SetWeight(own.address(key).filter(|_| weight.expr().is_none())?, weight.value)));
        self.tree.node_mut(key).weight = weight;
        self.stir();
        self.edited = true;
        Ok(())
    }

    /// Sets a node's own speed to a number or an expression. A negative one plays it backward, from where it is.
    ///
    /// # Errors
    /// If the handle is stale, or the value does not check.
    pub fn set_speed<'a>(&mut self, node: impl Into<NodeRef<'a>>, speed: impl Into<Value>) -> Result<()> {
        let key = self.tree.key(node.into())?;
        let speed = self.scalar(speed.into())?;
        self.note(|own| Some(Input::SetSpeed(own.address(key).filter(|_| speed.expr().is_none())?, speed.value)));
        self.tree.node_mut(key).speed = speed;
        self.stir();
        Ok(())
    }
}
