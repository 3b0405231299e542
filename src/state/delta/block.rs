//! One block of saved state as its differences from the base's.
//!
//! Records mostly come or go at a single point in a block. The bytes before that *split* are matched from the base
//! block's start, and those after it from its end. The block is then a list of *runs*: some bytes that are kept from
//! the base, followed by fresh ones or by a number that is [guessed](super::guess).

use super::guess::Guess;
use crate::base::coder::{Coder, DOUBLE, Reader, Writer};

/// A run's first byte has the count of kept bytes in its high four bits. From this one on, a whole number adds to it.
const MANY_KEPT: usize = 15;
/// The low four bits count fresh bytes in the same way, or are one of the next two.
const MANY_FRESH: usize = 13;
const BY_TICKS: usize = 14;
/// The lowest bit of its operand tells a step from a ratio.
const BY_EARLIER: usize = 15;
/// A run of nothing says that the rest of the block is kept.
const REST_IS_KEPT: u8 = 0;

/// How many of the numbers before it a number is compared with.
const EARLIER_NUMBERS: usize = 3;

/// How a block of `length` bytes lines up with its base.
#[derive(Clone, Copy)]
struct Alignment<'a> {
    base: &'a [u8],
    length: usize,
    split: usize,
}

impl Alignment<'_> {
    /// The base's bytes from the one that lines up with `place`.
    #[inline]
    fn from(&self, place: usize) -> &[u8] {
        let place = if place < self.split { Some(place) } else { self.base.len().checked_sub(self.length - place) };
        place.and_then(|place| self.base.get(place..)).unwrap_or_default()
    }

    #[inline]
    fn byte_for(self, place: usize) -> Option<u8> {
        self.from(place).first().copied()
    }

    /// The base's number for `place`, and `block`'s own.
    #[inline]
    fn numbers_at(self, place: usize, block: &[u8]) -> Option<[f64; 2]> {
        Some([first_number(self.from(place))?, first_number(block.get(place..)?)?])
    }

    /// The one under which most of `block` matches.
    fn best<'a>(base: &'a [u8], block: &[u8]) -> Alignment<'a> {
        let at = |split| Alignment { base, length: block.len(), split };
        let (mut gain, mut best) = (0, (0, 0));
        for (place, &byte) in block.iter().enumerate().filter(|_| block.len() != base.len()) {
            gain += isize::from(base.get(place) == Some(&byte)) - isize::from(at(0).byte_for(place) == Some(byte));
            best = best.max((gain, place + 1));
        }
        at(best.1)
    }
}

#[inline]
fn first_number(bytes: &[u8]) -> Option<f64> {
    bytes.first_chunk().copied().map(f64::from_le_bytes)
}

struct Encoding<'a, 'w, 'b> {
    alignment: Alignment<'a>,
    block: &'a [u8],
    /// The bytes before this have been written.
    place: usize,
    writer: &'w mut Writer<'b>,
}

pub(super) fn write_block(base: &[u8], block: &[u8], writer: &mut Writer) {
    let alignment = Alignment::best(base, block);
    if block.len() != base.len() {
        writer.any_whole(block.len() as u64);
        writer.any_whole(alignment.split as u64);
    }
    let (mut encoding, mut earlier, mut next) =
        (Encoding { alignment, block, place: 0, writer }, [None; EARLIER_NUMBERS], 0);
    // A byte that only looks like the start of a number does no harm, since every guess comes with its error.
    while let Some(skipped) = block[next..].iter().position(|&byte| byte == DOUBLE) {
        next += skipped + 1;
        let Some(numbers) = alignment.numbers_at(next, block) else { continue };
        if let Some((guess, error)) =
            Guess::best(numbers, earlier.iter().flatten().map(|&(at, pair)| (next - at, pair)))
        {
            encoding.guessed(next, guess, error);
        }
        earlier.rotate_right(1);
        earlier[0] = Some((next, numbers));
        next += size_of::<f64>();
    }
    if encoding.runs_up_to(block.len()) > 0 {
        encoding.writer.raw([REST_IS_KEPT]);
    }
}

