// The rule by which structs grow: their sizes never change, and the host leaves their reserved room alone.

#include "check.h"

static void no_struct_changes_its_size(void) {
    if (sizeof(void *) != 8) {
        fputs("skipped: the sizes of structs, which are listed for 64 bits\n", stderr);
        return;
    }
    CHECK(sizeof(PgFiles) == 56);
    CHECK(sizeof(PgLimits) == 144);
    CHECK(sizeof(PgJob) == 72);
    CHECK(sizeof(PgJobKind) == 128);
    CHECK(sizeof(PgLoaderSettings) == 296);
    CHECK(sizeof(PgCounts) == 56);
    CHECK(sizeof(PgJoint) == 88);
    CHECK(sizeof(PgChannel) == 48);
    CHECK(sizeof(PgParam) == 80);
    CHECK(sizeof(PgClip) == 48);
    CHECK(sizeof(PgThreads) == 56);
    CHECK(sizeof(PgPlayOptions) == 120);
    CHECK(sizeof(PgPlaying) == 56);
    CHECK(sizeof(PgMachine) == 56);
    CHECK(sizeof(PgEvent) == 80);
    CHECK(sizeof(PgValue) == 56);
    CHECK(sizeof(PgMesh) == 200);
    CHECK(sizeof(PgDetail) == 64);
    CHECK(sizeof(PgNode) == 88);
    CHECK(sizeof(PgTransition) == 176);
}

static void zeros_are_refused_where_they_are_not_the_defaults(void) {
    PgCharacter hero = spawn(graph);
    PgPolicy policy;
    REFUSED(pg_play(hero, "gesture", "wave", &(PgPlayOptions){.speed = 1}, NULL), INVALID, "`pg_default_play_options()`");
    REFUSED(pg_set_detail(hero, &(PgDetail){0}), INVALID, "`pg_default_detail()`");
    REFUSED(pg_policy_create(graph, &(PgDetail){.distance = 9}, 1, 0, &policy), INVALID, "`pg_default_detail()`");
    REFUSED(pg_add_transition(hero, "body", &(PgTransition){.to = "roll"}), INVALID, "`pg_default_transition()`");
}

static void a_field_of_a_later_release_is_refused(void) {
    PgCharacter hero = spawn(graph);
    PgPlayOptions options = pg_default_play_options();
    PgDetail detail = pg_default_detail();
    PgTransition transition = pg_default_transition();
    PgJobKind job = {.name = "later", .reserved = {1}};
    PgLoader loader;
    PgCrowd other;
    options.reserved[7] = detail.reserved[0] = transition.reserved[0] = 1;
    REFUSED(pg_play(hero, "gesture", "wave", &options, NULL), INVALID, "`reserved` of a `PgPlayOptions`");
    REFUSED(pg_set_detail(hero, &detail), INVALID, "`reserved` of a `PgDetail`");
    REFUSED(pg_add_transition(hero, "body", &transition), INVALID, "`reserved` of a `PgTransition`");
    REFUSED(pg_add_node(hero, &(PgNode){.reserved = {1}}), INVALID, "`reserved` of a `PgNode`");
    REFUSED(pg_crowd_create(&(PgThreads){.reserved = {1}}, &other), INVALID, "`reserved` of a `PgThreads`");
    REFUSED(pg_loader_create(&(PgLoaderSettings){.reserved = {1}}, &loader), INVALID, "`reserved` of a `PgLoaderSettings`");
    REFUSED(pg_loader_create(&(PgLoaderSettings){.files.reserved = {1}}, &loader), INVALID, "`reserved` of a `PgFiles`");
    REFUSED(pg_loader_create(&(PgLoaderSettings){.limits.reserved = {1}}, &loader), INVALID, "`reserved` of a `PgLimits`");
    REFUSED(pg_loader_create(&(PgLoaderSettings){.jobs = &job, .job_count = 1}, &loader), INVALID, "`reserved` of a `PgJobKind`");
}

const Test struct_tests[] = {
    no_struct_changes_its_size, zeros_are_refused_where_they_are_not_the_defaults, a_field_of_a_later_release_is_refused, NULL,
};
