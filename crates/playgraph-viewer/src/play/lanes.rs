//! A character's past as lanes of spans and marks.

use std::collections::VecDeque;

use playgraph::EventKind;
use playgraph_attach::wire::EventView;

use super::history::Moment;

/// From one step to another. A mark has no length.
#[derive(Debug, PartialEq)]
pub struct Span<'a> {
    pub from: u64,
    pub to: u64,
    pub label: &'a str,
}

#[derive(Default)]
pub struct MachineLanes<'a> {
    pub name: &'a str,
    pub states: Vec<Span<'a>>,
    /// Each transition's fade, which has its target's label, with the state that it left.
    pub fades: Vec<(&'a str, Span<'a>)>,
}

#[derive(Default)]
pub struct Lanes<'a> {
    pub machines: Vec<MachineLanes<'a>>,
    pub windows: Vec<Span<'a>>,
    pub events: Vec<(&'a EventView, Span<'a>)>,
    pub inputs: Vec<Span<'a>>,
}

pub fn lanes<T>(moments: &VecDeque<Moment<T>>) -> Lanes<'_> {
    let (mut lanes, mut open) = (Lanes::default(), Vec::<Span>::new());
    let first = moments.front().map_or(0, |first| first.step);
    for Moment { step, activity, labels, .. } in moments {
        let (step, mark) = (*step, |label| Span { from: *step, to: *step, label });
        for running in &activity.states {
            let lane = lanes.machines.iter().position(|known| known.name == running.machine).unwrap_or_else(|| {
                lanes.machines.push(MachineLanes { name: &running.machine, ..MachineLanes::default() });
                lanes.machines.len() - 1
            });
            let MachineLanes { name, states, fades } = &mut lanes.machines[lane];
            let entered = |event: &EventView| event.is(EventKind::Enter) && event.node.as_deref() == Some(name);
            match states.last_mut().filter(|span| span.to == step) {
                Some(span) if span.label == running.state && !activity.events.iter().any(entered) => span.to += 1,
                left => {
                    fades.extend(left.map(|left| (left.label, Span { to: step + 1, ..mark(&running.state) })));
                    states.push(Span { to: step + 1, ..mark(&running.state) });
                }
            }
            if let Some((_, fade)) = fades.last_mut().filter(|(_, fade)| running.is_fading_in && fade.to == step) {
                fade.to += 1;
            }
        }
        for event in activity.events.iter().filter(|event| !event.is(EventKind::Enter) && !event.is(EventKind::Exit)) {
            if event.is(EventKind::Open) {
                open.push(mark(&event.name));
            } else if event.is(EventKind::Close) {
                let from = open.iter().position(|span| span.label == event.name).map(|at| open.remove(at).from);
                lanes.windows.push(Span { from: from.unwrap_or(first), ..mark(&event.name) });
            } else {
                lanes.events.push((event, mark(&event.name)));
            }
        }
        lanes.inputs.extend(labels.iter().map(|label| mark(label)));
    }
    let end = moments.back().map_or(0, |last| last.step + 1);
    lanes.windows.extend(open.into_iter().map(|span| Span { to: end, ..span }));
    lanes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::input::Input;
    use crate::play::session::tests::{hero, run};

    #[test]
    fn a_punch_shows_its_input_its_fade_its_state_and_its_windows() {
        let mut session = hero();
        run(&mut session, 10);
        session.give(&Input::Fire("attack".into())).unwrap();
        run(&mut session, 20);
        let (lanes, span) = (lanes(session.moments()), |from, to, label| Span { from, to, label });
        assert_eq!(lanes.inputs, [span(10, 10, "attack")]);
        assert_eq!(lanes.machines[0].states, [span(0, 11, "move"), span(11, 31, "jab")]);
        // The fade of 0.1 s begins as step 11 does, and is over by the end of step 16.
        assert_eq!(lanes.machines[0].fades, [("move", span(11, 16, "jab"))]);
        // `hit` is from 0.15 s to 0.25 s, and `cancel` opens at 0.3 s.
        assert_eq!(lanes.windows, [span(19, 25, "hit"), span(28, 31, "cancel")]);
    }
}
