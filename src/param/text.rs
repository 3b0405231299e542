//! Compiled expressions as text again, for people.

use super::ParamDef;
use super::cell_set::SEED;
use super::expr::{Expr, Function, Operator};
use super::parse::{COMPARISON, OPERATORS};
use super::table::ParamTable;

/// Binds more tightly than any operator.
const UNARY: u8 = 9;

/// What a cell can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Range {
    Number,
    Whole,
    Flag,
}

impl ParamTable {
    /// A cell as an expression names it.
    pub fn cell_name(&self, cell: u32) -> String {
        if let Some(probe) = self.probes.iter().find(|probe| probe.cell == cell) {
            return probe.question.to_string();
        }
        match self.entry_at(cell) {
            Some(entry) if entry.def.is_vector() => {
                format!("{}.{}", entry.name, ["x", "y", "z"][(cell - entry.cell) as usize])
            }
            Some(entry) => entry.name.to_string(),
            None => "seed".to_owned(),
        }
    }

    pub fn cell_range(&self, cell: u32) -> Range {
        match self.entry_at(cell).map(|entry| entry.def) {
            Some(ParamDef::Float(_) | ParamDef::Damped(..) | ParamDef::Vec3(..) | ParamDef::DampedVec3(..)) => {
                Range::Number
            }
            Some(ParamDef::Int(_)) => Range::Whole,
            None if cell == SEED => Range::Number,
            None if self.probes.iter().any(|probe| probe.cell == cell && !probe.question.is_flag()) => Range::Number,
            _ => Range::Flag,
        }
    }

    /// Such as `speed = 1.5, grounded = true`.
    pub fn values_text(&self, cells: impl IntoIterator<Item = u32>, values: &[f64]) -> String {
        let one = |cell: u32| match (self.cell_name(cell), self.cell_range(cell), values[cell as usize]) {
            (name, Range::Flag, value) => format!("{name} = {}", value != 0.0),
            (name, Range::Whole, value) => format!("{name} = {value}"),
            (name, Range::Number, value) => format!("{name} = {}", value as f32),
        };
        cells.into_iter().map(one).collect::<Vec<_>>().join(", ")
    }

    /// The text of an expression whose type is a flag, or a number.
    pub fn text(&self, expr: &Expr, is_flag: bool) -> String {
        self.bracketed(expr, is_flag, 0)
    }

    /// In brackets, unless it binds at least as tightly as `least`.
    fn bracketed(&self, expr: &Expr, is_flag: bool, least: u8) -> String {
        let number = |expr| self.text(expr, false);
        match expr {
            Expr::Number(value) if is_flag => (*value != 0.0).to_string(),
            Expr::Number(value) if value.fract() == 0.0 => value.to_string(),
            Expr::Number(value) => (*value as f32).to_string(),
            Expr::Cell(cell) | Expr::Trigger(cell) | Expr::Probe(cell, _) => self.cell_name(*cell),
            Expr::Unary(function, inner) => {
                let name = Function::NAMES.iter().find(|(_, known)| known == function).map_or("", |(name, _)| name);
                format!("{name}({})", number(inner))
            }
            Expr::If(parts) => {
                format!("if({}, {}, {})", self.text(&parts[0], true), number(&parts[1]), number(&parts[2]))
            }
            Expr::Binary(operator, sides) => match (operator, &**sides) {
                (Operator::Min, [a, b]) => format!("min({}, {})", number(a), number(b)),
                (Operator::Max, [a, b]) => format!("max({}, {})", number(a), number(b)),
                (Operator::Atan2, [a, b]) => format!("atan2({}, {})", number(a), number(b)),
                (Operator::Length, [a, b]) => format!("length({}, {})", number(a), number(b)),
                (Operator::Subtract, [Expr::Number(0.0), b]) => format!("-{}", self.bracketed(b, false, UNARY)),
                (Operator::Equal, [a, Expr::Number(0.0)]) if self.is_flag(a) => {
                    format!("!{}", self.bracketed(a, true, UNARY))
                }
                (_, [a, b]) => {
                    let found = OPERATORS.into_iter().find(|(_, known, _)| known == operator);
                    let (token, _, precedence) = found.expect("every other operator has a token");
                    let flags = precedence < COMPARISON || self.is_flag(a) || self.is_flag(b);
                    let left = self.bracketed(a, flags, precedence + u8::from(precedence == COMPARISON));
                    let text = format!("{left} {token} {}", self.bracketed(b, flags, precedence + 1));
                    if precedence < least { format!("({text})") } else { text }
                }
            },
        }
    }

    fn is_flag(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Cell(cell) | Expr::Trigger(cell) | Expr::Probe(cell, _) => self.cell_range(*cell) == Range::Flag,
            Expr::Binary(operator, _) => OPERATORS.iter().any(|known| known.1 == *operator && known.2 <= COMPARISON),
            _ => false,
        }
    }
}
