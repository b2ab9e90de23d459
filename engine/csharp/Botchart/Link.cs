using System.Runtime.InteropServices;

namespace Botchart;

/// <summary>The debug link, through which the editor attaches to the running game.</summary>
public sealed unsafe class Link : IDisposable
{
    private readonly BotchartLink handle;

    /// <summary>Listens on a port of 127.0.0.1, or on a free one if that is 0, for an editor that knows the token.</summary>
    public Link(ushort port, string token)
    {
        BotchartLink link;
        fixed (byte* text = Utf8.Encode(token))
        {
            Library.Check(botchart_listen(port, text, &link));
        }
        handle = link;
    }

    /// <summary>The port that it listens on.</summary>
    public ushort Port
    {
        get
        {
            ushort port;
            Library.Check(botchart_link_port(handle, &port));
            return port;
        }
    }

    /// <summary>Whether an editor was attached when it was last served.</summary>
    public bool IsAttached
    {
        get
        {
            byte truth;
            Library.Check(botchart_is_attached(handle, &truth));
            return truth != 0;
        }
    }

    /// <summary>Whether the editor wanted the game to skip its ticks when it was last served.</summary>
    public bool IsPaused { get; private set; }

    /// <summary>Tells the editor what the names of the machines' files are relative to, if not to the working folder.</summary>
    public void SetFolder(string folder)
    {
        fixed (byte* text = Utf8.Encode(folder))
        {
            Library.Check(botchart_set_link_folder(handle, text));
        }
    }

    /// <summary>Shows the bots to the editor and does what it asks, which may be a reload. Call it after each tick, and once a frame while paused. It never waits.</summary>
    public void Serve(Population population)
    {
        byte isPaused = 0;
        int code = botchart_serve_population(handle, (population ?? throw new ArgumentNullException(nameof(population))).Handle, &isPaused);
        IsPaused = isPaused != 0;
        population.Aftermath.Complete(code);
    }

    /// <inheritdoc cref="Serve(Population)"/>
    public void Serve(Crowd crowd) => Serve(MemoryMarshal.CreateReadOnlySpan(ref crowd, 1));

    /// <summary>The same for several crowds, which must come in the same order each time.</summary>
    public void Serve(ReadOnlySpan<Crowd> crowds)
    {
        byte isPaused;
        fixed (BotchartCrowd* handles = Crowd.HandlesOf(crowds, crowds.Length <= 64 ? stackalloc BotchartCrowd[64] : new BotchartCrowd[crowds.Length]))
        {
            Library.Check(botchart_serve(handle, handles, (nuint)crowds.Length, &isPaused));
        }
        IsPaused = isPaused != 0;
        CallbackException? first = null;
        foreach (Crowd crowd in Library.Indexable(crowds))
        {
            CallbackException? thrown = crowd.Aftermath.Settle();
            first ??= thrown;
        }
        if (first != null)
        {
            throw first;
        }
    }

    /// <summary>Closes the port and ends its threads.</summary>
    public void Dispose() => Library.IsThere(botchart_free_link(handle));
}
