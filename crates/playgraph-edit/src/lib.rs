//! The part of `playgraph-viewer` that edits graph files. Any release may change all of it, so do not depend on it.
//!
//! Each edit changes only the bytes that it must, in the file that holds them.
//!
//! A [`Project`] is a graph file with those that it includes. A [`View`] reads any value in it, an [`Edit`] changes some, and
//! the [`schema`] says what each value may be.
//!
//! ```
//! use playgraph_edit::{Project, Section};
//!
//! let mut project = Project::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../../graphs/hero.ron"))?;
//! let body = project.entry(Section::Subgraphs, "body").unwrap().place;
//! project.edit("Slow the fall", |edit| edit.set(&body.field("transitions").item(0).field("fade"), "0.4"))?;
//! assert!(project.text().contains(r#"when: "dead", fade: 0.4),"#));
//!
//! // The game's graph, as it is before `project.save()`.
//! let unsaved = project.unsaved();
//! playgraph::Loader::new().files(move |path| unsaved.read(path)).load(project.path())?;
//! project.undo();
//! assert!(!project.is_unsaved());
//! # Ok::<(), playgraph::Error>(())
//! ```

mod edit;
mod expression;
mod names;
mod project;
pub mod schema;
mod text;
mod view;

pub use edit::{Edit, Mapped, is_footstep};
pub use names::Names;
pub use project::{Project, Side, Unsaved};
pub use text::{number, quoted, time};
pub use view::{Place, Section, View};
