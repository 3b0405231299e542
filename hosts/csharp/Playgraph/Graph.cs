#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using static Playgraph.Native;

namespace Playgraph
{
    /// <summary>A checked graph with its rig and clips. Its characters outlive it.</summary>
    public sealed unsafe class Graph : IDisposable
    {
        internal uint Id;

        private Graph(uint id)
        {
            Check(pg_graph_counts(Id = id, out Counts counts));
            (JointCount, ChannelCount) = (counts.Joints, counts.Channels);
            Warnings = Texts(id, counts.Warnings, pg_graph_warning);
        }

        /// <summary>The joints of its rig.</summary>
        public int JointCount { get; }

        /// <summary>Its morph weights and named curves.</summary>
        public int ChannelCount { get; }

        /// <summary>What loading found odd.</summary>
        public IReadOnlyList<string> Warnings { get; }

        /// <summary>Reads a graph file or a bundle.</summary>
        public static Graph Load(string path)
        {
            IntPtr text = Marshal.StringToCoTaskMemUTF8(path);
            Status status = pg_graph_load(0, text, out uint id);
            Marshal.FreeCoTaskMem(text);
            Check(status);
            return new Graph(id);
        }

        /// <summary>Reads a bundle that is in memory.</summary>
        public static Graph Load(ReadOnlySpan<byte> bundle)
        {
            fixed (byte* bytes = bundle)
            {
                Check(pg_graph_load_bytes(0, bytes, (nuint)bundle.Length, out uint id));
                return new Graph(id);
            }
        }

        /// <summary>A joint's index.</summary>
        public int Joint(string name)
        {
            Check(pg_graph_find_joint(Id, Name(name), out int index));
            return index;
        }

        /// <summary>A float channel's index.</summary>
        public int Channel(string name)
        {
            Check(pg_graph_find_channel(Id, Name(name), out int index));
            return index;
        }

        /// <inheritdoc/>
        public void Dispose() => Destroy(ref Id, pg_graph_destroy);
    }
}
