//! The weights of a blend's points for a position among them.

use std::f64::consts::{PI, TAU};

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::math::count_leading;

/// How a 2D blend weighs its points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Blend2dKind {
    /// One point in each direction, all the way round, and at most one in the middle.
    SimpleDirectional,
    /// Any number of points in each direction, such as a walk and a run.
    FreeformDirectional,
    /// Axes that mean different things, such as speed and turn.
    FreeformCartesian,
}

/// Directions closer than this, in radians, are the same.
const SAME_DIRECTION: f64 = 1e-6;

#[derive(Debug)]
pub(crate) struct BlendSpace {
    points: Vec<DVec2>,
    rule: Rule,
}

#[derive(Debug)]
enum Rule {
    /// The points from left to right.
    Line(Vec<LinePoint>),
    /// Their indices counter-clockwise, apart from the one at the origin.
    Sectors {
        round: Vec<usize>,
        middle: Option<usize>,
    },
    Cartesian,
    Polar(Vec<PolarPoint>),
}

#[derive(Debug)]
struct LinePoint {
    x: f64,
    /// 1 over the distance to the next point.
    slope: f64,
    index: usize,
}

#[derive(Debug)]
struct PolarPoint {
    radius: f64,
    /// Radians from +X. The origin has none.
    bearing: Option<f64>,
    /// To the other points, two at a time.
    bands: Vec<PolarBands>,
}

/// How much of a point's weight each of two others takes, for each unit of radius and of angle that the position is
/// from it.
#[derive(Clone, Copy, Debug, Default)]
struct PolarBands {
    by_radius: [f64; 2],
    /// Clockwise, and counter-clockwise. They differ for a point that lies both ways round.
    by_angle: [[f64; 2]; 2],
}

impl PolarPoint {
    fn new(from: DVec2, points: &[DVec2]) -> Self {
        let mut bands = vec![PolarBands::default(); points.len().div_ceil(2)];
        for (index, &to) in points.iter().enumerate().filter(|(_, to)| **to != from) {
            let (mean, between) = (0.5 * (from.length() + to.length()), angle(from, to));
            let is_opposite = between.abs() > PI - SAME_DIRECTION;
            let offset = DVec2::new((to.length() - from.length()) / mean, 2.0 * if is_opposite { PI } else { between });
            let (scaled, pair, lane) = (offset / offset.dot(offset), &mut bands[index / 2], index % 2);
            pair.by_radius[lane] = scaled.x / mean;
            pair.by_angle[0][lane] = 2.0 * if is_opposite { -scaled.y } else { scaled.y };
            pair.by_angle[1][lane] = 2.0 * scaled.y;
        }
        Self { radius: from.length(), bearing: bearing(from), bands }
    }

    #[inline]
    fn weight(&self, radius: f64, bearing: Option<f64>) -> f64 {
        let turn = bearing.zip(self.bearing).map_or(0.0, |(bearing, own)| bearing - own);
        let turn = if turn.abs() > PI { turn - TAU.copysign(turn) } else { turn };
        let (further, side) = (radius - self.radius, usize::from(turn >= 0.0));
        let mut most = [0.0; 2];
        for pair in &self.bands {
            most = [0, 1]
                .map(|lane| larger(most[lane], further * pair.by_radius[lane] + turn * pair.by_angle[side][lane]));
        }
        left_by(most.into_iter())
    }
}

/// A fault of one point.
pub(crate) type PointError = (usize, Error);

impl BlendSpace {
    pub fn points(&self) -> &[DVec2] {
        &self.points
    }

    pub fn is_line(&self) -> bool {
        matches!(self.rule, Rule::Line(_))
    }

    /// None for a 1D blend.
    pub fn kind(&self) -> Option<Blend2dKind> {
        match self.rule {
            Rule::Line(_) => None,
            Rule::Sectors { .. } => Some(Blend2dKind::SimpleDirectional),
            Rule::Cartesian => Some(Blend2dKind::FreeformCartesian),
            Rule::Polar(_) => Some(Blend2dKind::FreeformDirectional),
        }
    }

