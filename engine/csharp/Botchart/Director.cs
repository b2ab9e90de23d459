namespace Botchart;

/// <summary>An object of the game that has a bot for a brain, such as a component in an engine.</summary>
public interface IAgent
{
    /// <summary>The kind of its bot. All agents of a kind share one machine.</summary>
    string Kind { get; }

    /// <summary>The files of that machine. Only the first agent of a kind is asked.</summary>
    MachineFiles LoadFiles();

    /// <summary>The inputs and params that its bot starts with.</summary>
    Field[] StartingValues();

    /// <summary>Writes the inputs, before each tick.</summary>
    void Sense(Bot bot);

    /// <summary>Hears of an entry, an exit or a transition, after the tick in which it came.</summary>
    void OnChange(Change change);

    /// <summary>Reads the outputs, after each tick.</summary>
    void Act(Bot bot);
}

/// <summary>Ticks the agents of an object-oriented game in one population: all that an engine's plugin needs but the engine. It is for one thread.</summary>
/// <remarks>Agents may be added and removed at any time, also by callbacks. What one of them throws is reported, and stops no other.</remarks>
/// <param name="bindings">The game's functions. A kind copies them as its first agent is added.</param>
/// <param name="report">Hears of each exception, fault, loss and bad save, and of the agent that it is about, if any.</param>
/// <param name="seed">What the bots' random numbers follow from.</param>
public sealed class Director(Bindings bindings, Action<Exception, IAgent?> report, ulong seed = 0) : IDisposable
{
    private readonly Dictionary<IAgent, Member> byAgent = new(new SameObject());
    private readonly Dictionary<Entity, Member> byEntity = [];
    private readonly List<Member> members = [];
    private readonly Queue<Member> moving = new();
    private readonly Dictionary<string, Crowd> kinds = [];

    /// <summary>The kinds whose files are on disk, each with the last error that they gave.</summary>
    private readonly Dictionary<Crowd, string?> followed = [];
    private ulong lastEntity;
    private bool isBusy;
    private bool hasLeavers;

    /// <summary>All bots. Add and remove them only through their agents.</summary>
    public Population Population { get; } = new(seed);

    /// <summary>Whether each tick reloads the machines whose files were saved.</summary>
    public bool HotReloads { get; set; }

    /// <summary>Whether the kinds that are added from now on have their rules asked. One that a bot breaks is reported.</summary>
    public bool ChecksRules { get; set; }

    /// <summary>A link that each tick serves. While its editor has paused the game, ticks are skipped. It is disposed of with the director.</summary>
    public Link? Link { get; set; }

    /// <summary>Gives an agent a bot: at once, or during a tick at its end.</summary>
    public void Add(IAgent agent)
    {
        if (!byAgent.ContainsKey(agent))
        {
            Move(byAgent[agent] = new(agent, new(++lastEntity)));
        }
    }

    /// <summary>Removes an agent's bot and stops its tasks: at once, or during a tick at its end. It senses and acts no more.</summary>
    public void Remove(IAgent agent)
    {
        if (byAgent.Remove(agent, out Member? member))
        {
            member.HasLeft = hasLeavers = true;
            Move(member);
        }
    }

    /// <summary>The agent's bot, if it has one.</summary>
    public Bot? BotOf(IAgent agent) => byAgent.GetValueOrDefault(agent)?.Bot;

    /// <summary>The agent whose bot is this entity, if any. Callbacks can ask, from the bot's first to its last.</summary>
    public IAgent? AgentOf(Entity entity) => byEntity.GetValueOrDefault(entity)?.Agent;

    /// <summary>Reloads, has every agent sense, ticks, tells of the changes, has every agent act, and serves the link.</summary>
    public void Tick(float dt)
    {
        if (isBusy)
        {
            throw new BotchartException(ErrorCode.Busy, "an agent or a callback cannot tick its own director");
        }
        isBusy = true;
        try
        {
            Reload();
            if (Link?.IsPaused != true)
            {
                Play(dt);
            }
            Guard(null, this, static director => director.Link?.Serve(director.Population));
        }
        finally
        {
            isBusy = false;
        }
        Move(null);
    }

    /// <summary>Frees the population and the link. It calls nothing back.</summary>
    public void Dispose()
    {
        Population.Dispose();
        Link?.Dispose();
        byAgent.Clear();
        byEntity.Clear();
    }

