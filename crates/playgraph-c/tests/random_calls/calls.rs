//! One call of any function but those of loaders and jobs.

use std::ffi::CStr;
use std::ptr::null;

use playgraph_c::*;

use crate::dice::Dice;
use crate::host::{Host, Kind};

const PARAMS: &[&CStr] = &[c"speed", c"aim_pitch", c"combo", c"aiming", c"gaze", c"roll", c"attack", c"new"];
const EXPRESSIONS: &[&CStr] = &[c"speed", c"combo > 1", c"speed / aim_pitch", c"new"];
const NODES: &[&CStr] = &[c"a", c"b", c"a", c"b", c"body", c"gesture"];
const MACHINES: &[&CStr] = &[c"body", c"reaction"];
const SLOTS: &[&CStr] = &[c"gesture"];
const STATES: &[&CStr] = &[c"move", c"roll", c"jab", c"new"];
const CLIPS: &[&CStr] = &[c"wave", c"kick", c"roll", c"body"];
const WINDOWS: &[&CStr] = &[c"hit", c"dodging"];
const KINDS: [Kind; 6] = [Kind::Graph, Kind::Pack, Kind::Crowd, Kind::Character, Kind::Skin, Kind::Policy];

/// Makes one of these calls, and gives the function's name with its status.
macro_rules! one_of {
    ($host:ident; $($function:ident($($argument:expr),*),)*) => {{
        let names = [$(stringify!($function)),*];
        let name = $host.dice.pick(&names);
        match name {
            $(stringify!($function) => (name, $function($($argument),*)),)*
            _ => unreachable!(),
        }
    }};
}

pub unsafe fn any(host: &mut Host) -> (&'static str, PgStatus) {
    match host.dice.u32(..20) {
        0 => create_or_destroy(host),
        1..4 => step(host),
        4..9 => control(host),
        9..14 => edit(host),
        _ => read(host),
    }
}

fn detail(host: &mut Host, listed: &[u32]) -> PgDetail {
    let (joints, pose_every, distance) = (host.index(4), host.index(4), host.float());
    PgDetail {
        listed: listed.as_ptr(),
        listed_count: listed.len(),
        joints,
        pose_every,
        distance,
        ..pg_default_detail()
    }
}

unsafe fn create_or_destroy(h: &mut Host) -> (&'static str, PgStatus) {
    let kind = h.dice.pick(&KINDS);
    if h.dice.one_in(4) {
        let id = h.handle(kind);
        return ("destroying", h.destroy(kind, id));
    }
    if kind == Kind::Crowd {
        return ("pg_crowd_create", h.create(kind, 0, |id| pg_crowd_create(null(), id.cast())));
    }
    let (graph, joints, count) = (h.graph(), [h.index(26), h.index(26)], h.dice.usize(..=2));
    let status = match kind {
        Kind::Pack => {
            let path = c"../../tests/samples/bundle-v1.playgraph".as_ptr();
            h.create(kind, 0, |id| pg_pack_load(PgLoader { id: 0 }, path, graph, id.cast()))
        }
        Kind::Skin => {
            let binds = [PgMatrix { rows: [[h.float(); 4]; 3] }; 2];
            h.create(kind, 0, |id| pg_skin_create(graph, joints.as_ptr(), binds.as_ptr(), count, id.cast()))
        }
        Kind::Policy => {
            let (levels, hysteresis) = ([detail(h, &joints), detail(h, &[])], h.float());
            h.create(kind, 0, |id| pg_policy_create(graph, levels.as_ptr(), count, hysteresis, id.cast()))
        }
        _ => {
            let crowd = h.crowd();
            h.create(Kind::Character, crowd.id, |id| pg_character_create(crowd, graph, id.cast()))
        }
    };
    ("creating", status)
}

unsafe fn step(h: &mut Host) -> (&'static str, PgStatus) {
    one_of! { h;
        pg_step(h.character(), h.double()),
        pg_crowd_step(h.crowd(), h.double()),
        pg_crowd_advance(h.crowd(), h.double()),
        pg_crowd_pose(h.crowd()),
    }
}