    /// `kind` is None for a 1D blend, whose points lie along X. There is at least one point, and all are finite.
    pub fn new(points: Vec<DVec2>, kind: Option<Blend2dKind>) -> Result<Self, PointError> {
        if kind.is_some() && points.len() > limits::POINTS_IN_A_2D_BLEND {
            return Err((0, Error::limit(format!("a 2D blend may have {} points", limits::POINTS_IN_A_2D_BLEND))));
        }
        let mut order: Vec<usize> = (0..points.len()).collect();
        order.sort_by(|&a, &b| points[a].to_array().partial_cmp(&points[b].to_array()).unwrap_or(a.cmp(&b)));
        if let Some(&[_, again]) = order.windows(2).find(|pair| (points[pair[0]] - points[pair[1]]).length() < 1e-9) {
            let place = if kind.is_some() { describe(points[again]) } else { points[again].x.to_string() };
            return Err((again, Error::invalid(format!("two of the blend's points are at {place}"))));
        }
        let rule = match kind {
            None => {
                let point = |(place, &index): (usize, &usize)| {
                    let x = points[index].x;
                    LinePoint { x, slope: order.get(place + 1).map_or(0.0, |&next| 1.0 / (points[next].x - x)), index }
                };
                Rule::Line(order.iter().enumerate().map(point).collect())
            }
            Some(Blend2dKind::FreeformCartesian) => Rule::Cartesian,
            Some(Blend2dKind::FreeformDirectional) => {
                Rule::Polar(points.iter().map(|&from| PolarPoint::new(from, &points)).collect())
            }
            Some(Blend2dKind::SimpleDirectional) => sectors(&points)?,
        };
        Ok(Self { points, rule })
    }

    /// What is odd about the points, though not wrong.
    pub fn warning(&self) -> Option<String> {
        let gaps = if matches!(self.rule, Rule::Polar(_)) { gaps(&self.points) } else { Vec::new() };
        let (point, gap) = gaps.into_iter().find(|&(_, gap)| gap > PI + SAME_DIRECTION)?;
        let (point, degrees) = (describe(self.points[point]), gap.to_degrees());
        Some(format!(
            "the blend has no point in the {degrees:.0}° counter-clockwise from {point}, and mixes poorly there"
        ))
    }

    /// For a 1D blend, the points on either side of `x`, with their weights. Beyond an end, both are that end, and the
    /// first has all the weight.
    #[inline(always)]
    pub fn neighbours(&self, x: f64) -> Option<[(usize, f64); 2]> {
        let Rule::Line(points) = &self.rule else { return None };
        let next = count_leading(points, |point| point.x <= x);
        Some(match points.get(next.wrapping_sub(1)..next + 1) {
            Some([left, right]) => {
                let taken = (x - left.x) * left.slope;
                let taken = if taken < 1.0 { taken } else { 1.0 };
                [(left.index, 1.0 - taken), (right.index, taken)]
            }
            _ => [1.0, 0.0].map(|weight| (points[next.saturating_sub(1)].index, weight)),
        })
    }

    /// Sets each point's weight for this position. They sum to 1.
    #[inline]
    pub fn weigh(&self, position: DVec2, weights: &mut [f64]) {
        weights.fill(0.0);
        if let Some([left, right]) = self.neighbours(position.x) {
            (weights[right.0], weights[left.0]) = (right.1, left.1);
            return;
        }
        self.weigh_plane(position, |point, weight| weights[point] = weight);
        let total: f64 = weights.iter().sum();
        if total > 0.0 {
            weights.iter_mut().for_each(|weight| *weight /= total);
        } else {
            weights[self.nearest(position)] = 1.0;
        }
    }

