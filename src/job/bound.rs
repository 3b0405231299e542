//! Numbers and points that a job reads each time it runs, and that may follow parameters.

use glam::Vec3;

use super::{JobEnv, JobSetup, PoseView};
use crate::base::error::{Error, ErrorKind, Result, check_range};
use crate::base::limits;
use crate::param::{
    self, Entry, Expr, Param, Point, PointSource, Question, Scalar, Symbols, Type, Value, ValueSource, Vector,
};
use crate::rig::Joint;

/// A [`Value`] whose names [`JobSetup::value`] has looked up. A job's hooks read it.
#[derive(Clone, Debug)]
pub struct BoundValue(Scalar);

/// A [`Point`] whose names [`JobSetup::point`] has looked up. That job's hooks read it.
#[derive(Clone, Copy, Debug)]
pub struct BoundPoint(Source);

#[derive(Clone, Copy, Debug)]
enum Source {
    Fixed(Vec3),
    Param(Param<Vec3>),
    /// By its index among its job's.
    Expression(usize),
    Joint(Joint, Vec3),
}

impl BoundPoint {
    /// The joint that it lies on, and its offset there.
    pub(crate) fn on_joint(&self) -> Option<(Joint, Vec3)> {
        if let Source::Joint(joint, offset) = self.0 { Some((joint, offset)) } else { None }
    }
}

impl JobSetup<'_> {
    /// Binds a number or an expression.
    ///
    /// # Errors
    /// If the number is not finite, or the expression does not check.
    pub fn value(&self, value: impl Into<Value>) -> Result<BoundValue> {
        Ok(BoundValue(match value.into().0.value {
            ValueSource::Fixed(number) => {
                check_range("the value", number, -limits::VALUE..=limits::VALUE).map(|()| Scalar::fixed(number))?
            }
            ValueSource::Expression(text) => Scalar::new(param::parse(&text, Type::Number, &mut &*self)?),
        }))
    }

    /// Binds a point.
    ///
    /// # Errors
    /// If it is not finite, its expression does not check, or there is no such joint.
    pub fn point(&self, point: impl Into<Point>) -> Result<BoundPoint> {
        Ok(BoundPoint(match point.into().0 {
            PointSource::Fixed(point) | PointSource::Joint(_, point) if !point.is_finite() => {
                return Err(Error::invalid(format!("the point {point} is not finite")));
            }
            PointSource::Fixed(point) => Source::Fixed(point),
            PointSource::Joint(name, offset) => {
                let joint = self.joint(&name)?;
                self.asked.borrow_mut().joints.push(joint);
                Source::Joint(joint, offset)
            }
            PointSource::Expression(name) if !self.has_param(&name) && self.joint(&name).is_ok() => {
                let way_out = format!("a point on that joint is `Joint({name:?}, (0, 0, 0))`");
                return Err(Error::new(ErrorKind::NotFound, format!("no parameter `{name}`; {way_out}")));
            }
            PointSource::Expression(name) if param::is_identifier(&name) => Source::Param(self.param(&name)?),
            PointSource::Expression(text) => {
                let vector = Vector(param::parse_vector(&text, &mut &*self)?.map(Scalar::new));
                let points = &mut self.asked.borrow_mut().points;
                points.push(vector);
                Source::Expression(points.len() - 1)
            }
        }))
    }
}

impl Symbols for &JobSetup<'_> {
    fn param(&self, name: &str) -> Result<Entry> {
        self.entry(name).cloned()
    }

    fn has_param(&self, name: &str) -> bool {
        self.table.has_prefixed(self.prefix, name)
    }

    fn probe(&mut self, question: Question) -> Result<Expr> {
        self.asked.borrow_mut().has_probes = true;
        (self.probe)(question)
    }
}

impl JobEnv<'_> {
    #[inline]
    pub fn value(&self, value: &BoundValue) -> f32 {
        value.0.evaluate(self.params.cells()) as f32
    }

    /// `points` are the job's expressions. With no pose, a joint is at rest.
    #[inline]
    pub fn point(&self, point: &BoundPoint, points: &[Vector], pose: Option<PoseView>) -> Vec3 {
        match point.0 {
            Source::Fixed(point) => point,
            Source::Param(param) => self.get(param),
            Source::Expression(index) => points[index].evaluate(self.params.cells()).as_vec3(),
            Source::Joint(joint, offset) => {
                let at_rest = || self.rig.rest_matrices()[self.rig.joint_index(joint)];
                pose.map_or_else(at_rest, |pose| pose.model(joint)).transform_point(offset)
            }
        }
    }
}
