#nullable enable
using System;
using System.Numerics;
using System.Runtime.InteropServices;

// These have the layouts and the meanings of playgraph.h's, which documents their members.
#pragma warning disable CS1591, CA1051

namespace Playgraph
{
    public enum Status { Ok, Null, Handle, NotFound, Invalid, Io, Limit, TooSmall, Busy, JobFailed, Panic }

    public enum EventKind { Clip, Open, Close, Enter, Exit, Finished, Interrupted, Logic }

    public enum Ease { Linear, Smooth, Inertial }

    public enum StateForm { Full, Logic }

    /// <summary>A call that failed, with the library's message.</summary>
    public sealed class PlaygraphException : Exception
    {
        internal PlaygraphException(Status status, string? message, int neededLength = 0) : base(message) =>
            (Status, NeededLength) = (status, neededLength);

        public Status Status { get; }

        /// <summary>For <see cref="Status.TooSmall"/>, the length that the span has to have. Otherwise 0.</summary>
        public int NeededLength { get; }
    }

    /// <summary>The top three rows of a matrix that multiplies column vectors.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct JointMatrix
    {
        public Vector4 X, Y, Z;

        public readonly Vector3 Translation => new(X.W, Y.W, Z.W);
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Transform
    {
        public Vector3 Translation;
        public Quaternion Rotation;
        public Vector3 Scale;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct RootMotion
    {
        public Vector3 Translation;
        public float Yaw, Weight;
    }
}
