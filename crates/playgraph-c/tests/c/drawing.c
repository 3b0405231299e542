// Poses, palettes, meshes and levels of detail.

#include "check.h"

static float moved(const PgMatrix *by, int axis, PgVec3 point) {
    const float *row = by->rows[axis];
    return row[0] * point.x + row[1] * point.y + row[2] * point.z + row[3];
}

static void a_palette_moves_vertices_as_skinning_does_and_within_the_bounds(void) {
    spawn(graph);
    PgCharacter hero = spawn(graph);
    PgMesh mesh;
    PgSkin skin;
    PgBounds bounds;
    PgMatrix own[MOST_JOINTS], both[3 * MOST_JOINTS];
    OK(pg_fire(hero, "roll"));
    OK(pg_crowd_step(crowd, 0.4));
    OK(pg_graph_mesh(graph, 0, &mesh));
    CHECK(mesh.is_skinned && mesh.file_node != PG_NONE && mesh.primitive == 0);
    OK(pg_skin_create(graph, mesh.skin_joints, mesh.inverse_binds, mesh.skin_count, &skin));
    OK(pg_palette(hero, skin, own, MOST_JOINTS));
    OK(pg_crowd_palettes(crowd, skin, both, 2 * MOST_JOINTS));
    CHECK(memcmp(own, both + mesh.skin_count, mesh.skin_count * sizeof *own) == 0);
    OK(pg_bounds(hero, graph, &bounds));
    PgVec3 *skinned = malloc(mesh.vertex_count * sizeof *skinned);
    OK(pg_skin_mesh(hero, graph, 0, skinned, NULL, mesh.vertex_count));
    for (uint32_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
        float height = 0;
        for (uint32_t pull = 4 * vertex; pull < 4 * vertex + 4; pull++) {
            height += mesh.weights[pull] * moved(&own[mesh.influences[pull]], 1, mesh.positions[vertex]);
        }
        NEAR(height, skinned[vertex].y);
        CHECK(height >= bounds.min.y && height <= bounds.max.y && bounds.max.y < 1.5);
    }
    free(skinned);

    PgGraph giant;
    OK(load_text((PgLoaderSettings){0}, "Graph(rig: '../assets/mannequin.glb', scale: 2, root: Rest)", &giant));
    REFUSED(pg_palette(spawn(giant), skin, own, MOST_JOINTS), HANDLE, "another rig");
    REFUSED(pg_bounds(hero, giant, &bounds), HANDLE, "another rig");
    REFUSED(pg_crowd_palettes(crowd, skin, both, 3 * mesh.skin_count), HANDLE, "character 2: the skin is for another rig");
    REFUSED(pg_crowd_joint_matrix(crowd, graph, 1, both, 3), HANDLE, "character 2: the graph is for another rig");
    OK(pg_graph_destroy(giant));
    OK(pg_skin_destroy(skin));
}

static void a_graph_with_no_meshes_has_no_bounds(void) {
    PgGraph bare;
    PgBounds bounds;
    OK(load_text((PgLoaderSettings){.no_meshes = true}, "Graph(rig: '../assets/mannequin.glb', root: Rest)", &bare));
    REFUSED(pg_bounds(spawn(bare), bare, &bounds), NOT_FOUND, "no meshes");
    OK(pg_graph_destroy(bare));
}

static void local_transforms_lead_to_the_matrices(void) {
    PgCharacter hero = spawn(graph);
    PgTransform locals[MOST_JOINTS];
    PgMatrix all[MOST_JOINTS], head;
    OK(pg_set_float(hero, "speed", 3));
    OK(pg_crowd_advance(crowd, 0.4));
    OK(pg_crowd_pose(crowd));
    OK(pg_local_transforms(hero, locals, MOST_JOINTS));
    OK(pg_joint_matrices(hero, all, MOST_JOINTS));
    OK(pg_crowd_joint_matrix(crowd, graph, joint("head"), &head, 1));
    CHECK(head.rows[1][3] > 1.3);
    for (int axis = 0; axis < 3; axis++) {
        NEAR(moved(&all[joint("neck")], axis, locals[joint("head")].translation), head.rows[axis][3]);
    }
}

