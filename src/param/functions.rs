//! The functions that expressions can call.

use super::expr::{Expr, Function, Operator};
use super::parse::{Parser, Type, Typed, each_axis};
use super::probe::Question;
use crate::base::error::{Error, Result};

/// Besides those of one number.
const NAMES: [&str; 14] = [
    "min",
    "max",
    "clamp",
    "if",
    "atan2",
    "length",
    "normalize",
    "dot",
    "in_state",
    "phase",
    "progress",
    "in_window",
    "window_weight",
    "curve",
];

fn length([x, y, z]: [Expr; 3]) -> Expr {
    Expr::binary(Operator::Length, Expr::binary(Operator::Length, x, y), z)
}

impl Parser<'_> {
    /// What follows `function(`.
    pub(super) fn call(&mut self, function: &str) -> Result<Typed> {
        let what = &format!("an argument of `{function}`");
        let mut number = |end| self.argument(end)?.single(Type::Number, what);
        if let Some(&(_, known)) = Function::NAMES.iter().find(|(name, _)| *name == function) {
            return Ok(Typed::Number(Expr::Unary(known, Box::new(number(")")?))));
        }
        Ok(Typed::Number(match function {
            "min" => Expr::binary(Operator::Min, number(",")?, number(")")?),
            "max" => Expr::binary(Operator::Max, number(",")?, number(")")?),
            "atan2" => Expr::binary(Operator::Atan2, number(",")?, number(")")?),
            "clamp" => {
                let raised = Expr::binary(Operator::Max, number(",")?, number(",")?);
                Expr::binary(Operator::Min, raised, number(")")?)
            }
            "length" => self.length(what)?,
            "dot" => {
                let (a, b) = (self.argument(",")?.vector(what)?, self.argument(")")?.vector(what)?);
                let [x, y, z] = each_axis(Operator::Multiply, a, b);
                Expr::binary(Operator::Add, Expr::binary(Operator::Add, x, y), z)
            }
            "normalize" => {
                let axes = self.argument(")")?.vector(what)?;
                let lengths = self.thrice(length(axes.clone()))?;
                return Ok(Typed::Vector(each_axis(Operator::Divide, axes, lengths)));
            }
            "if" => return self.choice(what),
            _ => return self.question(function),
        }))
    }

    /// Of a vector, or of two or three numbers.
    fn length(&mut self, what: &str) -> Result<Expr> {
        let first = self.binary(0)?;
        if !self.eat(",") {
            return self.require(")").and_then(|()| first.vector(what)).map(length);
        }
        let (x, y) = (first.single(Type::Number, what)?, self.binary(0)?.single(Type::Number, what)?);
        if self.eat(",") {
            return Ok(length([x, y, self.argument(")")?.single(Type::Number, what)?]));
        }
        self.require(")").map(|()| Expr::binary(Operator::Length, x, y))
    }

    /// Between two numbers, or two vectors.
    fn choice(&mut self, what: &str) -> Result<Typed> {
        let choose = |condition, yes, no| Expr::If(Box::new([condition, yes, no]));
        let condition = self.argument(",")?.single(Type::Flag, what)?;
        match (self.argument(",")?, self.argument(")")?) {
            (Typed::Vector([a, b, c]), no) => {
                let ([x, y, z], [first, second, third]) = (no.vector(what)?, self.thrice(condition)?);
                Ok(Typed::Vector([choose(first, a, x), choose(second, b, y), choose(third, c, z)]))
            }
            (yes, no) => {
                Ok(Typed::Number(choose(condition, yes.single(Type::Number, what)?, no.single(Type::Number, what)?)))
            }
        }
    }

    fn question(&mut self, function: &str) -> Result<Typed> {
        let mut name = |end| self.label(end).map(str::to_owned);
        let question = match function {
            "in_state" => Question::InState { machine: name(",")?, state: name(")")? },
            "phase" => Question::Phase { machine: name(")")? },
            "progress" => Question::Progress { machine: name(")")? },
            "in_window" => Question::InWindow { window: name(")")? },
            "window_weight" => Question::WindowWeight { window: name(")")? },
            "curve" => Question::Curve { name: name(")")?, channel: 0 },
            _ => {
                let known = Function::NAMES.map(|(name, _)| name).into_iter().chain(NAMES);
                return Err(Error::not_found("function", function, known));
            }
        };
        let typed = if question.is_flag() { Typed::Flag } else { Typed::Number };
        self.symbols.probe(question).map(typed)
    }
}
