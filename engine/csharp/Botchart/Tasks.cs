namespace Botchart;

/// <summary>How a task stands.</summary>
public enum Status
{
    /// <summary>It goes on. For a stop: it was interrupted.</summary>
    Running = (int)BOTCHART_TASK_RUNNING,
    /// <summary>It has done its work.</summary>
    Success = (int)BOTCHART_TASK_SUCCESS,
    /// <summary>It cannot do its work.</summary>
    Failure = (int)BOTCHART_TASK_FAILURE,
}

/// <summary>One run of a task. It differs from all others, also after a reload or a restore, so it can be the key to what the run remembers.</summary>
public readonly unsafe struct RunningTask(Bot bot, ulong number) : IEquatable<RunningTask>
{
    /// <summary>The bot that runs it.</summary>
    public Bot Bot { get; } = bot;

    /// <summary>Tells it from the bot's other runs. Save this and the bot's entity to find the run again.</summary>
    public ulong Number { get; } = number;

    /// <summary>Ends it from outside. The bot reacts on its next tick. From a callback, it ends when the call that is calling back returns.</summary>
    /// <returns>False if it had stopped already.</returns>
    public bool Finish(Status status)
    {
        int code = FinishNow(status);
        if (code == BOTCHART_BUSY)
        {
            Bot.Crowd.Aftermath.FinishLater(this, status);
        }
        else if (code != BOTCHART_STALE_HANDLE)
        {
            Bot.Crowd.Aftermath.Complete(code);
        }
        return code != BOTCHART_STALE_HANDLE;
    }

    /// <inheritdoc/>
    public bool Equals(RunningTask other) => Number == other.Number && Bot.Entity == other.Bot.Entity;

    /// <inheritdoc/>
    public override bool Equals(object? obj) => obj is RunningTask other && Equals(other);

    /// <inheritdoc/>
    public override int GetHashCode() => Number.GetHashCode();

    /// <summary>Whether they are the same.</summary>
    public static bool operator ==(RunningTask a, RunningTask b) => a.Equals(b);

    /// <summary>Whether they differ.</summary>
    public static bool operator !=(RunningTask a, RunningTask b) => !a.Equals(b);

    /// <summary>It goes by the entity, since the bot may have been taken out and put back, or have changed its kind.</summary>
    internal int FinishNow(Status status)
    {
        if (status is not (Status.Success or Status.Failure))
        {
            throw new BotchartException(ErrorCode.BadArgument, "a task ends with success or failure");
        }
        BotchartPlace place = new() { crowd = Bot.Crowd.Handle };
        int code = Bot.Crowd.Population is Population population
            ? botchart_find_in_population(population.Handle, Bot.Entity.Number, &place)
            : botchart_find_bot(place.crowd, Bot.Entity.Number, &place.bot);
        return code == BOTCHART_OK ? botchart_finish_task(place.crowd, place.bot, Number, (uint)status) : code;
    }
}

/// <summary>What a <see cref="Command"/> asks for.</summary>
public enum Verb
{
    /// <summary>Perform an action.</summary>
    Act = (int)BOTCHART_ACT,
    /// <summary>Start a task.</summary>
    Start = (int)BOTCHART_START,
    /// <summary>Stop a task. There is exactly one for each start.</summary>
    Stop = (int)BOTCHART_STOP,
}

/// <summary>What a bot has asked of a queued action or task.</summary>
public readonly unsafe struct Command
{
    private readonly BotchartCommand raw;
    private readonly Crowd crowd;

    internal Command(in BotchartCommand raw)
    {
        (crowd, GameFunction function) = Callbacks.At(raw.user);
        this.raw = raw;
        Name = function.Name;
        fixed (BotchartValue* args = &this.raw.args0)
        {
            for (nuint index = 0; index < raw.arg_count; index++)
            {
                args[index] = Utf8.Adopt(args[index]);
            }
        }
    }

    /// <summary>What to do.</summary>
    public Verb Verb => (Verb)raw.verb;

    /// <summary>The name of the action or task.</summary>
    public string Name { get; }

    /// <summary>The bot, which may be gone by now.</summary>
    public Bot Bot => new(crowd, raw.bot, raw.entity);

    /// <summary>For a start or a stop: the run.</summary>
    public RunningTask Task => new(Bot, raw.task);

    /// <summary>For a stop: how the task has ended.</summary>
    public Status Status => (Status)raw.status;

    /// <summary>How many arguments it has. A stop has none.</summary>
    public int Count => (int)raw.arg_count;

    /// <summary>One of its arguments, as its own type.</summary>
    public T Get<T>(int index)
    {
        fixed (BotchartValue* first = &raw.args0)
        {
            return new Arguments(first, raw.arg_count).Get<T>(index);
        }
    }
}

/// <summary>Takes all waiting commands into an array that it keeps.</summary>
internal sealed unsafe class CommandBuffer
{
    private const int Batch = 16;
    private Command[] commands = [];

    /// <summary>Takes those of the population, if there is one.</summary>
    public Span<Command> Take(BotchartCrowd crowd, Population? population)
    {
        BotchartCommand* batch = stackalloc BotchartCommand[Batch];
        int count = 0;
        nuint taken;
        do
        {
            Library.Check(population == null
                ? botchart_take_commands(crowd, batch, Batch, &taken)
                : botchart_take_population_commands(population.Handle, batch, Batch, &taken));
            if (commands.Length < count + Batch)
            {
                Array.Resize(ref commands, 2 * (count + Batch));
            }
            for (nuint index = 0; index < taken; index++)
            {
                commands[count++] = new(batch[index]);
            }
        }
        while (taken == Batch);
        return commands.AsSpan(0, count);
    }
}
