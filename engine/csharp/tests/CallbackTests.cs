using System.Reflection;

namespace Botchart.Tests;

internal static class CallbackTests
{
    private const string Worker = """
        "vars": { "pace": { "type": "float", "default": 2, "role": "param" } },
        "game": { "conditions": { "ready": {} } },
        "root": { "states": [
            { "name": "wait", "transitions": [{ "when": "ready", "do": ["say('go', 3)"], "to": "work" }] },
            { "name": "work", "task": "dig(pace)", "transitions": [{ "result": "success", "to": "wait" }, { "result": "failure", "to": "sulk" }] },
            { "name": "sulk" }] }
        """;

    private const string Marksman = """
        "game": {
            "lists": { "enemies": { "args": ["within: float"], "item": { "who": "entity", "health": "float" } } },
            "functions": { "threat": { "args": ["who: entity"], "returns": "float" } } },
        "root": { "queries": { "target": { "from": "enemies(30)", "where": "it.health > 0", "score": "threat(it.who) - it.health" } } }
        """;

    public static void LambdasGetTypedArguments()
    {
        List<string> log = [];
        Crowd crowd = new(MachineOf(Worker), new Bindings()
            .Condition("ready", bot => bot.Entity.Number == 5)
            .Action<string, float>("say", (bot, word, times) => log.Add($"{bot.Entity} says {word} {times}"))
            .Task<float>("dig",
                start: (_, pace) => log.Add($"start {pace}"),
                tick: (_, pace, dt) => pace * dt >= 2 ? Status.Success : Status.Running,
                stop: (_, status) => log.Add($"stop {status}")));
        Bot bot = crowd.Spawn(new Entity(5));
        crowd.Spawn(new Entity(6));
        crowd.Tick(0.5f);
        Equal(("dig", 2f), (bot.Tasks().Single().Name, bot.Tasks().Single().Arguments.Single().As<float>()));
        crowd.Tick(1);
        Drains("5 says go 3|start 2|stop Success", log);
    }

    public static void AMissingOrMistypedFunctionIsRefusedAtOnce()
    {
        Machine machine = MachineOf(Worker);
        Fails(ErrorCode.BadMachine, "no task `dig`", () => _ = new Crowd(machine, new Bindings().Condition("ready", _ => true).QueuedAction("say")));
        Fails(ErrorCode.BadMachine, "takes (bool), not (float)", () => _ = new Crowd(machine, Quiet().Task<bool>("dig")));
    }

    public static void ATaskThatThrowsFailsAndTheCrowdGoesOn()
    {
        List<string> log = [];
        Crowd crowd = new(MachineOf(Worker), Quiet().Task<float>("dig",
            start: (task, _) => Hit(task.Bot.Slot == 0, "no spade"),
            tick: (task, _, _) => Hit(task.Bot.Slot <= 1, "a rock"),
            stop: (task, status) => log.Add($"{task.Bot.Slot} {status}")));
        Bot[] bots = [crowd.Spawn(), crowd.Spawn(), crowd.Spawn()];
        CallbackException thrown = Throws<CallbackException>(() => crowd.Tick(0.1f));
        Equal(("dig", bots[0], 2, "no spade"), (thrown.Function, thrown.Bot, thrown.Count, thrown.InnerException.Message));
        Drains("0 Failure|1 Failure", log);
        crowd.Tick(0.1f);
        Equal("sulk sulk work", string.Join(" ", bots.SelectMany(bot => bot.Leaves())));
    }

    public static void EveryOtherCallbackMayThrowToo()
    {
        Crowd crowd = new(MachineOf(Worker), Quiet().Condition("ready", _ => throw new IOException()));
        Bot bot = crowd.Spawn();
        Equal("ready", Throws<CallbackException>(() => crowd.Tick(0.1f)).Function);
        True(bot.IsIn("wait"));

        crowd = new(MachineOf(Worker), Quiet()
            .Action("say", null, (_, args) => args.Get<bool>(0))
            .Task<float>("dig", start: (_, _) => throw new IOException(), stop: (_, _) => throw new IOException()));
        bot = crowd.Spawn();
        CallbackException thrown = Throws<CallbackException>(() => crowd.Tick(0.1f));
        Equal(("say", 3), (thrown.Function, thrown.Count));
        Contains("the value is text", thrown.Message);
        crowd.Tick(0.1f);
        True(bot.IsIn("sulk"));

        crowd = new(MachineOf(""" "root": { "enter": ["greet()"] } """), new Bindings().Action("greet", _ => throw new IOException()));
        True(Throws<CallbackException>(() => crowd.Spawn()).Bot.Exists);
    }

