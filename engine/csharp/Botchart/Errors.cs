namespace Botchart;

/// <summary>What sort of failure a <see cref="BotchartException"/> is. Later versions may add more.</summary>
public enum ErrorCode
{
    /// <summary>An argument is out of its range, or does not suit the call.</summary>
    BadArgument = BOTCHART_BAD_ARGUMENT,
    /// <summary>The bot, crowd, state or task is gone.</summary>
    StaleHandle = BOTCHART_STALE_HANDLE,
    /// <summary>There is no variable, field, state or kind of that name.</summary>
    UnknownName = BOTCHART_UNKNOWN_NAME,
    /// <summary>A value has another type than its variable or field, or a column is too short.</summary>
    WrongType = BOTCHART_WRONG_TYPE,
    /// <summary>A machine does not load, or needs a function that is not bound.</summary>
    BadMachine = BOTCHART_BAD_MACHINE,
    /// <summary>A snapshot is damaged, or from a newer version.</summary>
    BadSnapshot = BOTCHART_BAD_SNAPSHOT,
    /// <summary>A limit was reached.</summary>
    Full = BOTCHART_FULL,
    /// <summary>The crowd is in another call: on another thread, or the one that is calling back.</summary>
    Busy = BOTCHART_BUSY,
    /// <summary>A bug in botchart. The crowd that met it can only be disposed of.</summary>
    Internal = BOTCHART_INTERNAL,
    /// <summary>The operating system refused, as for a port that is taken.</summary>
    System = BOTCHART_SYSTEM,
}

/// <summary>Something that went wrong in a bot as it ran, such as a cycle or a broken rule. The bot is still valid.</summary>
public sealed unsafe class Fault
{
    internal Fault(Crowd crowd, in BotchartFault raw)
    {
        (Bot, Tick, Message) = (new(crowd, raw.bot, raw.entity), (long)raw.tick, Utf8.Copy(raw.message));
        Rule = raw.rule == null ? null : Utf8.Lasting(raw.rule);
    }

    /// <summary>The bot.</summary>
    public Bot Bot { get; }

    /// <summary>The crowd's tick in which it happened, or after which.</summary>
    public long Tick { get; }

    /// <summary>What happened.</summary>
    public string Message { get; }

    /// <summary>The name of the rule that the bot has broken, if that is what happened.</summary>
    public string? Rule { get; }

    /// <inheritdoc/>
    public override string ToString() => $"{Bot}, on tick {Tick}: {Message}";
}

/// <summary>A call that botchart refused.</summary>
public sealed class BotchartException : Exception
{
    internal BotchartException(ErrorCode code, string message) : base(message) => Code = code;

    /// <summary>What sort of failure it is.</summary>
    public ErrorCode Code { get; }

    internal static unsafe BotchartException Last(int code) => new((ErrorCode)code, Utf8.Copy(botchart_last_error()));
}

/// <summary>
/// One of the game's own functions threw the <see cref="Exception.InnerException"/>. The call that this comes out of has still done all its work.
/// </summary>
public sealed class CallbackException : Exception
{
    internal CallbackException(string function, Bot bot, Exception first, int count)
        : base($"`{function}` threw for {bot}{(count > 1 ? $", and {count - 1} more calls threw" : "")}: {first.Message}", first)
    {
        (Function, Bot, Count) = (function, bot, count);
    }

    /// <summary>The name of the first function that threw.</summary>
    public string Function { get; }

    /// <summary>The bot that called it. Out of a spawn, this is the new bot.</summary>
    public Bot Bot { get; }

    /// <summary>How many calls threw.</summary>
    public int Count { get; }
}
