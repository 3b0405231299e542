//! What both kinds of page share: panning, zooming, and cards that are selected, moved, opened and wired.

use std::collections::HashMap;

use eframe::egui::emath::TSTransform;
use eframe::egui::{
    Align, Key, Layout, PointerButton, Popup, PopupCloseBehavior, Pos2, Rect, Response, Sense, Ui, Vec2, vec2,
};
use playgraph::NodeReport;
use playgraph_edit::{Place, Project};

use super::board::{Board, LEAST_READABLE};
use super::sheet::{Sheet, placing};
use super::{Page, machine_of, machine_page, tree_page};
use crate::ui::form::Form;
use crate::ui::{Wish, hint, note, theme, transport};

const ZOOMS: std::ops::RangeInclusive<f32> = 0.08..=1.6;
#[derive(Clone, Copy)]
enum Drag {
    Pan,
    /// A card, and how far it has come on the sheet.
    Card(usize, Vec2),
    /// From a card's knob.
    Wire(usize),
}

#[derive(Default)]
pub struct Canvas {
    /// From each page's sheet to the canvas, whose centre is the origin.
    views: HashMap<Page, TSTransform>,
    drag: Option<Drag>,
    /// The card under a right click, and where on the sheet that was.
    menu: (Option<usize>, Pos2),
    pub wanted_in_sight: Option<Place>,
}

fn fitting(bounds: Rect, room: Vec2) -> TSTransform {
    let zoom = (room / (bounds.size() + vec2(70.0, 90.0))).min_elem().clamp(*ZOOMS.start(), 1.0);
    TSTransform::new(-bounds.center().to_vec2() * zoom, zoom)
}

/// The pages that lead to one, outermost first, each with its title.
fn trail(project: &Project, page: &Page) -> Vec<(Page, String)> {
    let mut pages = Vec::new();
    for view in page.place().ancestors().filter_map(|place| project.get(&place)).filter(|view| view.ty.is_node()) {
        let is_machine = view.is_machine();
        if is_machine && *page != Page::Tree(view.place.clone()) {
            pages.push((Page::Machine(view.place.clone()), view.text_of("name").unwrap_or_default().into()));
        }
        let is_top = view.place.depth() <= 2
            && view.place.parent().and_then(|own| project.get(&own)).is_some_and(|own| !own.ty.is_node());
        if (is_top || machine_of(project, &view.place).is_some())
            && (!is_machine || *page == Page::Tree(view.place.clone()))
        {
            pages.push((Page::Tree(view.place.clone()), view.place.name().unwrap_or_default().into()));
        }
    }
    let root = (Page::Tree(project.field("root")), "root".to_owned());
    pages.extend((pages.last() != Some(&root)).then_some(root));
    pages.reverse();
    pages
}

