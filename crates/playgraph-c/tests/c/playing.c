// Parameters, slots, events, root motion and state.

#include "check.h"

static void one_call_sets_a_table_of_parameters(void) {
    PgCharacter first = spawn(graph), second = spawn(graph);
    const char *names[] = {"aim_pitch", "gaze", "aiming", "combo", "roll"};
    float values[] = {10, 1, 2, 3, 0, 2, 0, 20, 4, 5, 6, 1, 3, 1}, pitch = 0;
    OK(pg_crowd_set(crowd, names, 5, values, 14));
    OK(pg_crowd_advance(crowd, 0.01));
    PgVec3 gaze;
    PgMachine bodies[2];
    bool aims = false;
    int32_t combo = 0;
    OK(pg_get_float(first, "aim_pitch", &pitch));
    OK(pg_get_vec3(second, "gaze", &gaze));
    OK(pg_get_bool(second, "aiming", &aims));
    OK(pg_get_int(second, "combo", &combo));
    OK(pg_machine(first, "body", &bodies[0]));
    OK(pg_machine(second, "body", &bodies[1]));
    CHECK(pitch == 10 && gaze.y == 5 && aims && combo == 3);
    SAME(bodies[0].state, "move");
    SAME(bodies[1].state, "roll");
    REFUSED(pg_crowd_set(crowd, names, 5, values, 13), INVALID, "13 values for 2 characters with 7");
    REFUSED(pg_crowd_set(crowd, names, 1, (float[]){NAN, 7}, 2), INVALID, "aim_pitch");
    OK(pg_get_float(second, "aim_pitch", &pitch));
    CHECK(pitch == 7);
    REFUSED(pg_crowd_set(crowd, names + 2, 1, (float[]){NAN, 0}, 2), INVALID, "flag");
    REFUSED(pg_crowd_set(crowd, names + 3, 1, (float[]){1, 1.7F}, 2), INVALID, "character 1: parameter `combo` is a whole number");
    REFUSED(pg_crowd_set(crowd, names + 3, 1, (float[]){3e9F, 3}, 2), INVALID, "character 0: parameter `combo`");
    OK(pg_set_undamped(first, "speed", 3));
    OK(pg_get_float(first, "speed", &pitch));
    CHECK(pitch == 3);
}

static void a_play_sends_events_with_its_number_and_their_data(void) {
    PgCharacter idle = spawn(graph), hero = spawn(graph);
    PgPlayOptions options = pg_default_play_options();
    PgEvent events[8];
    PgPlaying playing;
    uint64_t play = 0;
    size_t count = 0;
    PgValue value;
    OK(pg_crowd_step(crowd, 0.1));
    options.speed = 2;
    OK(pg_play(hero, "gesture", "wave", &options, &play));
    OK(pg_crowd_step(crowd, 0.2));
    REFUSED(pg_crowd_events(crowd, NULL, 0, &count), TOO_SMALL, "needs 1");
    CHECK(count == 1);
    OK(pg_crowd_events(crowd, events, 8, &count));
    CHECK(events[0].character.id == hero.id && events[0].play == play && events[0].kind == PG_EVENT_CLIP);
    SAME(events[0].name, "greet");
    NEAR(events[0].seconds, 0.125);
    OK(pg_event_value(hero, events[0].index, "loudness", &value));
    CHECK(value.type == PG_VALUE_NUMBER && value.number == 0.5 && !value.text);
    OK(pg_event_value(hero, events[0].index, "to", &value));
    CHECK(value.type == PG_VALUE_TEXT && strcmp(value.text, "crowd") == 0);
    REFUSED(pg_event_value(hero, 0, "loud", &value), NOT_FOUND, "no value `loud`; known: `loudness`, `to`");
    REFUSED(pg_event_value(idle, 0, "to", &value), NOT_FOUND, "no event 0");

    OK(pg_play_seek(hero, play, 0.5));
    OK(pg_play_set_speed(hero, play, 0.5));
    OK(pg_play_set_weight(hero, play, 0.5));
    OK(pg_crowd_step(crowd, 0.2));
    OK(pg_playing(hero, "gesture", &playing));
    NEAR(playing.seconds, 0.6);
    OK(pg_stop(hero, "gesture", 0));
    OK(pg_crowd_step(crowd, 0.1));
    OK(pg_events(hero, events, 8, &count));
    OK(pg_playing(hero, "gesture", &playing));
    CHECK(count == 1 && events[0].kind == PG_EVENT_INTERRUPTED && !playing.play && !playing.clip);
}

static void a_play_goes_round_a_window_until_it_is_let_go(void) {
    PgCharacter hero = spawn(graph);
    uint64_t play = 0;
    bool is_open = false;
    OK(pg_play(hero, "gesture", "kick", NULL, &play));
    OK(pg_play_jump(hero, play, "hit"));
    OK(pg_play_repeat(hero, play, "hit"));
    OK(pg_crowd_step(crowd, 1));
    OK(pg_in_window(hero, "hit", &is_open));
    CHECK(is_open);
    OK(pg_play_repeat(hero, play, NULL));
    OK(pg_crowd_step(crowd, 0.2));
    OK(pg_in_window(hero, "hit", &is_open));
    CHECK(!is_open);
    REFUSED(pg_in_window(hero, "hitt", &is_open), NOT_FOUND, "no window `hitt`; known: `cancel`, `dodging`, `hit`");
}

