/* playgraph: an animation graph engine. docs/c.md is the manual. This file is made from the library's source.
 *
 * - A call returns a PgStatus. One that fails has changed nothing, unless its comment says otherwise.
 * - Handles are small values. One that is null, destroyed or of another kind gives a status, never a crash.
 * - Pointers are checked for null. Any other has to be good for its type, and for the count or `room` that comes with it.
 *   Arrays that are written may not overlap those that are read. Only callbacks and their `user` pointers are kept.
 * - Text is UTF-8 and ends in a zero. A name that the library returns lasts as long as the process.
 * - Any thread may make any call. A callback may not unwind or jump out of the library.
 *
 * How it grows: no struct ever changes its size, and no field moves. Each but the handles and the plain maths ends in
 * `reserved`, from which later releases take new fields. Start a struct that you pass from its `pg_default_` function or,
 * if it has none, from zeros, and set fields by name. One that was started in another way is refused. Each kind of
 * number, such as `PgStatus`, may gain values.
 */

#ifndef PLAYGRAPH_H
#define PLAYGRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The version of the binary interface that this header describes. It rises with each release that adds to it.
#define PG_ABI_VERSION 1

// Stands for no joint or node.
#define PG_NONE 4294967295

// What a call returns: one of the `PG_STATUS_` numbers. Unless it is `PG_STATUS_OK`, `pg_last_error` says why.
typedef uint32_t PgStatus;

// Files from the host, as from an archive. Several threads may call these at once.
typedef struct PgFiles {
  // Passed to both.
  void *user;
  // Returns a file's bytes and sets their length, or returns null if it is not there. Null reads from the disk.
  const uint8_t *(*open)(void *user, const char *path, size_t *length);
  // Takes back what `open` returned. It may be null.
  void (*close)(void *user, const uint8_t *bytes, size_t length);
  // Room for later fields.
  uint64_t reserved[4];
} PgFiles;

// The most that a load accepts. Each that is 0 keeps its default, which docs/limits.md lists.
typedef struct PgLimits {
  // The length of a clip.
  double clip_seconds;
  // The size of one model file or buffer.
  size_t file_bytes;
  // The size of a graph file, together with its includes.
  size_t text_bytes;
  // All that one load reads, decodes and builds.
  size_t decoded_bytes;
  // The joints of a model, and likewise its morph weights.
  size_t joints;
  // The keys of one clip.
  size_t keys;
  // The nodes of a character.
  size_t nodes;
  // How deep nodes lie inside one another.
  size_t nesting;
  // The files that a graph file includes.
  size_t includes;
  // The events that one step reports.
  size_t events;
  // Room for later fields.
  uint64_t reserved[8];
} PgLimits;

// What a job's callback is given. Each block is aligned to 16 bytes, and starts as zeros.
typedef struct PgJob {
  // As in its `PgJobKind`.
  void *user;
  // What all characters share. Only `set_up` may write it.
  void *settings;
  // This character's, and part of its checksum. `pose` may not write it.
  void *logic_state;
  // This character's. How often `pose` runs depends on the level of detail, so `logic` is given null.
  void *pose_state;
  // The seconds of this step or, for `pose`, since it was last posed.
  double dt;
  // Room for later fields.
  uint64_t reserved[4];
} PgJob;

// A job of the host's. The callbacks run on any of a crowd's threads, many at once.
//
// One that returns anything but `PG_STATUS_OK` fails the load, for `set_up`, or switches the job off for its character.
// State is saved as its bytes, so it should hold no pointer.
typedef struct PgJobKind {
  // Its `kind` in a graph file.
  const char *name;
  // Passed on in `PgJob`. It has to last as long as the graphs that use the job, and their characters.
  void *user;
  // The bytes of `PgJob::settings`.
  size_t settings_size;
  // The bytes of `PgJob::logic_state`.
  size_t logic_state_size;
  // The bytes of `PgJob::pose_state`.
  size_t pose_state_size;
  // Reads the node's arguments with the `pg_job_bind_` functions, once. It may also set the state that the job has
  // whenever it starts. Any callback may be null.
  PgStatus (*set_up)(const struct PgJob *job);
  // Called in every step that ends with the node running.
  PgStatus (*logic)(const struct PgJob *job);
  // Called when the character is posed and the node has weight. The pose starts as its first input's.
  PgStatus (*pose)(const struct PgJob *job);
  // Room for later fields.
  uint64_t reserved[8];
} PgJobKind;

// How a loader works. Start from all zeros.
typedef struct PgLoaderSettings {
  // Where files come from.
  struct PgFiles files;
  // The most that a load accepts.
  struct PgLimits limits;
  // If not null, no file outside this folder is read.
  const char *confine_to;
  // The host's jobs, which graphs name as `Job(kind: "..")`.
  const struct PgJobKind *jobs;
  // How many of those there are.
  size_t job_count;
  // Graphs keep no meshes, which suits a server or an engine that has its own.
  bool no_meshes;
  // A job that the loader lacks shows its first input, with a warning, and is no error.
  bool pass_unknown_jobs;
  // A model's buffers may lie outside its folder.
  bool buffers_anywhere;
  // Room for later fields.
  uint64_t reserved[8];
} PgLoaderSettings;

// Reads files. What it loads twice, it shares. Wherever one is taken, a null one stands for the default settings.
typedef struct PgLoader {
  // 0 for none.
  uint32_t id;
} PgLoader;

