//! A character's pose plan as text.

use super::report::short_name;
use super::text::printable;
use crate::character::Character;
use crate::plan::{Op, PlanBuffer};

impl Character {
    /// The operations that posing it comes down to, one to a line, as of the end of the last step. Each `begin` starts
    /// a sum, which the indented lines add to. The wording is for people, and may change.
    pub fn describe_plan(&self) -> String {
        let tree = self.logic.tree();
        let mut plan = PlanBuffer::default().lend(0.0);
        plan.sum(|plan| tree.plan(tree.run.root, 1.0, plan));
        let (mut text, mut depth) = (String::new(), 0usize);
        for op in plan.ops() {
            let (line, popped) = match op {
                Op::Begin => ("begin".to_owned(), 0),
                Op::Clip { clip, time, weight, .. } => {
                    (format!("sample {} at {time:.3} s x{weight:.3}", clip.name()), 0)
                }
                Op::HoldBack { .. } => ("take its travel out".to_owned(), 0),
                Op::Rest { weight } => (format!("rest pose x{weight:.3}"), 0),
                Op::Still { weight, .. } => (format!("still pose x{weight:.3}"), 0),
                Op::Normalize => ("normalise".to_owned(), 0),
                Op::Fold { weight } => (format!("add that x{weight:.3}"), 1),
                Op::Layer { combine, amount } => {
                    let masked = if amount.mask.is_some() { ", masked" } else { "" };
                    (format!("layer that x{:.3}: {}{masked}", amount.weight, combine.name()), 1)
                }
                Op::Inertia { progress, .. } => (format!("inertial offset, {:.0}% through", progress * 100.0), 0),
                Op::Mirror { share, .. } => (format!("mirror x{share:.3}"), 0),
                Op::Keep { key } => (format!("keep that as cache {key}"), 0),
                Op::Recall { key, weight } => (format!("cache {key} x{weight:.3}"), 0),
                Op::Release => ("drop the cache".to_owned(), 1),
                Op::Job { key, inputs, .. } => {
                    (format!("job {}", short_name(self.logic.instance.jobs.name(key))), inputs - 1)
                }
            };
            depth -= popped;
            text.extend([&*"  ".repeat(depth), &printable(&line), "\n"]);
            depth += usize::from(matches!(op, Op::Begin));
        }
        text
    }
}
