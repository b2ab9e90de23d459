namespace Botchart;

/// <summary>Answers a guard.</summary>
public delegate bool ConditionHandler(Bot bot, Arguments args);

/// <summary>Gives the value of a function.</summary>
public delegate TResult FunctionHandler<out TResult>(Bot bot, Arguments args);

/// <summary>Gives the items of a list.</summary>
public delegate void ListHandler(Bot bot, Arguments args, Items items);

/// <inheritdoc cref="ListHandler"/>
public delegate void Fill(Bot bot, Items items);

/// <inheritdoc cref="ListHandler"/>
public delegate void Fill<in T1>(Bot bot, T1 first, Items items);

/// <inheritdoc cref="ListHandler"/>
public delegate void Fill<in T1, in T2>(Bot bot, T1 first, T2 second, Items items);

/// <inheritdoc cref="ListHandler"/>
public delegate void Fill<in T1, in T2, in T3>(Bot bot, T1 first, T2 second, T3 third, Items items);

/// <summary>Performs an action.</summary>
public delegate void ActionHandler(Bot bot, Arguments args);

/// <summary>Starts a task.</summary>
public delegate void StartHandler(RunningTask task, Arguments args);

/// <summary>Does a task's work for one tick of <paramref name="dt"/> seconds.</summary>
public delegate Status TickHandler(RunningTask task, Arguments args, float dt);

/// <summary>The conditions, functions, lists, actions and tasks that the game offers. A machine may use any part of them, and a crowd copies them as it is made.</summary>
/// <remarks>
/// Up to three arguments can be typed, as in <c>Action&lt;Entity, float&gt;("hit", (bot, whom, amount) => ...)</c>, and are then checked
/// against each machine. For more, give their types as text, such as "entity, float", or null to take any.
/// </remarks>
public sealed class Bindings
{
    private readonly Dictionary<(Sort, string), GameFunction> functions = [];

    internal IEnumerable<GameFunction> All => functions.Values;

    /// <summary>Adds or replaces a condition. Its answer must not depend on how often, or in which order, bots ask.</summary>
    public Bindings Condition(string name, string? types, ConditionHandler check) =>
        Add(new(Sort.Condition, name, types) { Check = check ?? throw new ArgumentNullException(nameof(check)) });

    /// <summary>Adds or replaces a function that has a value. Its answer must not depend on how often bots ask.</summary>
    public Bindings Function<TResult>(string name, string? types, FunctionHandler<TResult> answer) =>
        Add(new(Sort.Function, name, types) { Returns = Codec<TResult>.Type, Answer = (bot, args) => Codec<TResult>.Write(answer(bot, args)) });

    /// <summary>Adds or replaces a list for queries. Its fields are the parts of an item, such as "who: entity, distance: float", of which a machine may declare any.</summary>
    public Bindings List(string name, string? types, string fields, ListHandler fill) =>
        Add(new(Sort.List, name, types) { Fields = fields, Fill = fill ?? throw new ArgumentNullException(nameof(fill)) });

    /// <summary>Adds or replaces an action.</summary>
    public Bindings Action(string name, string? types, ActionHandler perform) =>
        Add(new(Sort.Action, name, types) { Perform = perform ?? throw new ArgumentNullException(nameof(perform)) });

    /// <summary>
    /// Adds or replaces a task. Without a tick it sleeps until <see cref="RunningTask.Finish"/>, and costs nothing meanwhile.
    /// It is stopped exactly once for each start, with <see cref="Status.Running"/> if it was interrupted.
    /// </summary>
    public Bindings Task(string name, string? types, TickHandler? tick, StartHandler? start = null, Action<RunningTask, Status>? stop = null) =>
        Add(new(Sort.Task, name, types) { Tick = tick, Start = start, Stop = stop });

    /// <summary>Adds or replaces an action that calls nothing back, and becomes a <see cref="Command"/> instead.</summary>
    public Bindings QueuedAction(string name, string? types = null) => Add(new(Sort.Action, name, types) { IsQueued = true });

    /// <summary>Adds or replaces a task whose starts and stops become commands. It sleeps until <see cref="RunningTask.Finish"/>.</summary>
    public Bindings QueuedTask(string name, string? types = null) => Add(new(Sort.Task, name, types) { IsQueued = true });

