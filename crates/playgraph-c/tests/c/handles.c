// Loading, and what is refused.

#include "check.h"

static void null_stale_and_miscast_handles_are_refused(void) {
    PgCharacter first = spawn(graph), second = spawn(graph), third = spawn(graph), left[2];
    REFUSED(pg_fire((PgCharacter){0}, "jump"), NULL, "character is null");
    REFUSED(pg_fire((PgCharacter){graph.id}, "jump"), HANDLE, "another kind");
    REFUSED(pg_graph_destroy((PgGraph){first.id}), HANDLE, "another kind");
    REFUSED(pg_crowd_step((PgCrowd){0xdeadbeef}, 0.1), HANDLE, "never made");
    OK(pg_character_destroy(first));
    OK(pg_crowd_characters(crowd, left, 2));
    CHECK(left[0].id == third.id && left[1].id == second.id);
    CHECK(spawn(graph).id != first.id);
    REFUSED(pg_fire(first, "jump"), HANDLE, "destroyed");
    REFUSED(pg_character_destroy(first), HANDLE, "destroyed");

    PgCrowd other;
    PgCharacter stranger;
    OK(pg_crowd_create(NULL, &other));
    OK(pg_character_create(other, graph, &stranger));
    REFUSED(pg_set_leader(second, stranger), HANDLE, "another crowd");
    OK(pg_crowd_destroy(other));
    REFUSED(pg_fire(stranger, "jump"), HANDLE, "destroyed");
}

static void bad_arguments_are_refused_by_name(void) {
    PgCharacter hero = spawn(graph);
    PgMatrix matrices[MOST_JOINTS];
    size_t count = 0;
    REFUSED(pg_fire(hero, NULL), NULL, "`name` is null");
    REFUSED(pg_fire(hero, "\xff"), INVALID, "UTF-8");
    REFUSED(pg_fire(hero, "jmup"), NOT_FOUND, "`jump`");
    REFUSED(pg_set_float(hero, "speed", NAN), INVALID, "speed");
    REFUSED(pg_crowd_step(crowd, -1), INVALID, "`seconds` is -1");
    REFUSED(pg_character_create(crowd, graph, NULL), NULL, "`character`");
    REFUSED(pg_fade_to(hero, "body", "roll", 0.1, 9), INVALID, "PgEase");
    REFUSED(pg_joint_matrices(hero, matrices, 3), TOO_SMALL, "room for 3");
    PgCounts counts;
    OK(pg_graph_counts(graph, &counts));
    CHECK(pg_last_room_needed() == counts.joints);
    REFUSED(pg_joint_matrices(hero, matrices, SIZE_MAX), INVALID, "longer");
    REFUSED(pg_joint_matrix(hero, 9999, matrices), NOT_FOUND, "no joint 9999; the last is ");
    REFUSED(pg_joint_matrix(hero, PG_NONE, matrices), NOT_FOUND, "`PG_NONE`");
    REFUSED(pg_seek(hero, "gesture", 1), INVALID, "`pg_restart` takes");
    OK(pg_crowd_count(crowd, &count));
    CHECK(count == 1);
}

static void a_load_names_its_faults_and_its_warnings(void) {
    PgLoaderSettings plain = {0}, confined = {.confine_to = "graphs"}, passing = {.pass_unknown_jobs = true, .no_meshes = true};
    PgGraph loaded;
    PgCounts counts;
    const char *warning = NULL;
    const char *text = "Graph(rig: '../assets/mannequin.glb', root: Job(kind: 'cloth', inputs: [Rest]))";
    REFUSED(pg_graph_load((PgLoader){0}, "missing.ron", &loaded), IO, "missing.ron");
    REFUSED(pg_graph_load_bytes((PgLoader){0}, (const uint8_t *)"glTF", 4, &loaded), INVALID, "not a bundle");
    REFUSED(load_text(plain, text, &loaded), NOT_FOUND, "own.ron:1:");
    REFUSED(load_text(confined, text, &loaded), INVALID, "outside `graphs`");
    REFUSED(load_text(plain, "Graph(rig: 'gone.glb', root: Rest)", &loaded), IO, "there is no such file");
    REFUSED(pg_graph_load((PgLoader){0}, "crates/playgraph-c/tests/c/pack.ron", &loaded), INVALID, "`pg_pack_load`");
    REFUSED(load_text((PgLoaderSettings){.limits.joints = 3}, text, &loaded), LIMIT, "`PgLimits.joints` raises it");
    OK(load_text(passing, text, &loaded));
    OK(pg_graph_counts(loaded, &counts));
    OK(pg_graph_warning(loaded, 0, &warning));
    CHECK(counts.meshes == 0 && counts.warnings == 1 && strstr(warning, "`cloth`"));
    OK(pg_graph_destroy(loaded));
}

