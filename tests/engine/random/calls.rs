//! Random calls that change a character's logic.

use fastrand::Rng;
use playgraph::*;

use super::graphs::{CLIPS, Maker, STATES, TOP, fade};
use super::jobs::Tally;
use super::{Game, pick};

macro_rules! calls {
    ($($call:ident),*) => {
        /// A method of [`Character`], or a few that go together.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Call {
            $($call),*
        }

        impl Call {
            pub const ALL: &[Self] = &[$(Self::$call),*];
        }
    };
}

calls!(
    SetFloat,
    SetUndamped,
    SetInt,
    SetFlag,
    SetPoint,
    Fire,
    FireBuffered,
    SetSeed,
    Play,
    Stop,
    FadeTo,
    SetPaused,
    Seek,
    Restart,
    SetSpeed,
    SetWeight,
    SetExpression,
    ChangeJobState,
    Connect,
    Move,
    Disconnect,
    Remove,
    SetRoot,
    AddLayer,
    AddGraph,
    AddParam,
    AddState,
    RemoveState,
    AddTransition,
    RemoveTransitions,
    Reload,
    SaveAndLoad,
    HideJump,
    ChangePlay,
    HoldChannel,
    SwapMoveset,
    Simulate
);

/// Edits stop adding to a tree of this many nodes, which bounds the time that a test takes.
const MOST_NODES: usize = 60;

impl Call {
    /// Whether a recording that holds it can still be saved, unless it adds a user's job.
    pub fn can_be_saved(self) -> bool {
        ![Self::AddGraph, Self::Reload, Self::SwapMoveset].contains(&self)
    }

    /// Makes it with random arguments. None if the character has no node to make it on, or refuses it.
    pub fn make(self, game: &Game, character: &mut Character, dice: &mut Rng) -> Option<()> {
        match self {
            Self::SetFloat => character.set(pick(dice, &["v", "w"]), pick(dice, &[0.0, 0.317, 1.0, 1.613])).ok(),
            Self::SetUndamped if dice.bool() => character.set_undamped_vec3("ground", glam::Vec3::Y * 0.1).ok(),
            Self::SetUndamped => character.set_undamped("w", dice.f32()).ok(),
            Self::SetInt => character.set("n", dice.i32(0..3)).ok(),
            Self::SetFlag => character.set(pick(dice, &["p", "q"]), dice.bool()).ok(),
            Self::SetPoint => character.set("ground", [0.0, dice.f32() * 0.3 - 0.1, 0.0]).ok(),
            Self::Fire => character.fire("go").ok(),
            Self::FireBuffered => character.fire("soon").ok(),
            Self::SetSeed => {
                character.set_seed(dice.u64(..));
                Some(())
            }
            Self::AddParam => character.add_param(&format!("extra{}", dice.u8(..)), ParamDef::Damped(1.0, 0.1)).ok(),
            Self::Reload => {
                character.reload(&game.defs[dice.usize(..3)]);
                Some(())
            }
            Self::SwapMoveset => character.swap_moveset(game.def_of(character), dice.f64() * 0.3).ok(),
            Self::HoldChannel => {
                let channel = character.rig().channel(pick(dice, &["grip", "smile.L"])).unwrap();
                if dice.bool() {
                    character.set_channel(channel, dice.f32())
                } else {
                    character.release_channel(channel)
                }
                .ok()
            }
            Self::SaveAndLoad => {
                let bytes = game.save(character, pick(dice, &[StateForm::Full, StateForm::Logic]))?;
                assert!(character.load_state(&bytes).unwrap().is_exact());
                Some(())
            }
            Self::HideJump => {
                let (seconds, call) = (dice.f64() * 0.4, pick(dice, &[Self::Seek, Self::Restart, Self::SaveAndLoad]));
                character.hide_jump(seconds, |character| Ok(call.make(game, character, dice))).unwrap()
            }
            _ => self.make_on_a_node(game, character, dice),
        }
    }

