//! The expressions that a motion matcher reads at each search.

use serde::{Deserialize, Serialize};

use crate::base::error::Result;

/// Each `T` is an expression: compiled, or as it is stored. The order here is that in saved state.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Controls<T> {
    /// A velocity, or the three points of a path.
    pub goal: Vec<[T; 3]>,
    pub facing: Option<[T; 3]>,
    pub follow: Option<[T; 3]>,
    /// Each tag's condition and bias.
    pub tags: Vec<[T; 2]>,
    pub response: T,
    pub steer: T,
    pub fade_seconds: f64,
}

impl<T> Controls<T> {
    pub fn convert<U>(&self, mut convert: impl FnMut(&T) -> Result<U>) -> Result<Controls<U>> {
        let (response, steer) = (convert(&self.response)?, convert(&self.steer)?);
        let tags = self.tags.iter().map(|[when, bias]| Ok([convert(when)?, convert(bias)?])).collect::<Result<_>>()?;
        let mut vector = |[x, y, z]: &[T; 3]| Ok([convert(x)?, convert(y)?, convert(z)?]);
        Ok(Controls {
            goal: self.goal.iter().map(&mut vector).collect::<Result<_>>()?,
            facing: self.facing.as_ref().map(&mut vector).transpose()?,
            follow: self.follow.as_ref().map(&mut vector).transpose()?,
            tags,
            response,
            steer,
            fade_seconds: self.fade_seconds,
        })
    }
}