// A checked graph with its rig, clips and meshes. It never changes, and any number of threads may use it.
typedef struct PgGraph {
  // 0 for none.
  uint32_t id;
} PgGraph;

// Clips that are loaded apart from a graph, to be played in slots.
typedef struct PgPack {
  // 0 for none.
  uint32_t id;
} PgPack;

// How many of each thing a graph or a pack has.
typedef struct PgCounts {
  uint32_t joints;
  // Morph weights and named curves.
  uint32_t channels;
  uint32_t params;
  uint32_t clips;
  uint32_t meshes;
  uint32_t warnings;
  // Room for later fields.
  uint64_t reserved[4];
} PgCounts;

// A clip of a graph or a pack.
typedef struct PgClip {
  double seconds;
  const char *name;
  // Room for later fields.
  uint64_t reserved[4];
} PgClip;

// A point or a direction. Space is glTF's: right-handed, +Y up, facing +Z, in metres.
typedef struct PgVec3 {
  float x;
  float y;
  float z;
} PgVec3;

// A unit quaternion.
typedef struct PgQuat {
  float x;
  float y;
  float z;
  float w;
} PgQuat;

// It scales, then turns, then moves.
typedef struct PgTransform {
  struct PgVec3 translation;
  struct PgQuat rotation;
  struct PgVec3 scale;
} PgTransform;

// A joint of a rig. Parents come before their children.
typedef struct PgJoint {
  // It is unique in the rig.
  const char *name;
  // Its parent's index, or `PG_NONE`.
  uint32_t parent;
  // Its index among the nodes of the model's file, or `PG_NONE`.
  uint32_t file_node;
  // Its rest transform, relative to its parent.
  struct PgTransform rest;
  // Room for later fields.
  uint64_t reserved[4];
} PgJoint;

// A float channel of a rig.
typedef struct PgChannel {
  // It is unique in the rig.
  const char *name;
  // For a morph weight, the joint that holds its mesh, whose channels are in its targets' order. Otherwise `PG_NONE`.
  uint32_t joint;
  // Its value where no clip animates it.
  float rest;
  // Room for later fields.
  uint64_t reserved[4];
} PgChannel;

// The type of a parameter: one of the `PG_PARAM_` numbers.
typedef uint32_t PgParamType;

// A parameter of a graph.
typedef struct PgParam {
  // It is unique in the graph.
  const char *name;
  // Which function sets it.
  PgParamType type;
  // The value that it starts with. Only a vector uses more than the first number, and a flag is 0 or 1.
  double initial[3];
  // The time constant of a damped one, or how long a buffered trigger waits. Otherwise 0.
  float seconds;
  // It follows an expression, and so cannot be set.
  bool is_read_only;
  // Room for later fields.
  uint64_t reserved[4];
} PgParam;

// The threads that a crowd is spread over. All zeros stands for the library's own, one for each core.
typedef struct PgThreads {
  // Passed to `spread`.
  void *user;
  // Calls `work(task)` once on each of as many threads as it likes, this one among them or not, and returns once all
  // those calls have. They share the work between them. Set this to use the host's job system.
  void (*spread)(void *user, void (*work)(void *task), void *task);
  // Without `spread`: 1 keeps all work on the calling thread, and more gives the crowd so many threads of its own.
  uint32_t count;
  // Room for later fields.
  uint64_t reserved[4];
} PgThreads;

// Characters that are stepped together, of any mix of graphs. Any number of threads may read one at once, or one may
// change it.
typedef struct PgCrowd {
  // 0 for none.
  uint32_t id;
} PgCrowd;

// One instance of a graph, in one crowd.
typedef struct PgCharacter {
  // 0 for none.
  uint32_t id;
} PgCharacter;

// How a fade goes: one of the `PG_EASE_` numbers.
typedef uint32_t PgEase;

// How one clip plays. Start from `pg_default_play_options`.
typedef struct PgPlayOptions {
  // A negative one plays it backward.
  double speed;
  // Where it starts, or negative for its beginning.
  double start_seconds;
  // In seconds, or negative for the slots' own fade.
  double fade_in;
  // As for `fade_in`.
  double fade_out;
  // From 0 to 1, or negative for the clip's own.
  float weight;
  // For the fades that are given here.
  PgEase ease;
  // Where the clip is, or null for the character's graph.
  struct PgPack pack;
  // It goes round until it is stopped.
  bool looping;
  // It holds its last frame until it is stopped.
  bool hold;
  // Set by `pg_default_play_options`.
  uint32_t mark;
  // Room for later fields.
  uint64_t reserved[8];
} PgPlayOptions;

// What is playing in a node of slots.
typedef struct PgPlaying {
  // As `pg_play` gave it, or 0 if nothing is playing.
  uint64_t play;
  // Where it is in its clip.
  double seconds;
  // Null if nothing is playing.
  const char *clip;
  // Room for later fields.
  uint64_t reserved[4];
} PgPlaying;

// Where a state machine is.
typedef struct PgMachine {
  // The passes that its state has made.
  double progress;
  // Null if the machine is not running.
  const char *state;
  // How far the fade into that state has got, from 0 to 1. It is 1 with no fade.
  float fade;
  // Room for later fields.
  uint64_t reserved[4];
} PgMachine;

// A kind of event: one of the `PG_EVENT_` numbers. Pass over one that you do not know.
typedef uint32_t PgEventKind;

