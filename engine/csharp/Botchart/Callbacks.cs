using System.Runtime.InteropServices;

namespace Botchart;

/// <summary>IL2CPP and Mono's ahead-of-time compiler know this attribute by its name, and compile an entry from C for each method that has it.</summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class MonoPInvokeCallbackAttribute(Type type) : Attribute
{
    public Type Type { get; } = type;
}

/// <summary>The only methods by which C calls a game's functions. They are static, and no exception leaves them.</summary>
internal static unsafe class Callbacks
{
    // The fields keep the delegates alive for as long as C has their addresses.
    private static readonly CheckCallback Checker = Check;
    private static readonly SupplyCallback Answerer = Answer;
    private static readonly SupplyCallback Filler = Fill;
    private static readonly PlainCallback Performer = Perform;
    private static readonly PlainCallback Starter = Start;
    private static readonly TickCallback Ticker = Tick;
    private static readonly StopCallback Stopper = Stop;

    private static readonly Stack<int> Vacant = new();

    /// <summary>A binding's <c>user</c> is an index into this. It is written under the lock on <see cref="Vacant"/>, and read without one.</summary>
    private static (Crowd Crowd, GameFunction Function)[] table = [];

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate byte CheckCallback(BotchartCall* call);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void SupplyCallback(BotchartCall* call, void* result);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void PlainCallback(BotchartCall* call);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate uint TickCallback(BotchartCall* call, float dt);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void StopCallback(BotchartCall* call, uint status);

    public static (Crowd Crowd, GameFunction Function) At(void* user) => table[(int)user];

    /// <summary>A native game that calls back on behalf of one crowd. The caller frees it.</summary>
    public static BotchartGame Bind(Crowd crowd, Bindings? bindings)
    {
        BotchartGame game;
        Library.Check(botchart_new_game(&game));
        try
        {
            foreach (GameFunction function in bindings?.All ?? [])
            {
                Library.Check(Bind(game, function, (void*)Add(crowd, function)));
            }
            return game;
        }
        catch
        {
            Library.Check(botchart_free_game(game));
            throw;
        }
    }

    /// <summary>Forgets the functions of the crowds that <paramref name="isGone"/> picks.</summary>
    public static void Release(Func<Crowd, bool> isGone)
    {
        lock (Vacant)
        {
            for (int index = 0; index < table.Length; index++)
            {
                if (table[index].Crowd is Crowd crowd && isGone(crowd))
                {
                    table[index] = default;
                    Vacant.Push(index);
                }
            }
        }
    }

    public static void Clear() => Release(_ => true);

    private static int Add(Crowd crowd, GameFunction function)
    {
        lock (Vacant)
        {
            if (Vacant.Count == 0)
            {
                int length = table.Length;
                var longer = new (Crowd, GameFunction)[(2 * length) + 16];
                table.CopyTo(longer, 0);
                Volatile.Write(ref table, longer);
                Enumerable.Range(length, longer.Length - length).Reverse().ToList().ForEach(Vacant.Push);
            }
            int index = Vacant.Pop();
            table[index] = (crowd, function);
            return index;
        }
    }

    private static int Bind(BotchartGame game, GameFunction function, void* user)
    {
        byte* name = Utf8.Keep(function.Name);
        byte* args = function.Types == null ? null : Utf8.Keep(function.Types);
        BotchartBinding binding = new() { name = name, args = args, user = user };
        switch (function.Sort)
        {
            case Sort.Condition:
                binding.condition = AddressOf(Checker);
                break;
            case Sort.Function:
                return botchart_bind_function(game, name, args, function.Returns, AddressOf(Answerer), user);
            case Sort.List:
                return botchart_bind_list(game, name, args, Utf8.Keep(function.Fields!), AddressOf(Filler), user);
            case Sort.Action when function.IsQueued:
                return botchart_bind_queued_action(game, name, args, user);
            case Sort.Action:
                binding.action = AddressOf(Performer);
                break;
            case Sort.Task when function.IsQueued:
                return botchart_bind_queued_task(game, name, args, user);
            case Sort.Task:
                // C takes no task without any callback.
                binding.start = function.Start != null || function.Tick == null ? AddressOf(Starter) : null;
                binding.tick = function.Tick != null ? AddressOf(Ticker) : null;
                binding.stop = function.Stop != null ? AddressOf(Stopper) : null;
                break;
        }
        return botchart_bind(game, &binding, 1);
    }

