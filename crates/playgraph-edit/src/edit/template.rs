//! The text of a new value, which works as it stands wherever that can be told.
//!
//! A field's template is RON with holes: `<clip>`, `<joint LeftHand>`, or `<param speed Float(0)>`, which also adds that
//! parameter. A hole may hold another.

use playgraph::glam::Vec3;
use playgraph::{Avatar, GraphDef, Joint, Part, Result};

use super::{Edit, unused};
use crate::schema::{Field, Kind, Symbol, Type};
use crate::{Names, Place, Section, number, quoted};

/// Stands for a node's input until the holes have been filled, since the input's own text may look like one.
pub(super) const INPUT: &str = "\0";

pub(super) fn of_kind(kind: &Kind) -> String {
    let contents = match kind.contents.fields() {
        [] => String::new(),
        _ => of_type(kind.contents),
    };
    let args = Vec::from_iter(usual(kind.args).map(|field| format!("{}: {}", quoted(field.name), of_field(field))));
    let contents = if args.is_empty() {
        contents
    } else {
        contents.replace("])", &format!("], args: {{ {} }})", args.join(", ")))
    };
    format!("{}{}", kind.word, contents.replace("<job>", &quoted(kind.job.unwrap_or("my_own"))))
}

fn usual(ty: Type) -> impl Iterator<Item = &'static Field> {
    ty.fields().iter().filter(|field| field.is_usual())
}

pub(super) fn of_field(field: &Field) -> String {
    if field.start.is_empty() { of_type(field.ty) } else { field.start.into() }
}

pub(super) fn of_type(ty: Type) -> String {
    match ty {
        Type::Tuple(_) => format!("({})", Vec::from_iter(usual(ty).map(of_field)).join(", ")),
        Type::Struct(_) => {
            format!(
                "({})",
                Vec::from_iter(usual(ty).map(|field| format!("{}: {}", field.name, of_field(field)))).join(", ")
            )
        }
        Type::List(item) if ty.holds_nodes() => format!("[\n    {},\n]", of_field(item)),
        Type::List(item) => format!("[{}]", of_field(item)),
        Type::Table(..) => "{}".into(),
        Type::Node | Type::Choice(_) => of_kind(&ty.kinds()[0]),
        Type::Word(words) => words[0].into(),
        Type::Flag => "false".into(),
        Type::Number | Type::Value => "0".into(),
        Type::Point => "(0, 0, 0)".into(),
        Type::Args | Type::Other => "()".into(),
        _ => "\"\"".into(),
    }
}

/// What fills the holes for a value at one place.
pub(super) struct Filler<'a> {
    def: &'a GraphDef,
    names: Names,
    place: Place,
    pub clip: Option<String>,
    /// The parameters that the text needs, with their types.
    params: Vec<(String, String)>,
}

impl<'a> Filler<'a> {
    /// Without a `clip`, it takes one that suits.
    pub fn new(edit: &Edit, def: &'a GraphDef, place: &Place, clip: Option<&str>) -> Self {
        let playable = || def.clips().iter().filter(|(_, clip)| clip.seconds() > 0.0).map(|(name, _)| name);
        let named =
            |word: &str| playable().filter(|name| name.to_lowercase().contains(word)).min_by_key(|name| name.len());
        let listed = || playable().find(|name| edit.entry(Section::Clips, name).is_some());
        let clip =
            clip.or_else(|| named("idle")).or_else(|| named("walk")).or_else(listed).or_else(|| playable().next());
        let names = Names::new(edit, Some(def));
        Self { def, names, place: place.clone(), clip: clip.map(Into::into), params: Vec::new() }
    }

    /// A node that plays its clip.
    pub fn leaf(&self) -> String {
        self.clip.as_ref().map_or("Rest".into(), |clip| format!("Loop({})", quoted(clip)))
    }

    /// Fills every hole but the input's, which becomes [`INPUT`]. It adds the parameters that are missing.
    pub fn fill(&mut self, edit: &mut Edit, template: &str) -> Result<String> {
        let (mut text, mut open) = (String::new(), Vec::new());
        for letter in template.chars() {
            match letter {
                '<' => open.push(text.len()),
                '>' => {
                    let hole = text.split_off(open.pop().unwrap_or(0));
                    text += &self.hole(&hole);
                }
                _ => text.push(letter),
            }
        }
        for (name, value) in self.params.drain(..) {
            edit.add_param(&self.place, &name, &value)?;
        }
        Ok(text)
    }

