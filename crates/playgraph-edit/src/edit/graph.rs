//! Nodes, states and transitions: the edits that take more than one value.

use playgraph::{Error, GraphDef, Result};

use super::template::{self, Filler, INPUT};
use super::{Edit, split, unused};
use crate::expression::is_plain;
use crate::project::{LAYOUT, MAIN};
use crate::schema::{Kind, Type};
use crate::{Place, Section, View, number, quoted};

/// The name of a clip as that of a state or a parameter: `Rig|Sword Attack` gives `sword_attack`.
fn plain_name(name: &str) -> String {
    let words = name.rsplit('|').next().unwrap_or(name).split(|letter: char| !letter.is_alphanumeric());
    let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("_").to_lowercase();
    if is_plain(&name) { name } else { format!("_{name}") }
}

impl Edit<'_> {
    /// The table that a new entry goes into, for the use of what is at `user`. An included file has to stand alone.
    pub(super) fn section(&self, section: Section, user: &Place) -> Place {
        let is_in_graph = self.graphs().any(|graph| graph.place.file == user.file);
        Place::top(if is_in_graph { user.file } else { MAIN }).field(section.name())
    }

    /// Draws the meshes of this name, or adds it to those that the graph hides.
    pub fn show_mesh(&mut self, name: &str, is_shown: bool) -> Result<()> {
        let hide = self.field("hide");
        match self.get(&hide).and_then(|hide| hide.children().iter().position(|own| own.text() == Some(name))) {
            Some(index) if is_shown => self.remove(&hide.item(index)),
            None if !is_shown => self.insert(&hide, usize::MAX, &quoted(name)).map(drop),
            _ => Ok(()),
        }
    }

    /// Adds an entry to the graph's own file, under `name` or that with a number. Returns its place.
    pub fn add_entry(&mut self, section: Section, name: &str, value: &str) -> Result<Place> {
        let name = unused(name, |name| self.entry(section, name).is_some());
        let place = Place::top(MAIN).field(section.name()).field(&name);
        self.set(&place, value).map(|()| place)
    }

    /// Declares a parameter that the value at `user` reads, in the same file.
    pub fn add_param(&mut self, user: &Place, name: &str, value: &str) -> Result<()> {
        self.set(&self.section(Section::Params, user).field(name), value)
    }

    /// Makes a node, a parameter or any other [choice](Type::Choice) one of this kind. A node that takes an input is put
    /// round the one that is there. Names come from `def`, and the parameters that it needs are added.
    pub fn set_kind(&mut self, place: &Place, kind: &Kind, def: &GraphDef) -> Result<()> {
        let old = self.get(place).map(|old| (old.word() == "Rest", old.first_clip().map(str::to_owned)));
        let mut filler = Filler::new(self, def, place, old.as_ref().and_then(|(_, clip)| clip.as_deref()));
        let text = filler.fill(self, &template::of_kind(kind))?;
        match text.split_once(INPUT) {
            Some((before, after)) if old.is_some_and(|(is_rest, _)| !is_rest) => {
                self.splice(place, |splicer, old| Ok(splicer.surround(old.value, before, after)))
            }
            _ => self.set(place, &text.replace(INPUT, &filler.leaf())),
        }
    }

    /// Gives a place that is empty the value that its field starts with.
    pub fn add_field(&mut self, place: &Place, def: &GraphDef) -> Result<()> {
        let (holder, step) = split(place)?;
        self.ensure(&holder)?;
        let holder = self.require(&holder)?;
        let template =
            holder.field_at(step).map_or_else(|| template::of_type(holder.type_at(step)), template::of_field);
        let mut filler = Filler::new(self, def, place, None);
        let text = filler.fill(self, &template)?;
        self.set(place, &text.replace(INPUT, &filler.leaf()))
    }

    /// Adds an item to a list or an entry to a table, and returns its place. A node in it plays `clip`. A blend's point
    /// goes in order, at the speed that is measured from that clip if that place is free.
    pub fn add_item(&mut self, holder: &Place, clip: Option<&str>, def: &GraphDef) -> Result<Place> {
        self.ensure(holder)?;
        let view = self.require(holder)?;
        let (Type::List(item) | Type::Table(_, item)) = view.ty else {
            return Err(Error::invalid(format!("`{holder}` is not a list or a table")));
        };
        let is_table = matches!(view.ty, Type::Table(..));
        let mut filler = Filler::new(self, def, holder, clip);
        let text = filler.fill(self, &template::of_field(item))?.replace(INPUT, &filler.leaf());
        if is_table {
            let wanted = filler
                .clip
                .filter(|_| item.ty.is_node())
                .map_or(if holder.name() == Some("curves") { "curve" } else { "name" }.into(), |clip| {
                    plain_name(&clip)
                });
            let place = holder.field(&unused(&wanted, |name| self.get(&holder.field(name)).is_some()));
            return self.set(&place, &text).map(|()| place);
        }
        let place = self.insert(holder, usize::MAX, &text)?;
        if holder.name() == Some("points") { self.sort_last_point(place) } else { Ok(place) }
    }

    /// Moves a blend's last point off any other, and back among those of a line until they are in order.
    fn sort_last_point(&mut self, mut point: Place) -> Result<Place> {
        let numbers =
            |point: &View| Vec::from_iter(point.item(0).iter().flat_map(View::all).filter_map(|axis| axis.number()));
        let (points, _) = split(&point)?;
        let mut others = Vec::from_iter(self.require(&points)?.children().iter().map(numbers));
        let Some(mut own) = others.pop().filter(|own| !own.is_empty()) else { return Ok(point) };
        let last = own.len() - 1;
        if others.contains(&own) {
            own[last] = others.iter().filter_map(|other| other.last()).fold(0.0, |most, at| at.max(most)).floor() + 1.0;
            let axis = if last == 0 { point.item(0) } else { point.item(0).item(last) };
            self.set(&axis, &number(own[last], 2))?;
        }
        while last == 0 && others.pop().is_some_and(|other| other > own) {
            self.move_up(&point)?;
            point = points.item(others.len());
        }
        Ok(point)
    }

    /// Puts each point of a blend at the speed that is measured from its clip, so that no foot slides.
    pub fn measure_blend(&mut self, blend: &Place, def: &GraphDef) -> Result<()> {
        let view = self.require(blend)?;
        let is_line = view.word() == "Blend1D";
        let measured = |point: &View| {
            let [leftward, forward] = template::ground_speeds(def, point.first_clip()?);
            let along = template::along([leftward, forward]);
            Some((
                point.place.item(0),
                if is_line { along } else { format!("({}, {})", number(leftward, 2), number(forward, 2)) },
            ))
        };
        let points = Vec::from_iter(view.children_of("points").iter().filter_map(measured));
        points.iter().try_for_each(|(place, value)| self.set(place, value))
    }

    /// Takes a node out from over its first input.
    pub fn unwrap_node(&mut self, node: &Place) -> Result<()> {
        let input = self.require(node)?.inputs().first().map(View::snippet);
        self.set(node, &input.ok_or_else(|| Error::invalid("the node has no input"))?)
    }

    /// The item or entry that exists for this node alone: its blend point, its layer, or its state.
    fn seat(&self, node: &Place) -> Option<Place> {
        let is_list =
            |place: &Place| self.get(place).is_some_and(|view| matches!(view.ty, Type::List(_) | Type::Table(..)));
        let holder = node.parent()?;
        let is_in_item =
            self.get(&holder).is_some_and(|view| !view.ty.is_node()) && is_list(&holder.parent().unwrap_or_default());
        if is_list(&holder) { Some(node.clone()) } else { is_in_item.then_some(holder) }
    }

    /// Deletes a node, with its blend point or its layer. A state takes its transitions along. Where there has to be a
    /// node, `Rest` is left.
    pub fn remove_node(&mut self, node: &Place) -> Result<()> {
        let has_others = |seat: &Place| {
            seat.parent().and_then(|list| self.get(&list)).is_some_and(|list| list.value.items().len() > 1)
        };
        let Some(seat) = self.seat(node).filter(|seat| has_others(seat) || seat.steps.len() == 2) else {
            return self.set(node, "Rest");
        };
        let machine = seat.parent().filter(|states| states.name() == Some("states")).and_then(|states| states.parent());
        if let Some((machine, state)) = machine.zip(seat.name()) {
            self.forget_state(&machine, state)?;
        }
        self.remove(&seat)
    }

    fn forget_state(&mut self, machine: &Place, state: &str) -> Result<()> {
        let view = self.require(machine)?;
        let mut gone =
            Vec::from_iter(view.field("start").filter(|start| start.text() == Some(state)).map(|start| start.place));
        for transition in view.children_of("transitions") {
            let sources = transition.field("from").map(|from| from.texts()).unwrap_or_default();
            if transition.text_of("to") == Some(state) || sources.iter().all(|source| *source == state) {
                gone.push(transition.place);
            } else {
                let listed = [transition.children_of("from"), transition.children_of("except")].concat();
                gone.extend(listed.into_iter().filter(|own| own.text() == Some(state)).map(|own| own.place));
            }
        }
        gone.push(Place::top(LAYOUT).field(view.text_of("name").unwrap_or_default()).field(state));
        gone.iter().rev().try_for_each(|place| self.remove(place))
    }

    /// Has two nodes change places, with all that is under them.
    pub fn exchange_nodes(&mut self, first: &Place, second: &Place) -> Result<()> {
        if first.contains(second) || second.contains(first) {
            return Err(Error::invalid("one of these nodes is an input of the other"));
        }
        let (one, other) = (self.require(first)?.snippet(), self.require(second)?.snippet());
        self.replace(first, &other, &one)?;
        self.replace(second, &one, &other)
    }

    /// Makes a node one more input of another, whose list of inputs, points, layers or states is `list`.
    pub fn move_node(&mut self, node: &Place, list: &Place, def: &GraphDef) -> Result<()> {
        if node.contains(list) {
            return Err(Error::invalid("a node cannot be an input of itself"));
        } else if self.seat(node).and_then(|seat| seat.parent()).as_ref() == Some(list) {
            return Ok(());
        }
        let view = self.require(node)?;
        let (snippet, clip) = (view.snippet(), view.first_clip().map(str::to_owned));
        // A new point may come before the one that holds the node, so the node is found again by a word of its own.
        self.replace(node, "Moving", &snippet)?;
        let item = self.add_item(list, clip.as_deref(), def)?;
        let input = self.require(&item)?.all().into_iter().find(|view| view.ty.is_node());
        self.set(&input.ok_or_else(|| Error::invalid(format!("`{list}` holds no nodes")))?.place, &snippet)?;
        let left = self
            .require(&Place::top(node.file))?
            .all()
            .into_iter()
            .find(|view| view.ty.is_node() && view.written() == "Moving");
        left.map(|view| view.place).map_or(Ok(()), |place| self.remove_node(&place))
    }

    /// Moves a node to `subgraphs`, and leaves a `Use` of it. Returns its new place.
    pub fn make_subgraph(&mut self, node: &Place) -> Result<Place> {
        let view = self.require(node)?;
        let wanted =
            view.text_of("name").map(str::to_owned).or(view.first_clip().map(plain_name)).unwrap_or("part".into());
        let (name, snippet) = (unused(&wanted, |name| self.entry(Section::Subgraphs, name).is_some()), view.snippet());
        self.replace(node, &format!("Use({})", quoted(&name)), &snippet)?;
        let place = self.section(Section::Subgraphs, node).field(&name);
        self.set(&place, &snippet).map(|()| place)
    }

    /// Adds a transition from a state or from `*`, and returns its place. A clip that plays once is left as it ends. Any
    /// other state is left on a parameter that has the target's name, which is added as a trigger if it is not there.
    pub fn add_transition(&mut self, machine: &Place, from: &str, to: &str) -> Result<Place> {
        let states = machine.field("states");
        self.require(&states.field(to))?;
        let ends = from != "*" && self.require(&states.field(from))?.word() == "Once";
        let condition = if ends {
            "after_passes: 1".to_owned()
        } else {
            let is_flag = |param: &View| matches!(param.word(), "Trigger" | "Buffered" | "Bool");
            let name =
                unused(&plain_name(to), |name| self.entry(Section::Params, name).is_some_and(|param| !is_flag(&param)));
            if self.entry(Section::Params, &name).is_none() {
                self.add_param(machine, &name, "Trigger")?;
            }
            format!("when: {}", quoted(&name))
        };
        let text = format!("(from: {}, to: {}, {condition})", quoted(from), quoted(to));
        self.insert(&machine.field("transitions"), usize::MAX, &text)
    }

    /// Notes where nodes sit on a page of the canvas, in a file beside the graph that no game reads. A machine's page has
    /// its name, and its nodes those of its states.
    pub fn put_on_canvas<'a>(
        &mut self,
        page: &str,
        nodes: impl IntoIterator<Item = (&'a str, [f32; 2])>,
    ) -> Result<()> {
        if self.files[LAYOUT].text().trim().is_empty() {
            self.set_text(LAYOUT, "// Where nodes sit in playgraph-viewer. No game reads this file.\n{}\n".into())?;
        }
        let page = Place::top(LAYOUT).field(page);
        let mut nodes = nodes
            .into_iter()
            .map(|(name, [x, y])| (name, format!("({}, {})", number(x.into(), 0), number(y.into(), 0))));
        if self.get(&page).is_some() {
            return nodes.try_for_each(|(name, at)| self.set(&page.field(name), &at));
        }
        let lines = String::from_iter(nodes.map(|(name, at)| format!("    {}: {at},\n", quoted(name))));
        self.set(&page, &format!("{{\n{lines}}}"))
    }
}