// Something that happened in the last step.
typedef struct PgEvent {
  // How far into the step it happened.
  double seconds;
  // The play in a slot that it is from, or 0.
  uint64_t play;
  // The event's, window's, state's or clip's.
  const char *name;
  // The name of the node that it is from, or null.
  const char *node;
  // The name of the clip that it is from, or null.
  const char *clip;
  // Whose it is.
  struct PgCharacter character;
  // Its place among that character's events.
  uint32_t index;
  // What happened.
  PgEventKind kind;
  // How much of the pose its node had.
  float weight;
  // Whether its node is fading out.
  bool is_outgoing;
  // Room for later fields.
  uint64_t reserved[2];
} PgEvent;

// The type of a value in an event's data: one of the `PG_VALUE_` numbers.
typedef uint32_t PgValueType;

// A value in an event's data.
typedef struct PgValue {
  // A number, a flag as 0 or 1, or 0 for text.
  double number;
  // Null unless it is text.
  const char *text;
  // Which it is.
  PgValueType type;
  // Room for later fields.
  uint64_t reserved[4];
} PgValue;

// How far a step's clips would move their character. The library never moves it.
typedef struct PgRootMotion {
  // In the character's space as the step began.
  struct PgVec3 translation;
  // About +Y, in radians.
  float yaw;
  // The share of the pose that has root motion, from 0 to 1.
  float weight;
} PgRootMotion;

// The top three rows of a 4 by 4 matrix.
typedef struct PgMatrix {
  // Each ends in its part of the translation.
  float rows[3][4];
} PgMatrix;

// The entries of a palette: for each, a joint and the inverse of its bind matrix.
typedef struct PgSkin {
  // 0 for none.
  uint32_t id;
} PgSkin;

// One of a graph's meshes. Its arrays last until the graph is destroyed.
typedef struct PgMesh {
  // As in its file.
  const char *name;
  // One for each vertex, in the bind pose.
  const struct PgVec3 *positions;
  // One for each vertex.
  const struct PgVec3 *normals;
  // Two for each vertex, or null.
  const float *tex_coords;
  // Four for each vertex, as glTF has them, or null.
  const float *tangents;
  // Four for each vertex, as linear RGBA, or null.
  const float *vertex_colors;
  // Four for each vertex: the entries of its skin that pull on it hardest.
  const uint16_t *influences;
  // Their four weights, which sum to 1.
  const float *weights;
  // Three vertices for each triangle, anticlockwise from its front.
  const uint32_t *triangles;
  // For each entry of its skin, a joint of the rig. A rigid mesh has one.
  const uint32_t *skin_joints;
  // For each entry, the inverse of its bind matrix.
  const struct PgMatrix *inverse_binds;
  // The length of `positions`.
  uint32_t vertex_count;
  // A third of the length of `triangles`.
  uint32_t triangle_count;
  // The entries of its skin.
  uint32_t skin_count;
  // The index of its node in its file, or `PG_NONE`.
  uint32_t file_node;
  // Its place among that node's primitives.
  uint32_t primitive;
  // Its material's index in its file, or `PG_NONE`.
  uint32_t material;
  // That material's base colour, as linear RGBA.
  float color[4];
  // Whether its triangles' backs are to be drawn.
  bool is_double_sided;
  // False for a rigid mesh, which one joint carries.
  bool is_skinned;
  // Room for later fields.
  uint64_t reserved[8];
} PgMesh;

// A box in model space.
typedef struct PgBounds {
  struct PgVec3 min;
  struct PgVec3 max;
} PgBounds;

// Which joints get new matrices, while the others keep their last: one of the `PG_JOINTS_` numbers.
typedef uint32_t PgJoints;

// One level of detail. Start from `pg_default_detail`.
typedef struct PgDetail {
  // The joints that `joints` speaks of.
  const uint32_t *listed;
  // How many of those there are.
  size_t listed_count;
  // Which joints get matrices.
  PgJoints joints;
  // It is posed on every n-th step, or never for 0.
  uint32_t pose_every;
  // In a policy, the distance beyond which it applies.
  float distance;
  // Set by `pg_default_detail`.
  uint32_t mark;
  // Room for later fields.
  uint64_t reserved[4];
} PgDetail;

// Levels of detail, chosen by distance.
typedef struct PgPolicy {
  // 0 for none.
  uint32_t id;
} PgPolicy;

// A kind of node to add: one of the `PG_NODE_` numbers.
typedef uint32_t PgNodeKind;

// A node to add.
typedef struct PgNode {
  // What it is.
  PgNodeKind kind;
  // The name of its clip or its subgraph.
  const char *source;
  // The name by which later calls find it, or null.
  const char *name;
  // Room for later fields.
  uint64_t reserved[8];
} PgNode;

// Whose transitions may interrupt a fade: one of the `PG_INTERRUPT_` numbers.
typedef uint32_t PgInterrupt;