unsafe fn control(h: &mut Host) -> (&'static str, PgStatus) {
    let (names, numbers) = ([h.name(PARAMS), h.name(PARAMS)], [(); 8].map(|()| h.float()));
    let (state, play, joints) = (h.state(), u64::from(h.index(3)), [h.index(26)]);
    let options = |h: &mut Host| PgPlayOptions {
        speed: h.double(),
        start_seconds: h.double(),
        fade_in: h.double(),
        ease: h.index(3),
        pack: PgPack { id: h.optional_handle(Kind::Pack) },
        looping: h.dice.bool(),
        hold: h.dice.bool(),
        ..pg_default_play_options()
    };
    one_of! { h;
        pg_set_float(h.character(), names[0], numbers[0]),
        pg_set_undamped(h.character(), names[0], numbers[0]),
        pg_set_int(h.character(), names[0], numbers[0] as i32),
        pg_set_bool(h.character(), names[0], h.dice.bool()),
        pg_set_vec3(h.character(), names[0], numbers.as_ptr().cast()),
        pg_fire(h.character(), names[0]),
        pg_crowd_set(h.crowd(), names.as_ptr(), h.dice.usize(..=2), numbers.as_ptr(), h.dice.pick(&[0, 2, 3, 4, 8])),
        pg_play(h.character(), h.name(SLOTS), h.name(CLIPS), &options(h), h.out()),
        pg_stop(h.character(), h.name(SLOTS), h.double()),
        pg_play_set_speed(h.character(), play, h.double()),
        pg_play_set_weight(h.character(), play, h.float()),
        pg_play_seek(h.character(), play, h.double()),
        pg_play_jump(h.character(), play, h.name(WINDOWS)),
        pg_play_repeat(h.character(), play, h.optional_name(WINDOWS)),
        pg_fade_to(h.character(), h.name(MACHINES), h.name(STATES), h.double(), h.index(3)),
        pg_set_channel(h.character(), h.index(3), h.float()),
        pg_release_channel(h.character(), h.index(3)),
        pg_set_detail(h.character(), &detail(h, &joints)),
        pg_set_interpolation(h.character(), h.dice.bool()),
        pg_set_importance(h.character(), h.float()),
        pg_set_leader(h.character(), PgCharacter { id: h.optional_handle(Kind::Character) }),
        pg_crowd_apply_policy(h.crowd(), PgPolicy { id: h.handle(Kind::Policy) }, numbers.as_ptr(), h.dice.usize(1..4)),
        // A budget that could be missed would make a case depend on the clock.
        pg_crowd_set_budget(h.crowd(), h.dice.pick(&[0.0, -1.0, 1e6, 1e18, 1e300, f64::NAN])),
        pg_load_state(h.character(), state.as_ptr(), state.len(), null(), 0, h.out()),
        pg_crowd_reload(h.crowd(), h.graph(), h.graph(), h.out()),
        pg_set_seed(h.character(), play),
    }
}

unsafe fn edit(h: &mut Host) -> (&'static str, PgStatus) {
    let node = PgNode { kind: h.index(6), source: h.name(CLIPS), name: h.name(NODES), reserved: [0; _] };
    let (target, expression) = (h.optional_name(NODES), h.optional_name(EXPRESSIONS));
    let transition = PgTransition {
        after_passes: h.double(),
        fade_seconds: h.double(),
        from: h.optional_name(STATES),
        to: h.name(STATES),
        when: expression,
        in_window: h.optional_name(WINDOWS),
        ease: h.index(3),
        sync: h.dice.bool(),
        fade_by: h.optional_name(EXPRESSIONS),
        interrupt: h.index(5),
        restart: h.dice.bool(),
        ..pg_default_transition()
    };
    one_of! { h;
        pg_add_node(h.character(), &node),
        pg_add_graph(h.character(), target, h.graph(), h.name(&[c"x_", c"y_"])),
        pg_connect(h.character(), target, h.name(NODES), h.double(), expression),
        pg_disconnect(h.character(), target),
        pg_remove_node(h.character(), target),
        pg_set_root(h.character(), h.name(NODES), target),
        pg_add_layer(h.character(), target, &node, h.optional_name(&[c"upper"]), h.dice.bool()),
        pg_set_weight(h.character(), target, h.double(), expression),
        pg_set_speed(h.character(), target, h.double(), expression),
        pg_set_paused(h.character(), target, h.dice.bool()),
        pg_seek(h.character(), target, h.double()),
        pg_restart(h.character(), target, h.double()),
        pg_add_param(h.character(), h.name(PARAMS), h.index(5)),
        pg_add_state(h.character(), h.name(MACHINES), h.name(STATES), &node),
        pg_remove_state(h.character(), h.name(MACHINES), h.name(STATES)),
        pg_add_transition(h.character(), h.name(MACHINES), &transition),
        pg_remove_transitions(h.character(), h.name(MACHINES), h.optional_name(STATES), h.name(STATES)),
    }
}

