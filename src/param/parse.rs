//! Reads an expression, with Rust's precedence, and checks its types.

use super::ParamDef;
use super::cell_set::SEED;
use super::expr::{Expr, Operator};
use super::name::in_word;
use super::probe::Question;
use super::table::Entry;
use crate::base::error::{Error, Result};
use crate::base::limits::{self, Limit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Number,
    Flag,
    Vector,
}

/// What the names in an expression mean.
pub(crate) trait Symbols {
    fn param(&self, name: &str) -> Result<Entry>;
    /// Unlike an error, this looks for no nearest name.
    fn has_param(&self, name: &str) -> bool;
    /// The cell that will hold the answer.
    fn probe(&mut self, question: Question) -> Result<Expr>;
}

/// Reads a number or a flag. Triggers last one instant, so only conditions (`Type::Flag`) may read them.
pub(crate) fn parse(text: &str, wanted: Type, symbols: &mut dyn Symbols) -> Result<Expr> {
    parse_as(text, symbols, wanted == Type::Flag, |whole| whole.single(wanted, "the whole"))
}

/// Reads a vector, as an expression for each axis.
pub(crate) fn parse_vector(text: &str, symbols: &mut dyn Symbols) -> Result<[Expr; 3]> {
    parse_as(text, symbols, false, |whole| whole.vector("the whole"))
}

fn parse_as<T>(
    text: &str,
    symbols: &mut dyn Symbols,
    allows_triggers: bool,
    expect: impl FnOnce(Typed) -> Result<T>,
) -> Result<T> {
    let mut parser = Parser { rest: text, symbols, terms: 0, copied: 0, allows_triggers };
    let whole = parser.binary(0).and_then(|typed| match parser.rest.trim_start() {
        "" => expect(typed),
        rest if rest.starts_with('=') => Err(Error::invalid("compare with `==`")),
        rest if rest.starts_with(['&', '|']) || rest.starts_with("and ") || rest.starts_with("or ") => {
            Err(Error::invalid("join conditions with `&&` or `||`"))
        }
        _ => Err(parser.unexpected("an operator")),
    });
    whole.map_err(|error| error.context(format_args!("in `{}`", shortened(text))))
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(60).map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}

pub(super) enum Typed {
    Number(Expr),
    Flag(Expr),
    Vector([Expr; 3]),
}

impl Typed {
    fn mismatch(&self, wanted: Type, what: &str) -> Error {
        Error::invalid(match (wanted, self) {
            (Type::Vector, _) => format!("{what} must be a vector, such as a `Vec3` parameter or `(x, y, z)`"),
            (_, Self::Vector(_)) => format!("{what} is a vector; use its `.x`, `.y` or `.z`, or `length(..)`"),
            (Type::Number, _) => format!("{what} must be a number, and is true or false; `if(flag, 1, 0)` converts"),
            (Type::Flag, _) => format!("{what} must be true or false, and is a number; compare it, as in `x > 0`"),
        })
    }

    /// The expression of a number or a flag.
    pub fn single(self, wanted: Type, what: &str) -> Result<Expr> {
        match (wanted, self) {
            (Type::Number, Self::Number(expr)) | (Type::Flag, Self::Flag(expr)) => Ok(expr),
            (_, other) => Err(other.mismatch(wanted, what)),
        }
    }

    pub fn vector(self, what: &str) -> Result<[Expr; 3]> {
        match self {
            Self::Vector(axes) => Ok(axes),
            other => Err(other.mismatch(Type::Vector, what)),
        }
    }
}

/// Applies an operator axis by axis.
pub(super) fn each_axis(operator: Operator, [a, b, c]: [Expr; 3], [x, y, z]: [Expr; 3]) -> [Expr; 3] {
    [Expr::binary(operator, a, x), Expr::binary(operator, b, y), Expr::binary(operator, c, z)]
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

pub(super) struct Parser<'a> {
    rest: &'a str,
    pub symbols: &'a mut dyn Symbols,
    terms: usize,
    /// The terms that writing vectors out axis by axis has added.
    copied: usize,
    allows_triggers: bool,
}

impl<'a> Parser<'a> {
    pub fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    pub fn require(&mut self, token: &str) -> Result<()> {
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
    pub fn binary(&mut self, above: u8) -> Result<Typed> {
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
            left = self.join((token, operator, precedence), left, right)?;
            previous = precedence;
        }
    }

