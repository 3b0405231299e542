#nullable enable
using System;
using System.Numerics;
using static Playgraph.Native;

namespace Playgraph
{
    /// <summary>A handle to one instance of a graph. Using one that has been destroyed throws.</summary>
    public readonly unsafe struct Character : IEquatable<Character>
    {
        private readonly uint id;

        internal Character(uint id) => this.id = id;

        /// <summary>The last step's root motion.</summary>
        public RootMotion RootMotion => Checked(pg_root_motion(id, out RootMotion motion), motion);

        /// <summary>A hash of its logic, for finding desyncs.</summary>
        public ulong Checksum => Checked(pg_checksum(id, out ulong hash), hash);

        /// <summary>A hash of its pose, which is the same on every platform.</summary>
        public ulong PoseHash => Checked(pg_pose_hash(id, out ulong hash), hash);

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

        /// <summary>Fires a trigger.</summary>
        public void Fire(string name) => Check(pg_fire(id, Name(name)));

        /// <summary>Plays a clip in slots, and returns the number that its events have. A negative fade is the slots' own.</summary>
        public ulong Play(string slots, string clip, double speed = 1, double fadeSeconds = -1, bool looping = false)
        {
            NativePlayOptions options = new() { Speed = speed, StartSeconds = -1, Weight = -1, Looping = Convert.ToByte(looping) };
            options.FadeIn = options.FadeOut = fadeSeconds;
            return Checked(pg_play(id, Name(slots), Name(clip), &options, out ulong play), play);
        }

        /// <summary>Fades out what is playing in slots. A negative fade is the play's own.</summary>
        public void Stop(string slots, double fadeSeconds = -1) => Check(pg_stop(id, Name(slots), fadeSeconds));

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
            NativeDetail detail = new() { PoseEvery = steps };
            Check(pg_set_detail(id, &detail));
        }

        /// <summary>One joint's matrix in model space.</summary>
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
        public void Floats(Span<float> floats)
        {
            fixed (float* room = floats)
            {
                Check(pg_floats(id, room, (nuint)floats.Length));
            }
        }

        /// <summary>Writes its state, and returns the length of that.</summary>
        public int SaveState(Span<byte> bytes, StateForm form = StateForm.Full)
        {
            fixed (byte* room = bytes)
            {
                return (int)Checked(pg_save_state(id, form, room, (nuint)bytes.Length, out nuint length), length);
            }
        }

        /// <summary>Loads state that any host saved, and returns how many things a changed graph had no place for.</summary>
        public int LoadState(ReadOnlySpan<byte> state)
        {
            fixed (byte* bytes = state)
            {
                return (int)Checked(pg_load_state(id, bytes, (nuint)state.Length, IntPtr.Zero, 0, out nuint losses), losses);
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

        private static T Checked<T>(Status status, T value)
        {
            Check(status);
            return value;
        }
    }
}