    fn hole(&mut self, hole: &str) -> String {
        let (verb, rest) = hole.split_once(' ').unwrap_or((hole, ""));
        let first = |symbol| quoted(self.names.of(symbol, &self.place).next().unwrap_or_default());
        let vector = |at: Vec3| format!("Vec3({})", at.to_array().map(|axis| number(axis.into(), 2)).join(", "));
        let position =
            || self.joint(rest).map_or(Vec3::ZERO, |joint| self.def.rig().rest_matrices()[joint.index()].translation());
        let name = |joint: Option<Joint>| quoted(joint.map_or("", |joint| self.def.rig().joint_name(joint)));
        let clip = self.clip.as_deref().unwrap_or_default();
        let [leftward, forward] = ground_speeds(self.def, clip);
        match verb {
            "input" => INPUT.into(),
            "clip" => quoted(clip),
            "leftward" => number(leftward, 2),
            "forward" => number(forward, 2),
            "along" => along([leftward, forward]),
            "state" => quoted(self.names.of(Symbol::State, &self.place).next().unwrap_or(if forward == 0.0 {
                "idle"
            } else {
                "move"
            })),
            "window" => {
                let own = self.def.clips().get(clip).ok().and_then(|clip| clip.windows().next());
                own.map_or_else(|| first(Symbol::Window), |window| quoted(window.name))
            }
            "subgraph" => {
                let holder = self.place.steps.get(1);
                let is_other = |name: &&str| holder != Some(&crate::view::Step::Name((*name).into()));
                quoted(self.names.of(Symbol::Subgraph, &self.place).find(is_other).unwrap_or_default())
            }
            "cache" => first(Symbol::Cache),
            "channel" => first(Symbol::Channel),
            "mesh" => first(Symbol::Mesh),
            "joint" => name(self.joint(rest)),
            "root" => name(travelling_joint(self.def)),
            "point" => vector(position()),
            "ground" => vector(position().with_y(0.0)),
            "ahead" => vector(position() + Vec3::Z * position().y),
            "name" => {
                let taken =
                    || [Symbol::Node, Symbol::Cache].into_iter().flat_map(|symbol| self.names.of(symbol, &self.place));
                quoted(&unused(rest, |name| taken().any(|own| own == name)))
            }
            _ => self.param(rest),
        }
    }

    /// The quoted name of a hole's parameter. One that the graph has is used if it is of a like type.
    fn param(&mut self, hole: &str) -> String {
        let (wanted, value) = hole.split_once(' ').unwrap_or((hole, ""));
        let fits = |name: &str| match value.split('(').next() {
            Some("Vec3") => self.def.param::<Vec3>(name).is_ok(),
            Some("Bool") => self.def.param::<bool>(name).is_ok(),
            _ => self.def.param::<f32>(name).is_ok() || self.def.param::<i32>(name).is_ok(),
        };
        let exists = |name: &str| self.names.of(Symbol::Param, &self.place).any(|own| own == name);
        let name = unused(wanted, |name| exists(name) && !fits(name));
        self.params.extend((!exists(&name)).then(|| (name.clone(), value.into())));
        quoted(&name)
    }

    /// On a rig that is not a humanoid, its first joint stands in until the user has chosen.
    fn joint(&self, part: &str) -> Option<Joint> {
        let (rig, part) = (self.def.rig(), Part::all().find(|own| own.name() == part));
        part.and_then(|part| Avatar::new(rig).ok()?.joint(part)).or(rig.joints().next())
    }
}

/// How fast a clip goes to the character's left and forward, when its feet do not slide.
pub(super) fn ground_speeds(def: &GraphDef, clip: &str) -> [f64; 2] {
    let velocity = def.clips().get(clip).map_or(Vec3::ZERO, |clip| clip.ground_velocity());
    let forward = Avatar::new(def.rig()).map_or(Vec3::Z, |avatar| avatar.facing());
    let speeds = [velocity.dot(Vec3::Y.cross(forward)), velocity.dot(forward)];
    // Within 8° of an axis is the sway of a stride.
    speeds.map(|speed| if speed.abs() < 0.14 * velocity.length() { 0.0 } else { speed.into() })
}

/// A clip's place on a blend's line, from its [`ground_speeds`]. Going backward is below 0.
pub(super) fn along([leftward, forward]: [f64; 2]) -> String {
    number(leftward.hypot(forward).copysign(forward), 2)
}

/// The joint that a clip's travel is likely to be on.
pub(super) fn travelling_joint(def: &GraphDef) -> Option<Joint> {
    let (rig, avatar) = (def.rig(), Avatar::new(def.rig()).ok());
    let of_body = avatar.and_then(|avatar| avatar.root().or(avatar.joint(Part::Hips)));
    of_body.or_else(|| rig.joints().find(|joint| rig.raw_joint(*joint).is_bone))
}
