using System.Numerics;

namespace Botchart;

/// <summary>Keeps all that reaches some bots, so that <c>botchart replay</c> and the editor can run them again with no game. It changes no result.</summary>
public sealed unsafe class Recorder : IDisposable
{
    private Recorder(BotchartRecorder handle) => Handle = handle;

    /// <summary>The number of its last tick, by which a replay knows it.</summary>
    public long Ticks
    {
        get
        {
            ulong ticks;
            Library.Check(botchart_recorded_ticks(Handle, &ticks));
            return (long)ticks;
        }
    }

    /// <summary>Why something could not be recorded or written, such as a full disk. The game goes on either way.</summary>
    public string? Error
    {
        get
        {
            byte* text;
            Library.Check(botchart_recording_error(Handle, &text));
            return *text == 0 ? null : Utf8.Copy(text);
        }
    }

    internal BotchartRecorder Handle { get; }

    /// <summary>One that keeps the last ticks in about so many bytes of memory, and writes nothing by itself.</summary>
    public static Recorder Ring(int bytes)
    {
        BotchartRecorder handle;
        Library.Check(botchart_record_to_ring(bytes >= 0 ? (nuint)bytes : throw new ArgumentOutOfRangeException(nameof(bytes)), &handle));
        return new(handle);
    }

    /// <summary>One that also writes all to a file, on a thread of its own. It replaces an earlier recording, and no other file.</summary>
    public static Recorder ToFile(string path)
    {
        BotchartRecorder handle;
        fixed (byte* text = Utf8.Encode(path))
        {
            Library.Check(botchart_record_to_file(text, &handle));
        }
        return new(handle);
    }

    /// <summary>Writes what the ring has to a file, now. It replaces an earlier recording, and no other file.</summary>
    public void Save(string path)
    {
        fixed (byte* text = Utf8.Encode(path))
        {
            Library.Check(botchart_save_recording(Handle, text));
        }
    }

    /// <summary>Has the next fault or broken rule save the ring there, on another thread. Call it again for one more.</summary>
    public void SaveOnFault(string path)
    {
        fixed (byte* text = Utf8.Encode(path))
        {
            Library.Check(botchart_save_recording_on_fault(Handle, text));
        }
    }

    /// <summary>What the ring has, as the content of a recording's file.</summary>
    public byte[] ToBytes()
    {
        byte[] bytes;
        nuint count = 0;
        do
        {
            // Another thread may be recording, so it can have grown since it was counted.
            bytes = new byte[count + (count / 8)];
            fixed (byte* items = bytes)
            {
                Library.Check(botchart_recording_bytes(Handle, items, (nuint)bytes.Length, &count));
            }
        }
        while (count > (nuint)bytes.Length);
        return bytes.AsSpan(0, (int)count).ToArray();
    }

    /// <summary>Waits until its files have all that was recorded, and throws if they cannot have.</summary>
    public void Flush() => Library.Check(botchart_flush_recording(Handle));

    /// <summary>Says what a debugger is to call an entity, in up to 100 bytes. It need not be a bot.</summary>
    public void Name(Entity entity, string name)
    {
        fixed (byte* text = Utf8.Encode(name))
        {
            Library.Check(botchart_name_entity(Handle, entity.Number, text));
        }
    }

    /// <summary>Says where an entity is from now on. A debugger's map shows X and Z.</summary>
    public void Place(Entity entity, Vector3 place) => Library.Check(botchart_place_entity(Handle, entity.Number, place.X, place.Y, place.Z));

    /// <summary>Drops an entity's name and place. Removing a bot does that for you.</summary>
    public void Forget(Entity entity) => Library.Check(botchart_forget_entity(Handle, entity.Number));

    /// <summary>Shows a line on the map under a name, until it is replaced or erased.</summary>
    public void DrawLine(string name, Vector3 from, Vector3 to) => Draw(name, BOTCHART_LINE, from, to, 6);

    /// <summary>The same for a circle.</summary>
    public void DrawCircle(string name, Vector3 centre, float radius) => Draw(name, BOTCHART_CIRCLE, centre, new(radius), 4);

    /// <summary>The same for a box along the axes.</summary>
    public void DrawBox(string name, Vector3 corner, Vector3 opposite) => Draw(name, BOTCHART_BOX, corner, opposite, 6);

    /// <summary>Takes the figure of this name off the map.</summary>
    public void Erase(string name) => Draw(name, BOTCHART_NO_FIGURE, default, default, 0);

    /// <summary>Waits for its files, and lets go of it. Crowds that were given it go on recording until they stop or are disposed of.</summary>
    public void Dispose()
    {
        // Whoever wants to hear of a failed write calls Flush, since this must not throw.
        _ = botchart_flush_recording(Handle);
        Library.IsThere(botchart_free_recorder(Handle));
    }

    private void Draw(string name, uint figure, Vector3 first, Vector3 second, nuint count)
    {
        Vector3* numbers = stackalloc Vector3[] { first, second };
        Library.Check(botchart_draw(Handle, Utf8.Keep(name), figure, (float*)numbers, count));
    }
}