// A transition to add. Start from `pg_default_transition`. It is taken once all its conditions hold.
typedef struct PgTransition {
  // A state, or null for any.
  const char *from;
  // With a null `from`, the states that it is not taken from.
  const char *const *except;
  // How many of those there are.
  size_t except_count;
  // A state.
  const char *to;
  // An expression, or null.
  const char *when;
  // A window that has to be open, or null.
  const char *in_window;
  // An expression for the length of its fade, or null for `fade_seconds`.
  const char *fade_by;
  // An expression for the phase that the new state starts at, or null.
  const char *start_phase;
  // The passes that the state has to have made, or negative.
  double after_passes;
  // The passes that the state may not yet have made, or negative.
  double before_passes;
  // The phase that the state has to be arriving at, or negative.
  double at_phase;
  // The length of its fade.
  double fade_seconds;
  // How it fades.
  PgEase ease;
  // What may interrupt the fade.
  PgInterrupt interrupt;
  // The new state starts at the old one's phase.
  bool sync;
  // The new state starts at the frame that best fits the pose.
  bool match_pose;
  // It is taken even if its target is the current state, which then starts afresh.
  bool restart;
  // Set by `pg_default_transition`.
  uint32_t mark;
  // Room for later fields.
  uint64_t reserved[8];
} PgTransition;

// How much is saved: one of the `PG_STATE_` numbers.
typedef uint32_t PgStateForm;

// It did as it was asked.
#define PG_STATUS_OK 0

// A pointer or a handle is null.
#define PG_STATUS_NULL 1

// A handle has been destroyed, is of another kind, or is for another rig or crowd.
#define PG_STATUS_HANDLE 2

// A name is unknown.
#define PG_STATUS_NOT_FOUND 3

// A value, or a file's contents, make no sense.
#define PG_STATUS_INVALID 4

// A file cannot be read.
#define PG_STATUS_IO 5

// Input is past one of the limits.
#define PG_STATUS_LIMIT 6

// An array has too little room. Nothing was written in it, and `pg_last_room_needed` says how much it needs.
#define PG_STATUS_TOO_SMALL 7

// Another thread, or a call that has not returned, is using the crowd.
#define PG_STATUS_BUSY 8

// A job failed, and is switched off for its character. The step was completed.
#define PG_STATUS_JOB_FAILED 9

// The library has a fault. A crowd that the call was changing can only be destroyed.
#define PG_STATUS_PANIC 10

// For `pg_set_float`.
#define PG_PARAM_FLOAT 0

// For `pg_set_int`.
#define PG_PARAM_INT 1

// For `pg_set_bool`.
#define PG_PARAM_BOOL 2

// For `pg_set_vec3`.
#define PG_PARAM_VEC3 3

// For `pg_fire`.
#define PG_PARAM_TRIGGER 4

// At an even pace.
#define PG_EASE_LINEAR 0

// Slowly at both ends.
#define PG_EASE_SMOOTH 1

// It cuts, and lets the difference die away.
#define PG_EASE_INERTIAL 2

// A clip has passed one of its events.
#define PG_EVENT_CLIP 0

// A clip has entered one of its windows.
#define PG_EVENT_OPEN 1

// A clip has left one of its windows.
#define PG_EVENT_CLOSE 2

// A machine has entered a state.
#define PG_EVENT_ENTER 3

// A machine has left a state.
#define PG_EVENT_EXIT 4

// A clip that plays once has reached its end, in a slot or anywhere else in the graph.
#define PG_EVENT_FINISHED 5

// A play in a slot was stopped or replaced before its end.
#define PG_EVENT_INTERRUPTED 6

// A logic node has sent it.
#define PG_EVENT_LOGIC 7

// A number.
#define PG_VALUE_NUMBER 0

// True or false.
#define PG_VALUE_FLAG 1

// Text.
#define PG_VALUE_TEXT 2

// Every one.
#define PG_JOINTS_ALL 0

// None, as on a server.
#define PG_JOINTS_NONE 1

// Only those that are listed, such as sockets.
#define PG_JOINTS_LISTED 2

// Every one, but those below the listed ones are at rest, as for dropping the fingers.
#define PG_JOINTS_RIGID_BELOW 3

// A clip that loops.
#define PG_NODE_LOOP 0

// A clip that plays once and holds its last frame.
#define PG_NODE_ONCE 1

// A clip that turns round at each end.
#define PG_NODE_PING_PONG 2

// A mixer with no inputs yet.
#define PG_NODE_MIXER 3

// Layers, with none yet.
#define PG_NODE_LAYERS 4

// A copy of one of the graph's subgraphs, which can be any nodes at all.
#define PG_NODE_SUBGRAPH 5

// The target state's.
#define PG_INTERRUPT_TARGET 0

// No state's own.
#define PG_INTERRUPT_NEVER 1

// The source state's, if they come before this one.
#define PG_INTERRUPT_SOURCE 2

// Both states', and the source's are tried first.
#define PG_INTERRUPT_SOURCE_THEN_TARGET 3

// Both states', and the target's are tried first.
#define PG_INTERRUPT_TARGET_THEN_SOURCE 4

// All that later steps and poses depend on.
#define PG_STATE_FULL 0

// Only what states, events and root motion depend on, which is smaller.
#define PG_STATE_LOGIC 1

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's `PG_ABI_VERSION`. A program needs one that is no lower than its header's.
uint32_t pg_abi_version(void);

// Why this thread's latest failed call failed, or "". The text lasts until its next one fails.
const char *pg_last_error(void);

// The `room` that this thread's latest call to give `PG_STATUS_TOO_SMALL` needed.
size_t pg_last_room_needed(void);

// Makes a loader.
PgStatus pg_loader_create(const struct PgLoaderSettings *settings, struct PgLoader *loader);

// Destroys a loader. What it has loaded stays.
PgStatus pg_loader_destroy(struct PgLoader loader);

