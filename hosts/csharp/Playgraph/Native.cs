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

        // Each name is converted once in each direction, which is why a frame makes no garbage.
        private static readonly ConcurrentDictionary<string, IntPtr> Encoded = new();
        private static readonly ConcurrentDictionary<IntPtr, string?> Decoded = new();

        public static IntPtr Name(string name) => Encoded.GetOrAdd(name, static name => Marshal.StringToCoTaskMemUTF8(name));

        public static string? Name(IntPtr name) => Decoded.GetOrAdd(name, static name => Marshal.PtrToStringUTF8(name));

        public static void Check(Status status)
        {
            if (status != Status.Ok)
            {
                throw new PlaygraphException(status, Marshal.PtrToStringUTF8(pg_last_error()));
            }
        }

        /// <summary>Destroys what a handle is for, unless that has been done.</summary>
        public static void Destroy(ref uint id, Func<uint, Status> destroy)
        {
            Check(id == 0 ? Status.Ok : destroy(id));
            id = 0;
        }

        [DllImport(Library)] private static extern IntPtr pg_last_error();
        [DllImport(Library)] public static extern Status pg_graph_load(uint loader, IntPtr path, out uint graph);
        [DllImport(Library)] public static extern Status pg_graph_load_bytes(uint loader, byte* bytes, nuint length, out uint graph);
        [DllImport(Library)] public static extern Status pg_graph_destroy(uint graph);
        [DllImport(Library)] public static extern Status pg_graph_counts(uint graph, out Counts counts);
        [DllImport(Library)] public static extern Status pg_graph_find_joint(uint graph, IntPtr name, out int index);
        [DllImport(Library)] public static extern Status pg_graph_find_channel(uint graph, IntPtr name, out int index);
        [DllImport(Library)] public static extern Status pg_crowd_create(IntPtr threads, out uint crowd);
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
        [DllImport(Library)] public static extern Status pg_fire(uint character, IntPtr name);
        [DllImport(Library)] public static extern Status pg_play(uint character, IntPtr slots, IntPtr clip, NativePlayOptions* options, out ulong play);
        [DllImport(Library)] public static extern Status pg_stop(uint character, IntPtr slots, double fadeSeconds);
        [DllImport(Library)] public static extern Status pg_fade_to(uint character, IntPtr machine, IntPtr state, double seconds, Ease ease);
        [DllImport(Library)] public static extern Status pg_machine(uint character, IntPtr name, out NativeMachine machine);
        [DllImport(Library)] public static extern Status pg_restart(uint character, IntPtr node, double phase);
        [DllImport(Library)] public static extern Status pg_root_motion(uint character, out RootMotion motion);
        [DllImport(Library)] public static extern Status pg_joint_matrix(uint character, int joint, out JointMatrix matrix);
        [DllImport(Library)] public static extern Status pg_local_transforms(uint character, Transform* transforms, nuint room);
        [DllImport(Library)] public static extern Status pg_floats(uint character, float* floats, nuint room);
        [DllImport(Library)] public static extern Status pg_set_detail(uint character, NativeDetail* detail);
        [DllImport(Library)] public static extern Status pg_save_state(uint character, StateForm form, byte* bytes, nuint room, out nuint length);
        [DllImport(Library)] public static extern Status pg_load_state(uint character, byte* bytes, nuint length, IntPtr packs, nuint packCount, out nuint losses);
        [DllImport(Library)] public static extern Status pg_checksum(uint character, out ulong hash);
        [DllImport(Library)] public static extern Status pg_pose_hash(uint character, out ulong hash);
        [DllImport(Library)] public static extern Status pg_skin_create(uint graph, int* joints, JointMatrix* inverseBinds, nuint count, out uint skin);
        [DllImport(Library)] public static extern Status pg_skin_destroy(uint skin);
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Counts
    {
        public int Joints, Channels, Params, Clips, Meshes, Warnings;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct NativePlayOptions
    {
        public double Speed, StartSeconds, FadeIn, FadeOut;
        public float Weight;
        public Ease Ease;
        public uint Pack;
        public byte Looping, Hold;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct NativeMachine
    {
        public double Progress;
        public IntPtr State;
        public float Fade;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct NativeDetail
    {
        public IntPtr Listed;
        public nuint ListedCount;
        public uint Joints;
        public int PoseEvery;
        public float Distance;
    }
}
