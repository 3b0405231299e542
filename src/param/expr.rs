//! Compiled expressions. Flags are the numbers 0 and 1; the parser has already checked the types.

use std::sync::Arc;

use super::SlotSet;
use crate::base::limits;
use crate::state::state;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Number(f64),
    Slot(u32),
    Trigger(u32),
    Abs(Box<Expr>),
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
    pub fn evaluate(&self, slots: &[f64], sees: &impl Fn(u32) -> bool) -> f64 {
        let value = |expr: &Self| match *expr {
            Self::Number(number) => number,
            Self::Slot(slot) => slots[slot as usize],
            _ => expr.evaluate(slots, sees),
        };
        match self {
            Self::Number(_) | Self::Slot(_) => value(self),
            Self::Trigger(slot) => (slots[*slot as usize] != 0.0 && sees(*slot)).into(),
            Self::Abs(inner) => value(inner).abs(),
            Self::If(parts) => value(&parts[if value(&parts[0]) != 0.0 { 1 } else { 2 }]),
            Self::Binary(operator, sides) => operator.apply(value(&sides[0]), || value(&sides[1])),
        }
    }

    /// The parts that `&&` joins at its top.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::Binary(Operator::And, sides) => sides.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }

    /// The slots that it reads, each once.
    pub fn slots(&self) -> Vec<u32> {
        let mut slots = Vec::new();
        self.walk(&mut |part| match *part {
            Self::Slot(slot) | Self::Trigger(slot) if !slots.contains(&slot) => slots.push(slot),
            _ => {}
        });
        slots
    }

    /// The same, as a set.
    pub fn reads(&self) -> SlotSet {
        let mut reads = SlotSet::NONE;
        self.walk(&mut |part| {
            if let Self::Slot(slot) | Self::Trigger(slot) = *part {
                reads |= SlotSet::of(slot);
            }
        });
        reads
    }

    /// Calls `visit` on this and every part of it.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        match self {
            Self::Number(_) | Self::Slot(_) | Self::Trigger(_) => {}
            Self::Abs(inner) => inner.walk(visit),
            Self::Binary(_, parts) => parts.iter().for_each(|part| part.walk(visit)),
            Self::If(parts) => parts.iter().for_each(|part| part.walk(visit)),
        }
    }
}

impl Operator {
    #[inline]
    fn apply(self, a: f64, b: impl Fn() -> f64) -> f64 {
        let bounded = |number: f64| number.clamp(-limits::VALUE, limits::VALUE);
        match self {
            Self::Add => bounded(a + b()),
            Self::Subtract => bounded(a - b()),
            Self::Multiply => bounded(a * b()),
            Self::Divide => Some(b()).filter(|&b| b != 0.0).map_or(0.0, |b| bounded(a / b)),
            // `f64::min` may return either zero when the signs differ.
            Self::Min => Some(b()).filter(|&b| b < a).unwrap_or(a),
            Self::Max => Some(b()).filter(|&b| b > a).unwrap_or(a),
            Self::Less => (a < b()).into(),
            Self::LessOrEqual => (a <= b()).into(),
            Self::Greater => (a > b()).into(),
            Self::GreaterOrEqual => (a >= b()).into(),
            Self::Equal => (a == b()).into(),
            Self::NotEqual => (a != b()).into(),
            Self::And => (a != 0.0 && b() != 0.0).into(),
            Self::Or => (a != 0.0 || b() != 0.0).into(),
        }
    }
}

/// A number that a node reads: fixed, or the latest value of an expression.
#[derive(Clone, Debug)]
pub(crate) struct Scalar {
    pub value: f64,
    /// With the slots that it reads.
    expr: Option<Arc<(Expr, SlotSet)>>,
}

impl Scalar {
    pub const fn fixed(value: f64) -> Self {
        Self { value, expr: None }
    }

    pub fn new(expr: Expr) -> Self {
        match expr.reads() {
            SlotSet::NONE => Self::fixed(expr.evaluate(&[], &|_| true)),
            reads => Self { value: 0.0, expr: Some(Arc::new((expr, reads))) },
        }
    }

    pub fn expr(&self) -> Option<&Expr> {
        self.expr.as_deref().map(|(expr, _)| expr)
    }

    #[inline]
    pub fn reads(&self) -> SlotSet {
        self.expr.as_deref().map_or(SlotSet::NONE, |&(_, reads)| reads)
    }

    #[inline]
    pub fn evaluate(&self, slots: &[f64]) -> f64 {
        match self.expr() {
            None => self.value,
            Some(&Expr::Slot(slot)) => slots[slot as usize],
            Some(expr) => expr.evaluate(slots, &|_| true),
        }
    }

    #[inline]
    pub fn refresh(&mut self, slots: &[f64]) -> f64 {
        if self.expr.is_some() {
            self.value = self.evaluate(slots);
        }
        self.value
    }
}

state!(Scalar { logic: value; other: expr });
