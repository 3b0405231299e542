// `run GRAPH` plays tests/hosts/run.txt, `list` prints the binding's API, and `test` checks the rest.

using System.Globalization;
using System.Numerics;
using System.Reflection;
using Playgraph;

switch (args[0])
{
    case "run": PlayRecordedRun(args[1]); break;
    case "list": ListApi(); break;
    default: FramesMakeNoGarbage(); ValuesAreReadBack(); FailuresThrow(); break;
}

static void Check(bool fact, [System.Runtime.CompilerServices.CallerArgumentExpression(nameof(fact))] string text = "")
{
    if (!fact) throw new InvalidOperationException(text);
}

static void PlayRecordedRun(string bundle)
{
    using Graph graph = Graph.Load(File.ReadAllBytes(bundle));
    using Crowd crowd = new();
    List<Character> all = [];
    byte[] state = new byte[4096];
    int events = 0;
    foreach (string[] words in File.ReadLines("tests/hosts/run.txt").Select(line => line.Split(' ')))
    {
        float Number(int place) => float.Parse(words[place], CultureInfo.InvariantCulture);
        Character At(int place) => all[(int)Number(place)];
        switch (words[0])
        {
            case "spawn": all.Add(crowd.Spawn(graph)); break;
            case "float": At(1).SetFloat(words[2], Number(3)); break;
            case "int": At(1).SetInt(words[2], (int)Number(3)); break;
            case "bool": At(1).SetBool(words[2], Number(3) == 1); break;
            case "vec3": At(1).SetVector(words[2], new(Number(3), Number(4), Number(5))); break;
            case "fire": At(1).Fire(words[2]); break;
            case "play": At(1).Play(words[2], words[3]); break;
            case "fade": At(1).FadeTo(words[2], words[3], Number(4)); break;
            case "copy": At(2).LoadState(state.AsSpan(0, At(1).SaveState(state))); break;
            case "hash": all.ForEach(one => Console.WriteLine($"{one.Checksum:x16} {one.PoseHash:x16} {events}")); break;
            case "step":
                for (int frame = 0; frame < Number(2); frame++)
                {
                    crowd.Step(Number(1));
                    events += crowd.Events().Length;
                }
                break;
        }
    }
}

static void FramesMakeNoGarbage()
{
    const int Count = 100;
    using Graph graph = Graph.Load("tests/hosts/graph.ron");
    using Crowd crowd = new();
    int head = graph.Joint("head");
    using Skin skin = new(graph, [head], [new() { X = Vector4.UnitX, Y = Vector4.UnitY, Z = Vector4.UnitZ }]);
    Character[] all = [.. Enumerable.Range(0, Count).Select(_ => crowd.Spawn(graph))];
    (string[] names, float[] speeds) = (["speed"], [.. Enumerable.Repeat(3.5f, Count)]);
    var (palettes, motions, locals) = (new JointMatrix[Count], new RootMotion[Count], new Transform[graph.JointCount]);
    (float[] floats, byte[] state) = (new float[graph.ChannelCount], new byte[4096]);
    (int greetings, int rolling, float rolled) = (0, 0, 0);
    all[2].PoseEvery(2);
    all[3].Restart(0.5);

    void PlayTwoSeconds()
    {
        all[0].Fire("roll");
        ulong play = all[1].Play("gesture", "wave", new() { Speed = 2, FadeIn = 0.1, FadeOut = 0.1 });
        for (int frame = 0; frame < 120; frame++)
        {
            crowd.Set(names, speeds);
            all[0].SetVector("gaze", Vector3.One * all[0].GetFloat("speed"));
            crowd.Advance(1.0 / 60);
            crowd.Pose();
            crowd.RootMotions(motions);
            crowd.Palettes(skin, palettes);
            all[1].LocalTransforms(locals);
            all[1].Channels(floats);
            all[4].LoadState(state.AsSpan(0, all[5].SaveState(state, StateForm.Logic)));
            (rolled, rolling) = (rolled + motions[0].Translation.Z, rolling + (all[0].State("body") == "roll" ? 1 : 0));
            foreach (GraphEvent happened in crowd.Events())
            {
                bool isGreeting = happened is { Name: "greet", Clip: "wave", Kind: EventKind.Clip, IsOutgoing: false, Weight: 1 };
                greetings += isGreeting && happened.Character == all[1] && happened.Play == play
                    && happened.GetText("to") == "crowd" && happened.GetNumber("loudness") == 0.5 ? 1 : 0;
            }
        }
        all[1].Stop("gesture");
    }

    PlayTwoSeconds();
    long before = GC.GetAllocatedBytesForCurrentThread();
    PlayTwoSeconds();
    Check(GC.GetAllocatedBytesForCurrentThread() == before);
    Check(greetings == 2 && rolling > 60 && rolled > 2 && crowd.Count == Count);
    Check(palettes[7].Translation == all[7].Matrix(head).Translation && palettes[7].Translation.Y > 1.3);
    Check(locals[head].Scale == Vector3.One && Math.Abs(locals[head].Rotation.Length() - 1) < 1e-3);
}

