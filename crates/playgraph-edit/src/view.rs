//! Reading the values of a project's files.

use std::fmt;

use crate::schema::{self, Field, Kind, Type};
use crate::text::splice::Splicer;
use crate::text::tree::{Form, Value};

/// Where a value is or could be: a file of a project, and the fields and items that lead there. It prints as
/// `subgraphs/body/transitions/0`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub(crate) file: usize,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Step {
    /// A struct's field, or a table's key.
    Name(String),
    Index(usize),
}

impl Place {
    pub(crate) fn top(file: usize) -> Self {
        Self { file, steps: Vec::new() }
    }

    pub(crate) fn then(&self, step: Step) -> Self {
        Self { file: self.file, steps: [&self.steps[..], &[step]].concat() }
    }

    /// A field of the struct here, or an entry of the table.
    #[must_use]
    pub fn field(&self, name: &str) -> Self {
        self.then(Step::Name(name.into()))
    }

    /// An item of the list or the tuple here.
    #[must_use]
    pub fn item(&self, index: usize) -> Self {
        self.then(Step::Index(index))
    }

    /// What holds it. None at the top of a file.
    pub fn parent(&self) -> Option<Self> {
        Some(Self { file: self.file, steps: self.steps.split_last()?.1.to_vec() })
    }

    /// This place and each that holds it, innermost first.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    /// How many steps it lies below the top of its file: 1 for `root`, and 2 for an entry such as `params/speed`.
    pub fn depth(&self) -> usize {
        self.steps.len()
    }

    /// Its field's name or its key. None for an item.
    pub fn name(&self) -> Option<&str> {
        if let Step::Name(name) = self.steps.last()? { Some(name) } else { None }
    }

    /// Its index, if it is an item.
    pub fn index(&self) -> Option<usize> {
        if let Step::Index(index) = self.steps.last()? { Some(*index) } else { None }
    }

    /// Whether `other` is this place, or lies inside it.
    pub fn contains(&self, other: &Self) -> bool {
        self.file == other.file && other.steps.starts_with(&self.steps)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step = |step: &Step| match step {
            Step::Name(name) => name.clone(),
            Step::Index(index) => index.to_string(),
        };
        f.write_str(&Vec::from_iter(self.steps.iter().map(step)).join("/"))
    }
}

/// A table of a graph, whose entries may be spread over its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the field of that name")]
pub enum Section {
    Clips,
    Params,
    Masks,
    Subgraphs,
}

impl Section {
    /// Its field in a graph file.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Clips => "clips",
            Self::Params => "params",
            Self::Masks => "masks",
            Self::Subgraphs => "subgraphs",
        }
    }
}

/// One value of a project, with its place and its type.
#[derive(Clone)]
pub struct View<'a> {
    /// Where it is.
    pub place: Place,
    /// What it is meant to be.
    pub ty: Type,
    pub(crate) value: &'a Value,
    /// The text of its whole file.
    pub(crate) text: &'a str,
}

