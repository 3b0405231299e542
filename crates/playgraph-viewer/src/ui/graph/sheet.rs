//! What is on a page of the canvas, and where. It is made from the text, so it shows a graph that does not load too.

use std::collections::{BTreeMap, HashSet};

use eframe::egui::{Pos2, Rect, Vec2, pos2, vec2};
use playgraph_edit::schema::Type;
use playgraph_edit::{Edit, Place, Project, View};

use super::Page;
use crate::layout::{Arrow, Ends, Layout, arrows};

pub const STATE: Vec2 = vec2(132.0, 42.0);
/// From one state to the next, on a grid.
const PITCH: Vec2 = vec2(190.0, 90.0);
const NODE_WIDTH: f32 = 164.0;
pub const HEADER: f32 = 42.0;
pub const PORT: f32 = 19.0;
const GAP: Vec2 = vec2(56.0, 14.0);
/// More states than this stand in rows.
const MOST_IN_A_RING: usize = 12;
/// The key of the card that stands for any state.
pub const ANY: &str = "*";

pub struct Card {
    /// Its name in the file of the layout.
    pub key: String,
    /// None for [`ANY`].
    pub place: Option<Place>,
    pub title: String,
    pub detail: String,
    pub rect: Rect,
    /// Where its centre is if the layout says (0, 0). A tree keeps how far each node is from its natural place.
    pub origin: Pos2,
    pub ports: Vec<Port>,
}

/// An input of a node, or the list to which one can be added.
pub struct Port {
    pub label: String,
    pub place: Place,
    /// The card that is wired to it. None for a list.
    pub card: Option<usize>,
}

pub struct Sheet {
    pub page: Page,
    /// The page's name in the file of the layout.
    pub name: String,
    pub cards: Vec<Card>,
    /// On a machine's page.
    pub arrows: Vec<Arrow>,
    pub start: usize,
    /// Where each state has been, so that one which an undo brings back is there again.
    remembered: BTreeMap<String, Pos2>,
}

/// Its kind, and what tells it from others of that kind.
fn describe(node: &View) -> (String, String) {
    let named =
        ["name", "clip", "by", "window", "group", "tip", "kind"].into_iter().find_map(|field| node.field(field));
    let detail = if node.word() == "Blend2D" {
        Some([node.text_of("x"), node.text_of("y")].map(Option::unwrap_or_default).join(", "))
    } else {
        None
    };
    let plain = named
        .or(node.item(0).filter(|own| own.text().is_some()))
        .map(|own| own.text().unwrap_or(own.written()).to_owned());
    let title = node.title();
    (title.into(), detail.or(plain).filter(|detail| detail != title).unwrap_or_default())
}

pub fn ends<'a>(transition: &View<'a>) -> Ends<'a> {
    let sources = transition.field("from").map(|from| from.texts()).unwrap_or_default();
    (Some(sources).filter(|sources| *sources != [ANY]), transition.text_of("to").unwrap_or_default())
}

impl Sheet {
    /// States that have no stored place stay where `old` had them.
    pub fn new(project: &Project, page: &Page, old: Option<&Self>) -> Self {
        let mut sheet = Self {
            page: page.clone(),
            name: page.place().to_string(),
            cards: Vec::new(),
            arrows: Vec::new(),
            start: 0,
            remembered: BTreeMap::new(),
        };
        let Some(view) = project.get(page.place()) else { return sheet };
        if let Page::Machine(_) = page {
            sheet.name = view.text_of("name").unwrap_or_default().into();
            sheet.add_states(&view, project.canvas(&sheet.name), old);
        } else {
            sheet.add_node(&view, 0.0, 0.0);
            let moves = project.canvas(&sheet.name);
            for card in &mut sheet.cards {
                card.rect = card.rect.translate(moves.get(&card.key).map_or(Vec2::ZERO, |&own| own.into()));
            }
        }
        sheet
    }

    pub fn bounds(&self) -> Rect {
        self.cards.iter().map(|card| card.rect).reduce(Rect::union).unwrap_or(Rect::ZERO)
    }

    fn add_states(&mut self, machine: &View, stored: BTreeMap<String, [f32; 2]>, old: Option<&Self>) {
        let (states, transitions) = (machine.children_of("states"), machine.children_of("transitions"));
        let names = Vec::from_iter(states.iter().map(|state| state.place.name().unwrap_or_default()));
        let ends = Vec::from_iter(transitions.iter().map(ends));
        self.arrows = arrows(&names, &ends);
        self.start = names.iter().position(|name| Some(*name) == machine.text_of("start")).unwrap_or(0);

        let mut known = old.map(|old| old.remembered.clone()).unwrap_or_default();
        // A state that has been renamed is where it was.
        for (name, card) in
            names.iter().zip(old.iter().filter(|old| old.cards.len() == names.len() + 1).flat_map(|old| &old.cards))
        {
            known.entry((*name).into()).or_insert(card.rect.center());
        }
        known.extend(stored.into_iter().map(|(key, at)| (key, Pos2::from(at))));
        let keys = Vec::from_iter(names.iter().copied().chain([ANY]));
        let mut places = Vec::from_iter(keys.iter().map(|key| known.get(*key).copied()));
        if places.iter().all(Option::is_none) && names.len() <= MOST_IN_A_RING {
            let ring = Layout::of(&names, &ends);
            let reach = vec2(if names.len() > 4 { 300.0 } else { 150.0 }, 36.0 * ring.rows as f32 + 40.0);
            places.iter_mut().zip(ring.places).for_each(|(place, at)| *place = Some((at * reach).to_pos2()));
        }
        fill_gaps(&mut places);
        // A stored place is not remembered over the automatic one, to which undoing its move goes back.
        self.remembered = old.map(|old| old.remembered.clone()).unwrap_or_default();
        for (key, at) in keys.iter().zip(&places) {
            self.remembered.entry((*key).into()).or_insert(at.unwrap_or_default());
        }
        for ((key, at), state) in keys.into_iter().zip(places).zip(states.iter().map(Some).chain([None])) {
            let (kind, detail) = state.map(describe).unwrap_or_default();
            let (title, size) = if state.is_some() { (key, STATE) } else { ("any state", vec2(96.0, 28.0)) };
            self.cards.push(Card {
                key: key.into(),
                place: state.map(|state| state.place.clone()),
                title: title.into(),
                detail: format!("{kind} {detail}").trim().into(),
                rect: Rect::from_center_size(at.unwrap_or_default(), size),
                origin: Pos2::ZERO,
                ports: Vec::new(),
            });
        }
    }

