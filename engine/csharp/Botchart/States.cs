namespace Botchart;

/// <summary>A state, from <see cref="Crowd.State"/>. It follows its <c>uid</c>, or else its path, through reloads.</summary>
public readonly struct State : IEquatable<State>
{
    internal readonly BotchartState Handle;

    internal State(BotchartState handle) => Handle = handle;

    /// <inheritdoc/>
    public bool Equals(State other) => Handle.id == other.Handle.id;

    /// <inheritdoc/>
    public override bool Equals(object? obj) => obj is State other && Equals(other);

    /// <inheritdoc/>
    public override int GetHashCode() => Handle.id.GetHashCode();

    /// <summary>Whether they are the same.</summary>
    public static bool operator ==(State a, State b) => a.Equals(b);

    /// <summary>Whether they differ.</summary>
    public static bool operator !=(State a, State b) => !a.Equals(b);
}

/// <summary>What a <see cref="Change"/> tells of.</summary>
public enum Happening
{
    /// <summary>The bot entered the state.</summary>
    Entered = (int)BOTCHART_ENTERED,
    /// <summary>The bot exited the state.</summary>
    Exited = (int)BOTCHART_EXITED,
    /// <summary>The bot took a transition that is written in the state.</summary>
    Fired = (int)BOTCHART_FIRED,
}

/// <summary>What happened to a bot of an <see cref="Crowd.Observe">observed</see> crowd.</summary>
public readonly unsafe struct Change
{
    private readonly BotchartChange raw;
    private readonly Crowd crowd;

    internal Change(Crowd crowd, in BotchartChange raw)
    {
        (this.crowd, this.raw) = (crowd, raw);
        (Path, Target) = (Utf8.Lasting(raw.path), raw.target == null ? null : Utf8.Lasting(raw.target));
    }

    /// <summary>What happened.</summary>
    public Happening What => (Happening)raw.what;

    /// <summary>The bot, with its entity also if it is gone by now.</summary>
    public Bot Bot => new(crowd, raw.bot, raw.entity);

    /// <summary>The state or tree node.</summary>
    public State State => new(raw.state);

    /// <summary>Its path. The root's is empty.</summary>
    public string Path { get; }

    /// <summary>For a transition that leads somewhere: the path of its first target.</summary>
    public string? Target { get; }

    /// <inheritdoc/>
    public override string ToString() => Target == null ? $"{What} {Path}" : $"{What} {Path} -> {Target}";
}