    public static void ACallbackReadsItsBotButChangesNothing()
    {
        List<string> log = [];
        Bot other = default;
        bool Look(string place, Bot bot)
        {
            log.Add($"{place} {bot.Get<float>("pace")} {bot.IsIn("work")} {bot.Leaves().Single()}");
            Fails(ErrorCode.Busy, "callback", () => bot.Set("pace", 1f));
            Fails(ErrorCode.Busy, "callback", () => bot.Crowd.Tick(1));
            Fails(ErrorCode.Busy, "callback", bot.Crowd.Dispose);
            Fails(ErrorCode.Busy, "callback", Library.Shutdown);
            return true;
        }
        Crowd crowd = new(MachineOf(Worker), new Bindings()
            .Condition("ready", bot => bot != other && Look("ready", bot))
            .Action("say", null, (bot, _) => log.Add($"other {other.Get<float>("pace")}"))
            .Task<float>("dig", tick: (task, _, _) => Look("tick", task.Bot) ? Status.Success : default, stop: (task, _) => Look("stop", task.Bot)));
        crowd.Spawn(null, ("pace", 7f));
        other = crowd.Spawn();
        crowd.Tick(0.1f);
        Drains("ready 7 False wait|other 2|tick 7 True work|stop 7 True work", log);

        crowd = new(MachineOf(Worker), Quiet().Condition("ready", bot => bot != other && other.IsIn("wait")));
        crowd.Spawn();
        other = crowd.Spawn();
        Contains("only the bot that asks", Throws<CallbackException>(() => crowd.Tick(0.1f)).Message);
    }

    public static void CallbacksReadTheRightBotInALargeCrowdAndOnTheWayToAnotherMachine()
    {
        int looks = 0;
        bool Look(Bot bot)
        {
            looks++;
            Equal(bot.Entity.Number, (ulong)bot.Get<float>("pace"));
            return true;
        }
        Bindings bindings = Quiet().Condition("ready", Look).Task<float>("dig", start: (task, _) => Look(task.Bot), stop: (task, _) => Look(task.Bot));
        Crowd crowd = new(MachineOf(Worker), bindings);
        Bot[] bots = Enumerable.Range(0, 4200).Select(number => crowd.Spawn(new Entity((ulong)number), ("pace", number))).ToArray();
        crowd.Tick(0.1f);
        Equal(8400, looks);
        Machine other = MachineOf("""
            "vars": { "a": { "type": "vec3" }, "pace": { "type": "float", "role": "param" } }, "root": { "states": [{ "name": "new", "task": "dig(1.0)" }] }
            """);
        Crowd elsewhere = new(other, bindings);
        elsewhere.Spawn(new Entity(9000), ("pace", 9000));
        elsewhere.Insert(bots[4199].Take());
        crowd.Reload(other);
        Equal(8400 + 3 + (2 * 4199), looks);
    }

    public static void ASleepingTaskIsFinishedLaterOrAsItStarts()
    {
        List<RunningTask> started = [];
        Crowd crowd = new(MachineOf(Worker), Quiet().Task<float>("dig", start: (task, _) =>
        {
            started.Add(task);
            True(task.Bot.Slot == 0 || task.Finish(Status.Failure));
        }));
        (Bot patient, Bot hasty) = (crowd.Spawn(), crowd.Spawn());
        crowd.Tick(0.1f);
        crowd.Tick(0.1f);
        True(patient.IsIn("work") && hasty.IsIn("sulk"));
        Fails(ErrorCode.BadArgument, "success or failure", () => started[0].Finish(Status.Running));
        Equal((true, false), (started[0].Finish(Status.Failure), started[0].Finish(Status.Success)));
        crowd.Tick(0.1f);
        True(patient.IsIn("sulk"));
    }

    public static void QueuesTakeThePlaceOfCallbacks()
    {
        Crowd crowd = new(MachineOf(Worker), Quiet().QueuedAction("say", "text, float").QueuedTask("dig", "float"));
        Bot[] bots = Enumerable.Range(0, 40).Select(_ => crowd.Spawn()).ToArray();
        crowd.Tick(0.1f);
        Command[] commands = crowd.TakeCommands().ToArray();
        Equal((80, Verb.Act, "say", "go", 3f), (commands.Length, commands[78].Verb, commands[78].Name, commands[78].Get<string>(0), commands[78].Get<float>(1)));
        Equal((Verb.Start, bots[39], 2f), (commands[79].Verb, commands[79].Bot, commands[79].Get<float>(0)));
        True(commands[79].Task.Finish(Status.Success));
        bots[0].Remove();
        Command[] stops = crowd.TakeCommands().ToArray();
        Equal("Stop Success|Stop Running", string.Join("|", stops.Select(stop => $"{stop.Verb} {stop.Status}")));
        Equal((commands[79].Task, commands[1].Task, 0), (stops[0].Task, stops[1].Task, crowd.TakeCommands().Length));
    }

