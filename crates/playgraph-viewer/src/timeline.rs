//! A session's past as lanes of spans and marks.

use std::collections::VecDeque;

use playgraph::EventKind;

use crate::session::Moment;

/// From one step to another. A mark has no length.
#[derive(Debug, PartialEq)]
pub struct Span<'a> {
    pub from: u64,
    pub to: u64,
    pub label: &'a str,
}

#[derive(Default)]
pub struct Lanes<'a> {
    /// The states of each machine.
    pub machines: Vec<(&'a str, Vec<Span<'a>>)>,
    pub windows: Vec<Span<'a>>,
    pub events: Vec<(EventKind, Span<'a>)>,
    /// With the reloads.
    pub inputs: Vec<Span<'a>>,
}

pub fn lanes(moments: &VecDeque<Moment>) -> Lanes<'_> {
    let (mut lanes, mut open) = (Lanes::default(), Vec::<Span>::new());
    let (first, mut version) = moments.front().map_or((0, 0), |first| (first.step, first.version));
    for moment in moments {
        let step = moment.step;
        let mark = |label| Span { from: step, to: step, label };
        for (machine, state) in &moment.states {
            let lane = lanes.machines.iter().position(|(known, _)| known == machine).unwrap_or_else(|| {
                lanes.machines.push((machine, Vec::new()));
                lanes.machines.len() - 1
            });
            let entered =
                |event: &playgraph::Event| event.kind() == EventKind::Enter && event.node_name() == Some(machine);
            match lanes.machines[lane].1.last_mut() {
                Some(span) if span.to == step && span.label == state && !moment.events.iter().any(entered) => {
                    span.to += 1
                }
                _ => lanes.machines[lane].1.push(Span { to: step + 1, ..mark(state) }),
            }
        }
        for event in &moment.events {
            match event.kind() {
                EventKind::Enter | EventKind::Exit => {}
                EventKind::Open => open.push(mark(event.name())),
                EventKind::Close => {
                    let from = open.iter().position(|span| span.label == event.name()).map(|at| open.remove(at).from);
                    lanes.windows.push(Span { from: from.unwrap_or(first), ..mark(event.name()) });
                }
                kind => lanes.events.push((kind, mark(event.name()))),
            }
        }
        lanes
            .inputs
            .extend((std::mem::replace(&mut version, moment.version) != moment.version).then(|| mark("reload")));
        lanes.inputs.extend(moment.inputs.iter().map(|label| mark(label)));
    }
    let end = moments.back().map_or(0, |last| last.step + 1);
    lanes.windows.extend(open.into_iter().map(|span| Span { to: end, ..span }));
    lanes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Input;
    use crate::session::tests::{hero, run};

    #[test]
    fn a_punch_shows_its_input_its_state_and_its_windows() {
        let mut session = hero();
        run(&mut session, 10);
        session.give(&Input::Fire("attack".into())).unwrap();
        run(&mut session, 20);
        let (lanes, span) = (lanes(session.moments()), |from, to, label| Span { from, to, label });
        assert_eq!(lanes.inputs, [span(10, 10, "attack")]);
        assert_eq!(lanes.machines[0], ("body", vec![span(0, 11, "move"), span(11, 31, "jab")]));
        // `hit` is from 0.15 s to 0.25 s, and `cancel` opens at 0.3 s.
        assert_eq!(lanes.windows, [span(19, 25, "hit"), span(28, 31, "cancel")]);
    }
}