static void a_character_outlives_its_graph_and_the_bytes_of_that(void) {
    size_t length = 0;
    uint8_t *bytes = read_file("tests/samples/bundle-v1.playgraph", &length);
    PgGraph loaded;
    OK(pg_graph_load_bytes((PgLoader){0}, bytes, length, &loaded));
    free(bytes);
    PgCharacter hero = spawn(loaded);
    OK(pg_graph_destroy(loaded));
    uint64_t before = pose_hash(hero);
    OK(pg_step(hero, 0.3));
    CHECK(pose_hash(hero) != before);
}

static void a_graph_describes_itself(void) {
    PgJoint head, neck;
    PgParam param;
    PgClip clip;
    PgChannel channel;
    uint32_t index = PG_NONE;
    OK(pg_graph_joint(graph, joint("head"), &head));
    OK(pg_graph_joint(graph, head.parent, &neck));
    SAME(neck.name, "neck");
    CHECK(head.file_node != PG_NONE && head.rest.translation.y > 0 && head.rest.scale.x == 1);
    OK(pg_graph_param(graph, 2, &param));
    CHECK(strcmp(param.name, "grounded") == 0 && param.type == PG_PARAM_BOOL && param.initial[0] == 1);
    OK(pg_graph_param(graph, 0, &param));
    CHECK(strcmp(param.name, "speed") == 0 && param.seconds == 0.1F && !param.is_read_only);
    OK(pg_graph_param(graph, 11, &param));
    CHECK(strcmp(param.name, "aim_weight") == 0 && param.is_read_only);
    OK(pg_graph_clip(graph, 0, &clip));
    CHECK(strcmp(clip.name, "aim") == 0 && clip.seconds > 0);
    OK(pg_graph_channel(graph, 1, &channel));
    OK(pg_graph_find_channel(graph, channel.name, &index));
    CHECK(index == 1 && channel.joint != PG_NONE);
}

static void a_pack_warns_of_what_its_rig_lacks(void) {
    PgGraph stick;
    PgPack pack;
    PgCounts counts;
    PgClip clip;
    const char *warning = NULL;
    OK(load_text((PgLoaderSettings){0}, "Graph(rig: '../crates/playgraph-c/tests/c/stick.bvh', root: Rest)", &stick));
    OK(pg_pack_load((PgLoader){0}, "crates/playgraph-c/tests/c/pack.ron", stick, &pack));
    OK(pg_pack_counts(pack, &counts));
    OK(pg_pack_clip(pack, 0, &clip));
    OK(pg_pack_warning(pack, 0, &warning));
    CHECK(counts.clips > 0 && counts.warnings > 0 && strstr(warning, clip.name) && strstr(warning, "the rig lacks"));
    REFUSED(pg_pack_warning(pack, counts.warnings, &warning), NOT_FOUND, "no warning");

    // Only the pack has this window.
    bool is_open = true;
    OK(pg_in_window(spawn(stick), "stumbling", &is_open));
    CHECK(!is_open);
    OK(pg_pack_destroy(pack));
    OK(pg_graph_destroy(stick));
}

const Test handle_tests[] = {
    null_stale_and_miscast_handles_are_refused, bad_arguments_are_refused_by_name, a_load_names_its_faults_and_its_warnings,
    a_character_outlives_its_graph_and_the_bytes_of_that, a_graph_describes_itself, a_pack_warns_of_what_its_rig_lacks, NULL,
};
