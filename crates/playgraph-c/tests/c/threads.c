// Crowds on the library's threads and on the host's.

#include <pthread.h>

#include "check.h"

enum { COUNT = 900, THREADS = 3 };

typedef struct Work {
    void (*work)(void *);
    void *task;
} Work;

static void *start(void *given) {
    Work *work = given;
    work->work(work->task);
    return NULL;
}

static void spread(void *passes, void (*work)(void *), void *task) {
    pthread_t threads[THREADS];
    Work given = {work, task};
    ++*(int *)passes;
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, start, &given);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

// Each character's palette, after a few steps. A joint is listed often, so that writing those is worth threads.
static PgMatrix *played(const PgThreads *threads) {
    PgCrowd own;
    PgCharacter character;
    PgSkin skin;
    PgMatrix binds[MOST_JOINTS], *palettes = malloc(COUNT * sizeof binds);
    uint32_t joints[MOST_JOINTS];
    for (uint32_t i = 0; i < MOST_JOINTS; i++) {
        joints[i] = i % 16;
        binds[i] = (PgMatrix){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    }
    OK(pg_skin_create(graph, joints, binds, MOST_JOINTS, &skin));
    OK(pg_crowd_create(threads, &own));
    for (int i = 0; i < COUNT; i++) {
        OK(pg_character_create(own, graph, &character));
        OK(pg_set_float(character, "speed", (float)i / 300));
    }
    for (int frame = 0; frame < 2; frame++) OK(pg_crowd_step(own, 0.1));
    OK(pg_crowd_palettes(own, skin, palettes, COUNT * MOST_JOINTS));
    OK(pg_crowd_destroy(own));
    OK(pg_skin_destroy(skin));
    return palettes;
}

static void any_threads_give_the_same_bits(void) {
    int passes = 0;
    PgMatrix *alone = played(&(PgThreads){.count = 1}), *ours = played(NULL), *three = played(&(PgThreads){.count = 3});
    PgMatrix *hosts = played(&(PgThreads){.user = &passes, .spread = spread});
    size_t bytes = COUNT * MOST_JOINTS * sizeof *alone;
    CHECK(passes == 3 && memcmp(alone, ours, bytes) == 0 && memcmp(alone, hosts, bytes) == 0);
    CHECK(memcmp(alone, three, bytes) == 0);
    free(alone), free(ours), free(three), free(hosts);
    PgCrowd refused;
    REFUSED(pg_crowd_create(&(PgThreads){.spread = spread, .count = 2}, &refused), INVALID, "not both");
}

const Test thread_tests[] = {any_threads_give_the_same_bits, NULL};
