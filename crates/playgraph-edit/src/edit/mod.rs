//! Changing any value. The other modules here build a graph's own edits from these.

mod avatar;
mod clips;
mod graph;
mod rename;
mod template;

use std::ops::Deref;

use playgraph::{Error, Result};

use crate::project::history::{self, Change};
use crate::schema::{Field, Type};
use crate::text::splice::{Splice, Splicer, apply};
use crate::text::tree::{Group, parse};
use crate::view::Step;
use crate::{Place, Project, View, quoted};
pub use avatar::Mapped;
pub use clips::is_footstep;

/// Changes to a [`Project`] that are undone together. It reads as the project, with the changes so far.
///
/// Values are given as RON. Lines after the first are indented from it by four spaces a level, and take on the file's own
/// habits. No change drops a comment: one whose value has gone moves to a line above.
///
/// An edit may leave a graph that does not load, as a half-typed name does. Every method fails if the text is not RON, or
/// the place is not there or not of the right type.
#[derive(Debug)]
pub struct Edit<'a> {
    project: &'a mut Project,
    changes: Vec<Change>,
}

impl Deref for Edit<'_> {
    type Target = Project;

    fn deref(&self) -> &Project {
        self.project
    }
}

impl Project {
    /// Makes changes that are undone together. `label` says what they are, for a menu.
    ///
    /// # Errors
    /// If `change` fails. Nothing has changed then.
    pub fn edit<T>(&mut self, label: &str, change: impl FnOnce(&mut Edit) -> Result<T>) -> Result<T> {
        self.edit_within(None, label, change)
    }

    /// As [`edit`](Self::edit). Edits in a row that have the same `gesture`, such as those of one drag, are undone together.
    ///
    /// # Errors
    /// If `change` fails. Nothing has changed then.
    pub fn edit_within<T>(
        &mut self,
        gesture: Option<u64>,
        label: &str,
        change: impl FnOnce(&mut Edit) -> Result<T>,
    ) -> Result<T> {
        let mut edit = Edit { project: self, changes: Vec::new() };
        let (result, changes) = (change(&mut edit), edit.changes);
        if result.is_ok() {
            self.history.record(label, gesture, changes);
        } else {
            history::revert(&mut self.files, changes);
            self.changed();
        }
        result
    }
}

fn check(snippet: &str) -> Result<()> {
    // Within brackets, a comment at its end shows as the mistake that it would be.
    match parse(snippet).and_then(|_| parse(&format!("[{snippet}]"))) {
        Ok(_) => Ok(()),
        Err((_, fault)) => Err(Error::invalid(format!("`{snippet:.60}` is not a value: {fault}"))),
    }
}

fn group<'a>(view: &View<'a>) -> Result<&'a Group> {
    view.value.group().ok_or_else(|| Error::invalid(format!("`{}` has no fields or items", view.place)))
}

/// What holds a place, and the step from there.
fn split(place: &Place) -> Result<(Place, &Step)> {
    place.parent().zip(place.steps.last()).ok_or_else(|| Error::invalid("that is the whole of a file"))
}

/// Whether an empty list, table or struct is to have its items on lines of their own.
fn is_block(holder: &View) -> bool {
    let lists_structs = matches!(holder.shape(), Type::List(item) if matches!(item.ty, Type::Struct(_)));
    let is_section = holder.place.steps.len() <= 1 && !matches!(holder.ty, Type::List(_));
    is_section || lists_structs || holder.ty.holds_nodes() && !holder.ty.is_node()
}

