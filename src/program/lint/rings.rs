//! Transitions that can all hold at once, and so take a machine round and round.
//!
//! A ring is only reported with values for the parameters that have been seen to drive it.

use std::ops::Range as Effort;

use super::EFFORT;
use crate::node::machine::{Rule, Table};
use crate::param::{Expr, ParamTable, Range};

const LONGEST: usize = 4;
const MOST_TRIALS: usize = 512;

/// The first rule of each ring, with its message.
pub(super) fn rings(table: &Table, params: &ParamTable) -> Vec<(usize, String)> {
    let mut search = Search { table, params, values: params.initial.clone(), effort: 0..EFFORT, found: Vec::new() };
    (0..table.states.len()).for_each(|state| search.extend(&mut vec![state], &mut Vec::new()));
    search.found
}

/// Whether nothing but `when` keeps it from being taken as soon as its state is entered.
fn is_instant(rule: &Rule) -> bool {
    rule.after_passes.is_none_or(|passes| passes == 0.0) && rule.at_phase.is_none() && rule.in_window.is_none()
}

struct Search<'a> {
    table: &'a Table,
    params: &'a ParamTable,
    values: Vec<f64>,
    effort: Effort<usize>,
    found: Vec<(usize, String)>,
}

impl Search<'_> {
    /// Follows every way on from the last of `states`. A ring is found from its lowest state.
    fn extend(&mut self, states: &mut Vec<usize>, rules: &mut Vec<usize>) {
        let (table, state) = (self.table, states[states.len() - 1]);
        for index in table.rules_of(state) {
            let rule = &table.rules()[index];
            if self.effort.next().is_none() {
                return;
            } else if !is_instant(rule) || (rule.to == state && !rule.restart) {
                continue;
            }
            rules.push(index);
            if rule.to == states[0] {
                self.try_ring(states, rules);
            } else if rule.to > states[0] && !states.contains(&rule.to) && states.len() < LONGEST {
                states.push(rule.to);
                self.extend(states, rules);
                states.pop();
            }
            rules.pop();
        }
    }

    fn try_ring(&mut self, states: &[usize], rules: &[usize]) {
        if rules.iter().any(|rule| self.found.iter().any(|(known, _)| known == rule)) {
            return;
        }
        let conditions = || rules.iter().filter_map(|&rule| self.table.rules()[rule].when.as_ref());
        let (mut cells, mut numbers) = (Vec::new(), vec![0.0]);
        conditions().for_each(|when| {
            when.walk(&mut |part| match *part {
                Expr::Cell(cell) | Expr::Probe(cell, _) if !cells.contains(&cell) => cells.push(cell),
                Expr::Number(number) => numbers.push(number),
                _ => {}
            })
        });
        let choices: Vec<_> = cells.iter().map(|&cell| worth_trying(self.params.cell_range(cell), &numbers)).collect();
        let trials = choices.iter().fold(1, |trials, choices| MOST_TRIALS.min(trials * choices.len()));
        for mut trial in (0..trials).zip(&mut self.effort).map(|(trial, _)| trial) {
            for (&cell, choices) in cells.iter().zip(&choices) {
                self.values[cell as usize] = choices[trial % choices.len()];
                trial /= choices.len();
            }
            if states.iter().zip(rules).all(|(&state, &rule)| taken(self.table, state, &self.values) == Some(rule)) {
                let names: Vec<_> =
                    states.iter().chain(&states[..1]).map(|&state| &*self.table.states[state]).collect();
                let values = self.params.values_text(cells.iter().copied(), &self.values);
                let when = if cells.is_empty() { String::new() } else { format!(" while {values}") };
                let ring = names.join("` to `");
                self.found
                    .push((rules[0], format!("transitions from `{ring}` hold in a ring{when}, and never settle")));
                break;
            }
        }
        cells.iter().for_each(|&cell| self.values[cell as usize] = self.params.initial[cell as usize]);
    }
}

/// The rule that a state takes on being entered.
fn taken(table: &Table, state: usize, values: &[f64]) -> Option<usize> {
    let holds = |rule: &Rule| {
        is_instant(rule) && rule.when.as_ref().is_none_or(|when| when.evaluate(values, &|_| false) != 0.0)
    };
    let holding = table.rules_of(state).map(|index| (index, &table.rules()[index])).filter(|(_, rule)| holds(rule));
    let candidates = holding.enumerate().filter(|(place, (_, rule))| *place == 0 || !rule.from_any);
    candidates.map(|(_, found)| found).find(|(_, rule)| rule.restart || rule.to != state).map(|(index, _)| index)
}

/// Values between, at and beyond the numbers that conditions mention.
fn worth_trying(range: Range, numbers: &[f64]) -> Vec<f64> {
    if range == Range::Flag {
        return vec![0.0, 1.0];
    }
    let mut marks: Vec<f64> = numbers.iter().flat_map(|&number| [number, 0.0 - number]).collect();
    marks.sort_by(f64::total_cmp);
    marks.dedup();
    let between = marks.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0);
    let all = between.chain(marks.iter().copied()).chain([marks[0] - 1.0, marks[marks.len() - 1] + 1.0]);
    let mut all: Vec<f64> = all.map(|number| if range == Range::Whole { number.round() } else { number }).collect();
    all.sort_by_key(|&number| number < 0.0);
    all
}