static void ValuesAreReadBack()
{
    using Graph graph = Graph.Load("tests/hosts/graph.ron"), other = Graph.Load("graphs/talker.ron");
    using Crowd crowd = new(threadCount: 1);
    (Character hero, Character talker) = (crowd.Spawn(graph), crowd.Spawn(other));
    hero.SetSeed(ulong.MaxValue);
    hero.SetInt("combo", 3);
    hero.Fire("roll");
    hero.Play("gesture", "wave");
    crowd.Step(0.5);
    Check(hero.Seed == ulong.MaxValue && talker.Seed == 1 && hero.InWindow("dodging") && !hero.InWindow("hit"));
    Check(hero.GetInt("combo") == 3 && hero.GetBool("grounded") && hero.GetVector("gaze") == new Vector3(0, 1.6f, 2));
    GraphEvent greeting = crowd.Events().ToArray().Single(happened => happened.Name == "greet");
    Check(greeting.Has("to") && !greeting.Has("from") && greeting.Seconds == 0.25);
    byte[] state = new byte[4096];
    Check(talker.LoadState(state.AsSpan(0, hero.SaveState(state))).Any(loss => loss.Contains("`roll`")));
}

static void FailuresThrow()
{
    static PlaygraphException Refused(Action call, Status status, string words)
    {
        try { call(); } catch (PlaygraphException error) when (error.Status == status && error.Message.Contains(words)) { return error; }
        throw new InvalidOperationException($"it was not refused with {status}");
    }

    using Graph graph = Graph.Load("tests/hosts/graph.ron");
    Crowd crowd = new();
    Character hero = crowd.Spawn(graph);
    Refused(() => Graph.Load("füße.ron"), Status.Io, "füße.ron");
    Refused(() => graph.Channel("nothing"), Status.NotFound, "nothing");
    int needed = Refused(() => hero.SaveState(new byte[2]), Status.TooSmall, "room for 2").NeededLength;
    Check(hero.SaveState(new byte[needed]) == needed);
    Refused(() => hero.Play("gesture", "wave", new() { FadeIn = -1 }), Status.Invalid, "`FadeIn` is -1");
    Refused(() => hero.PoseEvery(-1), Status.Invalid, "`steps` is -1");
    Refused(() => hero.InWindow("hitt"), Status.NotFound, "`hit`");
    Refused(() => new Crowd(0).Dispose(), Status.Invalid, "threadCount");
    hero.Destroy();
    Refused(() => hero.Fire("jump"), Status.Handle, "destroyed");
    crowd.Dispose();
    crowd.Dispose();
    Refused(() => crowd.Step(0.1), Status.Null, "crowd");
}

static void ListApi()
{
    const BindingFlags Own = BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;
    var members = typeof(Graph).Assembly.ExportedTypes.SelectMany(type => type.GetMembers(Own));
    var lines = members.Where(member => member.Name != "value__" && !member.Name.StartsWith("get_", StringComparison.Ordinal));
    lines.Select(member => $"{member.DeclaringType!.Name}: {member}").Order(StringComparer.Ordinal).ToList().ForEach(Console.WriteLine);
}
