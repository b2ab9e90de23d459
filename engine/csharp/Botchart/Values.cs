using System.Globalization;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Botchart;

/// <summary>The game's own number for something, such as a bot or its target.</summary>
public readonly struct Entity(ulong number) : IEquatable<Entity>
{
    /// <summary>What a machine calls <c>none</c>. It is not the default, which is entity 0.</summary>
    public static Entity None => new(ulong.MaxValue);

    /// <summary>The number.</summary>
    public ulong Number { get; } = number;

    /// <summary>Whether it is <see cref="None"/>.</summary>
    public bool IsNone => this == None;

    /// <inheritdoc/>
    public bool Equals(Entity other) => Number == other.Number;

    /// <inheritdoc/>
    public override bool Equals(object? obj) => obj is Entity other && Equals(other);

    /// <inheritdoc/>
    public override int GetHashCode() => Number.GetHashCode();

    /// <inheritdoc/>
    public override string ToString() => IsNone ? "none" : Number.ToString(CultureInfo.InvariantCulture);

    /// <summary>Whether they are the same.</summary>
    public static bool operator ==(Entity a, Entity b) => a.Equals(b);

    /// <summary>Whether they differ.</summary>
    public static bool operator !=(Entity a, Entity b) => !a.Equals(b);
}

/// <summary>A value of any of a machine's types. Each of them converts to it.</summary>
public readonly unsafe struct Value
{
    internal readonly BotchartValue Raw;

    internal Value(BotchartValue raw) => Raw = Utf8.Adopt(raw);

    private Value(uint type, BotchartContent content) => Raw = new() { type = type, @as = content };

    /// <summary>The value as its own type. Any other is a <see cref="ErrorCode.WrongType"/>.</summary>
    public T As<T>() => Codec<T>.Read(Raw);

    /// <inheritdoc/>
    public override string ToString() => Raw.type switch
    {
        BOTCHART_BOOL => As<bool>() ? "true" : "false",
        BOTCHART_INT => As<int>().ToString(CultureInfo.InvariantCulture),
        BOTCHART_FLOAT => As<float>().ToString(CultureInfo.InvariantCulture),
        BOTCHART_VEC3 => As<Vector3>().ToString("G", CultureInfo.InvariantCulture),
        BOTCHART_ENTITY => As<Entity>().ToString(),
        BOTCHART_TEXT => As<string>(),
        _ => "nothing",
    };

    /// <summary>A <c>bool</c>.</summary>
    public static implicit operator Value(bool value) => new(BOTCHART_BOOL, new() { boolean = value ? (byte)1 : (byte)0 });

    /// <summary>An <c>int</c>.</summary>
    public static implicit operator Value(int value) => new(BOTCHART_INT, new() { integer = value });

    /// <summary>A <c>float</c>.</summary>
    public static implicit operator Value(float value) => new(BOTCHART_FLOAT, new() { number = value });

    /// <summary>A <c>vec3</c>.</summary>
    public static implicit operator Value(Vector3 value)
    {
        BotchartContent content = default;
        *(Vector3*)content.vec3 = value;
        return new(BOTCHART_VEC3, content);
    }

    /// <summary>An <c>entity</c>.</summary>
    public static implicit operator Value(Entity value) => new(BOTCHART_ENTITY, new() { entity = value.Number });

    /// <summary>A <c>text</c>, or the value of an enum. Each different one is kept for good, so use it for names only.</summary>
    public static implicit operator Value(string value) => new(BOTCHART_TEXT, new() { text = Utf8.Keep(value) });
}

/// <summary>A value for the variable or the event's field of this name. Write it as a pair: <c>("amount", 5f)</c>.</summary>
public readonly unsafe struct Field(string name, Value value)
{
    // A span of fields goes to C as it is, so this is the only member.
    private readonly BotchartNamed raw = new() { name = Utf8.Keep(name), value = value.Raw };

    /// <summary>The field of a pair.</summary>
    public static implicit operator Field((string Name, Value Value) pair) => new(pair.Name, pair.Value);

    /// <summary>Those of some optional arguments that were given.</summary>
    internal static ReadOnlySpan<Field> Given(Span<Field> fields)
    {
        int count = 0;
        foreach (Field field in fields)
        {
            if (field.raw.name != null)
            {
                fields[count++] = field;
            }
        }
        return fields[..count];
    }
}

