//! Reads an expression, with Rust's precedence, and checks its types.

use super::ParamDef;
use super::expr::{Expr, Operator};
use super::table::{Entry, SEED};
use crate::base::error::{Error, Result};
use crate::base::limits::{self, Limit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Number,
    Flag,
}

/// What the names in an expression mean.
pub(crate) trait Symbols {
    fn param(&self, name: &str) -> Result<Entry>;
    /// Unlike an error, this looks for no nearest name.
    fn has_param(&self, name: &str) -> bool;
    /// A flag that says whether `machine` is in `state`.
    fn probe(&mut self, machine: &str, state: &str) -> Result<Expr>;
}

/// Triggers last one instant, so only conditions (`Type::Flag`) may read them.
pub(crate) fn parse(text: &str, wanted: Type, symbols: &mut dyn Symbols) -> Result<Expr> {
    let mut parser = Parser { rest: text, symbols, terms: 0, allows_triggers: wanted == Type::Flag };
    let mut whole = || {
        let typed = parser.binary(0)?;
        match parser.rest.trim_start() {
            "" => expect(typed, wanted, "the whole"),
            rest if rest.starts_with('=') => Err(Error::invalid("compare with `==`")),
            rest if rest.starts_with(['&', '|']) => Err(Error::invalid("join conditions with `&&` or `||`")),
            _ => Err(parser.unexpected("an operator")),
        }
    };
    whole().map_err(|error| error.context(format_args!("in `{}`", shortened(text))))
}

pub(super) fn is_identifier(name: &str) -> bool {
    let starts_well = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
    starts_well && name.chars().all(in_word) && !matches!(name, "true" | "false")
}

fn in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(60).map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}

type Typed = (Expr, Type);

fn expect((expr, found): Typed, wanted: Type, what: &str) -> Result<Expr> {
    match (wanted, found) {
        (Type::Number, Type::Flag) => {
            Err(Error::invalid(format!("{what} must be a number, and is true or false; `if(flag, 1, 0)` converts")))
        }
        (Type::Flag, Type::Number) => {
            Err(Error::invalid(format!("{what} must be true or false, and is a number; compare it, as in `x > 0`")))
        }
        _ => Ok(expr),
    }
}

pub(super) const COMPARISON: u8 = 3;
/// With their precedences, each before any that it begins with.
pub(super) const OPERATORS: [(&str, Operator, u8); 12] = [
    ("||", Operator::Or, 1),
    ("&&", Operator::And, 2),
    ("==", Operator::Equal, COMPARISON),
    ("!=", Operator::NotEqual, COMPARISON),
    ("<=", Operator::LessOrEqual, COMPARISON),
    (">=", Operator::GreaterOrEqual, COMPARISON),
    ("<", Operator::Less, COMPARISON),
    (">", Operator::Greater, COMPARISON),
    ("+", Operator::Add, 4),
    ("-", Operator::Subtract, 4),
    ("*", Operator::Multiply, 5),
    ("/", Operator::Divide, 5),
];