static void a_channel_is_held_until_it_is_released(void) {
    spawn(graph);
    PgCharacter hero = spawn(graph);
    float floats[64];
    OK(pg_set_channel(hero, 1, 0.75));
    OK(pg_crowd_step(crowd, 0.1));
    OK(pg_crowd_channels(crowd, 32, floats, 64));
    CHECK(floats[33] == 0.75 && floats[1] == 0 && floats[63] == 0);
    OK(pg_release_channel(hero, 1));
    OK(pg_crowd_step(crowd, 0.1));
    OK(pg_channels(hero, floats, 64));
    CHECK(floats[1] == 0);
}

static void detail_changes_poses_and_never_the_logic(void) {
    PgCharacter all[] = {spawn(graph), spawn(graph), spawn(graph)};
    uint32_t hand = joint("hand.R");
    PgDetail far = pg_default_detail(), none = pg_default_detail();
    far.listed = &hand, far.listed_count = 1, far.joints = PG_JOINTS_RIGID_BELOW, far.pose_every = 4, far.distance = 20;
    none.joints = PG_JOINTS_NONE;
    PgPolicy policy;
    int poses[3] = {0};
    OK(pg_policy_create(graph, &far, 1, 0.1F, &policy));
    OK(pg_crowd_step(crowd, 0.1));
    REFUSED(pg_crowd_apply_policy(crowd, policy, (float[]){5, NAN, 5}, 3), INVALID, "character 1: ");
    OK(pg_crowd_apply_policy(crowd, policy, (float[]){5, 50, -1}, 3));
    OK(pg_policy_destroy(policy));
    OK(pg_crowd_step(crowd, 0.1));
    for (int frame = 0; frame < 8; frame++) {
        uint64_t before[] = {pose_hash(all[0]), pose_hash(all[1]), pose_hash(all[2])};
        OK(pg_crowd_step(crowd, 0.1));
        for (int i = 0; i < 3; i++) {
            bool was_posed = false;
            OK(pg_was_posed(all[i], &was_posed));
            CHECK(was_posed == (pose_hash(all[i]) != before[i]));
            poses[i] += was_posed;
        }
    }
    CHECK(poses[0] == 8 && poses[1] == 2 && poses[2] == 0);
    PgMachine near, culled;
    OK(pg_machine(all[0], "body", &near));
    OK(pg_machine(all[2], "body", &culled));
    CHECK(near.progress == culled.progress);

    uint64_t before = pose_hash(all[0]);
    OK(pg_set_detail(all[0], &none));
    OK(pg_crowd_step(crowd, 0.1));
    CHECK(pose_hash(all[0]) == before);

    PgMatrix led, leading;
    OK(pg_set_leader(all[2], all[0]));
    OK(pg_joint_matrix(all[2], hand, &led));
    OK(pg_joint_matrix(all[0], hand, &leading));
    CHECK(memcmp(&led, &leading, sizeof led) == 0);
    PgTransform locals[2][MOST_JOINTS];
    OK(pg_restart(all[0], NULL, 0.3));
    OK(pg_crowd_step(crowd, 0.1));
    OK(pg_local_transforms(all[2], locals[0], MOST_JOINTS));
    OK(pg_local_transforms(all[0], locals[1], MOST_JOINTS));
    CHECK(memcmp(locals[0], locals[1], (hand + 1) * sizeof **locals) == 0);
    OK(pg_set_interpolation(all[1], true));
    OK(pg_set_importance(all[1], 0.5));
    OK(pg_crowd_set_budget(crowd, 0.002));
    REFUSED(pg_crowd_set_budget(crowd, -1), INVALID, "budget");
}

const Test drawing_tests[] = {
    a_palette_moves_vertices_as_skinning_does_and_within_the_bounds, local_transforms_lead_to_the_matrices,
    a_channel_is_held_until_it_is_released, detail_changes_poses_and_never_the_logic, a_graph_with_no_meshes_has_no_bounds, NULL,
};
