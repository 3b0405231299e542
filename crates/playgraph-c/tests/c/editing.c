// Live edits and reloads.

#include "check.h"

#define NODE(type, clip, called) (&(PgNode){.kind = PG_NODE_##type, .source = clip, .name = called})

static void nodes_that_are_added_pose_as_a_files_do(void) {
    PgGraph empty = mannequin("subgraphs: { 'go': Loop('run') }, root: Loop('idle')");
    PgGraph written = mannequin("root: Layers([(input: Mixer([(0.25, Loop('walk')), (0.75, Speed(by: 2, input: Loop('run')))])),"
                                "(input: Once('wave'), mask: 'upper', weight: 0.5)])");
    PgCharacter edited = spawn(empty), wanted = spawn(written);
    OK(pg_add_node(edited, NODE(LAYERS, NULL, "layers")));
    OK(pg_set_root(edited, "layers", NULL));
    OK(pg_add_layer(edited, NULL, NODE(MIXER, NULL, "legs"), NULL, false));
    OK(pg_add_layer(edited, "layers", NODE(ONCE, "wave", "arm"), "upper", false));
    OK(pg_add_node(edited, NODE(LOOP, "walk", "slow")));
    OK(pg_add_node(edited, NODE(SUBGRAPH, "go", "fast")));
    OK(pg_add_node(edited, NODE(PING_PONG, "kick", "spare")));
    OK(pg_add_param(edited, "haste", PG_PARAM_FLOAT));
    OK(pg_connect(edited, "legs", "slow", 0.25, NULL));
    OK(pg_connect(edited, "legs", "fast", 0, "haste"));
    OK(pg_connect(edited, "legs", "spare", 1, NULL));
    OK(pg_disconnect(edited, "spare"));
    OK(pg_remove_node(edited, "spare"));
    OK(pg_set_float(edited, "haste", 0.75));
    OK(pg_set_speed(edited, "fast", 2, NULL));
    OK(pg_set_weight(edited, "arm", 0.5, NULL));
    REFUSED(pg_add_graph(edited, "nowhere", graph, "x_"), NOT_FOUND, "nowhere");
    REFUSED(pg_fire(edited, "x_jump"), NOT_FOUND, "x_jump");
    OK(pg_crowd_step(crowd, 0.3));
    CHECK(pose_hash(edited) == pose_hash(wanted));

    OK(pg_set_paused(edited, NULL, true));
    OK(pg_crowd_step(crowd, 0.3));
    CHECK(pose_hash(edited) != pose_hash(wanted));
    OK(pg_set_paused(edited, NULL, false));
    OK(pg_restart(edited, "legs", 0.5));
    OK(pg_seek(edited, "arm", 1));
    OK(pg_restart(wanted, NULL, 0.5));
    OK(pg_crowd_step(crowd, 0.1));
    CHECK(pose_hash(edited) == pose_hash(wanted));
    OK(pg_graph_destroy(empty));
    OK(pg_graph_destroy(written));
}

static void a_machine_gains_a_state_and_loses_it(void) {
    PgCharacter hero = spawn(graph);
    PgTransition greet = pg_default_transition();
    PgMachine body;
    greet.from = "move", greet.to = "greet", greet.when = "combo > 1";
    OK(pg_add_state(hero, "body", "greet", NODE(LOOP, "wave", NULL)));
    OK(pg_add_transition(hero, "body", &greet));
    OK(pg_set_int(hero, "combo", 2));
    OK(pg_crowd_step(crowd, 0.1));
    OK(pg_machine(hero, "body", &body));
    SAME(body.state, "greet");
    NEAR(body.fade, 0.5);
    OK(pg_remove_transitions(hero, "body", "move", "greet"));
    OK(pg_fade_to(hero, "body", "move", 0, PG_EASE_LINEAR));
    OK(pg_crowd_step(crowd, 0.5));
    OK(pg_remove_state(hero, "body", "greet"));
    REFUSED(pg_fade_to(hero, "body", "greet", 0, PG_EASE_LINEAR), NOT_FOUND, "greet");
}