struct Parser<'a> {
    rest: &'a str,
    symbols: &'a mut dyn Symbols,
    terms: usize,
    allows_triggers: bool,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn require(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> Error {
        Error::invalid(match self.rest.trim() {
            "" => format!("expected {wanted} at the end"),
            rest => format!("expected {wanted} at `{}`", shortened(rest)),
        })
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn word(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        self.take(self.rest.find(|character| !in_word(character)).unwrap_or(self.rest.len()))
    }

    /// Operands joined by operators that bind more tightly than `above`.
    fn binary(&mut self, above: u8) -> Result<Typed> {
        let mut left = self.operand()?;
        let mut previous = 0;
        loop {
            let next = OPERATORS.into_iter().find(|(token, ..)| self.rest.trim_start().starts_with(token));
            let Some((token, operator, precedence)) = next.filter(|&(.., precedence)| precedence > above) else {
                return Ok(left);
            };
            if precedence == COMPARISON && previous == COMPARISON {
                return Err(Error::invalid("comparisons cannot be chained; write `a < b && b < c`"));
            }
            self.require(token)?;
            let right = self.binary(precedence)?;
            let operands = match operator {
                Operator::And | Operator::Or => Type::Flag,
                Operator::Equal | Operator::NotEqual => left.1,
                _ => Type::Number,
            };
            let a = expect(left, operands, &format!("the left of `{token}`"))?;
            let b = expect(right, operands, &format!("the right of `{token}`"))?;
            left = (Expr::binary(operator, a, b), if precedence <= COMPARISON { Type::Flag } else { Type::Number });
            previous = precedence;
        }
    }

    fn operand(&mut self) -> Result<Typed> {
        self.terms += 1;
        Limit::ceiling(limits::EXPRESSION_TERMS).check(self.terms, "it has too many terms")?;
        if self.eat("!") {
            let inner = expect(self.operand()?, Type::Flag, "what follows `!`")?;
            Ok((Expr::binary(Operator::Equal, inner, Expr::Number(0.0)), Type::Flag))
        } else if self.eat("-") {
            let inner = expect(self.operand()?, Type::Number, "what follows `-`")?;
            Ok((Expr::binary(Operator::Subtract, Expr::Number(0.0), inner), Type::Number))
        } else if self.eat("(") {
            let inner = self.binary(0)?;
            self.require(")").map(|()| inner)
        } else if self.rest.trim_start().starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            self.number()
        } else {
            match self.word() {
                "" => Err(self.unexpected("a number, a name or `(`")),
                "true" => Ok((Expr::Number(1.0), Type::Flag)),
                "false" => Ok((Expr::Number(0.0), Type::Flag)),
                name if self.eat("(") => self.call(name),
                name => self.name(name),
            }
        }
    }

    fn number(&mut self) -> Result<Typed> {
        let mut text = self.word().to_owned();
        if text.ends_with(['e', 'E']) && self.rest.starts_with(['+', '-']) {
            text = [&text, self.take(1), self.word()].concat();
        }
        match text.replace('_', "").parse::<f64>() {
            // Floats are set as `f32`, and `speed >= 0.7` has to hold when the host sets 0.7.
            Ok(number) if number.fract().abs() > 0.0 => Ok((Expr::Number((number as f32).into()), Type::Number)),
            Ok(number) if number <= limits::VALUE => Ok((Expr::Number(number), Type::Number)),
            Ok(_) => Err(Error::invalid(format!("`{text}` is too large"))),
            Err(_) => Err(Error::invalid(format!("`{text}` is not a number"))),
        }
    }

    fn name(&mut self, name: &str) -> Result<Typed> {
        if !self.symbols.has_param(name) {
            let other = if name == "seed" { Some((Expr::Cell(SEED), Type::Number)) } else { self.component(name) };
            if let Some(other) = other {
                return Ok(other);
            }
        }
        let entry = self.symbols.param(name)?;
        match entry.def {
            ParamDef::Float(_) | ParamDef::Damped(..) | ParamDef::Int(_) => Ok((Expr::Cell(entry.cell), Type::Number)),
            ParamDef::Bool(_) => Ok((Expr::Cell(entry.cell), Type::Flag)),
            ParamDef::Vec3(..) => Err(Error::invalid(format!("`{name}` is a vector; use `{name}.x`, `.y` or `.z`"))),
            _ if self.allows_triggers => Ok((Expr::Trigger(entry.cell), Type::Flag)),
            _ => Err(Error::invalid(format!("`{name}` is a trigger, which only a transition's `when` can read"))),
        }
    }

    fn component(&self, name: &str) -> Option<Typed> {
        let (vector, axis) = name.rsplit_once('.')?;
        let axis = ["x", "y", "z"].iter().position(|known| *known == axis)? as u32;
        let entry = self.symbols.param(vector).ok().filter(|entry| matches!(entry.def, ParamDef::Vec3(..)))?;
        Some((Expr::Cell(entry.cell + axis), Type::Number))
    }

    /// What follows `function(`.
    fn call(&mut self, function: &str) -> Result<Typed> {
        let mut argument = |wanted, end| {
            let argument = expect(self.binary(0)?, wanted, &format!("an argument of `{function}`"))?;
            self.require(end).map(|()| argument)
        };
        let number = Type::Number;
        let expr = match function {
            "abs" => Expr::Abs(Box::new(argument(number, ")")?)),
            "min" => Expr::binary(Operator::Min, argument(number, ",")?, argument(number, ")")?),
            "max" => Expr::binary(Operator::Max, argument(number, ",")?, argument(number, ")")?),
            "clamp" => {
                let raised = Expr::binary(Operator::Max, argument(number, ",")?, argument(number, ",")?);
                Expr::binary(Operator::Min, raised, argument(number, ")")?)
            }
            "if" => Expr::If(Box::new([argument(Type::Flag, ",")?, argument(number, ",")?, argument(number, ")")?])),
            "in_state" => {
                let (machine, state) = (self.label(",")?, self.label(")")?);
                return Ok((self.symbols.probe(machine, state)?, Type::Flag));
            }
            _ => return Err(Error::not_found("function", function, ["abs", "min", "max", "clamp", "if", "in_state"])),
        };
        Ok((expr, number))
    }

    /// A machine's or state's name, bare or in either kind of quotes, and then `end`.
    fn label(&mut self, end: &str) -> Result<&'a str> {
        let label = match ["'", "\""].into_iter().find(|quote| self.eat(quote)) {
            Some(quote) => {
                let label = self.take(self.rest.find(quote).unwrap_or(self.rest.len()));
                self.require(quote).map(|()| label)?
            }
            None => self.word(),
        };
        if label.is_empty() { Err(self.unexpected("a name")) } else { self.require(end).map(|()| label) }
    }
}