impl Encoding<'_, '_, '_> {
    fn start_run(&mut self, kept: usize, low_bits: usize) {
        self.writer.raw([(kept.min(MANY_KEPT) << 4 | low_bits) as u8]);
        kept.checked_sub(MANY_KEPT).into_iter().for_each(|more| _ = self.writer.any_whole(more as u64));
    }

    /// Writes runs of fresh bytes, and returns how many kept ones lie between the last of those and `end`.
    fn runs_up_to(&mut self, end: usize) -> usize {
        let (alignment, block) = (self.alignment, self.block);
        let is_kept = |place: &usize| alignment.byte_for(*place) == Some(block[*place]);
        loop {
            let kept = (self.place..end).take_while(is_kept).count();
            let fresh = (self.place + kept..end).take_while(|place| !is_kept(place)).count();
            if fresh == 0 {
                return kept;
            }
            self.start_run(kept, fresh.min(MANY_FRESH));
            fresh.checked_sub(MANY_FRESH).into_iter().for_each(|more| _ = self.writer.any_whole(more as u64));
            self.writer.bytes.extend_from_slice(&block[self.place + kept..][..fresh]);
            self.place += kept + fresh;
        }
    }

    fn guessed(&mut self, place: usize, guess: Guess, error: u64) {
        let (low_bits, operand) = match guess {
            Guess::Ticks(ticks) => (BY_TICKS, ticks),
            Guess::Step { distance } => (BY_EARLIER, 2 * distance as u64),
            Guess::Ratio { distance } => (BY_EARLIER, 2 * distance as u64 + 1),
        };
        let kept = self.runs_up_to(place);
        self.start_run(kept, low_bits);
        self.writer.any_whole(operand);
        self.writer.any_whole(error);
        self.place = place + size_of::<f64>();
    }
}

/// Appends the block to `bytes`. A few bytes cannot ask for many: its length is bounded by the base's and the delta's.
pub(super) fn read_block(base: &[u8], is_resized: bool, reader: &mut Reader, bytes: &mut Vec<u8>) {
    let (most, start) = (2 * base.len() + 3 * reader.left().len(), bytes.len());
    let length = if is_resized { reader.index("a block's length", 0, most + 1) } else { base.len() };
    let split = if is_resized { reader.index("a block's split", 0, length + 1) } else { 0 };
    let alignment = Alignment { base, length, split };
    while bytes.len() - start < alignment.length && !reader.has_failed() {
        let ([run], first) = (reader.raw([0]), bytes.len() - start);
        let kept = match usize::from(run >> 4) {
            _ if run == REST_IS_KEPT => alignment.length - first,
            MANY_KEPT => MANY_KEPT + reader.index("a run's length", 0, most),
            kept => kept,
        };
        let place = first + kept;
        bytes.extend((first..place.min(alignment.length)).map_while(|place| alignment.byte_for(place)));
        if bytes.len() - start != place {
            return reader.refuse("a run keeps bytes that the base does not have");
        }
        let guess = match usize::from(run & 15) {
            BY_TICKS => Guess::Ticks(reader.any_whole(0)),
            BY_EARLIER => match reader.index("a guess's distance", 0, 2 * place + 2) {
                operand if operand % 2 == 0 => Guess::Step { distance: operand / 2 },
                operand => Guess::Ratio { distance: operand / 2 },
            },
            fresh => {
                let more = if fresh == MANY_FRESH { reader.index("a run's length", 0, most) } else { 0 };
                bytes.extend_from_slice(reader.take((fresh + more) as u64));
                continue;
            }
        };
        let earlier = |distance| alignment.numbers_at(place - distance, &bytes[start..]).unwrap_or_default();
        let number = guess.corrected(first_number(alignment.from(place)).unwrap_or(0.0), earlier, reader.any_whole(0));
        bytes.extend_from_slice(&number.to_le_bytes());
    }
}
