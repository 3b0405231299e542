#nullable enable
using System;
using System.Collections.Concurrent;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Playgraph
{
    /// <summary>The functions of playgraph.h that are bound. Each handle is passed as the one number in it.</summary>
    internal static unsafe class Native
    {
        private const string Library = "playgraph_c";

        public delegate Status TextAt(uint owner, int index, out IntPtr text);

        // Each name is converted once in each direction, which is why a frame makes no garbage.
        private static readonly ConcurrentDictionary<string, IntPtr> Encoded = new();
        private static readonly ConcurrentDictionary<IntPtr, string?> Decoded = new();

        public static IntPtr Name(string name) => Encoded.GetOrAdd(name, static name => Marshal.StringToCoTaskMemUTF8(name));

        public static string? Name(IntPtr name) => Decoded.GetOrAdd(name, static name => Marshal.PtrToStringUTF8(name));

        public static void Check(Status status)
        {
            if (status != Status.Ok)
            {
                int needed = status == Status.TooSmall ? (int)pg_last_room_needed() : 0;
                throw new PlaygraphException(status, Marshal.PtrToStringUTF8(pg_last_error()), needed);
            }
        }

        /// <summary>Checks a call, and returns the value that it wrote.</summary>
        public static T Checked<T>(Status status, T value)
        {
            Check(status);
            return value;
        }

        /// <summary>Reads the texts that a function gives by their index.</summary>
        public static string[] Texts(uint owner, int count, TextAt read)
        {
            string[] texts = count == 0 ? Array.Empty<string>() : new string[count];
            for (int index = 0; index < count; index++)
            {
                texts[index] = Name(Checked(read(owner, index, out IntPtr text), text)) ?? "";
            }
            return texts;
        }

        /// <summary>The library takes a negative number for its default, so none may be given as a value.</summary>
        public static double OrDefault(double? value, string name) =>
            value < 0 ? throw new PlaygraphException(Status.Invalid, $"`{name}` is {value}; it must be 0 or more") : value ?? -1;

        /// <summary>Destroys what a handle is for, unless that has been done.</summary>
        public static void Destroy(ref uint id, Func<uint, Status> destroy)
        {
            Check(id == 0 ? Status.Ok : destroy(id));
            id = 0;
        }

        [DllImport(Library)] private static extern IntPtr pg_last_error();
        [DllImport(Library)] private static extern nuint pg_last_room_needed();
        [DllImport(Library)] public static extern NativePlayOptions pg_default_play_options();
        [DllImport(Library)] public static extern NativeDetail pg_default_detail();
        [DllImport(Library)] public static extern Status pg_graph_load(uint loader, IntPtr path, out uint graph);
        [DllImport(Library)] public static extern Status pg_graph_load_bytes(uint loader, byte* bytes, nuint length, out uint graph);
        [DllImport(Library)] public static extern Status pg_graph_destroy(uint graph);
        [DllImport(Library)] public static extern Status pg_graph_counts(uint graph, out Counts counts);
        [DllImport(Library)] public static extern Status pg_graph_find_joint(uint graph, IntPtr name, out int index);
        [DllImport(Library)] public static extern Status pg_graph_find_channel(uint graph, IntPtr name, out int index);
        [DllImport(Library)] public static extern Status pg_graph_warning(uint graph, int index, out IntPtr warning);
        [DllImport(Library)] public static extern Status pg_crowd_create(NativeThreads* threads, out uint crowd);
        [DllImport(Library)] public static extern Status pg_crowd_destroy(uint crowd);
        [DllImport(Library)] public static extern Status pg_crowd_count(uint crowd, out nuint count);
        [DllImport(Library)] public static extern Status pg_crowd_set(uint crowd, IntPtr* names, nuint nameCount, float* values, nuint valueCount);
        [DllImport(Library)] public static extern Status pg_crowd_step(uint crowd, double seconds);
        [DllImport(Library)] public static extern Status pg_crowd_advance(uint crowd, double seconds);
        [DllImport(Library)] public static extern Status pg_crowd_pose(uint crowd);
        [DllImport(Library)] public static extern Status pg_crowd_events(uint crowd, GraphEvent* events, nuint room, out nuint count);
        [DllImport(Library)] public static extern Status pg_crowd_root_motions(uint crowd, RootMotion* motions, nuint room);
        [DllImport(Library)] public static extern Status pg_crowd_palettes(uint crowd, uint skin, JointMatrix* palettes, nuint room);
        [DllImport(Library)] public static extern Status pg_character_create(uint crowd, uint graph, out uint character);
        [DllImport(Library)] public static extern Status pg_character_destroy(uint character);
        [DllImport(Library)] public static extern Status pg_set_float(uint character, IntPtr name, float value);
        [DllImport(Library)] public static extern Status pg_set_int(uint character, IntPtr name, int value);
        [DllImport(Library)] public static extern Status pg_set_bool(uint character, IntPtr name, byte value);
        [DllImport(Library)] public static extern Status pg_set_vec3(uint character, IntPtr name, Vector3* value);
        [DllImport(Library)] public static extern Status pg_get_float(uint character, IntPtr name, out float value);
        [DllImport(Library)] public static extern Status pg_get_int(uint character, IntPtr name, out int value);
        [DllImport(Library)] public static extern Status pg_get_bool(uint character, IntPtr name, out byte value);
        [DllImport(Library)] public static extern Status pg_get_vec3(uint character, IntPtr name, out Vector3 value);
        [DllImport(Library)] public static extern Status pg_set_seed(uint character, ulong seed);
        [DllImport(Library)] public static extern Status pg_get_seed(uint character, out ulong seed);
        [DllImport(Library)] public static extern Status pg_in_window(uint character, IntPtr name, out byte isOpen);
        [DllImport(Library)] public static extern Status pg_event_value(Character character, uint index, IntPtr key, out NativeValue value);
        [DllImport(Library)] public static extern Status pg_fire(uint character, IntPtr name);
        [DllImport(Library)] public static extern Status pg_play(uint character, IntPtr slots, IntPtr clip, NativePlayOptions* options, out ulong play);
        [DllImport(Library)] public static extern Status pg_stop(uint character, IntPtr slots, double fadeSeconds);
        [DllImport(Library)] public static extern Status pg_fade_to(uint character, IntPtr machine, IntPtr state, double seconds, Ease ease);
        [DllImport(Library)] public static extern Status pg_machine(uint character, IntPtr name, out NativeMachine machine);
        [DllImport(Library)] public static extern Status pg_restart(uint character, IntPtr node, double phase);
        [DllImport(Library)] public static extern Status pg_root_motion(uint character, out RootMotion motion);
        [DllImport(Library)] public static extern Status pg_joint_matrix(uint character, int joint, out JointMatrix matrix);
        [DllImport(Library)] public static extern Status pg_local_transforms(uint character, Transform* transforms, nuint room);
        [DllImport(Library)] public static extern Status pg_channels(uint character, float* values, nuint room);
        [DllImport(Library)] public static extern Status pg_set_detail(uint character, NativeDetail* detail);
        [DllImport(Library)] public static extern Status pg_save_state(uint character, StateForm form, byte* bytes, nuint room, out nuint length);
        [DllImport(Library)] public static extern Status pg_load_state(uint character, byte* bytes, nuint length, IntPtr packs, nuint packCount, out nuint lossCount);
        [DllImport(Library)] public static extern Status pg_state_loss(uint character, int index, out IntPtr loss);
        [DllImport(Library)] public static extern Status pg_checksum(uint character, out ulong hash);
        [DllImport(Library)] public static extern Status pg_pose_hash(uint character, out ulong hash);
        [DllImport(Library)] public static extern Status pg_skin_create(uint graph, int* joints, JointMatrix* inverseBinds, nuint count, out uint skin);
        [DllImport(Library)] public static extern Status pg_skin_destroy(uint skin);
    }
}
