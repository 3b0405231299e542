//! The smooth curve that a compact clip's frames are differences from.

/// The shares of a segment's three points in the frame so many intervals into it.
#[inline(always)]
pub(super) fn shares(within: usize, segment_shift: u8) -> [f32; 3] {
    let part = within as i32 as f32 * f32::from_bits((127 - u32::from(segment_shift)) << 23);
    let (first, last) = (0.5 * (1.0 - part) * (1.0 - part), 0.5 * part * part);
    [first, 1.0 - first - last, last]
}

pub(super) fn segments(frames: usize, segment_shift: u8) -> usize {
    (frames - 1).div_ceil(1 << segment_shift)
}

/// The first of a frame's three points, and their shares.
pub(super) fn taps(frame: usize, frames: usize, segment_shift: u8) -> (usize, [f32; 3]) {
    let segment = frame.min(frames - 2) >> segment_shift;
    (segment, shares(frame - (segment << segment_shift), segment_shift))
}

/// The points of the curve that comes nearest to at least two values, by least squares.
pub(super) fn fit(values: &[f32], segment_shift: u8) -> Vec<f32> {
    /// Each point is drawn this weakly to the one before, which settles those that few frames depend on.
    const STIFFNESS: f64 = 1e-4;
    let count = segments(values.len(), segment_shift) + 2;
    // The normal equations. A row of the symmetric matrix has its diagonal and the two entries to the right of that.
    let (mut matrix, mut points) = (vec![[0.0; 3]; count + 2], vec![0.0; count + 2]);
    for (frame, &value) in values.iter().enumerate() {
        let (first, shares) = taps(frame, values.len(), segment_shift);
        for (tap, share) in shares.map(f64::from).into_iter().enumerate() {
            points[first + tap] += share * f64::from(value);
            matrix[first + tap]
                .iter_mut()
                .zip(&shares[tap..])
                .for_each(|(sum, &other)| *sum += share * f64::from(other));
        }
    }
    for point in 1..count {
        matrix[point - 1][0] += STIFFNESS;
        matrix[point - 1][1] -= STIFFNESS;
        matrix[point][0] += STIFFNESS;
    }
    for point in 0..count {
        let row = matrix[point];
        for below in 1..3 {
            let factor = row[below] / row[0];
            points[point + below] -= factor * points[point];
            matrix[point + below].iter_mut().zip(&row[below..]).for_each(|(entry, own)| *entry -= factor * own);
        }
    }
    for point in (0..count).rev() {
        let [diagonal, next, after] = matrix[point];
        points[point] = (points[point] - next * points[point + 1] - after * points[point + 2]) / diagonal;
    }
    points[..count].iter().map(|&point| point as f32).collect()
}
