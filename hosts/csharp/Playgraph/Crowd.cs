#nullable enable
using System;
using static Playgraph.Native;

namespace Playgraph
{
    /// <summary>Characters that are stepped together, on all cores if they are many. Spans are in their order.</summary>
    public sealed unsafe class Crowd : IDisposable
    {
        private const int MostNames = 256;
        private uint id;
        private GraphEvent[] events = new GraphEvent[64];

        /// <summary>An empty crowd, on the threads that all crowds share.</summary>
        public Crowd() => Check(pg_crowd_create(null, out id));

        /// <summary>An empty crowd with so many threads of its own. With 1, it works on the calling thread alone.</summary>
        public Crowd(int threadCount)
        {
            if (threadCount < 1)
            {
                throw new PlaygraphException(Status.Invalid, $"`threadCount` is {threadCount}; it must be 1 or more");
            }
            NativeThreads threads = new() { Count = threadCount };
            Check(pg_crowd_create(&threads, out id));
        }

        /// <summary>How many characters it has.</summary>
        public int Count
        {
            get
            {
                Check(pg_crowd_count(id, out nuint count));
                return (int)count;
            }
        }

        /// <summary>Adds a character at its end.</summary>
        public Character Spawn(Graph graph)
        {
            Check(pg_character_create(id, graph.Id, out uint character));
            return new Character(character);
        }

        /// <summary>Sets parameters from a row for each character, with a number for each name, or three for a vector.</summary>
        public void Set(ReadOnlySpan<string> names, ReadOnlySpan<float> values)
        {
            Span<IntPtr> encoded = names.Length <= MostNames ? stackalloc IntPtr[names.Length] : new IntPtr[names.Length];
            for (int i = 0; i < names.Length; i++)
            {
                encoded[i] = Name(names[i]);
            }
            fixed (IntPtr* columns = encoded)
            fixed (float* rows = values)
            {
                Check(pg_crowd_set(id, columns, (nuint)names.Length, rows, (nuint)values.Length));
            }
        }

        /// <summary>Advances and poses every character.</summary>
        public void Step(double seconds) => Check(pg_crowd_step(id, seconds));

        /// <summary>The first half of a step: clocks, transitions, events and root motion.</summary>
        public void Advance(double seconds) => Check(pg_crowd_advance(id, seconds));

        /// <summary>The second half of a step: the matrices.</summary>
        public void Pose() => Check(pg_crowd_pose(id));

        /// <summary>The last step's events. The next call overwrites them.</summary>
        public ReadOnlySpan<GraphEvent> Events()
        {
            fixed (GraphEvent* room = events)
            {
                Status status = pg_crowd_events(id, room, (nuint)events.Length, out nuint count);
                if (status != Status.TooSmall)
                {
                    Check(status);
                    return events.AsSpan(0, (int)count);
                }
                events = new GraphEvent[2 * count];
            }
            return Events();
        }

        /// <summary>Writes every character's root motion.</summary>
        public void RootMotions(Span<RootMotion> motions)
        {
            fixed (RootMotion* room = motions)
            {
                Check(pg_crowd_root_motions(id, room, (nuint)motions.Length));
            }
        }

        /// <summary>Writes every character's palette, one after another.</summary>
        public void Palettes(Skin skin, Span<JointMatrix> palettes)
        {
            fixed (JointMatrix* room = palettes)
            {
                Check(pg_crowd_palettes(id, skin.Id, room, (nuint)palettes.Length));
            }
        }

        /// <summary>Destroys it and its characters.</summary>
        public void Dispose() => Destroy(ref id, pg_crowd_destroy);
    }
}
