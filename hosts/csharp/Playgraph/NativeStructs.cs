// The structs of playgraph.h that only the binding sees. Their sizes never change.

using System;
using System.Runtime.InteropServices;

namespace Playgraph
{
    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct Counts
    {
        public int Joints, Channels, Params, Clips, Meshes, Warnings;
        private fixed ulong reserved[4];
    }

    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct NativeThreads
    {
        public IntPtr User, Spread;
        public int Count;
        private fixed ulong reserved[4];
    }

    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct NativePlayOptions
    {
        public double Speed, StartSeconds, FadeIn, FadeOut;
        public float Weight;
        public Ease Ease;
        public uint Pack;
        public byte Looping, Hold;
        public uint Mark;
        private fixed ulong reserved[8];
    }

    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct NativeMachine
    {
        public double Progress;
        public IntPtr State;
        public float Fade;
        private fixed ulong reserved[4];
    }

    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct NativeValue
    {
        public double Number;
        public IntPtr Text;
        public uint Type;
        private fixed ulong reserved[4];
    }

    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct NativeDetail
    {
        public IntPtr Listed;
        public nuint ListedCount;
        public uint Joints;
        public int PoseEvery;
        public float Distance;
        public uint Mark;
        private fixed ulong reserved[4];
    }
}
