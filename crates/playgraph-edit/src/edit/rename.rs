//! Renaming a thing wherever it is mentioned, expressions included.

use std::collections::BTreeMap;

use playgraph::{Error, Result};

use super::{Edit, split};
use crate::expression::{is_plain, mentions, spelled};
use crate::names::defined;
use crate::project::LAYOUT;
use crate::schema::{Symbol, Type};
use crate::text::splice::{Splice, apply};
use crate::{Place, Project, View, quoted};

/// A thing that has a name.
struct Thing {
    symbol: Symbol,
    name: String,
    /// For a state, its machine's name, with the place of each machine of that name. A file may replace an included one.
    machine: Option<(Vec<Place>, String)>,
    /// The `by` of every `Prefixed` node in the project.
    prefixes: Vec<String>,
    is_vector: bool,
}

impl Thing {
    /// The thing that a key or a node's `name` gives its name to.
    fn at(project: &Project, place: &Place) -> Result<Self> {
        let (view, holder) = (project.require(place)?, project.require(&split(place)?.0)?);
        let (symbol, name) = match (view.ty, holder.ty, view.text(), place.name()) {
            (Type::Name(symbol), _, Some(name), _) | (_, Type::Table(&Type::Name(symbol), _), _, Some(name)) => {
                (symbol, name)
            }
            _ => return Err(Error::invalid(format!("`{place}` names nothing"))),
        };
        let machine =
            holder.place.parent().filter(|_| symbol == Symbol::State).and_then(|machine| project.get(&machine));
        let nodes = Vec::from_iter(project.values().filter(|view| view.ty.is_node()));
        let machine = machine.map(|machine| {
            let namesakes =
                nodes.iter().filter(|node| node.is_machine() && node.text_of("name") == machine.text_of("name"));
            (namesakes.map(|node| node.place.clone()).collect(), machine.text_of("name").unwrap_or_default().into())
        });
        let prefixes = nodes
            .iter()
            .filter(|node| node.word() == "Prefixed")
            .filter_map(|node| Some(node.text_of("by")?.into()))
            .collect();
        Ok(Self { symbol, name: name.into(), machine, prefixes, is_vector: view.word().ends_with("Vec3") })
    }

    /// Whether a string or a key at this place would be about it. Another machine may have a state of the same name.
    fn is_in_scope(&self, place: &Place) -> bool {
        let is_in = |machine: &Place| {
            let states = machine.field("states");
            *place == states || machine.contains(place) && !states.contains(place)
        };
        self.machine.as_ref().is_none_or(|(machines, _)| machines.iter().any(is_in))
    }

    /// What has to change in one value, if that is a string or a table.
    fn splices(&self, view: &View, new: &str) -> Vec<Splice> {
        let is_named = |ty: Type, name: &str| {
            let symbol = match ty {
                Type::Name(symbol) | Type::Mention(symbol) => Some(symbol),
                Type::Sources => Some(Symbol::State),
                _ => None,
            };
            symbol == Some(self.symbol) && name == self.name && self.is_in_scope(&view.place)
        };
        let whole = |text: &str| vec![(view.value.span.clone(), quoted(text))];
        match (view.ty, view.text()) {
            (Type::Table(&keys, _), _) => {
                let own =
                    view.value.items().iter().filter_map(|item| item.key.clone()).filter(|key| is_named(keys, &key.0));
                own.map(|(_, span)| (span, quoted(new))).collect()
            }
            (ty, Some(text)) if is_named(ty, text) => whole(new),
            (Type::Value | Type::Expression | Type::Point, Some(text)) => {
                self.in_expression(text, new).map_or(Vec::new(), |own| whole(&own))
            }
            // The arguments of a game's own job may read parameters too.
            (Type::Other, Some(text)) if view.place.to_string().contains("/args") => {
                self.in_expression(text, new).map_or(Vec::new(), |own| whole(&own))
            }
            _ => Vec::new(),
        }
    }

    fn in_expression(&self, text: &str, new: &str) -> Option<String> {
        let own = mentions(text).into_iter().filter(|mention| mention.symbol == self.symbol);
        let is_prefix = |prefix: &str| prefix.is_empty() || self.prefixes.iter().any(|own| own == prefix);
        let own = own.filter(|mention| {
            self.machine.as_ref().is_none_or(|(_, name)| mention.machine.strip_suffix(name).is_some_and(is_prefix))
        });
        let splices = Vec::from_iter(own.filter_map(|mention| {
            let axis = mention.name.strip_prefix(&self.name)?;
            (axis.is_empty() || self.is_vector && [".x", ".y", ".z"].contains(&axis))
                .then(|| (mention.span, spelled(new) + axis))
        }));
        (!splices.is_empty()).then(|| apply(text, splices))
    }
}

