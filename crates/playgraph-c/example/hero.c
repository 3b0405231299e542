// A hero to steer, drawn with raylib: `hero graphs/hero.ron`. With a picture's name too, it runs by itself and saves that.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <playgraph.h>
#include <raylib.h>
#include <rlgl.h>

enum { DEMO_FRAMES = 50, MOST_EVENTS = 64 };

typedef struct Input {
    float right, forward;
    bool runs, rolls, attacks, waves;
} Input;

typedef struct Hero {
    PgGraph graph;
    PgCharacter character;
    Vector3 position;
    float yaw;
    int footsteps;
} Hero;

static void check(PgStatus status) {
    if (status != PG_STATUS_OK) {
        fprintf(stderr, "error: %s\n", pg_last_error());
        exit(EXIT_FAILURE);
    }
}

static Input read_keys(void) {
    return (Input){
        .right = (float)(IsKeyDown(KEY_D) - IsKeyDown(KEY_A)),
        .forward = (float)(IsKeyDown(KEY_W) - IsKeyDown(KEY_S)),
        .runs = IsKeyDown(KEY_LEFT_SHIFT),
        .rolls = IsKeyPressed(KEY_SPACE),
        .attacks = IsKeyPressed(KEY_F),
        .waves = IsKeyPressed(KEY_E),
    };
}

static void steer(Hero *hero, Input input, float dt) {
    bool moves = input.right != 0 || input.forward != 0;
    if (moves) {
        // The camera looks along -Z.
        float turn = remainderf(atan2f(input.right, -input.forward) - hero->yaw, 2 * PI);
        hero->yaw += fminf(fmaxf(turn, -10 * dt), 10 * dt);
    }
    check(pg_set_float(hero->character, "speed", !moves ? 0 : input.runs ? 3.5F : 1.5F));
    if (input.rolls) {
        check(pg_fire(hero->character, "roll"));
    }
    if (input.attacks) {
        check(pg_fire(hero->character, "attack"));
    }
    if (input.waves) {
        check(pg_play(hero->character, "gesture", "wave", NULL, NULL));
    }
}

// The walk is in place, so the game moves the hero at its speed. The roll has root motion, which takes over by its weight.
static void move(Hero *hero, float dt) {
    PgRootMotion motion;
    PgMachine body;
    float speed = 0;
    check(pg_root_motion(hero->character, &motion));
    check(pg_machine(hero->character, "body", &body));
    check(pg_get_float(hero->character, "speed", &speed));
    float ahead = motion.translation.z + (TextIsEqual(body.state, "move") ? speed * dt * (1 - motion.weight) : 0);
    hero->position.x += ahead * sinf(hero->yaw) + motion.translation.x * cosf(hero->yaw);
    hero->position.z += ahead * cosf(hero->yaw) - motion.translation.x * sinf(hero->yaw);
    hero->yaw += motion.yaw;
}

static void hear(Hero *hero) {
    PgEvent events[MOST_EVENTS];
    size_t count = 0;
    check(pg_events(hero->character, events, MOST_EVENTS, &count));
    for (size_t i = 0; i < count; i++) {
        hero->footsteps += events[i].kind == PG_EVENT_CLIP && TextIsEqual(events[i].name, "step");
    }
}

// It is skinned and lit here, so that it needs no shader. A game would give `pg_palette` to its own.
static void draw_mesh(const Hero *hero, uint32_t index) {
    PgMesh mesh;
    check(pg_graph_mesh(hero->graph, index, &mesh));
    PgVec3 *positions = MemAlloc(2 * mesh.vertex_count * (unsigned)sizeof(PgVec3));
    PgVec3 *normals = positions + mesh.vertex_count;
    check(pg_skin_mesh(hero->character, hero->graph, index, positions, normals, mesh.vertex_count));
    PgVec3 light = {-0.6F * sinf(hero->yaw), 0.8F, 0.6F * cosf(hero->yaw)};
    rlBegin(RL_TRIANGLES);
    for (uint32_t corner = 0; corner < 3 * mesh.triangle_count; corner++) {
        PgVec3 at = positions[mesh.triangles[corner]];
        PgVec3 normal = normals[mesh.triangles[corner]];
        float lit = 0.6F + 0.4F * (normal.x * light.x + normal.y * light.y + normal.z * light.z);
        rlColor3f(sqrtf(lit * mesh.color[0]), sqrtf(lit * mesh.color[1]), sqrtf(lit * mesh.color[2]));
        rlVertex3f(at.x, at.y, at.z);
    }
    rlEnd();
    MemFree(positions);
}

static void draw(const Hero *hero) {
    Vector3 at = hero->position;
    Camera camera = {{at.x, 1.8F, at.z + 4}, {at.x, 0.9F, at.z}, {0, 1, 0}, 40, CAMERA_PERSPECTIVE};
    PgCounts counts;
    check(pg_graph_counts(hero->graph, &counts));
    BeginDrawing();
    ClearBackground(RAYWHITE);
    BeginMode3D(camera);
    DrawGrid(60, 1);
    rlPushMatrix();
    rlTranslatef(at.x, at.y, at.z);
    rlRotatef(hero->yaw * RAD2DEG, 0, 1, 0);
    for (uint32_t index = 0; index < counts.meshes; index++) {
        draw_mesh(hero, index);
    }
    rlPopMatrix();
    EndMode3D();
    DrawText(TextFormat("WASD, Shift, Space, F, E.  Footsteps: %d", hero->footsteps), 10, 10, 20, DARKGRAY);
    EndDrawing();
}

int main(int argc, char **argv) {
    const char *picture = argc > 2 ? argv[2] : NULL;
    Hero hero = {0};
    PgCrowd crowd;
    check(pg_graph_load((PgLoader){0}, argc > 1 ? argv[1] : "graphs/hero.ron", &hero.graph));
    check(pg_crowd_create(NULL, &crowd));
    check(pg_character_create(crowd, hero.graph, &hero.character));

    SetTraceLogLevel(LOG_WARNING);
    InitWindow(800, 450, "playgraph");
    SetTargetFPS(60);
    for (int frame = 0; picture ? frame < DEMO_FRAMES : !WindowShouldClose(); frame++) {
        float dt = picture ? 1.0F / 60 : GetFrameTime();
        steer(&hero, picture ? (Input){.right = 1, .forward = -1, .runs = true, .waves = frame == 10} : read_keys(), dt);
        check(pg_crowd_step(crowd, dt));
        move(&hero, dt);
        hear(&hero);
        draw(&hero);
    }
    if (picture) {
        Image screen = LoadImageFromScreen();
        ExportImage(screen, picture);
        UnloadImage(screen);
    }
    printf("The hero took %d steps, to (%.1f, %.1f).\n", hero.footsteps, hero.position.x, hero.position.z);
    CloseWindow();
    check(pg_crowd_destroy(crowd));
    check(pg_graph_destroy(hero.graph));
    return EXIT_SUCCESS;
}
