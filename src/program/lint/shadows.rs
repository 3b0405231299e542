//! Transitions that can never be taken, because an earlier one holds whenever they do.

use super::EFFORT;
use crate::node::machine::{Rule, Table};
use crate::param::{Expr, Operator};

/// Each such rule, with its message.
pub(super) fn shadowed(table: &Table) -> Vec<(usize, String)> {
    let (rules, mut effort) = (table.rules(), 0..EFFORT);
    let mut found = Vec::new();
    for (index, rule) in rules.iter().enumerate() {
        let shadow_in = |state: usize| {
            let mut earlier = table.rules_of(state).take_while(|&other| other != index).map(|other| &rules[other]);
            // One from any state that leads to the current state still decides among those from any state.
            let acts = |other: &Rule| other.restart || other.to != state || (other.from_any && rule.from_any);
            earlier.find(|other| effort.next().is_some() && acts(other) && implies(rule, other))
        };
        let states = if rule.from_any { (0..table.states.len()).collect() } else { rule.states.clone() };
        let states = states.into_iter().filter(|&state| rule.applies_in(state) && (rule.restart || rule.to != state));
        if let Some(&[first, ..]) = states.map(shadow_in).collect::<Option<Vec<_>>>().as_deref() {
            let (own, other) = (&table.states[rule.to], &table.states[first.to]);
            let cause = format!("whenever it holds, so does one to `{other}`, which is tried first");
            found.push((index, format!("the transition to `{own}` is never taken: {cause}")));
        }
        if effort.is_empty() {
            break;
        }
    }
    found
}

/// Whether `other` surely holds when `rule` does.
fn implies(rule: &Rule, other: &Rule) -> bool {
    let given = rule.when.as_ref().map(Expr::conjuncts).unwrap_or_default();
    other.after_passes.is_none_or(|other| rule.after_passes.unwrap_or(0.0) >= other)
        && other.before_passes.is_none_or(|other| rule.before_passes.is_some_and(|own| own <= other))
        && other.at_phase.is_none_or(|other| rule.at_phase == Some(other))
        && other.in_window.as_ref().is_none_or(|other| rule.in_window.as_ref() == Some(other))
        && other.when.as_ref().is_none_or(|wanted| follows(wanted, &given))
}

fn follows(wanted: &Expr, given: &[&Expr]) -> bool {
    given.iter().any(|given| *given == wanted || is_narrower(given, wanted))
        || match wanted {
            Expr::Number(value) => *value != 0.0,
            Expr::Binary(Operator::And, sides) => sides.iter().all(|side| follows(side, given)),
            Expr::Binary(Operator::Or, sides) => sides.iter().any(|side| follows(side, given)),
            _ => false,
        }
}

/// Whether both compare one thing with a number, and the first allows less.
fn is_narrower(given: &Expr, wanted: &Expr) -> bool {
    use Operator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual};
    let (Expr::Binary(own, given), Expr::Binary(other, wanted)) = (given, wanted) else { return false };
    let ([subject, Expr::Number(a)], [same, Expr::Number(b)]) = (&**given, &**wanted) else { return false };
    subject == same
        && match (own, other) {
            (Greater, Greater) | (Greater | GreaterOrEqual | Equal, GreaterOrEqual) => a >= b,
            (GreaterOrEqual | Equal, Greater) => a > b,
            (Less, Less) | (Less | LessOrEqual | Equal, LessOrEqual) => a <= b,
            (LessOrEqual | Equal, Less) => a < b,
            _ => false,
        }
}
