//! The Graph tab: a canvas of nodes or of states, an outline, and the fields of what is selected.

mod blend;
mod board;
mod canvas;
mod inspector;
mod machine_page;
mod mask;
mod outline;
mod sheet;
mod tree_page;

use eframe::egui::Ui;
use playgraph::NodeReport;
use playgraph_edit::{Place, Project, View};

use super::Page;
use super::form::Form;
use canvas::Canvas;
pub use mask::show as show_mask;
use sheet::Sheet;

#[derive(Default)]
pub struct GraphTab {
    pub page: Option<Page>,
    pub selected: Option<Place>,
    typed: String,
    canvas: Canvas,
    /// The page's sheet, with the project's revision when it was made.
    sheet: Option<(u64, Sheet)>,
    outline: Option<(u64, Vec<outline::Row>)>,
}

fn is_entry_of(place: &Place, table: &str) -> bool {
    place.name().is_some() && place.parent().is_some_and(|own| own.name() == Some(table))
}

/// The machine that a node is a state of.
fn machine_of(project: &Project, state: &Place) -> Option<Place> {
    state
        .parent()
        .filter(|_| is_entry_of(state, "states"))?
        .parent()
        .filter(|own| project.get(own).is_some_and(|own| own.is_machine()))
}

impl Page {
    pub fn place(&self) -> &Place {
        let (Self::Tree(place) | Self::Machine(place)) = self;
        place
    }

    /// The page that has a card or an arrow for a node or a transition.
    fn showing(project: &Project, place: &Place) -> Option<Self> {
        let is_node = |own: &Place| project.get(own).is_some_and(|view| view.ty.is_node());
        let node = place.ancestors().find(is_node)?;
        if node != *place && project.get(&node)?.is_machine() {
            return Some(Self::Machine(node));
        }
        let top = || {
            node.ancestors()
                .filter(is_node)
                .find(|own| machine_of(project, own).is_some())
                .or(node.ancestors().filter(is_node).last())
        };
        machine_of(project, &node).map(Self::Machine).or_else(|| top().map(Self::Tree))
    }

    /// The page that a double click on a node leads to.
    fn inside(project: &Project, node: &Place) -> Option<Self> {
        let view = project.get(node)?;
        let used = view
            .item(0)
            .filter(|_| view.word() == "Use")
            .and_then(|name| project.entry(playgraph_edit::Section::Subgraphs, name.text()?));
        let is_top = used.is_some() || machine_of(project, node).is_some() || node.depth() <= 2;
        let view = used.unwrap_or(view);
        if view.is_machine() { Some(Self::Machine(view.place)) } else { is_top.then_some(Self::Tree(view.place)) }
    }

    fn is_in(&self, project: &Project) -> bool {
        project
            .get(self.place())
            .is_some_and(|view| if matches!(self, Self::Machine(_)) { view.is_machine() } else { view.ty.is_node() })
    }
}

impl GraphTab {
    /// Selects the node, transition or entry that holds a place, and turns to its page unless it is on this one.
    pub fn select(&mut self, project: &Project, place: &Place) {
        let is_whole = |own: &Place| {
            let is_transition =
                own.index().is_some() && own.parent().is_some_and(|list| list.name() == Some("transitions"));
            let is_entry = own.depth() == 2 && (is_entry_of(own, "params") || is_entry_of(own, "masks"));
            own.parent().is_none()
                || project.get(own).is_some_and(|view| view.ty.is_node() || is_transition || is_entry)
        };
        let place = place.ancestors().find(is_whole).unwrap_or_default();
        if self.page.as_ref().is_none_or(|page| *page.place() != place || !page.is_in(project)) {
            self.page = Page::showing(project, &place).or(self.page.take());
        }
        (self.canvas.wanted_in_sight, self.selected) = (Some(place.clone()), Some(place));
    }

    pub fn turn_to(&mut self, page: Page) {
        (self.selected, self.page) = (Some(page.place().clone()), Some(page));
    }

    /// Call it before the panels. An edit or an undo may have taken the page or the selection away.
    pub fn catch_up(&mut self, project: &Project) {
        let page = self
            .page
            .take()
            .and_then(|page| if page.is_in(project) { Some(page) } else { Page::showing(project, page.place()) });
        let first_machine = || {
            project
                .graphs()
                .rev()
                .flat_map(|graph| graph.all())
                .find(View::is_machine)
                .map(|own| Page::Machine(own.place))
        };
        let page = page.or_else(first_machine).unwrap_or_else(|| Page::Tree(project.field("root")));
        self.selected = self.selected.take().filter(|own| project.get(own).is_some()).or(Some(page.place().clone()));
        if self.sheet.as_ref().is_none_or(|(revision, sheet)| *revision != project.revision() || sheet.page != page) {
            let old = self.sheet.take().map(|(_, sheet)| sheet).filter(|old| old.page == page);
            self.sheet = Some((project.revision(), Sheet::new(project, &page, old.as_ref())));
        }
        self.page = Some(page);
    }

    /// The mask that is selected, which takes the canvas's place.
    pub fn mask(&self) -> Option<&Place> {
        self.selected.as_ref().filter(|place| is_entry_of(place, "masks") && place.depth() == 2)
    }

    pub fn canvas(&mut self, ui: &mut Ui, form: &mut Form, report: &NodeReport) {
        let Some((_, sheet)) = &self.sheet else { return };
        if form.project.get(sheet.page.place()).is_none() && form.document.errors.is_empty() {
            let words = "The nodes come from a bundle. Edit them in the graph that it was made from.";
            return drop(form.out.name("bundled nodes", ui.centered_and_justified(|ui| ui.label(words)).inner));
        }
        let turned = self.canvas.show(ui, form, sheet, self.selected.as_ref(), report);
        if let Some(page) = turned {
            self.turn_to(page);
        }
    }
}
