// A small game: raiders march on a gate, and a tower shoots at the nearest. It prints the same on every runtime.
// Usage: Siege [RECORDING]

using System.Globalization;
using Botchart;

const float Dt = 0.1f;

// The game's world: how far each raider is from the gate.
SortedDictionary<ulong, float> distances = [];
using Population population = new(seed: 7);
using Recorder? recorder = args.Length > 0 ? Recorder.ToFile(args[0]) : null;
population.Record(recorder);
int frame = 0;

Bindings bindings = new Bindings()
    .List("raiders", "who: entity, distance: float", (_, items) =>
    {
        foreach ((ulong raider, float distance) in distances)
        {
            items.Add(new Entity(raider), distance);
        }
    })
    .Action<Entity, float>("shoot", (tower, whom, damage) => population.RequestSend(whom, "hit", [("damage", damage)], tower.Entity))
    .Task<float>("march", tick: (task, pace, dt) => (distances[task.Bot.Entity.Number] -= pace * dt) <= 0 ? Status.Success : Status.Running)
    .Action<string>("leave", (raider, how) =>
    {
        string health = raider.Get<float>("health").ToString("F1", CultureInfo.InvariantCulture);
        Console.WriteLine($"frame {frame}: raider {raider.Entity} {how} with health {health}");
        distances.Remove(raider.Entity.Number);
        population.RequestRemove(raider.Entity);
    });

foreach (string kind in (string[])["tower", "raider"])
{
    using Machine machine = Machine.Load(Path.Combine(AppContext.BaseDirectory, kind + ".json"));
    population.Add(kind, machine, bindings);
}
population["tower"].Spawn();

for (ulong sent = 0; sent < 8 || distances.Count > 0; frame++)
{
    if (sent < 8 && frame % 10 == 0)
    {
        distances[++sent] = 20;
        population["raider"].Spawn(new Entity(sent), ("pace", 2 + (0.25f * sent)));
    }
    population.Tick(Dt);
}
Console.WriteLine($"hash {population.Hash():x16}");