    /// <inheritdoc cref="Condition(string, string?, ConditionHandler)"/>
    public Bindings Condition(string name, Func<Bot, bool> check) =>
        Condition(name, Types(), (bot, _) => check(bot));

    /// <inheritdoc cref="Condition(string, string?, ConditionHandler)"/>
    public Bindings Condition<T1>(string name, Func<Bot, T1, bool> check) =>
        Condition(name, Types(Codec<T1>.Name), (bot, args) => check(bot, args.Get<T1>(0)));

    /// <inheritdoc cref="Condition(string, string?, ConditionHandler)"/>
    public Bindings Condition<T1, T2>(string name, Func<Bot, T1, T2, bool> check) =>
        Condition(name, Types(Codec<T1>.Name, Codec<T2>.Name), (bot, args) => check(bot, args.Get<T1>(0), args.Get<T2>(1)));

    /// <inheritdoc cref="Condition(string, string?, ConditionHandler)"/>
    public Bindings Condition<T1, T2, T3>(string name, Func<Bot, T1, T2, T3, bool> check) =>
        Condition(name, Types(Codec<T1>.Name, Codec<T2>.Name, Codec<T3>.Name), (bot, args) => check(bot, args.Get<T1>(0), args.Get<T2>(1), args.Get<T3>(2)));

    /// <inheritdoc cref="Action(string, string?, ActionHandler)"/>
    public Bindings Action(string name, Action<Bot> perform) =>
        Action(name, Types(), (bot, _) => perform(bot));

    /// <inheritdoc cref="Action(string, string?, ActionHandler)"/>
    public Bindings Action<T1>(string name, Action<Bot, T1> perform) =>
        Action(name, Types(Codec<T1>.Name), (bot, args) => perform(bot, args.Get<T1>(0)));

    /// <inheritdoc cref="Action(string, string?, ActionHandler)"/>
    public Bindings Action<T1, T2>(string name, Action<Bot, T1, T2> perform) =>
        Action(name, Types(Codec<T1>.Name, Codec<T2>.Name), (bot, args) => perform(bot, args.Get<T1>(0), args.Get<T2>(1)));

    /// <inheritdoc cref="Action(string, string?, ActionHandler)"/>
    public Bindings Action<T1, T2, T3>(string name, Action<Bot, T1, T2, T3> perform) =>
        Action(name, Types(Codec<T1>.Name, Codec<T2>.Name, Codec<T3>.Name), (bot, args) => perform(bot, args.Get<T1>(0), args.Get<T2>(1), args.Get<T3>(2)));

    /// <inheritdoc cref="Task(string, string?, TickHandler?, StartHandler?, Action{RunningTask, Status}?)"/>
    public Bindings Task(
        string name, Func<RunningTask, float, Status>? tick = null, Action<RunningTask>? start = null, Action<RunningTask, Status>? stop = null) =>
        Task(
            name,
            Types(),
            tick == null ? null : (task, _, dt) => tick(task, dt),
            start == null ? null : (task, _) => start(task),
            stop);

    /// <inheritdoc cref="Task(string, string?, TickHandler?, StartHandler?, Action{RunningTask, Status}?)"/>
    public Bindings Task<T1>(
        string name, Func<RunningTask, T1, float, Status>? tick = null, Action<RunningTask, T1>? start = null, Action<RunningTask, Status>? stop = null) =>
        Task(
            name,
            Types(Codec<T1>.Name),
            tick == null ? null : (task, args, dt) => tick(task, args.Get<T1>(0), dt),
            start == null ? null : (task, args) => start(task, args.Get<T1>(0)),
            stop);

    /// <inheritdoc cref="Task(string, string?, TickHandler?, StartHandler?, Action{RunningTask, Status}?)"/>
    public Bindings Task<T1, T2>(
        string name, Func<RunningTask, T1, T2, float, Status>? tick = null, Action<RunningTask, T1, T2>? start = null, Action<RunningTask, Status>? stop = null) =>
        Task(
            name,
            Types(Codec<T1>.Name, Codec<T2>.Name),
            tick == null ? null : (task, args, dt) => tick(task, args.Get<T1>(0), args.Get<T2>(1), dt),
            start == null ? null : (task, args) => start(task, args.Get<T1>(0), args.Get<T2>(1)),
            stop);

