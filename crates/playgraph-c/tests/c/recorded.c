// Plays tests/hosts/run.txt from the standard input, on the graph that it is given.

#include <inttypes.h>

#include "check.h"

int main(int argc, char **argv) {
    PgLoader loader = {0};
    PgGraph played;
    PgCrowd own;
    PgCharacter all[8];
    size_t count = 0, events = 0;
    char line[256];
    CHECK(argc == 2);
    OK(pg_graph_load(loader, argv[1], &played));
    OK(pg_crowd_create(NULL, &own));
    while (fgets(line, sizeof line, stdin)) {
        char words[6][32] = {{0}};
        float numbers[6];
        sscanf(line, "%31s %31s %31s %31s %31s %31s", words[0], words[1], words[2], words[3], words[4], words[5]);
        for (int i = 0; i < 6; i++) numbers[i] = strtof(words[i], NULL);
        const PgCharacter *one = &all[atoi(words[1])];
        PgVec3 vector = {numbers[3], numbers[4], numbers[5]};
#define IS(call) (strcmp(words[0], call) == 0)
        if (IS("spawn")) OK(pg_character_create(own, played, &all[count++]));
        if (IS("float")) OK(pg_set_float(*one, words[2], numbers[3]));
        if (IS("int")) OK(pg_set_int(*one, words[2], (int32_t)numbers[3]));
        if (IS("bool")) OK(pg_set_bool(*one, words[2], numbers[3] == 1));
        if (IS("vec3")) OK(pg_set_vec3(*one, words[2], &vector));
        if (IS("fire")) OK(pg_fire(*one, words[2]));
        if (IS("play")) OK(pg_play(*one, words[2], words[3], NULL, NULL));
        if (IS("fade")) OK(pg_fade_to(*one, words[2], words[3], numbers[4], PG_EASE_LINEAR));
        if (IS("copy")) {
            uint8_t state[4096];
            size_t length = 0;
            OK(pg_save_state(*one, PG_STATE_FULL, state, sizeof state, &length));
            OK(pg_load_state(all[atoi(words[2])], state, length, NULL, 0, NULL));
        }
        for (int frame = 0; IS("step") && frame < numbers[2]; frame++) {
            PgEvent list[64];
            size_t listed = 0;
            OK(pg_crowd_step(own, numbers[1]));
            OK(pg_crowd_events(own, list, 64, &listed));
            events += listed;
        }
        for (size_t i = 0; IS("hash") && i < count; i++) {
            uint64_t logic = 0, pose = 0;
            OK(pg_checksum(all[i], &logic));
            OK(pg_pose_hash(all[i], &pose));
            printf("%016" PRIx64 " %016" PRIx64 " %zu\n", logic, pose, events);
        }
    }
    OK(pg_crowd_destroy(own));
    OK(pg_graph_destroy(played));
    return 0;
}
