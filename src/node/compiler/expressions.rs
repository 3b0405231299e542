//! Compiling the expressions that nodes read, and the questions that those ask of the running graph.

use super::Compiler;
use crate::base::error::{Error, Result, check_range};
use crate::base::limits;
use crate::base::origin::{At, Name};
use crate::param::{
    self, Entry, Expr, Point, PointSource, Probe, Question, Scalar, Symbols, Type, Value, ValueSource, Vector,
};
use std::sync::Arc;

/// A probe whose names are to be looked up once every machine is known.
pub(super) struct PendingProbe {
    prefix: String,
    at: At<()>,
    probe: Probe,
}

impl Compiler<'_> {
    /// Checks each probe against the machines, windows and curves that there now are.
    pub(super) fn resolve_probes(&mut self) {
        for PendingProbe { prefix, at, probe } in std::mem::take(&mut self.probes) {
            if self.has_given_up() {
                break;
            }
            if let Question::InWindow { window } | Question::WindowWeight { window } = &probe.question {
                let tops = self.made.iter().copied().filter(|&node| self.tables[node].parent.is_none());
                if !self.is_editing() && self.has_all_clips() {
                    self.check(&at, self.tables.check_window(tops, window));
                }
            }
            if let Some(question) = self.check(&at, self.tables.resolve_question(probe.question, &prefix)) {
                Arc::make_mut(&mut self.tables.params).add_probe(Probe { question, ..probe });
            }
        }
    }

    /// The expression that will read the answer to a question.
    pub(in crate::node) fn probe(&mut self, question: Question, at: At<()>) -> Expr {
        let Self { tables, prefix, probes, probes_by_text, .. } = self;
        let add = |(prefix, question): &(String, Question)| {
            let params = Arc::make_mut(&mut tables.params);
            if probes.is_empty() {
                params.drop_unread_probes();
            }
            let (probe, expr) = Probe::new(question.clone(), params.add_probe_cell());
            probes.push(PendingProbe { prefix: prefix.clone(), at, probe });
            expr
        };
        probes_by_text.entry((prefix.clone(), question)).or_insert_with_key(add).clone()
    }

    /// An expression that a node reads.
    pub(in crate::node) fn expression(&mut self, text: &Name, wanted: Type) -> Expr {
        let [expr] = self.parse(text, |text, names| param::parse(text, wanted, names).map(|expr| [expr]));
        expr
    }

    /// A point or a direction that a node reads.
    pub(in crate::node) fn vector(&mut self, point: &At<Point>) -> Vector {
        Vector(match &point.value.0 {
            PointSource::Fixed(fixed) => {
                fixed.to_array().map(|axis| self.scalar(&Value(point.with(ValueSource::Fixed(axis.into())))))
            }
            PointSource::Expression(text) => {
                self.parse(&point.with(text.clone()), param::parse_vector).map(Scalar::new)
            }
            PointSource::Joint(..) => {
                self.fail(point, Error::invalid("only a job can use a point on a joint, since logic has no pose"));
                [0.0; 3].map(Scalar::fixed)
            }
        })
    }

    fn parse<const N: usize>(
        &mut self,
        text: &Name,
        parse: impl FnOnce(&str, &mut dyn Symbols) -> Result<[Expr; N]>,
    ) -> [Expr; N] {
        let zeros = || std::array::from_fn(|_| Expr::Number(0.0));
        if self.has_given_up() {
            return zeros();
        }
        self.fingerprint.text(&text.value);
        let parsed = parse(&text.value, &mut Names { compiler: self, at: text });
        let exprs = self.check(text, parsed).unwrap_or_else(zeros);
        let cells = || exprs.iter().flat_map(Expr::cells);
        self.read_by_nodes.extend(cells());
        if let Some(notes) = &mut self.lint_notes {
            notes.read.extend(cells().filter_map(|cell| Some(self.tables.params.entry_at(cell)?.cell)));
        }
        exprs
    }

    pub(super) fn number(&mut self, value: &Value) -> Expr {
        match &value.0.value {
            ValueSource::Expression(text) => self.expression(&value.0.with(text.clone()), Type::Number),
            ValueSource::Fixed(number) => {
                self.fingerprint.numbers(&[*number]);
                let checked = self.check(&value.0, check_range("the value", *number, -limits::VALUE..=limits::VALUE));
                Expr::Number(checked.map_or(0.0, |()| *number))
            }
        }
    }

    pub fn scalar(&mut self, value: &Value) -> Scalar {
        Scalar::new(self.number(value))
    }

    /// Makes damped parameters follow expressions.
    pub fn goals(&mut self, goals: &[(String, Value)]) {
        for (name, goal) in goals {
            // What a goal reads counts as read by whoever reads the parameter that follows it.
            let read_by_nodes = std::mem::take(&mut self.read_by_nodes);
            let goal = self.scalar(goal);
            self.read_by_nodes = read_by_nodes;
            Arc::make_mut(&mut self.tables.params).set_goal(&format!("{}{name}", self.prefix), goal);
        }
    }
}

/// The names that one expression can use.
struct Names<'a, 'b> {
    compiler: &'a mut Compiler<'b>,
    at: &'a Name,
}

impl Symbols for Names<'_, '_> {
    fn param(&self, name: &str) -> Result<Entry> {
        self.compiler.tables.params.find_prefixed(&self.compiler.prefix, name).cloned()
    }

    fn has_param(&self, name: &str) -> bool {
        self.compiler.tables.params.has_prefixed(&self.compiler.prefix, name)
    }

    fn probe(&mut self, question: Question) -> Result<Expr> {
        Ok(self.compiler.probe(question, self.at.with(())))
    }
}
