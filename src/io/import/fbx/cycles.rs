//! Curves that repeat, mirror or slope on past their keys. Baking a take only samples them between their keys.

use std::collections::BTreeSet;

use ufbx::{AnimCurve, AnimStack, Extrapolation, ExtrapolationMode};

/// The elements that have such a curve where the take goes past its keys.
pub(super) fn extrapolated(take: &AnimStack) -> BTreeSet<u32> {
    let goes_on = |way: &Extrapolation| way.mode != ExtrapolationMode::Constant;
    let is_left = |curve: &AnimCurve| {
        curve.keyframes.len() > 1
            && (goes_on(&curve.pre_extrapolation) && take.time_begin < curve.min_time - 1e-6
                || goes_on(&curve.post_extrapolation) && take.time_end > curve.max_time + 1e-6)
    };
    let properties = take.layers.iter().flat_map(|layer| &layer.anim_props);
    let properties =
        properties.filter(|property| property.anim_value.curves.iter().flatten().any(|curve| is_left(curve)));
    properties.map(|property| property.element.element_id).collect()
}

/// Even times through the take, on the file's clock.
pub(super) fn times(take: &AnimStack, rate: f64) -> impl ExactSizeIterator<Item = f64> + Clone + use<> {
    let (start, seconds) = (take.time_begin, take.time_end - take.time_begin);
    let count = (seconds * rate - 0.01).ceil().clamp(1.0, 1e9) as u32;
    (0..count + 1).map(move |frame| start + seconds * f64::from(frame) / f64::from(count))
}
