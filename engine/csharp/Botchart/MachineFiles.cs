namespace Botchart;

/// <summary>All files of one machine, as an engine's importer stores them in an asset.</summary>
public sealed class MachineFiles
{
    private readonly Dictionary<string, byte[]> contents;

    /// <summary>Takes what <see cref="Names"/> and <see cref="Contents"/> gave.</summary>
    public MachineFiles(IReadOnlyList<string> names, IReadOnlyList<byte[]> contents)
    {
        if (names == null || contents == null || names.Count == 0 || names.Count != contents.Count)
        {
            throw new ArgumentException("a machine has at least one file, and a content for each name");
        }
        (Names, Contents) = (names, contents);
        this.contents = names.Zip(contents, ValueTuple.Create).ToDictionary(file => file.Item1, file => file.Item2);
    }

    /// <summary>The name of each file, starting with the main one.</summary>
    public IReadOnlyList<string> Names { get; }

    /// <summary>The bytes of each.</summary>
    public IReadOnlyList<byte[]> Contents { get; }

    /// <summary>Reads and checks the machine at <paramref name="path"/>.</summary>
    /// <param name="path">The main file. Names get forward slashes, so that they are the same on every system.</param>
    /// <param name="uses">Hears of each other file that it asks for, also one that is missing or broken, since mending that one mends the machine.</param>
    /// <param name="warn">Hears of what is doubtful, if anything is.</param>
    public static MachineFiles Read(string path, Action<string>? uses = null, Action<string>? warn = null)
    {
        string main = (path ?? throw new ArgumentNullException(nameof(path))).Replace(Path.DirectorySeparatorChar, '/');
        List<string> names = [];
        List<byte[]> contents = [];
        using Machine machine = Machine.Load(main, name =>
        {
            if (names.Count > 0)
            {
                uses?.Invoke(name);
            }
            byte[]? bytes = File.Exists(name) ? File.ReadAllBytes(name) : null;
            if (bytes != null && !names.Contains(name))
            {
                names.Add(name);
                contents.Add(bytes);
            }
            return bytes;
        });
        if (machine.Warnings is { Length: > 0 } warnings)
        {
            warn?.Invoke(warnings);
        }
        return new(names, contents);
    }

    /// <summary>Loads the machine without touching the disk.</summary>
    public Machine Load() => Machine.Load(Names[0], contents.GetValueOrDefault);
}