impl<'a> View<'a> {
    /// As the file has it.
    pub fn written(&self) -> &'a str {
        &self.text[self.value.span.clone()]
    }

    /// As [`written`](Self::written), but indented as if it began a file, to be put somewhere else.
    pub(crate) fn snippet(&self) -> String {
        Splicer::new(self.text).snippet(self.value.span.clone())
    }

    /// What a string says. None for anything else.
    pub fn text(&self) -> Option<&'a str> {
        if let Form::Text(text) = &self.value.form { Some(text) } else { None }
    }

    /// A number's value. None for anything else.
    pub fn number(&self) -> Option<f64> {
        matches!(self.value.form, Form::Word).then(|| ron::from_str(self.written()).ok()).flatten()
    }

    /// The word that it is or begins with, such as `Loop` or `true`. It is empty if there is none.
    pub fn word(&self) -> &'a str {
        match &self.value.form {
            Form::Word => self.written(),
            Form::Group(group) => &self.text[group.name.clone()],
            Form::Text(_) => "",
        }
    }

    /// Which kind of node, or of any other [choice](Type::Choice), it is. None for a word that is not known.
    pub fn kind(&self) -> Option<&'static Kind> {
        let (word, mut kinds) = (self.word(), self.ty.kinds().iter());
        let job = || self.value.items().iter().find(|item| item.key.as_ref().is_some_and(|key| key.0 == "kind"));
        let is_job = |name| job().is_some_and(|item| matches!(&item.value.form, Form::Text(own) if own == name));
        kinds.find(|kind| kind.word == word && kind.job.is_none_or(is_job))
    }

    /// Its kind's [title](Kind::title), or its word if that is not known.
    pub fn title(&self) -> &'a str {
        self.kind().map_or(self.word(), |kind| kind.title())
    }

    /// Whether it is a `StateMachine` node.
    pub fn is_machine(&self) -> bool {
        self.ty.is_node() && self.word() == "StateMachine"
    }

    /// Its type or, for a choice, that of its kind's contents.
    pub fn shape(&self) -> Type {
        self.kind().map_or(self.ty, |kind| kind.contents)
    }

    /// The field that a place directly inside it would be.
    pub(crate) fn field_at(&self, step: &Step) -> Option<&'static Field> {
        match (self.shape(), step) {
            (Type::Struct(fields), Step::Name(name)) => fields.iter().find(|field| field.name == name),
            (Type::Tuple(fields), Step::Index(index)) => fields.get(*index),
            _ => None,
        }
    }

    pub(crate) fn type_at(&self, step: &Step) -> Type {
        match (self.shape(), self.field_at(step)) {
            (_, Some(Field { ty: Type::Args, .. })) => self.kind().map_or(Type::Other, |kind| kind.args),
            (_, Some(field)) => field.ty,
            (Type::List(item) | Type::Table(_, item), _) => item.ty,
            (Type::Sources, _) => Type::Mention(schema::Symbol::State),
            (Type::Point, _) if self.word() == "Joint" && *step == Step::Index(0) => {
                Type::Mention(schema::Symbol::Joint)
            }
            _ => Type::Other,
        }
    }

    fn inner(&self, step: Step, value: &'a Value) -> Self {
        Self { ty: self.type_at(&step), place: self.place.then(step), value, text: self.text }
    }

    pub(crate) fn index_of(&self, step: &Step) -> Option<usize> {
        let items = self.value.items();
        match step {
            Step::Name(name) => items.iter().position(|item| item.key.as_ref().is_some_and(|key| key.0 == *name)),
            Step::Index(index) => Some(*index).filter(|index| *index < items.len()),
        }
    }

    pub(crate) fn at(&self, step: &Step) -> Option<Self> {
        Some(self.inner(step.clone(), &self.value.items()[self.index_of(step)?].value))
    }

    /// A field of this struct, or an entry of this table.
    pub fn field(&self, name: &str) -> Option<Self> {
        self.at(&Step::Name(name.into()))
    }

    /// An item of this list or tuple.
    pub fn item(&self, index: usize) -> Option<Self> {
        self.at(&Step::Index(index))
    }

    /// What a field's string says.
    pub fn text_of(&self, field: &str) -> Option<&'a str> {
        self.field(field)?.text()
    }

    /// Its fields, entries or items, as written.
    pub fn children(&self) -> Vec<Self> {
        let step =
            |index, key: &Option<(String, _)>| key.as_ref().map_or(Step::Index(index), |key| Step::Name(key.0.clone()));
        let items = self.value.items().iter().enumerate();
        items.map(|(index, item)| self.inner(step(index, &item.key), &item.value)).collect()
    }

    /// A field's children, or none if it is left out.
    pub fn children_of(&self, field: &str) -> Vec<Self> {
        self.field(field).map(|own| own.children()).unwrap_or_default()
    }

    /// It and every value inside it, parents first.
    pub fn all(&self) -> Vec<Self> {
        let (mut all, mut pending) = (Vec::new(), vec![self.clone()]);
        while let Some(next) = pending.pop() {
            pending.extend(next.children().into_iter().rev());
            all.push(next);
        }
        all
    }

    /// The nodes inside it that no other node inside it holds. A machine's are its states.
    pub fn inputs(&self) -> Vec<Self> {
        let inputs = |child: Self| if child.ty.is_node() { vec![child] } else { child.inputs() };
        self.children().into_iter().filter(|child| child.ty.holds_nodes()).flat_map(inputs).collect()
    }

    /// The strings that it is, or that it lists.
    pub fn texts(&self) -> Vec<&'a str> {
        self.text().into_iter().chain(self.children().iter().filter_map(Self::text)).collect()
    }

    /// The first clip that it or anything inside it plays.
    pub fn first_clip(&self) -> Option<&'a str> {
        let own = self.text().filter(|_| matches!(self.ty, Type::Mention(schema::Symbol::Clip)));
        own.or_else(|| self.children().iter().find_map(Self::first_clip))
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.written())
    }
}