// Reads a graph file or a bundle. The message has the file, line and column of every problem.
PgStatus pg_graph_load(struct PgLoader loader, const char *path, struct PgGraph *graph);

// Reads a bundle that is in memory. The bytes are not kept.
PgStatus pg_graph_load_bytes(struct PgLoader loader, const uint8_t *bytes, size_t length, struct PgGraph *graph);

// Reads a clip pack, or a bundle's clips, for a graph's rig. A pack that fits the rig badly loads with warnings.
PgStatus pg_pack_load(struct PgLoader loader, const char *path, struct PgGraph graph, struct PgPack *pack);

// Unloads a pack. A clip that is playing stays until it has faded out.
PgStatus pg_pack_destroy(struct PgPack pack);

// Counts a pack's clips and warnings. The other counts are 0.
PgStatus pg_pack_counts(struct PgPack pack, struct PgCounts *counts);

// Describes one of a pack's clips. They are in order of name.
PgStatus pg_pack_clip(struct PgPack pack, uint32_t index, struct PgClip *clip);

// Gives one of the things that are odd about a pack's clips, such as joints that the rig lacks.
PgStatus pg_pack_warning(struct PgPack pack, uint32_t index, const char **warning);

// Destroys a graph. Its characters go on, and keep what they need of it.
PgStatus pg_graph_destroy(struct PgGraph graph);

// Counts what a graph has, for the functions that take an index.
PgStatus pg_graph_counts(struct PgGraph graph, struct PgCounts *counts);

// Describes a joint.
PgStatus pg_graph_joint(struct PgGraph graph, uint32_t index, struct PgJoint *joint);

// Finds a joint's index by its name.
PgStatus pg_graph_find_joint(struct PgGraph graph, const char *name, uint32_t *index);

// Describes a float channel.
PgStatus pg_graph_channel(struct PgGraph graph, uint32_t index, struct PgChannel *channel);

// Finds a float channel's index by its name.
PgStatus pg_graph_find_channel(struct PgGraph graph, const char *name, uint32_t *index);

// Describes a parameter.
PgStatus pg_graph_param(struct PgGraph graph, uint32_t index, struct PgParam *param);

// Describes a clip. They are in order of name.
PgStatus pg_graph_clip(struct PgGraph graph, uint32_t index, struct PgClip *clip);

// Gives one of the things that loading found odd, with its file and place.
PgStatus pg_graph_warning(struct PgGraph graph, uint32_t index, const char **warning);

// Makes an empty crowd. With null for `threads`, a large one is spread over the library's own, one for each core.
PgStatus pg_crowd_create(const struct PgThreads *threads, struct PgCrowd *crowd);

// Destroys a crowd and its characters.
PgStatus pg_crowd_destroy(struct PgCrowd crowd);

// Adds a character at the end of a crowd. Its seed is the number of those that the crowd has made before, so the first
// characters of two crowds make the same random choices unless `pg_set_seed` parts them.
PgStatus pg_character_create(struct PgCrowd crowd, struct PgGraph graph, struct PgCharacter *character);

// Chooses the draws of a character's `Random` nodes, and the value of `seed` in its expressions. Call it before the
// character's first step, which makes the first draws.
PgStatus pg_set_seed(struct PgCharacter character, uint64_t seed);

// Gives a character's seed.
PgStatus pg_get_seed(struct PgCharacter character, uint64_t *seed);

// Destroys a character. The last of its crowd moves into its place.
PgStatus pg_character_destroy(struct PgCharacter character);

// Counts a crowd's characters.
PgStatus pg_crowd_count(struct PgCrowd crowd, size_t *count);

// Lists a crowd's characters, in the order that every array of a `pg_crowd_` function has them in.
PgStatus pg_crowd_characters(struct PgCrowd crowd, struct PgCharacter *characters, size_t room);

// Advances and poses every character.
PgStatus pg_crowd_step(struct PgCrowd crowd, double seconds);

// The first half of a step: clocks, transitions, events and root motion. A server needs no more.
PgStatus pg_crowd_advance(struct PgCrowd crowd, double seconds);

// The second half of a step: the matrices.
PgStatus pg_crowd_pose(struct PgCrowd crowd);

// Advances and poses one character, and no other.
PgStatus pg_step(struct PgCharacter character, double seconds);

// Moves each character that is from `old` over to `edited`, a later version of it, and keeps what state it can. `count`,
// unless it is null, gets how many there were.
PgStatus pg_crowd_reload(struct PgCrowd crowd,
                         struct PgGraph old,
                         struct PgGraph edited,
                         size_t *count);

// Sets a float. A damped one starts to move toward the value.
PgStatus pg_set_float(struct PgCharacter character, const char *name, float value);

// Sets a float at once, even if it is damped.
PgStatus pg_set_undamped(struct PgCharacter character, const char *name, float value);

// Sets a whole number.
PgStatus pg_set_int(struct PgCharacter character, const char *name, int32_t value);

// Sets a flag.
PgStatus pg_set_bool(struct PgCharacter character, const char *name, bool value);

// Sets a vector.
PgStatus pg_set_vec3(struct PgCharacter character, const char *name, const struct PgVec3 *value);

// Fires a trigger.
PgStatus pg_fire(struct PgCharacter character, const char *name);

// Reads a float. For a damped one, that is where it has got to.
PgStatus pg_get_float(struct PgCharacter character, const char *name, float *value);

// Reads a whole number.
PgStatus pg_get_int(struct PgCharacter character, const char *name, int32_t *value);

