#nullable enable
using System;
using System.Collections.Generic;
using System.Numerics;
using static Playgraph.Native;

namespace Playgraph
{
    /// <summary>A handle to one instance of a graph. Using one that has been destroyed throws.</summary>
    public readonly unsafe struct Character : IEquatable<Character>
    {
        private static readonly TextAt LossAt = pg_state_loss;
        private readonly uint id;

        internal Character(uint id) => this.id = id;

        /// <summary>The last step's root motion.</summary>
        public RootMotion RootMotion => Checked(pg_root_motion(id, out RootMotion motion), motion);

        /// <summary>What chooses the draws of its random nodes. It starts as the number that its crowd had spawned before it.</summary>
        public ulong Seed => Checked(pg_get_seed(id, out ulong seed), seed);

        /// <summary>A hash of its logic, for finding desyncs.</summary>
        public ulong Checksum => Checked(pg_checksum(id, out ulong hash), hash);

        /// <summary>A hash of its pose, which is the same on every platform.</summary>
        public ulong PoseHash => Checked(pg_pose_hash(id, out ulong hash), hash);

        /// <summary>Changes its seed. Its first step makes its first draws.</summary>
        public void SetSeed(ulong seed) => Check(pg_set_seed(id, seed));

        /// <summary>Sets a float. A damped one starts to move toward the value.</summary>
        public void SetFloat(string name, float value) => Check(pg_set_float(id, Name(name), value));

        /// <summary>Sets a whole number.</summary>
        public void SetInt(string name, int value) => Check(pg_set_int(id, Name(name), value));

        /// <summary>Sets a flag.</summary>
        public void SetBool(string name, bool value) => Check(pg_set_bool(id, Name(name), Convert.ToByte(value)));

        /// <summary>Sets a vector.</summary>
        public void SetVector(string name, Vector3 value) => Check(pg_set_vec3(id, Name(name), &value));

        /// <summary>Where a float has got to.</summary>
        public float GetFloat(string name) => Checked(pg_get_float(id, Name(name), out float value), value);

        /// <summary>Reads a whole number.</summary>
        public int GetInt(string name) => Checked(pg_get_int(id, Name(name), out int value), value);

        /// <summary>Reads a flag.</summary>
        public bool GetBool(string name) => Checked(pg_get_bool(id, Name(name), out byte value), value) != 0;

        /// <summary>Reads a vector.</summary>
        public Vector3 GetVector(string name) => Checked(pg_get_vec3(id, Name(name), out Vector3 value), value);

        /// <summary>Fires a trigger.</summary>
        public void Fire(string name) => Check(pg_fire(id, Name(name)));

        /// <summary>Plays a clip once in a node of slots.</summary>
        /// <returns>The <see cref="GraphEvent.Play"/> of its events.</returns>
        public ulong Play(string slots, string clip) => Play(slots, clip, default);

        /// <summary>Plays a clip in a node of slots.</summary>
        /// <returns>The <see cref="GraphEvent.Play"/> of its events.</returns>
        public ulong Play(string slots, string clip, in PlayOptions options)
        {
            NativePlayOptions native = options.ToNative();
            return Checked(pg_play(id, Name(slots), Name(clip), &native, out ulong play), play);
        }

        /// <summary>Fades out what is playing in a node of slots, by default with its own fade.</summary>
        public void Stop(string slots, double? fadeSeconds = null) => Check(pg_stop(id, Name(slots), OrDefault(fadeSeconds, nameof(fadeSeconds))));

        /// <summary>Whether any clip has a window of this name open.</summary>
        public bool InWindow(string name) => Checked(pg_in_window(id, Name(name), out byte isOpen), isOpen) != 0;

        /// <summary>Sends a state machine to any of its states.</summary>
        public void FadeTo(string machine, string state, double seconds, Ease ease = Ease.Linear) =>
            Check(pg_fade_to(id, Name(machine), Name(state), seconds, ease));

        /// <summary>A machine's state, or null if it is not running.</summary>
        public string? State(string machine) => Name(Checked(pg_machine(id, Name(machine), out NativeMachine found), found).State);

        /// <summary>Starts afresh at a phase from 0 to 1, which keeps a crowd from marching in step.</summary>
        public void Restart(double phase) => Check(pg_restart(id, IntPtr.Zero, phase));

        /// <summary>Has it posed on every n-th step, or never for 0.</summary>
        public void PoseEvery(int steps)
        {
            NativeDetail detail = pg_default_detail();
            detail.PoseEvery = (int)OrDefault(steps, nameof(steps));
            Check(pg_set_detail(id, &detail));
        }

        /// <summary>One joint's matrix in model space, by the index that <see cref="Graph.Joint"/> gives.</summary>
        public JointMatrix Matrix(int joint) => Checked(pg_joint_matrix(id, joint, out JointMatrix matrix), matrix);

        /// <summary>Writes every joint's transform relative to its parent. It costs a pose, in which no time passes for jobs.</summary>
        public void LocalTransforms(Span<Transform> transforms)
        {
            fixed (Transform* room = transforms)
            {
                Check(pg_local_transforms(id, room, (nuint)transforms.Length));
            }
        }

        /// <summary>Writes every float channel's value.</summary>
        public void Channels(Span<float> values)
        {
            fixed (float* room = values)
            {
                Check(pg_channels(id, room, (nuint)values.Length));
            }
        }

        /// <summary>Writes its state, which any host can load.</summary>
        /// <returns>How many bytes it wrote.</returns>
        public int SaveState(Span<byte> bytes, StateForm form = StateForm.Full)
        {
            fixed (byte* room = bytes)
            {
                return (int)Checked(pg_save_state(id, form, room, (nuint)bytes.Length, out nuint length), length);
            }
        }

        /// <summary>Loads state that any host saved, whole or not at all.</summary>
        /// <returns>A line for each thing that a graph which has changed since had no place for.</returns>
        public IReadOnlyList<string> LoadState(ReadOnlySpan<byte> state)
        {
            fixed (byte* bytes = state)
            {
                Check(pg_load_state(id, bytes, (nuint)state.Length, IntPtr.Zero, 0, out nuint lossCount));
                return Texts(id, (int)lossCount, LossAt);
            }
        }

        /// <summary>Takes it out of its crowd, whose last character moves into its place.</summary>
        public void Destroy() => Check(pg_character_destroy(id));

        /// <inheritdoc/>
        public bool Equals(Character other) => id == other.id;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Character other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => (int)id;

        /// <summary>Whether they are the same character.</summary>
        public static bool operator ==(Character left, Character right) => left.Equals(right);

        /// <summary>Whether they are different characters.</summary>
        public static bool operator !=(Character left, Character right) => !left.Equals(right);
    }
}
