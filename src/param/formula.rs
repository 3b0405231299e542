//! Compiled expressions in a form that can be stored, with names in place of cells.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::cell_set::SEED;
use super::{Expr, Function, Operator, ParamDef, ParamTable, Probe, Question, Scalar};
use crate::base::coder::FITS_F32;
use crate::base::error::{Error, Result, check_range};
use crate::base::limits;

/// No parsed expression is deeper, even as the product of every speed round a node.
const MOST_DEPTH: usize = 2 * limits::EXPRESSION_TERMS + limits::NODE_DEPTH;

/// An expression in postfix order, so that reading it needs no recursion. The order here is that in saved state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Formula(Vec<Term>);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Term {
    Number(f64),
    Seed,
    /// A parameter and, for a vector, the axis.
    Param(String, u32),
    Probe(Question),
    Unary(Function),
    Binary(Operator),
    If,
}

/// The probes that formulas have been given so far.
pub(crate) type ProbeCells = BTreeMap<Question, Expr>;

impl ParamTable {
    /// The expression that reads a question's answer. One that `known` lacks gets a new cell.
    pub fn probe(&mut self, question: Question, known: &mut ProbeCells) -> Expr {
        let add = |question: &Question| {
            let (probe, expr) = Probe::new(question.clone(), self.add_probe_cell());
            self.add_probe(probe);
            expr
        };
        known.entry(question).or_insert_with_key(add).clone()
    }
}

impl Formula {
    pub fn zero() -> Self {
        Self(vec![Term::Number(0.0)])
    }

    pub fn of(expr: &Expr, table: &ParamTable) -> Self {
        let mut formula = Self(Vec::new());
        formula.push(expr, table);
        formula
    }

    pub fn of_scalar(scalar: &Scalar, table: &ParamTable) -> Self {
        Self::of(scalar.expr().unwrap_or(&Expr::Number(scalar.number().unwrap_or(0.0))), table)
    }

    fn push(&mut self, expr: &Expr, table: &ParamTable) {
        let (operands, term): (&[Expr], _) = match expr {
            &Expr::Number(number) => (&[], Term::Number(number)),
            &Expr::Cell(cell) | &Expr::Trigger(cell) => match table.entry_at(cell) {
                Some(entry) => (&[], Term::Param(entry.name.to_string(), cell - entry.cell)),
                None => (&[], Term::Seed),
            },
            Expr::Probe(cell, _) => {
                let probe = table.probes.iter().find(|probe| probe.cell == *cell);
                (&[], Term::Probe(probe.expect("a probe stays for as long as an expression reads it").question.clone()))
            }
            Expr::Unary(function, inner) => (std::slice::from_ref(inner), Term::Unary(*function)),
            Expr::Binary(operator, sides) => (&sides[..], Term::Binary(*operator)),
            Expr::If(parts) => (&parts[..], Term::If),
        };
        operands.iter().for_each(|operand| self.push(operand, table));
        self.0.push(term);
    }

    /// The expression again. Each probe that `known` lacks gets a new cell in the table.
    pub fn expr(self, table: &mut ParamTable, known: &mut ProbeCells) -> Result<Expr> {
        let malformed = || Error::invalid("an expression is malformed");
        if self.0.len() > 4 * limits::EXPRESSION_TERMS * limits::NODE_DEPTH {
            return Err(malformed());
        }
        // Each with its depth.
        let mut stack: Vec<(Expr, usize)> = Vec::new();
        for term in self.0 {
            let mut depth = 1;
            let mut pop = || {
                let (operand, own) = stack.pop().filter(|&(_, own)| own < MOST_DEPTH).ok_or_else(malformed)?;
                depth = depth.max(own + 1);
                Ok::<_, Error>(operand)
            };
            let expr = match term {
                Term::Number(number) => check_range("a number", number, FITS_F32).map(|()| Expr::Number(number))?,
                Term::Seed => Expr::Cell(SEED),
                Term::Param(name, axis) => {
                    let entry = table.find_prefixed("", &name)?;
                    match (entry.def, axis) {
                        (ParamDef::Trigger | ParamDef::Buffered(_), 0) => Expr::Trigger(entry.cell),
                        (ParamDef::Vec3(..) | ParamDef::DampedVec3(..), ..3) | (_, 0) => Expr::Cell(entry.cell + axis),
                        _ => return Err(malformed()),
                    }
                }
                Term::Probe(question) => table.probe(question, known),
                Term::Unary(function) => Expr::Unary(function, Box::new(pop()?)),
                Term::Binary(operator) => {
                    let right = pop()?;
                    Expr::binary(operator, pop()?, right)
                }
                Term::If => {
                    let (otherwise, then) = (pop()?, pop()?);
                    Expr::If(Box::new([pop()?, then, otherwise]))
                }
            };
            stack.push((expr, depth));
        }
        stack.pop().filter(|_| stack.is_empty()).map(|(expr, _)| expr).ok_or_else(malformed)
    }
}