// Reads a flag.
PgStatus pg_get_bool(struct PgCharacter character, const char *name, bool *value);

// Reads a vector.
PgStatus pg_get_vec3(struct PgCharacter character, const char *name, struct PgVec3 *value);

// Sets the named parameters of every character. `values` has a row for each character, with a number for each name, or
// three for a vector. Any but 0 sets a flag or fires a trigger, and a whole number may have no fraction.
//
// The types are those of the first character. If a value is refused, the rest are still set, and the message names the
// first character that refused one by its place in the crowd.
PgStatus pg_crowd_set(struct PgCrowd crowd,
                      const char *const *names,
                      size_t name_count,
                      const float *values,
                      size_t value_count);

// A clip plays once, with the slots' fades.
struct PgPlayOptions pg_default_play_options(void);

// Plays a clip in a node of slots. `options` may be null, and so may `play`, which gets the number that its events have.
PgStatus pg_play(struct PgCharacter character,
                 const char *slots,
                 const char *clip,
                 const struct PgPlayOptions *options,
                 uint64_t *play);

// Fades out what is playing in a node of slots. A negative time takes the play's own fade.
PgStatus pg_stop(struct PgCharacter character, const char *slots, double fade_seconds);

// Says what is playing in a node of slots.
PgStatus pg_playing(struct PgCharacter character, const char *slots, struct PgPlaying *playing);

// Changes a play's speed.
PgStatus pg_play_set_speed(struct PgCharacter character, uint64_t play, double speed);

// Changes a play's weight.
PgStatus pg_play_set_weight(struct PgCharacter character, uint64_t play, float weight);

// Moves a play's clock, with no events.
PgStatus pg_play_seek(struct PgCharacter character, uint64_t play, double seconds);

// Moves a play to the start of one of its clip's windows, as to a montage's section.
PgStatus pg_play_jump(struct PgCharacter character, uint64_t play, const char *window);

// Has a play go round one of its clip's windows or, with null, go on past it.
PgStatus pg_play_repeat(struct PgCharacter character, uint64_t play, const char *window);

// Says where a state machine is.
PgStatus pg_machine(struct PgCharacter character, const char *name, struct PgMachine *machine);

// Sends a state machine to any of its states.
PgStatus pg_fade_to(struct PgCharacter character, const char *machine, const char *state, double seconds, PgEase ease);

// Says whether any clip has a window of this name open. A name that is not in the character's graph, a loaded pack or
// a graph that has been added to a character is `PG_STATUS_NOT_FOUND`.
PgStatus pg_in_window(struct PgCharacter character, const char *name, bool *is_open);

// Lists a character's events, in order of time. `count` is set even if there is too little room.
PgStatus pg_events(struct PgCharacter character, struct PgEvent *events, size_t room, size_t *count);

// Lists every character's events, as `pg_events` does. After `pg_step`, it leaves out those that it listed before that.
PgStatus pg_crowd_events(struct PgCrowd crowd, struct PgEvent *events, size_t room, size_t *count);

// Reads a value of the data that a graph file gives an event. `character` and `index` are the `PgEvent`'s, and are good
// until that character is next stepped, reloaded or given saved state. A key that it lacks is `PG_STATUS_NOT_FOUND`.
PgStatus pg_event_value(struct PgCharacter character, uint32_t index, const char *key, struct PgValue *value);

// Gives a character's root motion.
PgStatus pg_root_motion(struct PgCharacter character, struct PgRootMotion *motion);

// Gives every character's root motion. After `pg_step`, it gives zeros for a motion that it gave before that.
PgStatus pg_crowd_root_motions(struct PgCrowd crowd, struct PgRootMotion *motions, size_t room);

// Gives every joint's matrix in model space, by its index.
PgStatus pg_joint_matrices(struct PgCharacter character, struct PgMatrix *matrices, size_t room);

// Gives one joint's matrix in model space, as for a socket.
PgStatus pg_joint_matrix(struct PgCharacter character, uint32_t joint, struct PgMatrix *matrix);

// Gives one joint's matrix in model space for every character. They all have to have the rig of `graph`.
PgStatus pg_crowd_joint_matrix(struct PgCrowd crowd,
                               struct PgGraph graph,
                               uint32_t joint,
                               struct PgMatrix *matrices,
                               size_t room);

// Gives every joint's transform relative to its parent, for an engine that has its own hierarchy. It costs a pose, and so
// counts as changing the crowd. No time passes in that for jobs, so a graph with springs has to be stepped, where
// another need only be advanced.
PgStatus pg_local_transforms(struct PgCharacter character,
                             struct PgTransform *transforms,
                             size_t room);

// Gives every float channel's value, by its index.
PgStatus pg_channels(struct PgCharacter character, float *values, size_t room);

// Gives every character's float channels, in rows of `width`. A row that its character does not fill ends in zeros.
PgStatus pg_crowd_channels(struct PgCrowd crowd, size_t width, float *values, size_t room);

// Holds a float channel at a value, whatever the clips say, as for lip sync.
PgStatus pg_set_channel(struct PgCharacter character, uint32_t channel, float value);

// Gives such a channel back to the clips.
PgStatus pg_release_channel(struct PgCharacter character, uint32_t channel);

