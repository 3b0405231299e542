using Playgraph;

using Graph graph = Graph.Load("graphs/hero.ron");
using Crowd crowd = new();
Character hero = crowd.Spawn(graph);
hero.SetFloat("speed", 3.5f);
hero.Play("gesture", "wave");

for (int frame = 0; frame < 60; frame++)
{
    crowd.Step(1.0 / 60);
    foreach (GraphEvent happened in crowd.Events())
    {
        Console.WriteLine($"{frame}: {happened.Name}");
    }
}
Console.WriteLine($"The hand is {hero.Matrix(graph.Joint("hand.R")).Translation.Y:F2} m up.");