impl Project {
    /// The first value that needs the parameter, mask, subgraph or clip of an entry. None if there is none, or if it
    /// would still have that of an included file.
    pub fn first_use(&self, entry: &Place) -> Option<Place> {
        let (thing, values) = (Thing::at(self, entry).ok()?, Vec::from_iter(self.values()));
        let definitions = values.iter().flat_map(defined).filter(|own| *own == (thing.symbol, &*thing.name)).count();
        let is_use = |view: &View| {
            definitions == 1
                && !entry.contains(&view.place)
                && defined(view).is_empty()
                && !thing.splices(view, "").is_empty()
        };
        values.into_iter().find(is_use).map(|view| view.place)
    }

    /// Why the thing that is named at `place` could not be [renamed](Edit::rename) so.
    ///
    /// # Errors
    /// If the name is empty or taken, or an expression could not spell it. Also if a `Prefixed` node finds the thing by
    /// part of its name, since the graph would then use another and say nothing.
    pub fn check_name(&self, place: &Place, new: &str) -> Result<()> {
        let (thing, values) = (Thing::at(self, place)?, Vec::from_iter(self.values()));
        let defines = |name: &str| {
            let in_scope = values.iter().filter(|view| thing.is_in_scope(&view.place));
            in_scope.flat_map(defined).any(|own| own == (thing.symbol, name))
        };
        let is_mentioned = |name: &str| {
            let other = Thing { name: name.into(), machine: None, prefixes: Vec::new(), ..thing };
            values.iter().any(|view| defined(view).is_empty() && !other.splices(view, "").is_empty())
        };
        let mut prefixes = thing.prefixes.iter().filter(|_| thing.symbol != Symbol::State);
        let is_tied = |prefix: &str, name: &str| {
            let prefixed = format!("{prefix}{name}");
            name.strip_prefix(prefix).is_some_and(is_mentioned) || defines(&prefixed) || is_mentioned(&prefixed)
        };
        let fault = if new == thing.name {
            return Ok(());
        } else if new.trim().is_empty() || new == "*" {
            "it needs a name".into()
        } else if thing.symbol == Symbol::Param && (!is_plain(new) || new.contains('.')) {
            "a parameter's name has letters, digits and `_`, and does not begin with a digit".into()
        } else if thing.symbol == Symbol::Param && new == "seed" {
            "`seed` already has a meaning in expressions".into()
        } else if defines(new) {
            format!("there is already a `{new}`")
        } else if let Some(prefix) = prefixes.find(|prefix| is_tied(prefix, &thing.name) || is_tied(prefix, new)) {
            format!(
                "`Prefixed(by: {})` finds things by this name; rename them together in a text editor",
                quoted(prefix)
            )
        } else {
            return Ok(());
        };
        Err(Error::invalid(fault))
    }
}

impl Edit<'_> {
    /// Renames a parameter, a mask, a subgraph or a state, given its entry, or a node, given its `name`. Every mention in
    /// every file follows. Returns the new place. It fails as [`Project::check_name`] does.
    pub fn rename(&mut self, place: &Place, new: &str) -> Result<Place> {
        self.check_name(place, new)?;
        let (thing, mut files) = (Thing::at(self, place)?, BTreeMap::<usize, Vec<Splice>>::new());
        for view in self.values() {
            files.entry(view.place.file).or_default().extend(thing.splices(&view, new));
        }
        let is_key = !matches!(self.require(place)?.ty, Type::Name(_));
        for (file, splices) in files {
            self.set_text(file, apply(self.files[file].text(), splices))?;
        }
        let on_canvas = match (&thing.machine, thing.symbol) {
            (Some((_, machine)), _) => Some(Place::top(LAYOUT).field(machine).field(&thing.name)),
            (None, Symbol::Node) => Some(Place::top(LAYOUT).field(&thing.name)),
            _ => None,
        };
        if let Some(old) = on_canvas.filter(|old| self.get(old).is_some() && thing.name != new) {
            // Something of that name may have been there before a text editor took it out of the graph.
            self.remove(&split(&old)?.0.field(new))?;
            self.set_key(&old, new)?;
        }
        Ok(if is_key { split(place)?.0.field(new) } else { place.clone() })
    }
}