impl Edit<'_> {
    fn set_text(&mut self, file: usize, text: String) -> Result<()> {
        self.changes.extend(Change::make(&mut self.project.files, file, text));
        self.project.changed();
        self.files[file].tree().map(drop)
    }

    fn splice(&mut self, place: &Place, make: impl FnOnce(&Splicer, View) -> Result<Vec<Splice>>) -> Result<()> {
        let view = self.require(place)?;
        let text = view.text;
        self.set_text(place.file, apply(text, make(&Splicer::new(text), view)?))
    }

    /// Gives a place a value. A field or an entry that is not there is added, with whatever has to hold it.
    pub fn set(&mut self, place: &Place, value: &str) -> Result<()> {
        self.replace(place, value, "")
    }

    /// As [`set`](Self::set), when `moved`, which was part of the old value, has been put somewhere else.
    fn replace(&mut self, place: &Place, value: &str, moved: &str) -> Result<()> {
        check(value)?;
        if self.get(place).is_some() {
            return self.splice(place, |splicer, old| Ok(splicer.replace(old.value, value, moved)));
        }
        let (holder, step) = split(place)?;
        self.ensure(&holder)?;
        self.splice(&holder, |splicer, holder| {
            let (group, fields) = (group(&holder)?, holder.shape().fields());
            let (index, item) = match step {
                Step::Index(index) if *index == group.items.len() => (*index, value.to_owned()),
                Step::Index(_) => return Err(Error::invalid(format!("there is no `{place}`"))),
                Step::Name(name) => {
                    // A field goes after the last that the manual has before it.
                    let rank = |name: &str| fields.iter().position(|field| field.name == name);
                    let is_earlier = |key: &str| rank(key).zip(rank(name)).is_none_or(|(other, own)| other < own);
                    let last =
                        group.items.iter().rposition(|item| item.key.as_ref().is_none_or(|key| is_earlier(&key.0)));
                    let key = if group.bracket == b'{' { quoted(name) } else { name.clone() };
                    (last.map_or(0, |last| last + 1), format!("{key}: {value}"))
                }
            };
            Ok(splicer.insert(group, index, &item, is_block(&holder)))
        })
    }

    /// Makes an empty list, table or struct at a place that has none.
    fn ensure(&mut self, place: &Place) -> Result<()> {
        if self.get(place).is_some_and(|view| view.word() != "None") || place.steps.is_empty() {
            return self.require(place).map(drop);
        }
        let (holder, step) = split(place)?;
        self.ensure(&holder)?;
        let holder = self.require(&holder)?;
        match holder.type_at(step) {
            Type::List(_) => self.set(place, "[]"),
            Type::Table(..) => self.set(place, "{}"),
            Type::Struct(_) if place.name() == Some("args") => self.set(place, "{}"),
            Type::Struct(_) => self.set(place, "()"),
            _ => self.require(place).map(drop),
        }
    }

    /// Puts an item into a list at an index, or at its end if that is past it. Returns its place.
    pub fn insert(&mut self, list: &Place, index: usize, value: &str) -> Result<Place> {
        check(value)?;
        self.ensure(list)?;
        let index = index.min(self.require(list)?.value.items().len());
        self.splice(list, |splicer, list| Ok(splicer.insert(group(&list)?, index, value, is_block(&list))))?;
        Ok(list.item(index))
    }

    /// Takes out a field, an entry or an item, if it is there. An optional list or table that it leaves empty goes too.
    pub fn remove(&mut self, place: &Place) -> Result<()> {
        let (holder, step) = split(place)?;
        let Some(index) = self.get(&holder).and_then(|holder| holder.index_of(step)) else { return Ok(()) };
        self.splice(&holder, |splicer, holder| Ok(splicer.remove(group(&holder)?, index)))?;
        let view = self.require(&holder)?;
        let is_empty = matches!(view.ty, Type::List(_) | Type::Table(..)) && view.value.items().is_empty();
        let may_go = |field: &Field| !field.is_required && (!field.overrides || self.graphs().count() == 1);
        if is_empty && self.schema_of(&holder).is_some_and(may_go) {
            self.remove(&holder)?;
        }
        Ok(())
    }

    /// Has an item or an entry change places with the one before it.
    pub fn move_up(&mut self, place: &Place) -> Result<()> {
        let (holder, step) = split(place)?;
        self.splice(&holder, |splicer, holder| match (holder.index_of(step), holder.value.items()) {
            (Some(index @ 1..), items) => Ok(splicer.exchange(&items[index - 1], &items[index])),
            _ => Err(Error::invalid(format!("there is nothing before `{place}`"))),
        })
    }

    /// Gives an entry of a table another key, and leaves whatever mentions it as it is.
    pub fn set_key(&mut self, entry: &Place, key: &str) -> Result<Place> {
        let (table, step) = split(entry)?;
        self.splice(&table, |_, table| {
            let old = table.index_of(step).and_then(|index| table.value.items()[index].key.clone());
            match old.filter(|_| table.value.group().is_some_and(|group| group.bracket == b'{')) {
                Some((old, _)) if old != key && table.field(key).is_some() => {
                    Err(Error::invalid(format!("there is already a `{key}`")))
                }
                Some((_, span)) => Ok(vec![(span, quoted(key))]),
                None => Err(Error::invalid(format!("`{entry}` is no entry of a table"))),
            }
        })?;
        Ok(table.field(key))
    }
}

/// `wanted`, or that with the first number that makes it new.
fn unused(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{wanted}_{number}"));
    [wanted.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}