    public static void AQueryPicksFromTheGamesList()
    {
        Machine machine = MachineOf(Marksman);
        Bindings Armed() => new Bindings()
            .Function<Entity, float>("threat", (_, who) => who.Number * 10f)
            .List<float>("enemies", "health: float, unused: text, who: entity", (_, within, items) =>
            {
                items.Add(within, "a", new Entity(1));
                items.Add(35, "b", new Entity(2));
                items.Add(0, "c", new Entity(3));
            });
        Crowd crowd = new(machine, Armed());
        Bot bot = crowd.Spawn();
        crowd.Watch(bot);
        crowd.Tick(0.1f);
        Equal(new Entity(2), bot.Get<Entity>("target.who"));
        Contains("\"picked\":1", crowd.Trace());
        Contains("35): picked: its score was -15", crowd.Explain());
        Fails(ErrorCode.BadMachine, "returns bool, not float", () => _ = new Crowd(machine, Armed().Function<Entity, bool>("threat", (_, _) => true)));
        void Bind(string fields) => _ = new Crowd(machine, Armed().List<float>("enemies", fields, (_, _, items) => items.Add(true, 1f))).Spawn();
        Fails(ErrorCode.BadMachine, "has `who` as int, not entity", () => Bind("who: int, health: float"));
        Fails(ErrorCode.BadMachine, "no field `health`", () => Bind("who: entity"));
        Fails(ErrorCode.BadArgument, "`health` is not a field", () => Bind("who: entity, health"));
        Contains("`who` is entity, not bool", Throws<CallbackException>(() => Bind("who: entity, health: float")).Message);
    }

    public static void AReloadCanBringOtherBindings()
    {
        Crowd crowd = new(MachineOf(Worker), Quiet().Condition("ready", _ => false));
        Bot bot = crowd.Spawn();
        crowd.Reload(MachineOf(Worker), Quiet());
        GC.Collect();
        crowd.Tick(0.1f);
        True(bot.IsIn("work"));
    }

    public static void ASteadyFrameMakesNoGarbage()
    {
        int calls = 0;
        Population population = new();
        Crowd crowd = population.Add("worker", MachineOf(Worker + """, "events": { "hit": { "amount": "float" } } """), new Bindings()
            .Condition("ready", bot => bot.Get<float>("pace") > 0)
            .QueuedAction("say")
            .Task<float>("dig", tick: (_, _, _) => Status.Success, start: (_, _) => calls++, stop: (_, _) => calls++));
        Crowd marksmen = population.Add("marksman", MachineOf(Marksman), new Bindings()
            .Function<Entity, float>("threat", (_, _) => 1)
            .List<float>("enemies", "who: entity, health: float", (bot, _, items) => items.Add(bot.Entity, 5f)));
        (Bot bot, Variable<float> pace, float[] paces) = (crowd.Spawn(), crowd.Variable<float>("pace"), [1, 2]);
        crowd.Spawn();
        marksmen.Spawn();
        crowd.Observe();
        using Checkpoint checkpoint = new(population);
        using Link link = new(0, "word");
        using Recorder recorder = Recorder.Ring(1 << 20);
        population.Record(recorder);
        long garbage = GarbageOf(() =>
        {
            crowd.Write(pace, paces);
            bot.Set(pace, 3);
            bot.Send("hit", ("amount", 1f));
            checkpoint.Save();
            population.Tick(0.1f);
            link.Serve(population);
            recorder.Place(bot.Entity, default);
            foreach (Command command in population.TakeCommands())
            {
                calls += command.Get<string>(0).Length;
            }
            foreach (Change change in crowd.Changes())
            {
                calls += change.Path.Length;
            }
            calls += crowd.Faults().Length + population.Problems().Length + population.Spawned().Length + (bot.IsIn("work") ? 1 : 0);
            crowd.Read(pace, paces);
        });
        Equal((0L, true), (garbage, calls > 1000));
        True(GarbageOf(() => bot.Leaves()) > 0);
    }

    /// <summary>Each delegate that C can call must be of a static method with the mark that IL2CPP looks for.</summary>
    public static void CallbacksAreStaticAndMarked()
    {
        Delegate[] callbacks = typeof(Crowd).Assembly.GetTypes()
            .Where(type => !type.ContainsGenericParameters)
            .SelectMany(type => type.GetFields(BindingFlags.Static | BindingFlags.NonPublic))
            .Where(field => field.FieldType.Name.EndsWith("Callback", StringComparison.Ordinal) && field.IsInitOnly)
            .Select(field => (Delegate)field.GetValue(null))
            .ToArray();
        Equal(9, callbacks.Length);
        True(callbacks.All(callback => callback.Method.IsStatic && callback.Method.GetCustomAttributesData().Any(mark =>
            mark.AttributeType.Name == "MonoPInvokeCallbackAttribute" && mark.ConstructorArguments[0].Value.Equals(callback.GetType()))));
    }

    private static Bindings Quiet() => new Bindings().Condition("ready", _ => true).Action("say", null, (_, _) => { }).Task<float>("dig");

    private static Status Hit(bool isUnlucky, string cause) => isUnlucky ? throw new IOException(cause) : Status.Running;
}
