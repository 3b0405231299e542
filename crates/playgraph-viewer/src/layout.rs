//! Where a machine's states go in its diagram.
//!
//! The state with most transitions sits in the middle, and the others go round it in the order written. That keeps a
//! chain such as jump, fall, land together, and no state moves unless the file changes.

use std::collections::HashMap;
use std::f32::consts::{PI, TAU};

use eframe::egui::{Vec2, vec2};

/// More than this do not fit on an ellipse, and stand in two columns.
const MOST_ROUND: usize = 12;

pub struct Layout {
    /// From -1 to 1 each way: the states, then `any` if a transition leaves from there.
    pub places: Vec<Vec2>,
    pub arrows: Vec<Arrow>,
    /// How many states have to fit one above another.
    pub rows: usize,
}

/// All of the transitions between two places.
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    pub transitions: Vec<usize>,
}

/// A transition's sources, or None if it leaves from any state, and its target.
pub type Ends<'a> = (Option<Vec<&'a str>>, &'a str);

impl Layout {
    pub fn of(states: &[&str], transitions: &[Ends]) -> Self {
        let (arrows, any) = (arrows(states, transitions), states.len());
        let links = |state: &usize| arrows.iter().filter(|arrow| arrow.from == *state || arrow.to == *state).count();
        let hub = (0..any).rev().max_by_key(links).filter(|_| any > 4);
        let mut ring: Vec<_> = (0..any).filter(|state| Some(*state) != hub).collect();
        if let Some(arrow) = arrows.iter().find(|arrow| arrow.from == any) {
            ring.insert(ring.iter().position(|state| *state == arrow.to).unwrap_or(0), any);
        }
        let (count, mut places) = (ring.len(), vec![Vec2::ZERO; ring.len() + usize::from(hub.is_some())]);
        let rows = if count <= 2 { 1 } else { count / 2 + 1 };
        for (index, state) in ring.into_iter().enumerate() {
            places[state] = if count == 1 {
                Vec2::ZERO
            } else if count <= MOST_ROUND {
                Vec2::angled(PI + TAU * index as f32 / count as f32)
            } else {
                let half = count.div_ceil(2);
                let down = 2.0 * (index % half) as f32 / (half - 1) as f32 - 1.0;
                // The columns bow, so that an arrow along one clears the states between.
                vec2(1.0 - 0.3 * down * down, down) * if index < half { 1.0 } else { -1.0 }
            };
        }
        Self { places, arrows, rows }
    }
}

/// One from any state starts at the index after the last state's.
pub fn arrows(states: &[&str], transitions: &[Ends]) -> Vec<Arrow> {
    let places = HashMap::<&str, usize>::from_iter(states.iter().copied().zip(0..));
    let (mut arrows, mut known) = (Vec::new(), HashMap::new());
    for (index, (sources, target)) in transitions.iter().enumerate() {
        let Some(&to) = places.get(target) else { continue };
        let listed = |names: &Vec<&str>| Vec::from_iter(names.iter().filter_map(|name| places.get(name).copied()));
        for from in sources.as_ref().map_or(vec![states.len()], listed) {
            let arrow = *known.entry((from, to)).or_insert(arrows.len());
            arrows.extend((arrow == arrows.len()).then(|| Arrow { from, to, transitions: Vec::new() }));
            arrows[arrow].transitions.push(index);
        }
    }
    arrows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::session::tests::hero;

    #[test]
    fn the_busiest_state_is_in_the_middle_and_no_two_share_a_place() {
        let body = hero().now().character.report().nodes().find_map(|node| node.machine.clone()).unwrap();
        let mut states = Vec::from_iter(body.states.iter().map(String::as_str));
        let transitions = body.transitions.iter();
        let ends = Vec::from_iter(
            transitions.map(|own| ((!own.from_any).then(|| own.from.iter().map(String::as_str).collect()), &*own.to)),
        );
        let (layout, extras) = (Layout::of(&states, &ends), Vec::from_iter((0..20).map(|extra| extra.to_string())));
        assert_eq!((body.states[0].as_str(), layout.places[0], layout.places.len()), ("move", Vec2::ZERO, 10));
        let land_to_move = layout.arrows.iter().find(|arrow| (arrow.from, arrow.to) == (3, 0)).unwrap();
        assert_eq!(land_to_move.transitions.len(), 2);
        for extra in &extras {
            states.push(extra);
            let Layout { places, rows, .. } = Layout::of(&states, &ends);
            for (index, a) in places.iter().enumerate() {
                let apart = |b: &Vec2| (a.x - b.x).abs() > 0.45 || (a.y - b.y).abs() * rows as f32 > 1.5;
                assert!(places[..index].iter().all(apart), "{places:?}");
            }
        }
    }
}