    private void Play(float dt)
    {
        if (hasLeavers)
        {
            members.RemoveAll(static member => member.HasLeft);
            hasLeavers = false;
        }
        ForEachMember(static member => member.Agent.Sense(member.Bot!.Value));
        Guard(null, (Population, dt), static tick => tick.Population.Tick(tick.dt));
        for (int index = 0; index < Population.Kinds.Count; index++)
        {
            Crowd crowd = Population.Kinds[index];
            foreach (Fault fault in crowd.Faults())
            {
                report(new BotchartException(ErrorCode.BadMachine, fault.ToString()), AgentOf(fault.Bot.Entity));
            }
            foreach (Change change in crowd.Changes())
            {
                if (byEntity.GetValueOrDefault(change.Bot.Entity) is { HasLeft: false } member)
                {
                    Guard(member.Agent, (member.Agent, change), static news => news.Agent.OnChange(news.change));
                }
            }
        }
        if (Population.Problems() is { Length: > 0 } problems)
        {
            report(new BotchartException(ErrorCode.BadArgument, problems), null);
        }
        ForEachMember(static member => member.Agent.Act(member.Bot!.Value));
    }

    private void ForEachMember(Action<Member> work)
    {
        foreach (Member member in members)
        {
            if (!member.HasLeft)
            {
                Guard(member.Agent, member, work);
            }
        }
    }

    private void Reload()
    {
        for (int index = 0; HotReloads && index < Population.Kinds.Count; index++)
        {
            Crowd crowd = Population.Kinds[index];
            try
            {
                if (followed.ContainsKey(crowd) && crowd.HotReload())
                {
                    followed[crowd] = null;
                    foreach (string loss in crowd.Losses())
                    {
                        report(new BotchartException(ErrorCode.BadMachine, $"{crowd.Kind}: {loss}"), null);
                    }
                }
            }
            catch (Exception thrown)
            {
                // A file that is broken from the start fails on every frame.
                if (followed[crowd] != thrown.Message)
                {
                    report(thrown, null);
                }
                followed[crowd] = thrown.Message;
            }
        }
    }

    /// <summary>Spawns and removes bots, unless the population may be in a call.</summary>
    private void Move(Member? next)
    {
        if (next != null)
        {
            moving.Enqueue(next);
        }
        while (!isBusy && moving.TryDequeue(out Member? member))
        {
            isBusy = true;
            try
            {
                Guard(member.Agent, (this, member), static move => move.Item1.SpawnOrRemove(move.member));
            }
            finally
            {
                isBusy = false;
            }
        }
    }

    private void SpawnOrRemove(Member member)
    {
        try
        {
            if (member.HasLeft)
            {
                Population.Find(member.Entity)?.Remove();
                return;
            }
            byEntity[member.Entity] = member;
            CrowdOf(member.Agent).Spawn(member.Entity, member.Agent.StartingValues());
        }
        finally
        {
            // A callback that threw has not stopped the spawn or the removal.
            member.Bot = Population.Find(member.Entity);
            if (member.Bot == null)
            {
                byEntity.Remove(member.Entity);
            }
            else
            {
                members.Add(member);
            }
        }
    }

    private Crowd CrowdOf(IAgent agent)
    {
        if (!kinds.TryGetValue(agent.Kind, out Crowd? crowd))
        {
            MachineFiles files = agent.LoadFiles();
            using Machine machine = files.Load();
            kinds[agent.Kind] = crowd = Population.Add(agent.Kind, machine, bindings);
            crowd.Observe();
            crowd.CheckRules(ChecksRules);
            if (File.Exists(files.Names[0]))
            {
                followed[crowd] = null;
            }
        }
        return crowd;
    }

    /// <summary>The work takes its state as an argument, since a closure would be garbage.</summary>
    private void Guard<T>(IAgent? agent, T state, Action<T> work)
    {
        try
        {
            work(state);
        }
        catch (Exception thrown)
        {
            report(thrown, agent ?? (thrown is CallbackException callback ? AgentOf(callback.Bot.Entity) : null));
        }
    }

    private sealed class Member(IAgent agent, Entity entity)
    {
        public readonly IAgent Agent = agent;
        public readonly Entity Entity = entity;
        public Bot? Bot;
        public bool HasLeft;
    }

    /// <summary>An engine may make its objects equal to null once they are destroyed.</summary>
    private sealed class SameObject : IEqualityComparer<IAgent>
    {
        public bool Equals(IAgent x, IAgent y) => ReferenceEquals(x, y);

        public int GetHashCode(IAgent obj) => System.Runtime.CompilerServices.RuntimeHelpers.GetHashCode(obj);
    }
}
