#nullable enable
using System;
using System.Runtime.InteropServices;
using static Playgraph.Native;

namespace Playgraph
{
    /// <summary>Something that happened in the last step. Its data can be read until its character is next stepped.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct GraphEvent
    {
        // These are the fields of a `PgEvent`.
        private readonly double seconds;
        private readonly ulong play;
        private readonly IntPtr name, node, clip;
        private readonly Character character;
        private readonly uint index;
        private readonly EventKind kind;
        private readonly float weight;
        private readonly byte isOutgoing;
        private readonly ulong reserved0, reserved1;

        /// <summary>How far into the step it happened.</summary>
        public double Seconds => seconds;

        /// <summary>The play in a slot that it is from, or 0.</summary>
        public ulong Play => play;

        /// <summary>The event's, window's, state's or clip's.</summary>
        public string Name => Native.Name(name) ?? "";

        /// <summary>The name of the node that it is from.</summary>
        public string? Node => Native.Name(node);

        /// <summary>The name of the clip that it is from.</summary>
        public string? Clip => Native.Name(clip);

        /// <summary>Whose it is.</summary>
        public Character Character => character;

        /// <summary>What happened. Later releases may add kinds.</summary>
        public EventKind Kind => kind;

        /// <summary>How much of the pose its node had.</summary>
        public float Weight => weight;

        /// <summary>Whether its node is fading out.</summary>
        public bool IsOutgoing => isOutgoing != 0;

        /// <summary>Whether its data has this key.</summary>
        public bool Has(string key) => pg_event_value(character, index, Native.Name(key), out _) == Status.Ok;

        /// <summary>A number in its data, or a flag as 0 or 1.</summary>
        public double GetNumber(string key)
        {
            NativeValue value = Value(key);
            return value.Text == IntPtr.Zero ? value.Number : throw new PlaygraphException(Status.Invalid, $"`{key}` is text");
        }

        /// <summary>Text in its data.</summary>
        public string GetText(string key) => Native.Name(Value(key).Text) ?? throw new PlaygraphException(Status.Invalid, $"`{key}` is not text");

        private NativeValue Value(string key) => Checked(pg_event_value(character, index, Native.Name(key), out NativeValue value), value);
    }
}