    /// <inheritdoc cref="Task(string, string?, TickHandler?, StartHandler?, Action{RunningTask, Status}?)"/>
    public Bindings Task<T1, T2, T3>(
        string name, Func<RunningTask, T1, T2, T3, float, Status>? tick = null, Action<RunningTask, T1, T2, T3>? start = null, Action<RunningTask, Status>? stop = null) =>
        Task(
            name,
            Types(Codec<T1>.Name, Codec<T2>.Name, Codec<T3>.Name),
            tick == null ? null : (task, args, dt) => tick(task, args.Get<T1>(0), args.Get<T2>(1), args.Get<T3>(2), dt),
            start == null ? null : (task, args) => start(task, args.Get<T1>(0), args.Get<T2>(1), args.Get<T3>(2)),
            stop);

    /// <inheritdoc cref="Function{TResult}(string, string?, FunctionHandler{TResult})"/>
    public Bindings Function<TResult>(string name, Func<Bot, TResult> answer) =>
        Function(name, Types(), (bot, _) => answer(bot));

    /// <inheritdoc cref="Function{TResult}(string, string?, FunctionHandler{TResult})"/>
    public Bindings Function<T1, TResult>(string name, Func<Bot, T1, TResult> answer) =>
        Function(name, Types(Codec<T1>.Name), (bot, args) => answer(bot, args.Get<T1>(0)));

    /// <inheritdoc cref="Function{TResult}(string, string?, FunctionHandler{TResult})"/>
    public Bindings Function<T1, T2, TResult>(string name, Func<Bot, T1, T2, TResult> answer) =>
        Function(name, Types(Codec<T1>.Name, Codec<T2>.Name), (bot, args) => answer(bot, args.Get<T1>(0), args.Get<T2>(1)));

    /// <inheritdoc cref="Function{TResult}(string, string?, FunctionHandler{TResult})"/>
    public Bindings Function<T1, T2, T3, TResult>(string name, Func<Bot, T1, T2, T3, TResult> answer) =>
        Function(name, Types(Codec<T1>.Name, Codec<T2>.Name, Codec<T3>.Name), (bot, args) => answer(bot, args.Get<T1>(0), args.Get<T2>(1), args.Get<T3>(2)));

    /// <inheritdoc cref="List(string, string?, string, ListHandler)"/>
    public Bindings List(string name, string fields, Fill fill) =>
        List(name, Types(), fields, (bot, _, items) => fill(bot, items));

    /// <inheritdoc cref="List(string, string?, string, ListHandler)"/>
    public Bindings List<T1>(string name, string fields, Fill<T1> fill) =>
        List(name, Types(Codec<T1>.Name), fields, (bot, args, items) => fill(bot, args.Get<T1>(0), items));

    /// <inheritdoc cref="List(string, string?, string, ListHandler)"/>
    public Bindings List<T1, T2>(string name, string fields, Fill<T1, T2> fill) =>
        List(name, Types(Codec<T1>.Name, Codec<T2>.Name), fields, (bot, args, items) => fill(bot, args.Get<T1>(0), args.Get<T2>(1), items));

    /// <inheritdoc cref="List(string, string?, string, ListHandler)"/>
    public Bindings List<T1, T2, T3>(string name, string fields, Fill<T1, T2, T3> fill) =>
        List(name, Types(Codec<T1>.Name, Codec<T2>.Name, Codec<T3>.Name), fields, (bot, args, items) => fill(bot, args.Get<T1>(0), args.Get<T2>(1), args.Get<T3>(2), items));

    private static string Types(params string[] names) => string.Join(", ", names);

    private Bindings Add(GameFunction function)
    {
        functions[(function.Sort, function.Name)] = function;
        return this;
    }
}

internal enum Sort
{
    Condition,
    Action,
    Task,
    Function,
    List,
}

/// <summary>One of the game's functions. Only the members of its sort are set.</summary>
internal sealed class GameFunction(Sort sort, string name, string? types)
{
    public readonly Sort Sort = sort;
    public readonly string Name = name ?? throw new ArgumentNullException(nameof(name));
    public readonly string? Types = types;
    public bool IsQueued;
    public ConditionHandler? Check;
    public uint Returns;
    public FunctionHandler<Value>? Answer;
    public string? Fields;
    public ListHandler? Fill;
    public ActionHandler? Perform;
    public StartHandler? Start;
    public TickHandler? Tick;
    public Action<RunningTask, Status>? Stop;
}