    /// Calls `set` with the weights of a 2D blend's points, which are yet to be scaled. Those left out have none.
    fn weigh_plane(&self, position: DVec2, mut set: impl FnMut(usize, f64)) {
        let points = &self.points;
        match &self.rule {
            Rule::Line(_) => {}
            Rule::Sectors { round, middle } => {
                let sides = round.iter().zip(round.iter().cycle().skip(1)).map(|(&p, &q)| {
                    let area = points[p].perp_dot(points[q]);
                    [(p, position.perp_dot(points[q]) / area), (q, points[p].perp_dot(position) / area)]
                });
                let [(p, a), (q, b)] =
                    sides.into_iter().find(|[a, b]| a.1 >= 0.0 && b.1 >= 0.0).unwrap_or([(round[0], 0.0); 2]);
                let left = (1.0 - a - b).max(0.0);
                let each = if middle.is_some() { 0.0 } else { left / points.len() as f64 };
                round.iter().for_each(|&point| set(point, each));
                set(p, each + a);
                set(q, each + b);
                middle.iter().for_each(|&middle| set(middle, left));
            }
            Rule::Cartesian => {
                for (i, &point) in points.iter().enumerate() {
                    let offsets = points.iter().map(|&other| other - point).filter(|&offset| offset != DVec2::ZERO);
                    set(i, left_by(offsets.map(|offset| (position - point).dot(offset) / offset.dot(offset))));
                }
            }
            Rule::Polar(points) => {
                let (radius, bearing) = (position.length(), bearing(position));
                points.iter().enumerate().for_each(|(index, point)| set(index, point.weight(radius, bearing)));
            }
        }
    }

    /// The point to fall back on where no band covers the position.
    fn nearest(&self, position: DVec2) -> usize {
        let distance = |point: usize| (self.points[point] - position).length_squared();
        (0..self.points.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
    }
}

/// What is left of a point's weight by the other point that takes the most.
fn left_by(taken: impl Iterator<Item = f64>) -> f64 {
    let left = 1.0 - taken.fold(0.0, larger);
    // What rounding leaves of a weight of 0 would cost a sample, and let the clip's events be heard.
    if left > 1e-6 { left } else { 0.0 }
}

#[inline(always)]
fn larger(most: f64, next: f64) -> f64 {
    if next > most { next } else { most }
}

#[inline]
fn bearing(point: DVec2) -> Option<f64> {
    (point != DVec2::ZERO).then(|| libm::atan2(point.y, point.x))
}

fn describe(point: DVec2) -> String {
    format!("({}, {})", point.x as f32, point.y as f32)
}

/// Signed radians; 0 if either is the origin.
fn angle(from: DVec2, to: DVec2) -> f64 {
    if from == DVec2::ZERO || to == DVec2::ZERO { 0.0 } else { libm::atan2(from.perp_dot(to), from.dot(to)) }
}

/// The points off the origin, counter-clockwise, each with the angle to the next.
fn gaps(points: &[DVec2]) -> Vec<(usize, f64)> {
    let off_origin = points.iter().enumerate().filter(|(_, point)| **point != DVec2::ZERO);
    let mut round: Vec<(usize, f64)> = off_origin.map(|(index, &point)| (index, angle(DVec2::X, point))).collect();
    round.sort_by(|a, b| a.1.total_cmp(&b.1));
    let next = round.iter().skip(1).map(|&(_, angle)| angle).chain(round.first().map(|&(_, angle)| angle + TAU));
    round.iter().zip(next).map(|(&(index, angle), next)| (index, next - angle)).collect()
}

fn sectors(points: &[DVec2]) -> Result<Rule, PointError> {
    let gaps = gaps(points);
    let fault = |index: usize, fault: &str| Err((index, Error::invalid(format!("a simple directional blend {fault}"))));
    if gaps.is_empty() {
        return fault(0, "needs points all the way round the origin");
    }
    for &(index, gap) in &gaps {
        let point = describe(points[index]);
        if gap < SAME_DIRECTION {
            return fault(index, &format!("has two points in the direction of {point}; use FreeformDirectional"));
        } else if gap > PI - SAME_DIRECTION {
            let degrees = gap.to_degrees();
            return fault(
                index,
                &format!("has a gap of {degrees:.0}° counter-clockwise from {point}; it must be under 180°"),
            );
        }
    }
    let middle = points.iter().position(|point| *point == DVec2::ZERO);
    Ok(Rule::Sectors { round: gaps.into_iter().map(|(index, _)| index).collect(), middle })
}
