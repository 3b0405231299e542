// What the tests share. They run in the repository's root.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <playgraph.h>

#define CHECK(fact) \
    ((fact) ? (void)0 : (fprintf(stderr, "%s:%d: %s (%s)\n", __FILE__, __LINE__, #fact, pg_last_error()), exit(1)))
#define OK(call) CHECK((call) == PG_STATUS_OK)
#define REFUSED(call, status, words) CHECK((call) == PG_STATUS_##status && strstr(pg_last_error(), words))
#define NEAR(a, b) CHECK(fabs((double)(a) - (double)(b)) < 1e-3)
#define SAME(a, b) CHECK(strcmp(a, b) == 0)

enum { MOST_JOINTS = 64 };

// tests/hosts/graph.ron, and a crowd that is emptied for each test.
extern PgGraph graph;
extern PgCrowd crowd;

PgCharacter spawn(PgGraph from);
uint64_t pose_hash(PgCharacter character);
uint32_t joint(const char *name);
// Loads this text, with ' for ", as a graph file beside hero.ron.
PgStatus load_text(PgLoaderSettings settings, const char *text, PgGraph *loaded);
// Loads a graph on the mannequin's rig, with the mask `upper` and the rest of this text.
PgGraph mannequin(const char *rest);
uint8_t *read_file(const char *path, size_t *length);

// Each list ends in null.
typedef void (*Test)(void);
extern const Test handle_tests[], struct_tests[], playing_tests[], drawing_tests[], editing_tests[], job_tests[], thread_tests[];