    private static void* AddressOf<T>(T callback) where T : Delegate => (void*)Marshal.GetFunctionPointerForDelegate(callback);

    [MonoPInvokeCallback(typeof(CheckCallback))]
    private static byte Check(BotchartCall* call)
    {
        (Crowd crowd, GameFunction function) = At(call->user);
        Bot bot = new(crowd, call->bot, call->entity);
        try
        {
            return function.Check!(bot, new(call->args, call->arg_count)) ? (byte)1 : (byte)0;
        }
        catch (Exception thrown)
        {
            crowd.Aftermath.Note(function.Name, bot, thrown);
            return 0;
        }
    }

    [MonoPInvokeCallback(typeof(SupplyCallback))]
    private static void Answer(BotchartCall* call, void* result)
    {
        (Crowd crowd, GameFunction function) = At(call->user);
        Bot bot = new(crowd, call->bot, call->entity);
        try
        {
            *(BotchartContent*)result = function.Answer!(bot, new(call->args, call->arg_count)).Raw.@as;
        }
        catch (Exception thrown)
        {
            crowd.Aftermath.Note(function.Name, bot, thrown);
        }
    }

    [MonoPInvokeCallback(typeof(SupplyCallback))]
    private static void Fill(BotchartCall* call, void* list)
    {
        (Crowd crowd, GameFunction function) = At(call->user);
        Bot bot = new(crowd, call->bot, call->entity);
        try
        {
            function.Fill!(bot, new(call->args, call->arg_count), new(list));
        }
        catch (Exception thrown)
        {
            crowd.Aftermath.Note(function.Name, bot, thrown);
        }
    }

    [MonoPInvokeCallback(typeof(PlainCallback))]
    private static void Perform(BotchartCall* call)
    {
        (Crowd crowd, GameFunction function) = At(call->user);
        Bot bot = new(crowd, call->bot, call->entity);
        try
        {
            function.Perform!(bot, new(call->args, call->arg_count));
        }
        catch (Exception thrown)
        {
            crowd.Aftermath.Note(function.Name, bot, thrown);
        }
    }

    [MonoPInvokeCallback(typeof(PlainCallback))]
    private static void Start(BotchartCall* call)
    {
        (Crowd crowd, GameFunction function) = At(call->user);
        RunningTask task = new(new(crowd, call->bot, call->entity), call->task);
        try
        {
            function.Start?.Invoke(task, new(call->args, call->arg_count));
        }
        catch (Exception thrown)
        {
            crowd.Aftermath.Note(function.Name, task.Bot, thrown);
            crowd.Aftermath.FinishLater(task, Status.Failure);
        }
    }

    [MonoPInvokeCallback(typeof(TickCallback))]
    private static uint Tick(BotchartCall* call, float dt)
    {
        (Crowd crowd, GameFunction function) = At(call->user);
        RunningTask task = new(new(crowd, call->bot, call->entity), call->task);
        try
        {
            return (uint)(crowd.Aftermath.EndOf(task) ?? function.Tick!(task, new(call->args, call->arg_count), dt));
        }
        catch (Exception thrown)
        {
            crowd.Aftermath.Note(function.Name, task.Bot, thrown);
            return BOTCHART_TASK_FAILURE;
        }
    }

    [MonoPInvokeCallback(typeof(StopCallback))]
    private static void Stop(BotchartCall* call, uint status)
    {
        (Crowd crowd, GameFunction function) = At(call->user);
        RunningTask task = new(new(crowd, call->bot, call->entity), call->task);
        try
        {
            function.Stop!(task, (Status)status);
        }
        catch (Exception thrown)
        {
            crowd.Aftermath.Note(function.Name, task.Bot, thrown);
        }
    }
}