// Makes a skin from `count` joints of a graph's rig, each with its inverse bind matrix. `PgMesh` has those for the graph's
// own meshes. An entry whose joint is `PG_NONE` is its matrix alone, for vertices that nothing moves.
PgStatus pg_skin_create(struct PgGraph graph,
                        const uint32_t *joints,
                        const struct PgMatrix *inverse_binds,
                        size_t count,
                        struct PgSkin *skin);

// Destroys a skin.
PgStatus pg_skin_destroy(struct PgSkin skin);

// Writes a character's palette, for a vertex shader. It is never read, so it can be mapped memory.
PgStatus pg_palette(struct PgCharacter character, struct PgSkin skin, struct PgMatrix *palette, size_t room);

// Writes every character's palette, one after another, on the crowd's threads.
PgStatus pg_crowd_palettes(struct PgCrowd crowd, struct PgSkin skin, struct PgMatrix *palettes, size_t room);

// Describes a mesh.
PgStatus pg_graph_mesh(struct PgGraph graph, uint32_t index, struct PgMesh *mesh);

// Morphs and skins one of a graph's meshes by a character's pose, in model space. `normals` may be null. Each array has
// `room` for so many vertices.
PgStatus pg_skin_mesh(struct PgCharacter character,
                      struct PgGraph graph,
                      uint32_t mesh,
                      struct PgVec3 *positions,
                      struct PgVec3 *normals,
                      size_t room);

// Gives a box that holds all of a graph's meshes in a character's pose, for culling. It touches no vertex. A graph
// with no meshes is `PG_STATUS_NOT_FOUND`.
PgStatus pg_bounds(struct PgCharacter character, struct PgGraph graph, struct PgBounds *bounds);

// Full detail: every joint, on every step.
struct PgDetail pg_default_detail(void);

// Gives a character a level of detail.
PgStatus pg_set_detail(struct PgCharacter character, const struct PgDetail *detail);

// Says whether the last step posed a character. At a lower rate, there is no need to read its pose after the others,
// unless it glides.
PgStatus pg_was_posed(struct PgCharacter character, bool *was_posed);

// Has a character glide between the poses of a lower rate.
PgStatus pg_set_interpolation(struct PgCharacter character, bool interpolates);

// Has a character show the pose of another in its crowd or, with a null one, its own again.
PgStatus pg_set_leader(struct PgCharacter character, struct PgCharacter leader);

// Makes a policy for a graph's rig. The distances have to rise; nearer than the first, a character has full detail. It
// has to be past a boundary by the fraction `hysteresis` to cross it.
PgStatus pg_policy_create(struct PgGraph graph,
                          const struct PgDetail *levels,
                          size_t count,
                          float hysteresis,
                          struct PgPolicy *policy);

// Destroys a policy.
PgStatus pg_policy_destroy(struct PgPolicy policy);

// Gives every character the level for its distance. A negative one culls it, so that it only advances. If a character
// refuses its level, the rest still get theirs.
PgStatus pg_crowd_apply_policy(struct PgCrowd crowd, struct PgPolicy policy, const float *distances, size_t count);

// Keeps a crowd's steps near this long by posing its least important characters less often. 0 lifts the budget.
PgStatus pg_crowd_set_budget(struct PgCrowd crowd, double seconds);

// Says how important a character is to a budget, from 0 to 1. Infinity exempts it, as for the player.
PgStatus pg_set_importance(struct PgCharacter character, float importance);

// Adds a node. It starts once it is connected or made the root. In all these edits, a null name stands for the root.
PgStatus pg_add_node(struct PgCharacter character, const struct PgNode *node);

// Adds a whole graph of the same rig as an input of a mixer, at weight 1. Its parameters and named nodes get `prefix`
// before their names.
PgStatus pg_add_graph(struct PgCharacter character, const char *mixer, struct PgGraph graph, const char *prefix);

// Makes a node an input of a mixer. Its weight is `expression` or, if that is null, `weight`.
PgStatus pg_connect(struct PgCharacter character,
                    const char *mixer,
                    const char *node,
                    double weight,
                    const char *expression);

// Takes a node from its parent, and keeps it.
PgStatus pg_disconnect(struct PgCharacter character, const char *node);

// Deletes a node and all below it.
PgStatus pg_remove_node(struct PgCharacter character, const char *node);

// Makes a node the root. If `parent` is not null, the old root goes on as an input of that mixer, at weight 1.
PgStatus pg_set_root(struct PgCharacter character, const char *node, const char *parent);

// Adds a layer on top of a node's others, at weight 1. `mask` is one of the graph's, or null.
PgStatus pg_add_layer(struct PgCharacter character,
                      const char *layers,
                      const struct PgNode *node,
                      const char *mask,
                      bool is_additive);

// Sets an input's or a layer's weight to `expression` or, if that is null, to `weight`.
PgStatus pg_set_weight(struct PgCharacter character, const char *node, double weight, const char *expression);

// Sets a node's speed to `expression` or, if that is null, to `speed`.
PgStatus pg_set_speed(struct PgCharacter character, const char *node, double speed, const char *expression);

// Stops or starts the clocks of a node and all below it.
PgStatus pg_set_paused(struct PgCharacter character, const char *node, bool is_paused);

// Moves a clip node's clock, with no events.
PgStatus pg_seek(struct PgCharacter character, const char *node, double seconds);

// Starts a node afresh at a phase from 0 to 1. Restarting each root at its own keeps a crowd from marching in step.
PgStatus pg_restart(struct PgCharacter character, const char *node, double phase);