    fn make_on_a_node(self, game: &Game, character: &mut Character, dice: &mut Rng) -> Option<()> {
        use NodeKind::*;
        let report = character.report();
        let mut nodes: Vec<_> = report.nodes().collect();
        let has_room = nodes.len() < MOST_NODES;
        dice.shuffle(&mut nodes);
        // A call matters most to a running node, but has to work on the others too.
        if dice.u32(..4) > 0 {
            nodes.sort_by_key(|node| !node.is_running);
        }
        let of_kind = |kinds: &[NodeKind]| nodes.iter().find(|node| kinds.contains(&node.kind)).map(|node| node.id);
        let is_top = |node: &NodeReport| node.name.as_deref() == Some(TOP);
        let below_top = || nodes.iter().find(|node| !node.nodes().any(is_top)).map(|node| node.id);
        let input_of = |kinds: &[NodeKind]| {
            let inputs =
                nodes.iter().filter(|node| kinds.contains(&node.kind)).flat_map(|node| node.inputs.iter().rev());
            inputs.filter(|input| !is_top(input)).map(|input| input.id).next()
        };
        // The graph's own subtree stays under the top, or most games would soon have nothing left to play.
        let is_own = |node: &NodeReport| node.name.as_deref().is_some_and(|name| name.split('/').next() == Some("n"));
        let detachable = || {
            let open = nodes.iter().filter(|node| [Mixer, Direct, Layers, Job].contains(&node.kind));
            let mut inputs = open.flat_map(|node| node.inputs.iter().rev());
            inputs.find(|input| !is_top(input) && !is_own(input)).map(|input| input.id)
        };
        let machines = nodes.iter().filter(|node| node.kind == StateMachine).filter_map(|node| node.name.clone());
        let mut maker = Maker { recipe: game.recipe, version: 0, machines: machines.collect(), caches: Vec::new() };
        let (new_name, new_seed, state) = (format!("x{}_", dice.u32(..)), dice.u64(..), pick(dice, &STATES));
        let mut new_node = || has_room.then(|| maker.node(new_seed, &new_name, (new_seed % 2) as u32));

        match self {
            Self::Play => {
                let plain = PlayOptions::new();
                let options =
                    [plain, plain.looping(), plain.hold().speed(-1.93), plain.start_seconds(0.211).weight(0.6)];
                let options = pick(dice, &options);
                let options = if dice.bool() { options.fade_in(fade(dice)).fade_out(fade(dice)) } else { options };
                let play = character.play_with(of_kind(&[Slots])?, pick(dice, &CLIPS), options).ok()?;
                // Its clip may have no such section.
                (dice.u32(..4) == 0).then(|| change_play(character, play, dice));
                Ok(())
            }
            Self::ChangePlay => {
                let mut slots = nodes.iter().filter(|node| node.kind == Slots);
                let play = slots.find_map(|node| Some(character.playing_in(node.id).unwrap()?.id))?;
                change_play(character, play, dice)
            }
            Self::Simulate => {
                let ragdoll =
                    nodes.iter().find(|node| node.name.as_ref().is_some_and(|name| name.ends_with("/ragdoll")))?;
                let (state, turn) = (character.job_state_mut::<RagdollState>(ragdoll.id).ok()?, dice.f32());
                let place = |body: usize| glam::Vec3::new(0.1 * body as f32, 0.2, turn);
                (0..14).try_for_each(|body| state.set_simulated(body, place(body), glam::Quat::from_rotation_x(turn)))
            }
            Self::Stop if dice.bool() => character.stop(of_kind(&[Slots])?),
            Self::Stop => character.stop_with(of_kind(&[Slots])?, fade(dice)),
            Self::FadeTo => character.fade_to(of_kind(&[StateMachine])?, state, fade(dice)),
            Self::SetPaused => match nodes.iter().find(|node| node.is_paused) {
                Some(paused) => character.set_paused(paused.id, false),
                None => character.set_paused(below_top()?, true),
            },
            Self::Seek => character.seek(of_kind(&[Loop, Once, PingPong])?, dice.f64() * 1.5 - 0.2),
            Self::Restart => character.restart(nodes[0].id, if dice.bool() { 0.0 } else { dice.f64() }),
            Self::SetSpeed => character.set_speed(below_top()?, pick(dice, &[-1.07, 0.0, 1.0, 1.0, 2.03])),
            Self::SetWeight => character.set_weight(input_of(&[Mixer, Direct, Layers, Random])?, dice.f32()),
            Self::SetExpression if dice.bool() => character.set_speed(below_top()?, maker.speed(dice)),
            Self::SetExpression => {
                character.set_weight(input_of(&[Mixer, Direct, Layers, Random])?, maker.weight(dice))
            }
            Self::ChangeJobState => {
                let tally = nodes.iter().find(|node| node.job.as_deref() == Some("Tally"))?;
                character.job_state_mut::<Tally>(tally.id).map(|tally| tally.count += 3)
            }
            Self::Connect => {
                let parent = of_kind(&[Rest, Mixer, Direct, Layers, Job])?;
                let added = character.add(new_node()?).ok()?;
                character.connect(parent, added, maker.weight(dice))
            }
            Self::Move => {
                let node = detachable()?;
                character.disconnect(node).and_then(|()| character.connect(TOP, node, 0.5))
            }
            // A node that an earlier call left loose is connected again, and starts afresh.
            Self::Disconnect => {
                let loose = ["n0", "n1", "n2", "n00", "n01", "n10", "n11"];
                if loose.into_iter().any(|name| character.connect(TOP, name, 0.5).is_ok()) {
                    return Some(());
                }
                character.disconnect(detachable()?)
            }
            Self::Remove => character.remove(detachable()?),
            Self::SetRoot if is_top(&report) => {
                let over = character.add(NodeDef::empty_mixer()).unwrap();
                character.set_root(over).and_then(|top| character.connect(over, top, 0.9))
            }
            Self::SetRoot => {
                character.disconnect(TOP).unwrap();
                character.set_root(TOP).and_then(|over| character.remove(over))
            }
            Self::AddLayer => {
                let input = new_node()?;
                character.add_layer(of_kind(&[Layers])?, maker.layer(dice, input)).map(drop)
            }
            Self::AddGraph => {
                let is_small = nodes.len() < MOST_NODES / 4;
                let added = character.add_graph(is_small.then_some(&game.defs[1])?, &new_name).ok()?;
                character.connect(TOP, added, 0.4)
            }
            Self::AddState => character.add_state(of_kind(&[StateMachine])?, state, new_node()?).map(drop),
            Self::RemoveState => character.remove_state(of_kind(&[StateMachine])?, state),
            Self::AddTransition => {
                character.add_transition(of_kind(&[StateMachine])?, maker.transition(dice, &STATES[..3]))
            }
            Self::RemoveTransitions => {
                character.remove_transitions(of_kind(&[StateMachine])?, pick(dice, &["*", "A", "B"]), state)
            }
            _ => unreachable!("{self:?} takes no node"),
        }
        .ok()
    }
}

fn change_play(character: &mut Character, play: PlayId, dice: &mut Rng) -> Result<()> {
    match dice.u32(..6) {
        0 => character.seek_play(play, dice.f64()),
        1 => character.set_play_speed(play, pick(dice, &[-0.93, 0.0, 0.41, 1.0])),
        2 => character.set_play_weight(play, dice.f32()),
        3 => character.jump_play(play, "hit"),
        4 => character.repeat_play(play, "hit"),
        _ => character.release_play(play),
    }
}
