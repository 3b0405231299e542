// Jobs as callbacks.

#include "check.h"

// It carries a joint to a point that rises with time, and its character forward.
typedef struct Lift {
    uint32_t joint, channel, pace, start;
} Lift;

#define TRY(call) \
    if ((status = (call)) != PG_STATUS_OK) return status

static const PgJob *kept;

static PgStatus set_up(const PgJob *job) {
    Lift *lift = job->settings;
    PgStatus status;
    PgChannel channel;
    OK(pg_graph_channel(graph, 0, &channel));
    REFUSED(pg_job_set_channel(job, 0, 1), INVALID, "`set_up` may not");
    TRY(pg_job_bind_joint(job, "joint", NULL, &lift->joint));
    TRY(pg_job_bind_channel(job, "channel", channel.name, &lift->channel));
    TRY(pg_job_bind_value(job, "pace", "1", &lift->pace));
    return pg_job_bind_point(job, "start", NULL, &lift->start);
}

static PgStatus logic(const PgJob *job) {
    const Lift *lift = job->settings;
    PgRootMotion motion;
    float pace = 0;
    kept = job;
    OK(pg_job_value(job, lift->pace, &pace));
    *(double *)job->logic_state += pace * job->dt;
    OK(pg_job_root_motion(job, &motion));
    motion.translation.z += (float)job->dt;
    OK(pg_job_set_root_motion(job, &motion));
    REFUSED(pg_crowd_step(crowd, 1), BUSY, "has not returned");
    REFUSED(pg_job_set_channel(job, 0, 1), INVALID, "only a job's `pose`");
    return pace < 0 ? 77 : PG_STATUS_OK;
}

static PgStatus pose(const PgJob *job) {
    const Lift *lift = job->settings;
    PgVec3 point;
    PgMatrix model;
    PgTransform local;
    float value = 0;
    OK(pg_job_mix_in(job, 1, 0.5));
    REFUSED(pg_job_mix_in(job, 2, 0.5), NOT_FOUND, "input 2");
    OK(pg_job_local(job, 1, lift->joint, &local));
    OK(pg_job_set_local(job, lift->joint, &local));
    REFUSED(pg_job_set_local(job, lift->joint, &(PgTransform){0}), INVALID, "the rotation's length is 0");
    REFUSED(pg_job_set_model_rotation(job, lift->joint, &(PgQuat){0, 0, 0, 2}), INVALID, "the rotation's length is 2");
    OK(pg_job_point(job, lift->start, &point));
    point.y += (float)*(const double *)job->logic_state;
    OK(pg_job_set_model_position(job, lift->joint, &point));
    OK(pg_job_set_model_rotation(job, lift->joint, &(PgQuat){0, 0, 0, 1}));
    OK(pg_job_model(job, 0, lift->joint, &model));
    NEAR(model.rows[0][0], 1);
    REFUSED(pg_job_set_channel(job, lift->channel, NAN), INVALID, "not finite");
    OK(pg_job_channel(job, 0, lift->channel, &value));
    return pg_job_set_channel(job, lift->channel, value + (float)++*(int *)job->pose_state);
}

static PgStatus load_lift(const char *args, PgGraph *loaded) {
    char text[512];
    PgJobKind kind = {.name = "lift", .settings_size = sizeof(Lift), .logic_state_size = sizeof(double),
                      .pose_state_size = sizeof(int), .set_up = set_up, .logic = logic, .pose = pose};
    snprintf(text, sizeof text, "Graph(rig: '../assets/mannequin.glb', params: { 'pace': Float(2) },"
             "root: Job(kind: 'lift', args: %s, inputs: [Rest, Loop('run')]))", args);
    return load_text((PgLoaderSettings){.jobs = &kind, .job_count = 1}, text, loaded);
}

static void a_job_has_state_for_each_character_which_is_saved(void) {
    PgGraph lifted;
    OK(load_lift("(joint: 'head', pace: 'pace', start: (0, 1, 0))", &lifted));
    PgCharacter hero = spawn(lifted), other = spawn(lifted);
    PgMatrix heads[2];
    PgRootMotion motion;
    uint8_t state[4096];
    size_t length = 0;
    float floats[32];
    OK(pg_set_float(other, "pace", 1));
    OK(pg_crowd_step(crowd, 0.25));
    OK(pg_crowd_step(crowd, 0.25));
    OK(pg_crowd_joint_matrix(crowd, lifted, joint("head"), heads, 2));
    OK(pg_root_motion(hero, &motion));
    OK(pg_channels(hero, floats, 32));
    NEAR(heads[0].rows[1][3], 2);
    NEAR(heads[1].rows[1][3], 1.5);
    NEAR(motion.translation.z, 0.25);
    NEAR(floats[0], 2);
    REFUSED(pg_job_value(kept, 0, floats), HANDLE, "callback");

    OK(pg_save_state(hero, PG_STATE_LOGIC, state, sizeof state, &length));
    OK(pg_load_state(other, state, length, NULL, 0, NULL));
    OK(pg_set_float(hero, "pace", -1));
    REFUSED(pg_crowd_step(crowd, 0.25), JOB_FAILED, "a job failed, and is switched off: `lift`: its callback returned 77");
    OK(pg_crowd_step(crowd, 0.25));
    OK(pg_crowd_joint_matrix(crowd, lifted, joint("head"), heads, 2));
    CHECK(heads[0].rows[1][3] < 1.9);
    NEAR(heads[1].rows[1][3], 3);
    OK(pg_graph_destroy(lifted));
}

static void a_jobs_arguments_are_checked_as_it_loads(void) {
    PgGraph lifted;
    REFUSED(load_lift("(joint: 'haed', start: (0, 1, 0))", &lifted), INVALID, "`head`");
    REFUSED(load_lift("(joint: 'head')", &lifted), INVALID, "needs an argument `start`");
    REFUSED(load_lift("(joint: 'head', start: 1)", &lifted), INVALID, "`start` has to be a point");
    REFUSED(load_lift("(joint: 'head', start: (0, 1, 0), paec: 2)", &lifted), INVALID, "no argument `paec`");
    OK(load_lift("{ 'joint': 'head', 'pace': 3, 'start': Joint('hips', (0, 1, 0)) }", &lifted));
    OK(pg_graph_destroy(lifted));
}

const Test job_tests[] = {a_job_has_state_for_each_character_which_is_saved, a_jobs_arguments_are_checked_as_it_loads, NULL};
