//! The names that a graph knows, for completing what is being typed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use playgraph::GraphDef;

use crate::expression::{is_in_word, mentions, spelled};
use crate::schema::{Symbol, Type};
use crate::{Place, Project, View};

const FUNCTIONS: [&str; 21] = [
    "abs(",
    "min(",
    "max(",
    "clamp(",
    "if(",
    "sqrt(",
    "sin(",
    "cos(",
    "atan2(",
    "degrees(",
    "radians(",
    "length(",
    "normalize(",
    "dot(",
    "in_state(",
    "phase(",
    "progress(",
    "in_window(",
    "window_weight(",
    "curve(",
    "seed",
];

/// Every name of a project, by what it names.
#[derive(Clone, Debug, Default)]
pub struct Names {
    all: BTreeMap<Symbol, BTreeSet<String>>,
    /// Each machine's place and name, and its states.
    machines: Vec<(Place, String, BTreeSet<String>)>,
}

/// The names that a value gives: its own, or its keys.
pub(crate) fn defined<'a>(view: &View<'a>) -> Vec<(Symbol, &'a str)> {
    let keys = view.value.items().iter().filter_map(|item| item.key.as_ref());
    match view.ty {
        Type::Name(symbol) => Vec::from_iter(view.text().map(|name| (symbol, name))),
        Type::Table(&Type::Name(symbol), _) => keys.map(|key| (symbol, key.0.as_str())).collect(),
        _ => Vec::new(),
    }
}

impl Names {
    /// The names in the project's text, and in the model and the clips of `def`, which may be of an earlier version.
    pub fn new(project: &Project, def: Option<&GraphDef>) -> Self {
        let mut names = Self::default();
        for view in project.values() {
            defined(&view).into_iter().for_each(|(symbol, name)| names.add(symbol, [name]));
            if view.is_machine() {
                let states =
                    view.children_of("states").iter().filter_map(|state| Some(state.place.name()?.into())).collect();
                names.machines.push((view.place.clone(), view.text_of("name").unwrap_or_default().into(), states));
            }
        }
        let Some(def) = def else { return names };
        let rig = def.rig();
        names.add(Symbol::Param, def.params().map(|(name, _)| name));
        names.add(Symbol::Clip, def.clips().iter().map(|(name, _)| name));
        names.add(Symbol::Window, def.clips().iter().flat_map(|(_, clip)| clip.windows()).map(|window| window.name));
        names.add(Symbol::Joint, rig.joints().map(|joint| rig.joint_name(joint)));
        names.add(Symbol::Channel, rig.channels().map(|channel| rig.channel_name(channel)));
        let meshes = def.model().into_iter().flat_map(|model| model.meshes().iter().chain(model.hidden_meshes()));
        names.add(Symbol::Mesh, meshes.map(|mesh| mesh.name()));
        names
    }

    fn add<'a>(&mut self, symbol: Symbol, names: impl IntoIterator<Item = &'a str>) {
        self.all.entry(symbol).or_default().extend(names.into_iter().map(str::to_owned));
    }

    /// The names of one kind, sorted. States are those of the innermost machine that holds `place`.
    pub fn of(&self, symbol: Symbol, place: &Place) -> impl Iterator<Item = &str> + use<'_> {
        let machine = || self.machines.iter().rfind(|(own, ..)| own.contains(place)).map(|(.., states)| states);
        let names = if symbol == Symbol::State { machine() } else { self.all.get(&symbol) };
        names.into_iter().flatten().map(String::as_str)
    }

    /// The names in an expression that would be parameters, if there were such.
    pub fn unknown_params<'a>(&self, expression: &'a str) -> Vec<&'a str> {
        let is_known =
            |name: &str| name == "seed" || self.all.get(&Symbol::Param).is_some_and(|all| all.contains(name));
        let params = mentions(expression).into_iter().filter(|own| own.symbol == Symbol::Param).map(|own| own.name);
        params
            .filter(|name| !is_known(name) && !name.rsplit_once('.').is_some_and(|(vector, _)| is_known(vector)))
            .collect()
    }

    /// What could finish a field of this type, best first, and the part of `typed` that each would replace. Text is as it
    /// reads, without the file's quotes.
    pub fn complete(&self, ty: Type, place: &Place, typed: &str) -> (Range<usize>, Vec<String>) {
        let listed = |symbol| Vec::from_iter(self.of(symbol, place).map(str::to_owned));
        let (start, known) = match ty {
            Type::Mention(symbol) => (0, listed(symbol)),
            Type::Sources => {
                let last = typed.rsplit(',').next().unwrap_or(typed).trim_start();
                (typed.len() - last.len(), listed(Symbol::State))
            }
            Type::Value | Type::Expression | Type::Point => self.complete_expression(place, typed),
            _ => (0, Vec::new()),
        };
        let part = typed[start..].trim_start_matches(['\'', '"']).to_lowercase();
        let mut found =
            Vec::from_iter(known.into_iter().filter_map(|name| Some((name.to_lowercase().find(&part)?, name))));
        found.sort_by_key(|(at, name)| (*at > 0, name.len() != part.len()));
        (start..typed.len(), found.into_iter().map(|(_, name)| name).collect())
    }

    fn complete_expression(&self, place: &Place, typed: &str) -> (usize, Vec<String>) {
        // One more letter shows what kind of name is being begun.
        let longer = format!("{typed}_");
        let Some(last) = mentions(&longer).pop().filter(|last| last.span.end == longer.len()) else {
            return (typed.trim_end_matches(is_in_word).len(), Vec::new());
        };
        let known = match last.symbol {
            Symbol::State => {
                let machines = self.machines.iter().filter(|(_, name, _)| name == last.machine);
                machines.flat_map(|(.., states)| states).map(|state| spelled(state)).collect()
            }
            Symbol::Param => self.of(Symbol::Param, place).chain(FUNCTIONS).map(str::to_owned).collect(),
            symbol => self.of(symbol, place).map(spelled).collect(),
        };
        (last.span.start, known)
    }
}
