//! Rollback: a peer predicts another's inputs, and steps again from a snapshot when the real ones arrive late.

use playgraph::{Character, GraphDef, Result};

const DT: f64 = 1.0 / 60.0;
const DELAY: usize = 6;

#[derive(Clone, Copy, Default, PartialEq)]
struct Pad {
    speed: f32,
    attack: bool,
}

fn step(hero: &mut Character, pad: Pad) -> Result<()> {
    hero.set("speed", pad.speed)?;
    if pad.attack {
        hero.fire("attack")?;
    }
    // Only the frame that is drawn needs a pose.
    hero.advance(DT)
}

fn main() -> Result<()> {
    let def = GraphDef::load("graphs/hero.ron")?;
    let pressed: Vec<_> =
        (0..600).map(|frame| Pad { speed: (frame / 100 % 3) as f32, attack: frame % 45 == 20 }).collect();
    let (mut player, mut peer) = (Character::new(&def), Character::new(&def));
    pressed.iter().try_for_each(|&pad| step(&mut player, pad))?;

    // The peer as it was before each of the last frames, and the inputs that it has used.
    let (mut history, mut used, mut rollbacks) = (vec![peer.snapshot(); DELAY + 1], Vec::<Pad>::new(), 0);
    for now in 0..pressed.len() + DELAY {
        let mut from = used.len();
        if now < pressed.len() {
            used.push(Pad { attack: false, ..used.last().copied().unwrap_or_default() });
        }
        if let Some(arrived) = now.checked_sub(DELAY).filter(|&frame| used[frame] != pressed[frame]) {
            used[arrived..].fill(Pad { attack: false, ..pressed[arrived] });
            used[arrived] = pressed[arrived];
            peer.restore(&history[arrived % (DELAY + 1)]);
            (from, rollbacks) = (arrived, rollbacks + 1);
        }
        for (frame, &pad) in used.iter().enumerate().skip(from) {
            peer.snapshot_into(&mut history[frame % (DELAY + 1)]);
            step(&mut peer, pad)?;
        }
        peer.pose()?;
    }
    println!("After {rollbacks} rollbacks, the checksums are {:016x} and {:016x}.", player.checksum(), peer.checksum());
    assert_eq!(player.checksum(), peer.checksum());
    Ok(())
}