static void only_a_roll_has_root_motion(void) {
    spawn(graph);
    PgCharacter hero = spawn(graph);
    PgRootMotion own, all[2];
    OK(pg_fire(hero, "roll"));
    OK(pg_crowd_step(crowd, 0.5));
    OK(pg_root_motion(hero, &own));
    OK(pg_crowd_root_motions(crowd, all, 2));
    CHECK(own.translation.z > 0.5 && all[1].translation.z == own.translation.z && all[0].weight == 0);
}

static void stepping_one_character_repeats_nothing_of_the_others(void) {
    PgCharacter roller = spawn(graph), second = spawn(graph), third = spawn(graph);
    PgEvent events[16];
    PgRootMotion motions[3];
    size_t count = 0;
    OK(pg_fire(roller, "roll"));
    OK(pg_crowd_step(crowd, 0.5));
    OK(pg_step(second, 0.1));
    for (int reading = 0; reading < 2; reading++) {
        OK(pg_crowd_events(crowd, events, 16, &count));
        OK(pg_crowd_root_motions(crowd, motions, 3));
        CHECK(count > 0 && events[0].character.id == roller.id && motions[0].weight > 0);
    }
    OK(pg_fire(second, "roll"));
    OK(pg_fire(third, "roll"));
    OK(pg_step(second, 0.5));
    OK(pg_step(third, 0.5));
    OK(pg_crowd_events(crowd, events, 16, &count));
    OK(pg_crowd_root_motions(crowd, motions, 3));
    CHECK(count > 1 && events[0].character.id == second.id && events[count - 1].character.id == third.id);
    CHECK(motions[0].weight == 0 && motions[1].weight > 0 && motions[2].weight > 0);
    OK(pg_crowd_step(crowd, 0.1));
    OK(pg_crowd_root_motions(crowd, motions, 3));
    CHECK(motions[0].weight > 0);
}

static void a_seed_chooses_a_characters_draws(void) {
    PgGraph seeded = mannequin("root: Speed(by: '1 + seed', input: Loop('run'))");
    PgCharacter first = spawn(seeded), second = spawn(seeded), twin = spawn(seeded);
    uint64_t seed = 0;
    OK(pg_get_seed(second, &seed));
    OK(pg_set_seed(twin, seed));
    OK(pg_crowd_step(crowd, 0.3));
    CHECK(seed == 1 && pose_hash(twin) == pose_hash(second) && pose_hash(twin) != pose_hash(first));
    OK(pg_graph_destroy(seeded));
}

static void state_travels_as_a_delta_with_a_clip_from_a_pack(void) {
    PgCharacter hero = spawn(graph), copy = spawn(graph);
    PgPlayOptions options = pg_default_play_options();
    uint8_t base[4096], later[4096], delta[4096], again[4096];
    size_t lengths[4], losses = 9;
    OK(pg_pack_load((PgLoader){0}, "graphs/action.ron", graph, &options.pack));
    OK(pg_crowd_step(crowd, 0.1));
    REFUSED(pg_save_state(hero, PG_STATE_FULL, base, 4, &lengths[0]), TOO_SMALL, "room for 4");
    OK(pg_save_state(hero, PG_STATE_FULL, base, lengths[0], &lengths[0]));
    OK(pg_play(hero, "gesture", "vault", &options, NULL));
    OK(pg_crowd_step(crowd, 0.3));
    OK(pg_save_state(hero, PG_STATE_FULL, later, sizeof later, &lengths[1]));
    OK(pg_write_delta(base, lengths[0], later, lengths[1], delta, sizeof delta, &lengths[2]));
    OK(pg_apply_delta(base, lengths[0], delta, lengths[2], again, sizeof again, &lengths[3]));
    REFUSED(pg_load_state(copy, again, lengths[3] - 1, NULL, 0, NULL), INVALID, "");
    OK(pg_load_state(copy, again, lengths[3], NULL, 0, &losses));
    const char *loss = NULL;
    OK(pg_state_loss(copy, (uint32_t)losses - 1, &loss));
    CHECK(strstr(loss, "vault"));
    OK(pg_load_state(copy, again, lengths[3], &options.pack, 1, &losses));
    OK(pg_pack_destroy(options.pack));
    OK(pg_crowd_step(crowd, 0.1));
    CHECK(losses == 0 && pose_hash(copy) == pose_hash(hero));
    REFUSED(pg_state_loss(copy, 0, &loss), NOT_FOUND, "no loss 0");
}

const Test playing_tests[] = {
    one_call_sets_a_table_of_parameters, a_play_sends_events_with_its_number_and_their_data,
    a_play_goes_round_a_window_until_it_is_let_go, only_a_roll_has_root_motion,
    state_travels_as_a_delta_with_a_clip_from_a_pack, stepping_one_character_repeats_nothing_of_the_others,
    a_seed_chooses_a_characters_draws, NULL,
};