unsafe fn read(h: &mut Host) -> (&'static str, PgStatus) {
    let (room, base, state) = (h.room(), h.state(), h.state());
    one_of! { h;
        pg_graph_counts(h.graph(), h.out()),
        pg_graph_joint(h.graph(), h.index(26), h.out()),
        pg_graph_find_joint(h.graph(), h.name(&[c"head"]), h.out()),
        pg_graph_channel(h.graph(), h.index(3), h.out()),
        pg_graph_find_channel(h.graph(), h.name(&[c"body.smile"]), h.out()),
        pg_graph_param(h.graph(), h.index(14), h.out()),
        pg_graph_clip(h.graph(), h.index(21), h.out()),
        pg_graph_warning(h.graph(), h.index(1), h.out()),
        pg_graph_mesh(h.graph(), h.index(3), h.out()),
        pg_crowd_count(h.crowd(), h.out()),
        pg_crowd_characters(h.crowd(), h.array(room), room),
        pg_get_float(h.character(), h.name(PARAMS), h.out()),
        pg_get_int(h.character(), h.name(PARAMS), h.out()),
        pg_get_bool(h.character(), h.name(PARAMS), h.out()),
        pg_get_vec3(h.character(), h.name(PARAMS), h.out()),
        pg_playing(h.character(), h.name(SLOTS), h.out()),
        pg_machine(h.character(), h.name(MACHINES), h.out()),
        pg_in_window(h.character(), h.name(WINDOWS), h.out()),
        pg_events(h.character(), h.array(room), room, h.out()),
        pg_crowd_events(h.crowd(), h.array(room), room, h.out()),
        pg_event_value(h.character(), h.index(2), h.name(&[c"to", c"loudness"]), h.out()),
        pg_get_seed(h.character(), h.out()),
        pg_was_posed(h.character(), h.out()),
        pg_state_loss(h.character(), h.index(2), h.out()),
        pg_pack_counts(PgPack { id: h.handle(Kind::Pack) }, h.out()),
        pg_pack_clip(PgPack { id: h.handle(Kind::Pack) }, h.index(3), h.out()),
        pg_pack_warning(PgPack { id: h.handle(Kind::Pack) }, h.index(1), h.out()),
        pg_root_motion(h.character(), h.out()),
        pg_crowd_root_motions(h.crowd(), h.array(room), room),
        pg_joint_matrix(h.character(), h.index(26), h.out()),
        pg_joint_matrices(h.character(), h.array(room), room),
        pg_crowd_joint_matrix(h.crowd(), h.graph(), h.index(26), h.array(room), room),
        pg_local_transforms(h.character(), h.array(room), room),
        pg_channels(h.character(), h.array(room), room),
        pg_crowd_channels(h.crowd(), h.dice.pick(&[0, 1, 3, 8, usize::MAX]), h.array(room), room),
        pg_palette(h.character(), PgSkin { id: h.handle(Kind::Skin) }, h.array(room), room),
        pg_crowd_palettes(h.crowd(), PgSkin { id: h.handle(Kind::Skin) }, h.array(room), room),
        pg_skin_mesh(h.character(), h.graph(), h.index(3), h.array(room), h.array(room), room),
        pg_bounds(h.character(), h.graph(), h.out()),
        pg_save_state(h.character(), h.index(2), h.array(room), room, h.out()),
        pg_write_delta(base.as_ptr(), base.len(), state.as_ptr(), state.len(), h.array(room), room, h.out()),
        pg_apply_delta(base.as_ptr(), base.len(), state.as_ptr(), state.len(), h.array(room), room, h.out()),
        pg_checksum(h.character(), h.out()),
        pg_pose_hash(h.character(), h.out()),
    }
}
