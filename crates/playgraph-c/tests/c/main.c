#include "check.h"

PgGraph graph;
PgCrowd crowd;

PgCharacter spawn(PgGraph from) {
    PgCharacter character;
    OK(pg_character_create(crowd, from, &character));
    return character;
}

uint64_t pose_hash(PgCharacter character) {
    uint64_t hash = 0;
    OK(pg_pose_hash(character, &hash));
    return hash;
}

uint32_t joint(const char *name) {
    uint32_t index = 0;
    OK(pg_graph_find_joint(graph, name, &index));
    return index;
}

uint8_t *read_file(const char *path, size_t *length) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    fseek(file, 0, SEEK_END);
    *length = (size_t)ftell(file);
    rewind(file);
    uint8_t *bytes = malloc(*length);
    CHECK(fread(bytes, 1, *length, file) == *length);
    fclose(file);
    return bytes;
}

static const uint8_t *open_file(void *text, const char *path, size_t *length) {
    if (strcmp(path, "graphs/own.ron") != 0) return read_file(path, length);
    *length = strlen(text);
    uint8_t *bytes = memcpy(malloc(*length), text, *length);
    for (size_t i = 0; i < *length; i++) bytes[i] = bytes[i] == '\'' ? '"' : bytes[i];
    return bytes;
}

static void close_file(void *text, const uint8_t *bytes, size_t length) {
    (void)text, (void)length;
    free((void *)bytes);
}

PgStatus load_text(PgLoaderSettings settings, const char *text, PgGraph *loaded) {
    PgLoader loader;
    settings.files = (PgFiles){.user = (void *)text, .open = open_file, .close = close_file};
    OK(pg_loader_create(&settings, &loader));
    PgStatus status = pg_graph_load(loader, "graphs/own.ron", loaded);
    OK(pg_loader_destroy(loader));
    return status;
}

PgGraph mannequin(const char *rest) {
    char text[512];
    PgGraph loaded;
    snprintf(text, sizeof text, "Graph(rig: '../assets/mannequin.glb', masks: { 'upper': { 'chest': 1 } }, %s)", rest);
    OK(load_text((PgLoaderSettings){0}, text, &loaded));
    return loaded;
}

int main(void) {
    const Test *lists[] = {handle_tests, struct_tests, playing_tests, drawing_tests, editing_tests, job_tests, thread_tests};
    int count = 0;
    CHECK(pg_abi_version() == PG_ABI_VERSION);
    OK(pg_graph_load((PgLoader){0}, "tests/hosts/graph.ron", &graph));
    for (size_t list = 0; list < sizeof lists / sizeof *lists; list++) {
        for (const Test *test = lists[list]; *test; test++, count++) {
            OK(pg_crowd_create(NULL, &crowd));
            (*test)();
            OK(pg_crowd_destroy(crowd));
        }
    }
    OK(pg_graph_destroy(graph));
    printf("%d tests passed\n", count);
    return 0;
}