impl Canvas {
    /// Returns a page to turn to.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        form: &mut Form,
        sheet: &Sheet,
        selected: Option<&Place>,
        report: &NodeReport,
    ) -> Option<Page> {
        let mut turned = theme::panel().show(ui, |ui| ui.horizontal(|ui| self.toolbar(ui, form, sheet)).inner).inner;
        ui.add_space(-ui.spacing().item_spacing.y);
        let (response, painter) = ui.allocate_painter(ui.available_size().max(vec2(1.0, 1.0)), Sense::click_and_drag());
        let (rect, response) = (response.rect, form.out.name("canvas", response));
        painter.rect_filled(rect, 0, theme::WELL);
        let to_screen = TSTransform::from_translation(rect.center().to_vec2()) * self.view(ui, &response, sheet);
        let rects = sheet.cards.iter().map(|card| to_screen * card.rect).collect();
        let pointer = response.interact_pointer_pos().or(response.hover_pos());
        let mut board =
            Board { sheet, painter, to_screen, rects, selected, pointer, hovered: None, wire: None, is_clicked: false };
        self.follow_drag(ui, &response, &mut board, form);
        board.hovered = pointer.and_then(|at| board.card_at(at));
        let hovered = board.hovered.and_then(|card| sheet.cards[card].place.as_ref());
        board.is_clicked = response.clicked() && board.hovered.is_none();
        if response.clicked() {
            form.out.wishes.push(Wish::Select(hovered.unwrap_or(sheet.page.place()).clone()));
        }
        if let Some(node) = hovered.filter(|_| response.double_clicked()) {
            form.out.wishes.clear();
            turned = Page::inside(form.project, node);
        }
        let advice = match sheet.page {
            Page::Machine(_) => machine_page::show(&board, form, report, &response),
            Page::Tree(_) => tree_page::show(&board, form),
        };
        hint(&board.painter, rect, advice, theme::FAINT);
        if let Some(selected) = selected.filter(|own| sheet.page.place().contains(own) && *own != sheet.page.place())
            && (transport::key(ui, Key::Delete) || transport::key(ui, Key::Backspace) && response.hovered())
        {
            super::inspector::delete(form, selected);
        }
        self.context_menu(&response, &board, form).or(turned)
    }

    fn toolbar(&mut self, ui: &mut Ui, form: &mut Form, sheet: &Sheet) -> Option<Page> {
        let mut turned = None;
        for (index, (page, title)) in trail(form.project, &sheet.page).into_iter().enumerate() {
            if index > 0 {
                note(ui, "›");
            }
            turned = form
                .out
                .name(format!("page {title}"), ui.selectable_label(page == sheet.page, &title))
                .clicked()
                .then_some(page)
                .or(turned);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if form.out.button(ui, "fit", "Fit", "Show the whole page") {
                self.views.remove(&sheet.page);
            }
            if let Page::Machine(_) = sheet.page {
                let middle = self.views.get(&sheet.page).map_or(Pos2::ZERO, |view| view.inverse() * Pos2::ZERO);
                form.searchable_menu(ui, "add a state".into(), "+ State", |form, ui| {
                    machine_page::new_state_menu(ui, form, sheet, middle)
                });
            }
        });
        turned
    }

    /// The page's pan and zoom, after this frame's scrolling.
    fn view(&mut self, ui: &Ui, response: &Response, sheet: &Sheet) -> TSTransform {
        let (room, wheel) =
            (response.rect.size(), ui.input(|input| (input.smooth_scroll_delta.y / 300.0).exp() * input.zoom_delta()));
        // A tree is fitted afresh as it grows, until it has been moved by hand.
        let fitted = fitting(sheet.bounds(), room);
        let view = &mut self.views.get(&sheet.page).copied().unwrap_or(fitted);
        let wanted = self.wanted_in_sight.take().filter(|_| !response.contains_pointer());
        if let Some(card) = sheet.cards.iter().find(|card| wanted.is_some() && card.place == wanted) {
            let sight = Rect::from_center_size(Pos2::ZERO, room);
            if !sight.contains_rect(*view * card.rect) || view.scaling < LEAST_READABLE {
                *view = if fitted.scaling > 0.7 {
                    fitted
                } else {
                    TSTransform::from_translation(-card.rect.center().to_vec2())
                };
            }
        }
        if let Some(pivot) = response.hover_pos().map(|at| at - response.rect.center()) {
            let factor = (view.scaling * wheel).clamp(*ZOOMS.start(), *ZOOMS.end()) / view.scaling;
            *view = TSTransform::new(pivot * (1.0 - factor), factor) * *view;
        }
        if matches!(self.drag, Some(Drag::Pan)) {
            view.translation += response.drag_delta();
        }
        if *view != fitted || matches!(sheet.page, Page::Machine(_)) || matches!(self.drag, Some(Drag::Card(..))) {
            self.views.insert(sheet.page.clone(), *view);
        }
        *view
    }

    fn follow_drag(&mut self, ui: &Ui, response: &Response, board: &mut Board, form: &mut Form) {
        if let Some(origin) = ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started()) {
            self.drag = Some(match board.card_at(origin).filter(|_| response.dragged_by(PointerButton::Primary)) {
                Some(card) if board.is_on_knob(card, origin) => Drag::Wire(card),
                Some(card) => Drag::Card(card, Vec2::ZERO),
                None => Drag::Pan,
            });
        }
        let is_over = !response.dragged();
        match &mut self.drag {
            Some(Drag::Wire(card)) if *card < board.rects.len() => board.wire = Some((*card, is_over)),
            Some(Drag::Card(card, moved)) if *card < board.rects.len() => {
                *moved = response.total_drag_delta().map_or(*moved, |total| total / board.zoom());
                board.rects[*card] = board.rects[*card].translate(*moved * board.zoom());
                if is_over {
                    let own = &board.sheet.cards[*card];
                    let (sheet, at) = (board.sheet, (own.rect.center() + *moved - own.origin).to_pos2());
                    let put = placing(form.project, sheet);
                    let key = own.key.clone();
                    form.out.edit("moving a node", move |edit, _| put(edit, &key, at));
                }
            }
            _ => {}
        }
        self.drag = self.drag.filter(|_| !is_over);
    }

    fn context_menu(&mut self, response: &Response, board: &Board, form: &mut Form) -> Option<Page> {
        if let Some(at) = board.pointer.filter(|_| response.secondary_clicked()) {
            self.menu = (board.hovered, board.to_screen.inverse() * at);
        }
        let node = self.menu.0.and_then(|card| form.project.get(board.sheet.cards.get(card)?.place.as_ref()?));
        let (menu, mut turned) = (Popup::context_menu(response), None);
        match node {
            Some(node) => menu.show(|ui| {
                ui.horizontal_wrapped(|ui| turned = super::inspector::node_buttons(ui, form, &node));
                form.kinds(ui, &node);
            }),
            None if matches!(board.sheet.page, Page::Machine(_)) => menu
                .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
                .show(|ui| machine_page::new_state_menu(ui, form, board.sheet, self.menu.1)),
            None => None,
        };
        turned
    }
}
