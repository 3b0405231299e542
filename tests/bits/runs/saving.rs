//! Runs of saved state: the samples, which x86-64 wrote, and the bytes that this platform writes.

use playgraph::{Character, StateForm, apply_delta, write_delta};

use super::files::loader;
use super::{Run, Sums, crowd};

const SAMPLES: [&[u8]; 3] = [
    include_bytes!("../../samples/state-v1.bin"),
    include_bytes!("../../samples/state-edited-v1.bin"),
    include_bytes!("../../samples/state-logic-v1.bin"),
];

pub fn runs() -> Vec<Run> {
    vec![
        Run::new("state_read", |with| {
            crowd::play("state_read", &loader().load("state-v1.ron")?, 60, |character, tick| match tick % 31 {
                0 if with => character.load_state(SAMPLES[tick / 31 % 3]).map(|report| assert!(report.is_exact())),
                20 if with => character.hide_jump(0.2, |character| character.load_state(SAMPLES[2]).map(drop)),
                _ => Ok(()),
            })
        }),
        Run::new("state_written", |with| {
            let (mut character, mut sums) = (Character::new(&loader().load("state-v1.ron")?), Sums::default());
            let [mut base, mut state, mut delta, mut applied] = [const { Vec::new() }; 4];
            let form = if with { StateForm::Full } else { StateForm::Logic };
            assert!(character.load_state(SAMPLES[1])?.is_exact());
            character.save_state(form, &mut base)?;
            for _ in 0..40 {
                character.step(0.047).and_then(|()| character.save_state(form, &mut state))?;
                write_delta(&base, &state, &mut delta).and_then(|()| apply_delta(&base, &delta, &mut applied))?;
                [&state, &delta, &applied].into_iter().for_each(|bytes| sums.bytes(bytes));
                sums.checksum(character.checksum());
                std::mem::swap(&mut base, &mut state);
            }
            Ok(sums)
        }),
    ]
}
