namespace Botchart.Tests;

internal static class PopulationTests
{
    private const string Nest = """ "root": { "transitions": [{ "every": 1, "do": ["hatch()"] }] } """;

    private const string Wasp = """
        "vars": { "stings": { "type": "int" } }, "events": { "sting": {} },
        "root": { "transitions": [{ "on": "sting", "do": ["stings += 1"] }] }
        """;

    public static void ActionsMakeRequests()
    {
        using Population population = new();
        Bot wasp = population.Add("wasp", MachineOf(Wasp)).Spawn();
        population.Add("nest", MachineOf(Nest), new Bindings().Action("hatch", nest =>
        {
            population.RequestSpawn("wasp", new Entity(50), [("stings", 4)]);
            population.RequestSpawn("hornet");
            population.RequestChangeKind(nest.Entity, "wasp");
            wasp.Send("sting");
        }));
        Bot nest = population["nest"].Spawn();
        population.Tick(1);
        Equal(4, population.Find(population.Spawned().ToArray().Single())!.Value.Get<int>("stings"));
        Contains("no kind `hornet`", population.Problems());
        Equal(("wasp", false), (population.Find(nest.Entity)!.Value.Crowd.Kind, nest.Exists));
        population.RequestRemove(new(50));
        population.Tick(1);
        Equal((1, 2), (wasp.Get<int>("stings"), wasp.Crowd.Count));
    }

    public static void AKindIsACrowdThatItsPopulationTicks()
    {
        using Population population = new();
        Crowd wasps = population.Add("wasp", MachineOf(Wasp)), bees = population.Add("bee", MachineOf(Wasp));
        Bot bot = wasps.Spawn(new Entity(1), ("stings", 2));
        Fails(ErrorCode.BadArgument, "entity #1", () => bees.Spawn(new Entity(1)));
        Fails(ErrorCode.BadArgument, "kind of a population", () => wasps.Tick(1));
        Fails(ErrorCode.BadMachine, "already a kind", () => population.Add("bee", MachineOf(Wasp)));
        Fails(ErrorCode.UnknownName, "did you mean `wasp`", () => _ = population["wasps"]);
        bot = wasps.Insert(population.ChangeKind(bot.Entity, "bee").Take());
        Equal((2, bot), (bot.Get<int>("stings"), population.Find(new(1))));
        Bot twin = wasps.Insert(bot.Save(), new Entity(2));
        Equal((2, new Entity(2)), (twin.Get<int>("stings"), twin.Entity));
        Fails(ErrorCode.BadArgument, "entity #2", () => bees.Insert(bot.Save(), twin.Entity));
        Fails(ErrorCode.BadArgument, "only a population", () => new Crowd(MachineOf(Wasp)).Insert(bot.Save(), twin.Entity));
        population.Remove("wasp");
        Fails(ErrorCode.StaleHandle, "no such crowd", () => wasps.Spawn());
        Equal((bees, null), (population.Kinds.Single(), population.Find(new(1))));
    }

    public static void ThreadsGiveAPopulationTheSameResult()
    {
        Machine machine = MachineOf("""
            "vars": { "n": { "type": "float" } }, "game": { "conditions": { "odd": {} } },
            "root": { "transitions": [{ "when": "odd", "do": ["n += random(1, 9)"] }] }
            """);
        Bindings bindings = new Bindings().Condition("odd", bot => bot.Slot % 2 == 1);
        ulong Play(bool inParallel)
        {
            using Population population = new();
            Crowd many = population.Add("many", machine, bindings), few = population.Add("few", machine, bindings);
            Enumerable.Range(0, 4300).ToList().ForEach(index => (index < 100 ? few : many).Spawn());
            Enumerable.Repeat<Action<float>>(inParallel ? population.TickParallel : population.Tick, 3).ToList().ForEach(tick => tick(0.1f));
            Equal((2100, 50), (many.Matching("n != 0").Length, few.Matching("n != 0").Length));
            return population.Hash();
        }
        Equal(Play(false), Play(true));
    }

    public static void SavesAndCheckpointsKeepTheRequests()
    {
        using Population population = new();
        Crowd wasps = population.Add("wasp", MachineOf(Wasp));
        population.RequestSpawn("wasp");
        string snapshot = population.Snapshot();
        using Checkpoint checkpoint = new(population);
        population.Tick(1);
        ulong hash = population.Hash();
        foreach (Action undo in new[] { checkpoint.RollBack, () => population.Restore(snapshot) })
        {
            undo();
            Equal(0, wasps.Count);
            population.Tick(1);
            Equal((1, hash), (wasps.Count, population.Hash()));
        }
        population.Add("bee", MachineOf(Wasp));
        Fails(ErrorCode.BadArgument, "a kind was added", checkpoint.RollBack);
    }

    public static void KindsShareVariablesAndTokens()
    {
        Machine pack = MachineOf("""
            "vars": { "team": { "type": "text", "default": "red", "role": "param", "group": true }, "bites": { "type": "int", "shared": "team" } },
            "tokens": { "attack": { "count": 2, "per": "team" } },
            "root": { "states": [{ "name": "circle", "transitions": [{ "to": "bite" }] }, { "name": "bite", "claim": "attack", "enter": ["bites += 1"] }] }
            """);
        using Population population = new();
        Crowd[] kinds = [population.Add("wolf", pack), population.Add("dog", pack)], loose = [new(pack), new(pack)];
        foreach (Crowd[] crowds in new[] { kinds, loose })
        {
            Bot[] bots = Enumerable.Range(0, 6).Select(index => crowds[index % 2].Spawn(new Entity((ulong)index))).ToArray();
            for (int tick = 0; tick < 4; tick++)
            {
                population.Tick(0.1f);
                Array.ForEach(loose, crowd => crowd.Tick(0.1f));
                Crowd.Exchange(loose);
            }
            Equal((2, 2), (bots.Count(bot => bot.IsIn("bite")), bots[5].Get<int>("bites")));
        }
    }
}
