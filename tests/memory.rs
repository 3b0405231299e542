//! What a character holds, and when it allocates. This is its own binary, as it replaces the allocator.
//!
//! Every test works on its own thread alone, and counts only that thread's allocations.

#[path = "common/counting.rs"]
mod counting;

use counting::own_usage;
use playgraph::*;

const DT: f64 = 1.0 / 60.0;

/// A ring of named states, which a trigger goes round with a fade.
fn ring(states: usize) -> GraphDef {
    let clips = GraphDef::load("graphs/hero.ron").unwrap().clips().clone();
    let add = |machine: StateMachineDef, index: usize| {
        let node = NodeDef::looping(["walk", "run", "punch"][index % 3]).named(format!("clip{index}"));
        let onward = Transition::new(format!("s{index}"), format!("s{}", (index + 1) % states)).when("next");
        machine.state(format!("s{index}"), node).transition(onward)
    };
    let machine = (0..states).fold(StateMachineDef::new("ring"), add);
    GraphDef::builder(clips.rig()).clips(&clips).param("next", ParamDef::Trigger).build(machine).unwrap()
}

#[test]
fn a_character_with_5000_states_and_its_snapshot_are_about_as_large_as_with_5() {
    let [few, many] = [5, 5000].map(|states| {
        let def = ring(states);
        // The first character also grows this thread's scratch memory.
        Character::new(&def).step(DT).unwrap();
        let play = |_| {
            let mut character = Character::new(&def);
            for _ in 0..4 {
                character.fire("next").and_then(|()| character.step(0.15)).unwrap();
            }
            assert!(character.in_state("ring", "s4").unwrap());
            character
        };
        let (crowd, characters) = own_usage(|| (0..100).map(play).collect::<Vec<_>>());
        let (_saved, snapshots) = own_usage(|| crowd.iter().map(Character::snapshot).collect::<Vec<_>>());
        [characters.growth, snapshots.growth]
    });
    for (few, many) in few.into_iter().zip(many) {
        assert!(few > 0 && many * 10 <= few * 12, "{many} bytes against {few}");
    }
}

#[test]
fn expressions_with_in_state_that_are_set_or_added_live_do_not_leak() {
    type Edit = fn(&mut Character, &str) -> Result<()>;
    let edits: [(&str, Edit); 6] = [
        ("speed", |hero, holds| hero.set_speed("reaction", &*format!("if({holds}, 1, 2)"))),
        ("weight", |hero, holds| hero.set_weight("reaction", &*format!("if({holds}, 1, 0.5)"))),
        ("refusal", |hero, holds| {
            assert!(hero.set_speed("reaction", &*format!("if({holds}, 1, missing)")).is_err());
            Ok(())
        }),
        ("node", |hero, holds| {
            let added = hero.add(NodeDef::looping("idle").mirrored(holds, 0.1))?;
            hero.remove(added)
        }),
        ("transition", |hero, holds| {
            hero.add_transition("reaction", Transition::new("calm", "flinch").when(format!("dead && {holds}")))?;
            hero.step(DT).and_then(|()| hero.remove_transitions("reaction", "calm", "flinch"))
        }),
        ("state", |hero, holds| {
            hero.add_state("reaction", "extra", NodeDef::looping("idle").speed(&*format!("if({holds}, 1, 2)")))?;
            hero.step(DT).and_then(|()| hero.remove_state("reaction", "extra"))
        }),
    ];
    let def = GraphDef::load("graphs/hero.ron").unwrap();
    for (name, edit) in edits {
        let mut hero = Character::new(&def);
        let mut edit_often = |times| {
            for index in 0..times {
                let holds = format!("in_state(body, {})", ["move", "jump", "roll", "dead"][index % 4]);
                edit(&mut hero, &holds).and_then(|()| hero.step(DT)).unwrap();
            }
        };
        edit_often(200);
        assert_eq!(own_usage(|| edit_often(1000)).1.growth, 0, "{name}");
    }
}

#[test]
fn in_state_does_not_leak_for_machines_that_come_and_go_under_new_names() {
    let mut hero = Character::new(&GraphDef::load("graphs/hero.ron").unwrap());
    let mut add_and_remove = |numbers: std::ops::Range<usize>| {
        for name in numbers.map(|number| format!("mood{number:05}")) {
            let still = NodeDef::looping("idle").speed(&*format!("if(in_state({name}, still), 1, 2)"));
            let added = hero.add(StateMachineDef::new(name).state("still", still)).unwrap();
            hero.step(DT).and_then(|()| hero.remove(added)).unwrap();
        }
    };
    add_and_remove(0..200);
    assert_eq!(own_usage(|| add_and_remove(200..1200)).1.growth, 0);
}

const HERO_WITH_IK: &str = r#"Graph(include: ["hero.ron"], params: { "at": Vec3(0.1, 1.3, 0.3) }, root: TwoBoneIk(
    root: "upper_arm.L", mid: "forearm.L", tip: "hand.L", target: "at",
    input: Slots(name: "gesture", mask: "upper", input: Layers([
        (input: Mirror(by: "crouching", fade: 0.2, input: Use("body"))),
        (input: Use("aim"), weight: "aim_weight", mask: "upper", space: Model),
        (input: Use("flinch"), mode: Add),
    ])),
))"#;

