//! What each value of a graph file may be. The viewer builds its forms from this, and renaming finds its names by it.

mod files;
mod jobs;
mod nodes;

pub(crate) use files::{AVATAR, LAYOUT};
pub use files::{CLIP, GRAPH, PARAMS};
pub use nodes::NODES;

/// The type of a value.
#[derive(Clone, Copy, Debug)]
pub enum Type {
    /// One of [`NODES`].
    Node,
    /// One of several kinds, such as a parameter's types.
    Choice(&'static [Kind]),
    /// One of these words.
    Word(&'static [&'static str]),
    /// `true` or `false`.
    Flag,
    /// A number.
    Number,
    /// A number, or an expression in a string.
    Value,
    /// An expression in a string.
    Expression,
    /// Three numbers, an expression in a string, or `Joint("name", (x, y, z))`.
    Point,
    /// Any string.
    Text,
    /// A file's path, from the file that holds it.
    Path,
    /// A string that gives something its name.
    Name(Symbol),
    /// A string that names what is defined elsewhere.
    Mention(Symbol),
    /// A transition's `from`: a state, a list of them, or `"*"`.
    Sources,
    /// A job's arguments. [`Kind::args`] has their type.
    Args,
    /// `[item, ..]`.
    List(&'static Field),
    /// `{ key: value, .. }`.
    Table(&'static Type, &'static Field),
    /// `(first, second)`.
    Tuple(&'static [Field]),
    /// `(name: value, ..)`.
    Struct(&'static [Field]),
    /// Any RON.
    Other,
}

/// A kind of thing that has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "each is what the manual calls so")]
pub enum Symbol {
    Clip,
    Param,
    Mask,
    Subgraph,
    /// A node that has a `name`, such as a machine.
    Node,
    State,
    Cache,
    Window,
    Joint,
    Channel,
    Mesh,
}

/// A field of a struct or a tuple, or the items of a list or a table.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// As a file spells it, or as the manual calls it where a file does not.
    pub name: &'static str,
    /// Its type.
    pub ty: Type,
    /// Whether it has to be there.
    pub is_required: bool,
    /// What it is for, in a few words.
    pub about: &'static str,
    /// What leaving it out means, if that is a value.
    pub default: &'static str,
    /// Whether its number has no fraction.
    pub is_whole: bool,
    /// Whether its point is a position that a handle can move, and not a direction.
    pub is_position: bool,
    /// Whether its default, or an empty list, has to be written out to override the graph's or an included file's value.
    pub overrides: bool,
    /// The template of a new one: RON, with the holes that `edit::template` fills. If it is empty, the type gives it.
    pub(crate) start: &'static str,
}

/// A kind of node, or one of any other choice.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// As a file spells it.
    pub word: &'static str,
    /// For a built-in job, its `kind`.
    pub job: Option<&'static str>,
    /// What it is for, in a few words.
    pub about: &'static str,
    /// A tuple or a struct.
    pub contents: Type,
    /// The type of a job's `args`.
    pub args: Type,
}

impl Kind {
    /// Its word or, for a built-in job, that job's.
    pub fn title(&self) -> &'static str {
        self.job.unwrap_or(self.word)
    }
}

impl Type {
    /// What it may be, if it is a node or a choice.
    pub fn kinds(self) -> &'static [Kind] {
        match self {
            Self::Node => NODES,
            Self::Choice(kinds) => kinds,
            _ => &[],
        }
    }

    /// The fields of a struct or a tuple.
    pub fn fields(self) -> &'static [Field] {
        if let Self::Struct(fields) | Self::Tuple(fields) = self { fields } else { &[] }
    }

    /// Whether it is [`Node`](Self::Node).
    pub fn is_node(self) -> bool {
        matches!(self, Self::Node)
    }

    /// Whether it is a node, or has any inside it.
    pub fn holds_nodes(self) -> bool {
        match self {
            Self::List(item) | Self::Table(_, item) => item.ty.holds_nodes(),
            _ => self.is_node() || self.fields().iter().any(|field| field.ty.holds_nodes()),
        }
    }
}

const fn required(name: &'static str, ty: Type, start: &'static str, about: &'static str) -> Field {
    Field { is_required: true, ..usual(name, ty, start, about) }
}

const fn optional(name: &'static str, ty: Type, default: &'static str, about: &'static str) -> Field {
    Field { default, ..usual(name, ty, default, about) }
}

/// A field that may be left out, and that a new node has.
const fn usual(name: &'static str, ty: Type, start: &'static str, about: &'static str) -> Field {
    Field {
        name,
        ty,
        is_required: false,
        about,
        default: "",
        is_whole: false,
        is_position: false,
        overrides: false,
        start,
    }
}

const fn kind(word: &'static str, about: &'static str, contents: Type) -> Kind {
    Kind { word, job: None, about, contents, args: Type::Other }
}

impl Field {
    const fn whole(self) -> Self {
        Self { is_whole: true, ..self }
    }

    const fn position(self) -> Self {
        Self { is_position: true, ..self }
    }

    const fn overriding(self) -> Self {
        Self { overrides: true, ..self }
    }

    /// Whether a new struct has it.
    pub(crate) fn is_usual(&self) -> bool {
        self.is_required || self.start != self.default
    }
}

const JOINT: Type = Type::Mention(Symbol::Joint);
const CLIP_NAME: Field = required("clip", Type::Mention(Symbol::Clip), "<clip>", "");
const INPUT: Field = required("input", Type::Node, "<input>", "");
const X: Field = required("x", Type::Number, "0", "");
const Y: Field = required("y", Type::Number, "0", "");
const Z: Field = required("z", Type::Number, "0", "");
/// Each joint or channel of a mask, with its weight.
const MASK: Type = Type::Table(&JOINT, &required("weight", Type::Number, "1", "It covers all below the joint."));