    fn join(
        &mut self,
        (token, operator, precedence): (&str, Operator, u8),
        left: Typed,
        right: Typed,
    ) -> Result<Typed> {
        use Operator::{Add, And, Divide, Equal, Multiply, NotEqual, Or, Subtract};
        let (operands, left, right) = match (operator, left, right) {
            (Add | Subtract, Typed::Vector(a), b) => {
                return Ok(Typed::Vector(each_axis(operator, a, b.vector(&format!("the right of `{token}`"))?)));
            }
            (Multiply | Divide, Typed::Vector(vector), Typed::Number(by))
            | (Multiply, Typed::Number(by), Typed::Vector(vector)) => {
                return Ok(Typed::Vector(each_axis(operator, vector, self.thrice(by)?)));
            }
            (And | Or, left, right) | (Equal | NotEqual, left @ Typed::Flag(_), right) => (Type::Flag, left, right),
            (_, left, right) => (Type::Number, left, right),
        };
        let a = left.single(operands, &format!("the left of `{token}`"))?;
        let joined = Expr::binary(operator, a, right.single(operands, &format!("the right of `{token}`"))?);
        Ok(if precedence <= COMPARISON { Typed::Flag(joined) } else { Typed::Number(joined) })
    }

    /// A copy for each axis. Copies of copies would grow without bound, so they are counted.
    pub fn thrice(&mut self, expr: Expr) -> Result<[Expr; 3]> {
        expr.walk(&mut |_| self.copied += 2);
        Limit::ceiling(4 * limits::EXPRESSION_TERMS).check(self.copied, "its vectors take too many terms")?;
        Ok([expr.clone(), expr.clone(), expr])
    }

    fn operand(&mut self) -> Result<Typed> {
        self.terms += 1;
        Limit::ceiling(limits::EXPRESSION_TERMS).check(self.terms, "it has too many terms")?;
        if self.eat("!") {
            let inner = self.operand()?.single(Type::Flag, "what follows `!`")?;
            Ok(Typed::Flag(Expr::binary(Operator::Equal, inner, Expr::Number(0.0))))
        } else if self.eat("-") {
            let negative = |inner| Expr::binary(Operator::Subtract, Expr::Number(0.0), inner);
            match self.operand()? {
                Typed::Vector(axes) => Ok(Typed::Vector(axes.map(negative))),
                inner => inner.single(Type::Number, "what follows `-`").map(negative).map(Typed::Number),
            }
        } else if self.eat("(") {
            let inner = self.binary(0)?;
            if !self.eat(",") {
                return self.require(")").map(|()| inner);
            }
            let what = "an axis of a vector";
            let x = inner.single(Type::Number, what)?;
            let mut axis = |end| self.argument(end)?.single(Type::Number, what);
            Ok(Typed::Vector([x, axis(",")?, axis(")")?]))
        } else if self.rest.trim_start().starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            self.number()
        } else {
            match self.word() {
                "" => Err(self.unexpected("a number, a name or `(`")),
                "true" => Ok(Typed::Flag(Expr::Number(1.0))),
                "false" => Ok(Typed::Flag(Expr::Number(0.0))),
                "not" if !self.symbols.has_param("not") => Err(Error::invalid("write `!` for `not`")),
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
            Ok(number) if number.fract().abs() > 0.0 => Ok(Typed::Number(Expr::Number((number as f32).into()))),
            Ok(number) if number <= limits::VALUE => Ok(Typed::Number(Expr::Number(number))),
            Ok(_) => Err(Error::invalid(format!("`{text}` is too large"))),
            Err(_) => Err(Error::invalid(format!("`{text}` is not a number"))),
        }
    }

    fn name(&mut self, name: &str) -> Result<Typed> {
        if !self.symbols.has_param(name) {
            let other = if name == "seed" { Some(SEED) } else { self.component(name) };
            if let Some(other) = other {
                return Ok(Typed::Number(Expr::Cell(other)));
            }
        }
        let entry = self.symbols.param(name)?;
        match entry.def {
            ParamDef::Float(_) | ParamDef::Damped(..) | ParamDef::Int(_) => Ok(Typed::Number(Expr::Cell(entry.cell))),
            ParamDef::Bool(_) => Ok(Typed::Flag(Expr::Cell(entry.cell))),
            ParamDef::Vec3(..) | ParamDef::DampedVec3(..) => {
                Ok(Typed::Vector([0, 1, 2].map(|axis| Expr::Cell(entry.cell + axis))))
            }
            _ if self.allows_triggers => Ok(Typed::Flag(Expr::Trigger(entry.cell))),
            _ => Err(Error::invalid(format!("`{name}` is a trigger, which only a transition's `when` can read"))),
        }
    }

    /// The cell of a name such as `target.x`.
    fn component(&self, name: &str) -> Option<u32> {
        let (vector, axis) = name.rsplit_once('.')?;
        let axis = ["x", "y", "z"].iter().position(|known| *known == axis)? as u32;
        Some(self.symbols.param(vector).ok().filter(|entry| entry.def.is_vector())?.cell + axis)
    }

    /// An expression, and then `end`.
    pub fn argument(&mut self, end: &str) -> Result<Typed> {
        let argument = self.binary(0)?;
        self.require(end).map(|()| argument)
    }

    /// The name of a machine, state, window or curve, bare or in either kind of quotes, and then `end`.
    pub fn label(&mut self, end: &str) -> Result<&'a str> {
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