/// Has every hero do the same at the same time, which is the most that the pools can be asked for. Inputs change on
/// every frame. Returns the number of events.
fn act_in_unison(crowd: &mut [Character], frames: usize) -> usize {
    let (mut dice, mut events) = (fastrand::Rng::with_seed(11), 0);
    for frame in 0..frames {
        let (act, wave) = (dice.usize(..12), (frame as f32 * 0.05).sin());
        for hero in &mut *crowd {
            hero.set("speed", 2.0 + 2.0 * wave).and_then(|()| hero.set("aim_pitch", 50.0 * wave)).unwrap();
            hero.set("at", [0.2 * wave, 1.3, 0.3]).unwrap();
            match act {
                0..4 => hero.fire(["roll", "attack", "hit", "jump"][act]),
                4 => hero.play("gesture", "wave").map(drop),
                5 => hero
                    .play_with("gesture", "punch", PlayOptions::new().fade_in(Fade::new(0.2, Ease::Inertial)))
                    .map(drop),
                6 => hero.set("crouching", wave > 0.0),
                7 => hero.set("aiming", wave < 0.5),
                8 => hero.fade_to("body", "move", 0.4),
                _ => Ok(()),
            }
            .unwrap();
            hero.step(DT).unwrap();
            events += hero.events().len();
        }
    }
    events
}

fn hero_with_ik() -> GraphDef {
    Loader::new().load_str(HERO_WITH_IK, "graphs/ik.ron").unwrap()
}

#[test]
fn a_crowd_in_unison_allocates_nothing_once_the_pools_have_grown() {
    let def = hero_with_ik();
    let mut crowd: Vec<_> = (0..60).map(|_| Character::new(&def)).collect();
    // The second round begins from where the first ended, as the counted one does.
    let growing = own_usage(|| [0; 2].map(|_| act_in_unison(&mut crowd, 300))).1;
    assert!(growing.allocations > 0, "spawning alone has stocked the pools, so this crowd does not test their growth");
    let (events, grown) = own_usage(|| act_in_unison(&mut crowd, 300));
    assert!(events > 5000, "{events}");
    assert_eq!(grown.allocations, 0);
}

#[test]
fn a_crowd_in_unison_allocates_nothing_from_its_first_frame_after_a_reserve() {
    // A hero of another definition grows this thread's scratch memory, and leaves the counted one's pools alone.
    act_in_unison(&mut [Character::new(&hero_with_ik())], 300);
    for reserves_first in [true, false] {
        let def = hero_with_ik();
        def.reserve(if reserves_first { 60 } else { 0 });
        let mut crowd: Vec<_> = (0..60).map(|_| Character::new(&def)).collect();
        def.reserve(if reserves_first { 0 } else { 60 });
        let (events, usage) = own_usage(|| act_in_unison(&mut crowd, 300));
        assert!(events > 5000, "{events}");
        assert_eq!(usage.allocations, 0, "reserving before spawning: {reserves_first}");
    }
}

#[test]
fn saving_loading_deltas_and_hidden_jumps_allocate_nothing_into_reused_memory() {
    for form in [StateForm::Full, StateForm::Logic] {
        let def = hero_with_ik();
        let (mut server, mut client) = ([Character::new(&def)], Character::new(&def));
        let [mut base, mut state, mut delta, mut received] = [0; 4].map(|_| Vec::with_capacity(1 << 16));
        server[0].save_state(form, &mut base).unwrap();
        let mut send_often = || {
            let mut allocations = 0;
            for frames in 1..60 {
                act_in_unison(&mut server, frames);
                let send = || {
                    server[0].save_state(form, &mut state)?;
                    write_delta(&base, &state, &mut delta).and_then(|()| apply_delta(&base, &delta, &mut received))?;
                    client.hide_jump(0.2, |client| client.load_state(&received))
                };
                let (report, usage) = own_usage(send);
                assert!(report.unwrap().is_exact() && client.checksum() == server[0].checksum());
                allocations += usage.allocations;
                client.step(DT).unwrap();
                std::mem::swap(&mut base, &mut state);
            }
            allocations
        };
        assert_eq!([0; 3].map(|_| send_often())[2], 0, "{form:?}");
    }
}

#[test]
fn a_bundles_clip_is_unloaded_with_its_last_clone() {
    let bytes = Loader::new().bundle("graphs/hero.ron", &BundleSettings::new()).unwrap().bytes;
    let bundle = Loader::new().open_bundle_bytes(bytes).unwrap();
    let (clip, loading) = own_usage(|| bundle.clip("wave").unwrap());
    let (again, sharing) = own_usage(|| bundle.clip("wave").unwrap());
    let size = clip.bytes() as isize;
    let ((), unloading) = own_usage(|| drop((clip, again)));
    // The loader keeps the clip's empty shell, by which it knows that the clip has gone.
    assert!(loading.growth >= size && sharing.growth == 0 && loading.growth + unloading.growth < 1200, "{size}");
}