// Adds a parameter, which starts at 0, for the nodes and transitions that are added after it.
PgStatus pg_add_param(struct PgCharacter character, const char *name, PgParamType type);

// Adds a state to a machine.
PgStatus pg_add_state(struct PgCharacter character, const char *machine, const char *state, const struct PgNode *node);

// Removes a state that is not showing, with its transitions.
PgStatus pg_remove_state(struct PgCharacter character, const char *machine, const char *state);

// From any state, with no condition yet, and a graph file's default fade.
struct PgTransition pg_default_transition(void);

// Adds a transition to a machine, after those that it has.
PgStatus pg_add_transition(struct PgCharacter character, const char *machine, const struct PgTransition *transition);

// Removes a machine's transitions from one state to another. With a null `from`, it removes those from any state.
PgStatus pg_remove_transitions(struct PgCharacter character, const char *machine, const char *from, const char *to);

// Saves a character's state. `length` is set even if there is too little room.
PgStatus pg_save_state(struct PgCharacter character, PgStateForm form, uint8_t *bytes, size_t room, size_t *length);

// Loads state that any host saved, whole or not at all. `packs` have the clips that it plays and its graph lacks.
//
// Over a graph that has changed since, some of it may be lost. `loss_count`, unless it is null, gets how many things
// were, and `pg_state_loss` describes each.
PgStatus pg_load_state(struct PgCharacter character,
                       const uint8_t *bytes,
                       size_t length,
                       const struct PgPack *packs,
                       size_t pack_count,
                       size_t *loss_count);

// Describes one of the things that a character's latest `pg_load_state` to succeed had no place for.
PgStatus pg_state_loss(struct PgCharacter character, uint32_t index, const char **loss);

// Writes what it takes to get from one saved state to a later one. `length` is set even if there is too little room.
PgStatus pg_write_delta(const uint8_t *base,
                        size_t base_length,
                        const uint8_t *state,
                        size_t state_length,
                        uint8_t *delta,
                        size_t room,
                        size_t *length);

// Makes the later state again from the same base and a delta. `length` is set even if there is too little room.
PgStatus pg_apply_delta(const uint8_t *base,
                        size_t base_length,
                        const uint8_t *delta,
                        size_t delta_length,
                        uint8_t *state,
                        size_t room,
                        size_t *length);

// Gives a hash of a character's logic, for finding desyncs. No level of detail changes it.
PgStatus pg_checksum(struct PgCharacter character, uint64_t *hash);

// Gives a hash of a character's matrices and floats, which is the same on every platform.
PgStatus pg_pose_hash(struct PgCharacter character, uint64_t *hash);

// Finds the joint that an argument names. Each of these functions takes what stands in for a missing argument, as text,
// or null if the argument is needed. An argument that none asks for is an error.
PgStatus pg_job_bind_joint(const struct PgJob *job, const char *arg, const char *otherwise, uint32_t *joint);

// Finds the float channel that an argument names.
PgStatus pg_job_bind_channel(const struct PgJob *job, const char *arg, const char *otherwise, uint32_t *channel);

// Binds an argument that is a number or an expression, for `pg_job_value`.
PgStatus pg_job_bind_value(const struct PgJob *job, const char *arg, const char *otherwise, uint32_t *binding);

// Binds an argument that is a point, an expression for one, or `Joint("name", (x, y, z))`, for `pg_job_point`.
PgStatus pg_job_bind_point(const struct PgJob *job, const char *arg, const char *otherwise, uint32_t *binding);

// Gives what a bound number or expression now is.
PgStatus pg_job_value(const struct PgJob *job, uint32_t binding, float *value);

// Gives where a bound point now is, in model space.
PgStatus pg_job_point(const struct PgJob *job, uint32_t binding, struct PgVec3 *point);

// For `logic`: gives its first input's root motion.
PgStatus pg_job_root_motion(const struct PgJob *job, struct PgRootMotion *motion);

// For `logic`: replaces that root motion.
PgStatus pg_job_set_root_motion(const struct PgJob *job, const struct PgRootMotion *motion);

// For `pose`, as are all that follow: gives a joint's transform relative to its parent. Input 0 is the pose being made.
PgStatus pg_job_local(const struct PgJob *job, uint32_t input, uint32_t joint, struct PgTransform *local);

// Gives a joint's matrix in model space.
PgStatus pg_job_model(const struct PgJob *job, uint32_t input, uint32_t joint, struct PgMatrix *matrix);

// Gives a float channel's value.
PgStatus pg_job_channel(const struct PgJob *job, uint32_t input, uint32_t channel, float *value);

// Sets a joint's transform relative to its parent. Here and below, a rotation has to be of unit length.
PgStatus pg_job_set_local(const struct PgJob *job, uint32_t joint, const struct PgTransform *local);

// Moves a joint, and all below it, to a position in model space.
PgStatus pg_job_set_model_position(const struct PgJob *job, uint32_t joint, const struct PgVec3 *position);

// Turns a joint, and all below it, to a rotation in model space.
PgStatus pg_job_set_model_rotation(const struct PgJob *job, uint32_t joint, const struct PgQuat *rotation);

// Sets a float channel's value.
PgStatus pg_job_set_channel(const struct PgJob *job, uint32_t channel, float value);

// Mixes another input into the pose being made.
PgStatus pg_job_mix_in(const struct PgJob *job, uint32_t input, float weight);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PLAYGRAPH_H */
