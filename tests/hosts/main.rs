//! The run that C, C#, Node and Chromium also play. `WRITE_HASHES=1` rewrites what they all have to print.

use std::fmt::Write;

use playgraph::{Graph, GraphDef, StateForm};

#[test]
fn the_recorded_run_gives_the_committed_hashes() -> playgraph::Result<()> {
    let (def, mut crowd) = (GraphDef::load("tests/hosts/graph.ron")?, Graph::new());
    let (mut printed, mut events) = (String::new(), 0);
    for line in include_str!("run.txt").lines().filter(|line| !line.starts_with('#')) {
        let (words, all) = (Vec::from_iter(line.split(' ')), crowd.characters_mut());
        let number = |place: usize| words[place].parse::<f32>().unwrap();
        let whole = |place: usize| number(place) as usize;
        match words[0] {
            "spawn" => _ = crowd.spawn(&def),
            "float" => all[whole(1)].set(words[2], number(3))?,
            "int" => all[whole(1)].set(words[2], number(3) as i32)?,
            "bool" => all[whole(1)].set(words[2], whole(3) == 1)?,
            "vec3" => all[whole(1)].set(words[2], [3, 4, 5].map(number))?,
            "fire" => all[whole(1)].fire(words[2])?,
            "play" => _ = all[whole(1)].play(words[2], words[3])?,
            "fade" => all[whole(1)].fade_to(words[2], words[3], number(4))?,
            "copy" => {
                let mut state = Vec::new();
                all[whole(1)].save_state(StateForm::Full, &mut state)?;
                assert!(all[whole(2)].load_state(&state)?.is_exact());
            }
            "step" => {
                for _ in 0..whole(2) {
                    crowd.step(number(1))?;
                    events += crowd.characters().iter().map(|one| one.events().len()).sum::<usize>();
                }
            }
            "hash" => all.iter().for_each(|one| {
                writeln!(printed, "{:016x} {:016x} {events}", one.checksum(), one.pose_hash()).unwrap();
            }),
            other => panic!("`{other}` is no call"),
        }
    }
    if std::env::var_os("WRITE_HASHES").is_some() {
        std::fs::write("tests/hosts/hashes.txt", &printed).unwrap();
    }
    assert_eq!(printed, std::fs::read_to_string("tests/hosts/hashes.txt").unwrap());
    Ok(())
}
