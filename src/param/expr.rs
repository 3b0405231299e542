//! Compiled expressions. Flags are the numbers 0 and 1; the parser has already checked the types.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::CellSet;
use crate::base::limits;

/// The order here is that in saved state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
    /// The length of the vector that the two make.
    Length,
    Atan2,
}

/// A function of one number. The order here is that in saved state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Function {
    Abs,
    Sqrt,
    Sin,
    Cos,
    Degrees,
    Radians,
}

impl Function {
    pub const NAMES: [(&str, Self); 6] = [
        ("abs", Self::Abs),
        ("sqrt", Self::Sqrt),
        ("sin", Self::Sin),
        ("cos", Self::Cos),
        ("degrees", Self::Degrees),
        ("radians", Self::Radians),
    ];

    #[inline(always)]
    fn apply(self, number: f64) -> f64 {
        match self {
            Self::Abs => number.abs(),
            Self::Sqrt => Some(number).filter(|&number| number > 0.0).map_or(0.0, f64::sqrt),
            Self::Sin => libm::sin(number),
            Self::Cos => libm::cos(number),
            Self::Degrees => number.to_degrees().clamp(-limits::VALUE, limits::VALUE),
            Self::Radians => number.to_radians(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Number(f64),
    Cell(u32),
    Trigger(u32),
    /// The cell of a [`Probe`](super::Probe), which stays its own for as long as any copy of the token lives.
    Probe(u32, Arc<()>),
    Unary(Function, Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
}

impl Expr {
    pub(super) fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    pub fn times(self, other: Self) -> Self {
        Self::binary(Operator::Multiply, self, other)
    }

    /// Always finite. A firing that `sees` refuses reads as false.
    pub fn evaluate(&self, cells: &[f64], sees: &impl Fn(u32) -> bool) -> f64 {
        match self {
            Self::Number(_) | Self::Cell(_) | Self::Probe(..) => self.operand(cells, sees),
            Self::Trigger(cell) => (cells[*cell as usize] != 0.0 && sees(*cell)).into(),
            Self::Unary(function, inner) => function.apply(inner.operand(cells, sees)),
            Self::If(parts) => parts[if parts[0].operand(cells, sees) != 0.0 { 1 } else { 2 }].operand(cells, sees),
            Self::Binary(operator, sides) => {
                operator.apply(sides[0].operand(cells, sees), sides[1].operand(cells, sees))
            }
        }
    }

    /// As [`evaluate`](Self::evaluate), with no call for a number or a name, which most operands are.
    #[inline(always)]
    fn operand(&self, cells: &[f64], sees: &impl Fn(u32) -> bool) -> f64 {
        match *self {
            Self::Number(number) => number,
            Self::Cell(cell) | Self::Probe(cell, _) => cells[cell as usize],
            _ => self.evaluate(cells, sees),
        }
    }

    /// The parts that `&&` joins at its top.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::Binary(Operator::And, sides) => sides.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }

    /// The cell that this part reads, if it is a name.
    pub fn cell(&self) -> Option<u32> {
        match *self {
            Self::Cell(cell) | Self::Trigger(cell) | Self::Probe(cell, _) => Some(cell),
            Self::Number(_) | Self::Unary(..) | Self::Binary(..) | Self::If(_) => None,
        }
    }

    /// The cells that it reads, each once.
    pub fn cells(&self) -> Vec<u32> {
        let mut cells = Vec::new();
        self.walk(&mut |part| cells.extend(part.cell().filter(|cell| !cells.contains(cell))));
        cells
    }

    /// The cells that it reads, as a set.
    pub fn reads(&self) -> CellSet {
        self.cells().into_iter().map(CellSet::of).collect()
    }

    /// Calls `visit` on this and every part of it.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        match self {
            Self::Number(_) | Self::Cell(_) | Self::Trigger(_) | Self::Probe(..) => {}
            Self::Unary(_, inner) => inner.walk(visit),
            Self::Binary(_, parts) => parts.iter().for_each(|part| part.walk(visit)),
            Self::If(parts) => parts.iter().for_each(|part| part.walk(visit)),
        }
    }
}

impl Operator {
    #[inline(always)]
    fn apply(self, a: f64, b: f64) -> f64 {
        let bounded = |number: f64| number.clamp(-limits::VALUE, limits::VALUE);
        match self {
            Self::Add => bounded(a + b),
            Self::Subtract => bounded(a - b),
            Self::Multiply => bounded(a * b),
            Self::Divide => Some(b).filter(|&b| b != 0.0).map_or(0.0, |b| bounded(a / b)),
            // `f64::min` may return either zero when the signs differ.
            Self::Min => Some(b).filter(|&b| b < a).unwrap_or(a),
            Self::Max => Some(b).filter(|&b| b > a).unwrap_or(a),
            Self::Less => (a < b).into(),
            Self::LessOrEqual => (a <= b).into(),
            Self::Greater => (a > b).into(),
            Self::GreaterOrEqual => (a >= b).into(),
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::And => ((a != 0.0) & (b != 0.0)).into(),
            Self::Or => ((a != 0.0) | (b != 0.0)).into(),
            Self::Length => bounded((a * a + b * b).sqrt()),
            // Adding 0 turns -0 into 0, which would otherwise be half a turn.
            Self::Atan2 => libm::atan2(a + 0.0, b + 0.0),
        }
    }
}

/// A number that a node reads: fixed, or the value of an expression.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scalar {
    fixed: f64,
    /// The cell that it is, if it is a parameter's name and nothing more; otherwise past every cell.
    cell: u32,
    reads: CellSet,
    expr: Option<Arc<Expr>>,
}

impl Scalar {
    pub const fn fixed(value: f64) -> Self {
        Self { fixed: value, cell: u32::MAX, reads: CellSet::NONE, expr: None }
    }

    pub fn new(expr: Expr) -> Self {
        match expr.reads() {
            CellSet::NONE => Self::fixed(expr.evaluate(&[], &|_| true)),
            reads => Self { fixed: 0.0, cell: expr.cell().unwrap_or(u32::MAX), reads, expr: Some(Arc::new(expr)) },
        }
    }

    pub fn expr(&self) -> Option<&Expr> {
        self.expr.as_deref()
    }

    /// Its value, if that is fixed.
    pub fn number(&self) -> Option<f64> {
        self.expr.is_none().then_some(self.fixed)
    }

    #[inline]
    pub fn reads(&self) -> CellSet {
        self.reads
    }

    #[inline]
    pub fn evaluate(&self, cells: &[f64]) -> f64 {
        match (cells.get(self.cell as usize), &self.expr) {
            (Some(&value), _) => value,
            (None, None) => self.fixed,
            (None, Some(expr)) => expr.evaluate(cells, &|_| true),
        }
    }
}

/// A point or a direction that a node or a job reads.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Vector(pub [Scalar; 3]);

impl Vector {
    pub fn evaluate(&self, cells: &[f64]) -> glam::DVec3 {
        self.0.each_ref().map(|axis| axis.evaluate(cells)).into()
    }
}
