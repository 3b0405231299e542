//! The span of each number's slider. A graph declares none, so it is inferred from how the number is used.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use playgraph::NodeReport;

#[derive(Default)]
pub struct Ranges(BTreeMap<String, [f32; 2]>);

impl Ranges {
    /// It grows to hold `value`, and never shrinks, which would move a slider under the pointer.
    pub fn of(&mut self, name: &str, value: f32, report: &NodeReport) -> RangeInclusive<f32> {
        let [low, high] = self.0.entry(name.to_owned()).or_insert_with(|| infer(name, value, report));
        (*low, *high) = (low.min(value), high.max(value));
        *low..=*high
    }
}

fn infer(name: &str, value: f32, report: &NodeReport) -> [f32; 2] {
    let mut points = Vec::new();
    for blend in report.nodes().filter_map(|node| node.blend.as_ref()) {
        for axis in blend.axes.iter().filter(|axis| axis.text == name) {
            points.extend(axis.points.iter().map(|&point| point as f32));
        }
    }
    if points.iter().all(|point| *point == 0.0) {
        let transitions = report.nodes().filter_map(|node| node.machine.as_ref()).flat_map(|all| &all.transitions);
        let thresholds = transitions.flat_map(|transition| &transition.conditions).filter_map(|condition| {
            let [left, _comparison, right] = condition.text.split(' ').collect::<Vec<_>>()[..] else { return None };
            right.parse::<f32>().ok().filter(|_| left == name)
        });
        points.extend(thresholds.map(|threshold| 2.0 * threshold));
    }
    if points.iter().all(|point| *point == 0.0) {
        let is_angle = ["pitch", "yaw", "angle", "degrees"].iter().any(|word| name.to_lowercase().contains(word));
        points = if is_angle { vec![-90.0, 90.0] } else { vec![1.0, 2.0 * value] };
    }
    let finite = points.into_iter().filter(|point| point.is_finite());
    finite.fold([0.0; 2], |[low, high], point| [low.min(point), high.max(point)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::session::tests::hero;

    #[test]
    fn a_slider_spans_its_blend_and_keeps_what_was_typed() {
        let (report, mut ranges) = (hero().now().character.report(), Ranges::default());
        assert_eq!(ranges.of("speed", 0.0, &report), -1.2..=3.5);
        assert_eq!(ranges.of("aim_pitch", 0.0, &report), -90.0..=90.0);
        assert_eq!(ranges.of("health", 100.0, &report), 0.0..=200.0);
        ranges.of("speed", 8.0, &report);
        assert_eq!(ranges.of("speed", 1.0, &report), -1.2..=8.0);
    }
}