/// <summary>A variable, from <see cref="Crowd.Variable{T}"/>. It suits every crowd whose machine has one of that name and type, also after a reload.</summary>
public readonly struct Variable<T>
{
    internal readonly BotchartVariable Handle;

    internal Variable(BotchartVariable handle) => Handle = handle;
}

/// <summary>The arguments of one call of the game's functions. They last until it returns.</summary>
public readonly ref struct Arguments
{
    private readonly Span<BotchartValue> values;

    internal unsafe Arguments(BotchartValue* first, nuint count) => values = new(first, (int)count);

    /// <summary>How many there are.</summary>
    public int Count => values.Length;

    /// <summary>One of them.</summary>
    public Value this[int index] => new(values[index]);

    /// <summary>One of them, as its own type.</summary>
    public T Get<T>(int index) => Codec<T>.Read(values[index]);
}

/// <summary>Takes the items of a list for one bot, until its callback returns. Of equal scores the first wins, so give them in a steady order.</summary>
public readonly unsafe ref struct Items
{
    private readonly void* list;

    internal Items(void* list) => this.list = list;

    /// <summary>Adds an item, with a value for each field in their order.</summary>
    public void Add(Value first, Value second = default, Value third = default, Value fourth = default)
    {
        Span<Value> values = stackalloc Value[] { first, second, third, fourth };
        Add(values[..(fourth.Raw.type != 0 ? 4 : third.Raw.type != 0 ? 3 : second.Raw.type != 0 ? 2 : 1)]);
    }

    /// <summary>The same with up to eight fields.</summary>
    public void Add(ReadOnlySpan<Value> values)
    {
        fixed (Value* fields = &MemoryMarshal.GetReference(values))
        {
            Library.Check(botchart_add_item(list, (BotchartValue*)fields, (nuint)values.Length));
        }
    }
}

/// <summary>Converts between a type and a value without boxing or reflection, so that an ahead-of-time compiler sees all the code.</summary>
internal static class Codec<T>
{
    private static readonly (uint Type, object? Read, object? Write) Row = Codecs.Of(typeof(T));
    private static readonly Func<BotchartValue, T>? Reader = (Func<BotchartValue, T>?)Row.Read;
    private static readonly Func<T, Value>? Writer = (Func<T, Value>?)Row.Write;

    public static uint Type => Row.Type != 0 ? Row.Type : throw Mismatch("a machine's types are bool, int, float, Vector3, Entity and string");

    public static string Name => Codecs.NameOf(Type);

    public static T Read(in BotchartValue value) => value.type == Type ? Reader!(value) : throw Mismatch($"the value is {Codecs.NameOf(value.type)}");

    public static Value Write(T value) => Type != 0 ? Writer!(value) : default;

    public static BotchartException Mismatch(string cause) => new(ErrorCode.WrongType, $"{cause}, which `{typeof(T).Name}` cannot stand for");
}

internal static unsafe class Codecs
{
    private static readonly string[] Names = ["nothing", "bool", "int", "float", "vec3", "entity", "text"];

    public static string NameOf(uint type) => Names[type < Names.Length ? type : 0];

    public static (uint, object?, object?) Of(Type type) =>
        type == typeof(bool) ? Row<bool>(BOTCHART_BOOL, value => value.@as.boolean != 0, value => value)
        : type == typeof(int) ? Row<int>(BOTCHART_INT, value => value.@as.integer, value => value)
        : type == typeof(float) ? Row<float>(BOTCHART_FLOAT, value => value.@as.number, value => value)
        : type == typeof(Vector3) ? Row<Vector3>(BOTCHART_VEC3, value => *(Vector3*)value.@as.vec3, value => value)
        : type == typeof(Entity) ? Row<Entity>(BOTCHART_ENTITY, value => new Entity(value.@as.entity), value => value)
        : type == typeof(string) ? Row<string>(BOTCHART_TEXT, value => Utf8.Lasting(value.@as.text), value => value)
        : default;

    private static (uint, object?, object?) Row<T>(uint type, Func<BotchartValue, T> read, Func<T, Value> write) => (type, read, write);
}
