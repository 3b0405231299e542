//! Guessing a number of saved state from the one in the base.
//!
//! Most numbers that change are times, and nearly all their bytes differ. But fades, timers and clips at their own speed all
//! move on by the same seconds, often a few fixed steps, and the clips of a blend keep their ratio to its phase. A guess
//! from any of these is wrong only by rounding, so its error takes a byte or two.

/// Steps at 20, 25, 30, 50, 60, 100 and 120 a second are all whole numbers of these.
const TICKS_A_SECOND: f64 = 600.0;
/// An error of more bits than this makes a guess no shorter than the number.
const MOST_ERROR_BITS: u32 = 28;

#[derive(Clone, Copy)]
pub(super) enum Guess {
    /// The base's number and this many ticks, with the sign in the lowest bit.
    Ticks(u64),
    /// The base's number, moved as far as the one that is this many bytes before it has been.
    Step { distance: usize },
    /// The base's number, changed by the same factor as that one.
    Ratio { distance: usize },
}

/// Puts the sign in the lowest bit, so that small numbers of either sign are short.
fn fold_sign(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}

fn unfold_sign(folded: u64) -> i64 {
    (folded >> 1) as i64 ^ -((folded & 1) as i64)
}

impl Guess {
    /// The bits that it comes to. `earlier` gives the base's number and the state's at a distance.
    #[inline]
    fn bits(self, was: f64, earlier: impl FnOnce(usize) -> [f64; 2]) -> u64 {
        let number = match self {
            Self::Ticks(ticks) => was + unfold_sign(ticks) as f64 / TICKS_A_SECOND,
            Self::Step { distance } => {
                let [other_was, other] = earlier(distance);
                was + (other - other_was)
            }
            Self::Ratio { distance } => {
                let [other_was, other] = earlier(distance);
                was * (other / other_was)
            }
        };
        // The bits of a NaN depend on the processor.
        if number.is_nan() { 0 } else { number.to_bits() }
    }

    /// The guess of `now` that has the least error, if that is small, and the error.
    #[inline]
    pub fn best([was, now]: [f64; 2], earlier: impl Iterator<Item = (usize, [f64; 2])>) -> Option<(Self, u64)> {
        let differing = (was.to_bits() ^ now.to_bits()).to_le_bytes().into_iter().filter(|&byte| byte != 0).count();
        let ticks = (now - was) * TICKS_A_SECOND;
        let ticks = (Self::Ticks(fold_sign(((ticks + 0.5_f64.copysign(ticks)) as i16).into())), [0.0; 2]);
        let like = |(distance, pair)| [(Self::Step { distance }, pair), (Self::Ratio { distance }, pair)];
        let all = [ticks].into_iter().chain(earlier.flat_map(like));
        let error = |guess: Self, pair| fold_sign(now.to_bits().wrapping_sub(guess.bits(was, |_| pair)) as i64);
        let (guess, error) = all.map(|(guess, pair)| (guess, error(guess, pair))).min_by_key(|&(_, error)| error)?;
        let error_bits = u64::BITS - error.leading_zeros();
        (error_bits <= MOST_ERROR_BITS && 1 + error_bits.div_ceil(7).max(1) < differing as u32)
            .then_some((guess, error))
    }

    /// The bits of the number that it was a guess of.
    #[inline]
    pub fn corrected(self, was: f64, earlier: impl FnOnce(usize) -> [f64; 2], error: u64) -> u64 {
        self.bits(was, earlier).wrapping_add_signed(unfold_sign(error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_that_has_moved_by_fixed_steps_or_with_another_is_guessed_within_a_byte() {
        let stepped = (0..3).fold(0.123_456_789, |time, _| time + 1.0 / 60.0);
        let in_step = [0.91 * 1.7, 0.037 * 1.7];
        let alongside = [0.123_456_789, 0.123_456_789 + 0.016_393_7];
        let cases = [([0.123_456_789, stepped], [1.0, 7.0]), (in_step, [0.91, 0.037]), (alongside, [0.3, 0.316_393_7])];
        for (numbers, earlier) in cases {
            let (guess, error) = Guess::best(numbers, [(9, earlier)].into_iter()).unwrap();
            assert!(error < 128, "{error}");
            assert_eq!(guess.corrected(numbers[0], |_| earlier, error), numbers[1].to_bits());
        }
        assert!(Guess::best([0.123_456_789, 0.987_654_321], [(9, [1.0, 7.0])].into_iter()).is_none());
    }
}
