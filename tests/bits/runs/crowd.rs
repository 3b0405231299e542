//! Playing a graph on a small crowd, and the runs of the whole hero.

use std::cell::RefCell;
use std::collections::BTreeSet;

use playgraph::{Character, Graph, GraphDef, PoseRate, Result, Scheduler};

use super::files::{loader, wave};
use super::{Run, Sums};

/// A full batch of lanes, and one left over.
const CHARACTERS: usize = 9;
const STEP_SECONDS: [f64; 5] = [1.0 / 60.0, 1.0 / 30.0, 0.007, 0.071, 1.0 / 45.0];

/// `drive` gives a character its inputs before each step. Each is at another tick of the same script.
pub fn play(
    name: &str,
    def: &GraphDef,
    steps: usize,
    drive: impl Fn(&mut Character, usize) -> Result<()>,
) -> Result<Sums> {
    Sums::at_every_level(name, |level, sums| {
        let mut scheduler = Scheduler::new().with_simd(level);
        let graph = scheduler.add(Graph::new());
        (0..CHARACTERS).for_each(|_| _ = scheduler[graph].spawn(def));
        for step in 0..steps {
            for (index, character) in scheduler[graph].characters_mut().iter_mut().enumerate() {
                drive(character, step + 31 * index)?;
            }
            scheduler.update(STEP_SECONDS[step % STEP_SECONDS.len()])?;
            scheduler[graph].characters().iter().for_each(|character| sums.character(character));
            sums.checksum(scheduler[graph].checksum());
        }
        Ok(())
    })
}

pub fn runs() -> Vec<Run> {
    vec![
        Run::new("hero_state_machine", |with| {
            let visited = RefCell::new(BTreeSet::new());
            let sums = hero("hero_state_machine", 200, |hero, tick| {
                visited.borrow_mut().extend(hero.states().map(|(_, state)| state.to_owned()));
                if with { act(hero, tick) } else { Ok(()) }
            })?;
            let all = ["calm", "cross", "dead", "fall", "flinch", "jab", "jump", "kick", "land", "move", "roll"];
            assert!(!with || visited.borrow().iter().eq(all), "the hero was only in {visited:?}");
            Ok(sums)
        }),
        Run::new("hero_slots", |with| {
            hero("hero_slots", 40, |hero, tick| match tick % 29 {
                3 if with => hero.play("gesture", "wave").map(drop),
                7 if with => hero.play("gesture", "talk").map(drop),
                20 => hero.stop("gesture"),
                _ => Ok(()),
            })
        }),
        Run::new("hero_interpolated", |with| {
            hero("hero_interpolated", 40, |hero, _| {
                hero.set_interpolation(with);
                hero.set_pose_rate(PoseRate::Every(3))
            })
        }),
        Run::new("hero_rolled_back", |with| {
            hero("hero_rolled_back", 40, |hero, tick| {
                let snapshot = hero.snapshot();
                act(hero, tick)?;
                hero.advance(0.3)?;
                if with && tick % 4 != 0 {
                    hero.restore(&snapshot);
                }
                Ok(())
            })
        }),
    ]
}

/// The hero on the move, with whatever `more` has it do.
fn hero(name: &str, steps: usize, more: impl Fn(&mut Character, usize) -> Result<()>) -> Result<Sums> {
    play(name, &loader().load("hero.ron")?, steps, |hero, tick| {
        // Inputs that hold still let steps skip work.
        if tick % 20 == 0 {
            hero.set("speed", 1.2 + 2.3 * wave(tick, 170))?;
            hero.set("strafe", wave(tick, 110))?;
        }
        more(hero, tick)
    })
}

fn act(hero: &mut Character, tick: usize) -> Result<()> {
    match tick % 260 {
        5 => hero.fire("jump"),
        15 | 35 => hero.set("grounded", tick % 260 == 35),
        55 => hero.fire("roll"),
        105 | 113 | 125 => hero.fire("attack"),
        170 => hero.set("aiming", true).and(hero.set("aim_pitch", 50.0 * wave(tick, 7))),
        180 => hero.fire("hit"),
        190 | 210 => hero.set("crouching", tick % 260 == 190),
        220 | 240 => hero.set("dead", tick % 260 == 220),
        _ => Ok(()),
    }
}
