//! Numbers and points that a job reads each time it runs, and that may follow parameters.

use glam::Vec3;

use super::{JobEnv, JobSetup};
use crate::base::error::{Error, Result, check_range};
use crate::base::limits;
use crate::param::{self, Entry, Expr, Param, Point, Scalar, Symbols, Type, Value};

/// A [`Value`] whose names [`JobSetup::value`] has looked up. A job's hooks read it.
#[derive(Clone, Debug)]
pub struct BoundValue(Scalar);

/// A [`Point`] whose name [`JobSetup::point`] has looked up. A job's hooks read it.
#[derive(Clone, Copy, Debug)]
pub struct BoundPoint(Result<Vec3, Param<Vec3>>);

impl JobSetup<'_> {
    /// Binds a number or an expression.
    ///
    /// # Errors
    /// If the number is not finite, or the expression does not check.
    pub fn value(&self, value: impl Into<Value>) -> Result<BoundValue> {
        Ok(BoundValue(match value.into().0.value {
            Ok(number) => {
                check_range("the value", number, -limits::VALUE..=limits::VALUE).map(|()| Scalar::fixed(number))?
            }
            Err(text) => Scalar::new(param::parse(&text, Type::Number, &mut &*self)?),
        }))
    }

    /// Binds a point, or the name of a `Vec3` parameter.
    ///
    /// # Errors
    /// If the point is not finite, or there is no such parameter.
    pub fn point(&self, point: impl Into<Point>) -> Result<BoundPoint> {
        match point.into().0 {
            Ok(point) if point.is_finite() => Ok(BoundPoint(Ok(point))),
            Ok(point) => Err(Error::invalid(format!("the point {point} is not finite"))),
            Err(name) => Ok(BoundPoint(Err(self.param(&name)?))),
        }
    }
}

impl Symbols for &JobSetup<'_> {
    fn param(&self, name: &str) -> Result<Entry> {
        self.entry(name).cloned()
    }

    fn has_param(&self, name: &str) -> bool {
        self.table.has_prefixed(self.prefix, name)
    }

    fn probe(&mut self, _: &str, _: &str) -> Result<Expr> {
        Err(Error::invalid("a job's argument cannot use `in_state`; give it a `Follow` parameter that does"))
    }
}

impl JobEnv<'_> {
    #[inline]
    pub fn value(&self, value: &BoundValue) -> f32 {
        value.0.evaluate(self.params.cells()) as f32
    }

    #[inline]
    pub fn point(&self, point: &BoundPoint) -> Vec3 {
        point.0.unwrap_or_else(|param| self.get(param))
    }
}