    /// Puts a node at `x` with its inputs to its left, from `top` down. Returns its card, and how far down they reach.
    fn add_node(&mut self, node: &View, x: f32, top: f32) -> (usize, f32) {
        let inputs = if node.is_machine() { Vec::new() } else { node.inputs() };
        let (mut ports, mut bottom) = (Vec::new(), top);
        for input in &inputs {
            let (card, end) = self.add_node(input, x - NODE_WIDTH - GAP.x, bottom);
            ports.push(Port { label: port_label(node, input), place: input.place.clone(), card: Some(card) });
            bottom = end;
        }
        let list = node.children().into_iter().find(|own| matches!(own.ty, Type::List(_)) && own.ty.holds_nodes());
        ports.extend(list.map(|list| Port { label: "+".into(), place: list.place, card: None }));
        let size = vec2(NODE_WIDTH, HEADER + PORT * ports.len() as f32);
        let bottom = bottom.max(top + size.y + GAP.y);
        let (origin, (title, mut detail)) = (pos2(x, (top + bottom - GAP.y) / 2.0), describe(node));
        if node.is_machine() {
            detail += &format!(" · {} states", node.children_of("states").len());
        }
        let key = node.place.to_string().split_off(self.name.len());
        self.cards.push(Card {
            key,
            place: Some(node.place.clone()),
            title,
            detail,
            rect: Rect::from_center_size(origin, size),
            origin,
            ports,
        });
        (self.cards.len() - 1, bottom)
    }
}

/// An edit that stores one card's place. On a machine's page it stores those that are not stored too, or they would be
/// laid out differently the next time.
pub fn placing(
    project: &Project,
    sheet: &Sheet,
) -> impl FnOnce(&mut Edit, &str, Pos2) -> playgraph::Result<()> + use<> {
    let (page, stored) = (sheet.name.clone(), project.canvas(&sheet.name));
    let loose =
        sheet.cards.iter().filter(|card| matches!(sheet.page, Page::Machine(_)) && !stored.contains_key(&card.key));
    let loose = Vec::from_iter(loose.map(|card| (card.key.clone(), card.rect.center())));
    move |edit, key, at| {
        let others = loose.iter().map(|(own, at)| (own.as_str(), *at)).filter(|(own, _)| *own != key);
        edit.put_on_canvas(&page, others.chain([(key, at)]).map(|(key, at)| (key, at.into())))
    }
}

/// A blend point's place, a weight, a layer's mask, or else the field's name.
fn port_label(node: &View, input: &View) -> String {
    let items =
        node.children().into_iter().filter(|own| matches!(own.ty, Type::List(_))).flat_map(|list| list.children());
    let Some((index, item)) = items.enumerate().find(|(_, item)| item.place.contains(&input.place)) else {
        return input.place.name().unwrap_or_default().into();
    };
    match item.ty {
        Type::Tuple(_) => item.item(0).map(|own| own.text().unwrap_or(own.written()).into()).unwrap_or_default(),
        Type::Struct(_) => format!("layer {} {}", index + 1, item.text_of("mask").unwrap_or_default()),
        _ => index.to_string(),
    }
}

/// Gives each state that has no place the next free one of a grid, in reading order.
fn fill_gaps(places: &mut [Option<Pos2>]) {
    let cell = |at: Pos2| ((at.x / PITCH.x).round() as i32, (at.y / PITCH.y).round() as i32);
    let near = |at: &Pos2| [-1.0, 1.0].map(|x| [-1.0, 1.0].map(|y| cell(*at + vec2(x, y) * PITCH * 0.3)));
    let taken = HashSet::<_>::from_iter(places.iter().flatten().flat_map(near).flatten());
    let (left, top) = taken.iter().fold((0, 0), |(left, top), (x, y)| (left.min(*x), top.min(*y)));
    let columns = ((places.len() as f32).sqrt() * 0.8).ceil().max(2.0) as i32;
    let mut free =
        (0..).map(|index| (left + index % columns, top + index / columns)).filter(|cell| !taken.contains(cell));
    for place in places.iter_mut().filter(|place| place.is_none()) {
        *place = free.next().map(|(x, y)| pos2(x as f32 * PITCH.x, y as f32 * PITCH.y));
    }
}
