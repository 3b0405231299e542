//! A report as an indented tree.

use std::fmt;

use super::{ClipReport, NodeReport, TransitionBlocker};
use crate::node::NodeKind;

impl NodeReport {
    /// What it is, such as `move: Loop walk`.
    pub(super) fn heading(&self) -> String {
        let clip = self.clips.first().filter(|_| self.kind != NodeKind::Slots).map(|clip| clip.name.clone());
        let axes =
            self.blend.as_ref().map(|blend| blend.axes.iter().map(|axis| &*axis.text).collect::<Vec<_>>().join(", "));
        let name = self.name.as_ref().map(|name| format!("`{name}`"));
        let words = [self.label.as_ref().map(|label| format!("{label}:")), Some(format!("{:?}", self.kind))];
        let words = words.into_iter().chain([self.job.clone(), name, clip, axes.map(|axes| format!("by {axes}"))]);
        words.flatten().collect::<Vec<_>>().join(" ")
    }

    /// What it is doing; empty if it is not running.
    pub(super) fn activity(&self) -> String {
        let clock = |clip: &ClipReport| {
            let time = format!("{:.3} of {:.3} s", clip.seconds, clip.length_seconds);
            if self.kind == NodeKind::Slots { format!("{} x{:.2} at {time}", clip.name, clip.share) } else { time }
        };
        let mut parts = vec![format!("weight {:.2}", self.weight)];
        parts.extend(self.clips.iter().map(clock));
        parts.extend(self.blend.as_ref().map(|blend| {
            let values = blend.axes.iter().map(|axis| format!("{:.2}", axis.value)).collect::<Vec<_>>().join(", ");
            if blend.axes.len() > 1 { format!("at ({values})") } else { format!("at {values}") }
        }));
        if let Some(machine) = &self.machine {
            parts.extend(machine.current.as_ref().map(|state| format!("in {state}")));
            parts.extend(machine.fade.map(|share| format!("faded in {:.0}%", share * 100.0)));
        }
        parts.extend((self.speed != 1.0).then(|| format!("speed {:.2}", self.speed)));
        parts.extend(self.is_paused.then(|| "paused".to_owned()));
        if self.is_running { parts.join(", ") } else { String::new() }
    }

    fn write(&self, depth: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indent = "  ".repeat(depth);
        let mut line = |text: String| writeln!(f, "{indent}{}", printable(&text));
        if !self.is_running {
            return line(self.heading());
        }
        line(format!("{}  [{}]", self.heading(), self.activity()))?;
        for (index, transition) in self.machine.iter().flat_map(|machine| &machine.transitions).enumerate() {
            if !matches!(transition.blocker, Some(TransitionBlocker::NotRunning | TransitionBlocker::OtherState)) {
                line(format!("  transition {index}, {}: {}", transition.title(), transition.why_not()))?;
            }
        }
        if let Some(matching) = &self.matching {
            // Those lines say more than the nodes below it would.
            return matching.lines().into_iter().try_for_each(|text| line(format!("  {text}")));
        }
        self.inputs.iter().try_for_each(|input| input.write(depth + 1, f))
    }
}

/// Control characters in names are spelled out, as terminals act on them and XML forbids them.
pub(super) fn printable(text: &str) -> String {
    let is_odd = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.chars().flat_map(|c| if is_odd(c) { c.escape_default().collect() } else { vec![c] }).collect()
}

/// Of the nodes that are not running, only the top ones are listed; of the transitions, those that could be taken from
/// the current state.
impl fmt::Display for NodeReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(0, f)
    }
}
