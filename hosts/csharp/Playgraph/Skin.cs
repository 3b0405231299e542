#nullable enable
using System;
using static Playgraph.Native;

namespace Playgraph
{
    /// <summary>The entries of a palette.</summary>
    public sealed unsafe class Skin : IDisposable
    {
        internal uint Id;

        /// <summary>Takes joints of a graph's rig, each with the inverse of its bind matrix.</summary>
        public Skin(Graph graph, ReadOnlySpan<int> joints, ReadOnlySpan<JointMatrix> inverseBinds)
        {
            if (joints.Length != inverseBinds.Length)
            {
                throw new ArgumentException("each joint needs one matrix", nameof(inverseBinds));
            }
            fixed (int* indices = joints)
            fixed (JointMatrix* matrices = inverseBinds)
            {
                Check(pg_skin_create(graph.Id, indices, matrices, (nuint)joints.Length, out Id));
            }
        }

        /// <inheritdoc/>
        public void Dispose() => Destroy(ref Id, pg_skin_destroy);
    }
}