static void an_added_transition_has_all_that_a_files_has(void) {
    const char *states = "params: { 'go': Bool(true) }, root: StateMachine(name: 'body', states: { 'a': Loop('idle'), 'b': Loop('run') }";
    char text[400];
    snprintf(text, sizeof text, "%s)", states);
    PgGraph bare = mannequin(text);
    snprintf(text, sizeof text, "%s, transitions: [(from: 'a', to: 'b', at_phase: 0.1, before_passes: 1,"
             "fade: 3, start_phase: 0.25, interrupt: Never)])", states);
    PgGraph written = mannequin(text);
    PgCharacter edited = spawn(bare), wanted = spawn(written);
    PgTransition added = pg_default_transition();
    PgMachine body;
    added.except = (const char *[]){"b"}, added.except_count = 1, added.to = "b", added.at_phase = 0.1, added.before_passes = 1;
    added.fade_by = "if(go, 3, 0)", added.start_phase = "0.25", added.interrupt = PG_INTERRUPT_NEVER;
    OK(pg_add_transition(edited, "body", &added));
    OK(pg_crowd_step(crowd, 1));
    OK(pg_machine(edited, "body", &body));
    CHECK(strcmp(body.state, "b") == 0 && body.fade < 0.34 && pose_hash(edited) == pose_hash(wanted));
    added.from = "a";
    REFUSED(pg_add_transition(edited, "body", &added), INVALID, "`except` needs a null `from`");
    OK(pg_graph_destroy(bare));
    OK(pg_graph_destroy(written));
}

static void null_is_any_state_in_adding_and_in_removing(void) {
    PgCharacter hero = spawn(graph);
    PgTransition any = pg_default_transition();
    any.to = "greet", any.when = "combo > 1";
    OK(pg_add_state(hero, "body", "greet", NODE(LOOP, "wave", NULL)));
    OK(pg_add_transition(hero, "body", &any));
    OK(pg_remove_transitions(hero, "body", NULL, "greet"));
    REFUSED(pg_remove_transitions(hero, "body", NULL, "greet"), NOT_FOUND, "no transition");
}

static void a_graph_is_mixed_in_and_a_crowd_reloaded(void) {
    PgGraph old = mannequin("root: Loop('idle')"), edited = mannequin("params: { 'fresh': Trigger }, root: Loop('idle')");
    PgCharacter mixed = spawn(old), reloaded = spawn(old);
    OK(pg_add_node(mixed, NODE(MIXER, NULL, "both")));
    OK(pg_set_root(mixed, "both", "both"));
    OK(pg_add_graph(mixed, NULL, graph, "x_"));
    OK(pg_fire(mixed, "x_jump"));
    size_t count = 9;
    OK(pg_crowd_reload(crowd, edited, old, &count));
    CHECK(count == 0);
    spawn(graph);
    OK(pg_crowd_reload(crowd, old, edited, &count));
    CHECK(count == 2);
    OK(pg_fire(reloaded, "fresh"));
    OK(pg_graph_destroy(old));
    OK(pg_graph_destroy(edited));
}

static void an_added_graphs_closed_window_is_no_misspelling(void) {
    PgGraph plain = mannequin("root: Mixer([(1, Loop('idle'))])");
    PgGraph added = mannequin("clips: { 'walk': (windows: [(0.5, 0.6, 'parrying')]) }, root: Loop('walk')");
    PgCharacter character = spawn(plain);
    bool is_open = true;
    REFUSED(pg_in_window(character, "parrying", &is_open), NOT_FOUND, "no window");
    OK(pg_add_graph(character, NULL, added, "x_"));
    OK(pg_in_window(character, "parrying", &is_open));
    CHECK(!is_open);
    OK(pg_graph_destroy(plain));
    OK(pg_graph_destroy(added));
}

const Test editing_tests[] = {
    nodes_that_are_added_pose_as_a_files_do, a_machine_gains_a_state_and_loses_it, a_graph_is_mixed_in_and_a_crowd_reloaded,
    an_added_transition_has_all_that_a_files_has, null_is_any_state_in_adding_and_in_removing,
    an_added_graphs_closed_window_is_no_misspelling, NULL,
};
