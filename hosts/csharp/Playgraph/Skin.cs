#nullable enable
using System;
using static Playgraph.Native;

namespace Playgraph
{
    /// <summary>The entries of a palette.</summary>
    public sealed unsafe class Skin : IDisposable
    {
        /// <summary>In place of a joint's index, for vertices that nothing moves.</summary>
        public const int NoJoint = -1;

        internal uint Id;

        /// <summary>Takes the indices of joints of a graph's rig, each with the inverse of its bind matrix.</summary>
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
