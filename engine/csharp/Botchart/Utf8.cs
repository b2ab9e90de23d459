using System.Collections.Concurrent;
using System.Runtime.InteropServices;
using System.Text;

namespace Botchart;

/// <summary>Text on its way to and from C. Names are kept in both forms, so that a frame converts none.</summary>
internal static unsafe class Utf8
{
    /// <summary>Twice what the engine keeps, so that its limit comes first.</summary>
    private const long MostKeptBytes = 16 << 20;

    private static readonly ConcurrentDictionary<string, IntPtr> Encoded = new();
    private static readonly ConcurrentDictionary<long, string> Decoded = new();
    private static long keptBytes;

    /// <summary>With a zero at the end.</summary>
    public static byte[] Encode(string text) => (text ?? throw new ArgumentNullException(nameof(text))).Contains('\0')
        ? throw new BotchartException(ErrorCode.BadArgument, "text cannot hold a zero character")
        : Encoding.UTF8.GetBytes(text + '\0');

    /// <summary>Text for C that lasts as long as this assembly.</summary>
    public static byte* Keep(string text) => Keep(text ?? throw new ArgumentNullException(nameof(text)), MostKeptBytes);

    /// <summary>The same value with text that outlasts a shutdown. The engine has already held it to its limit.</summary>
    public static BotchartValue Adopt(BotchartValue value)
    {
        if (value.type == BOTCHART_TEXT)
        {
            value.@as.text = Keep(Lasting(value.@as.text), long.MaxValue);
        }
        return value;
    }

    public static string Copy(byte* text) => *text == 0 ? "" : Marshal.PtrToStringUTF8((IntPtr)text);

    public static string[] Lines(byte* text) => *text == 0 ? [] : Copy(text).Split('\n');

    /// <summary>For text that lasts until a shutdown, and so is known by its address.</summary>
    public static string Lasting(byte* text) => Decoded.GetOrAdd((long)text, static address => Copy((byte*)address));

    /// <summary>After a shutdown an address may come back with another text.</summary>
    public static void ForgetAddresses() => Decoded.Clear();

    private static byte* Keep(string text, long limit) => (byte*)(Encoded.TryGetValue(text, out IntPtr known) ? known : Add(text, limit));

    private static IntPtr Add(string text, long limit)
    {
        byte[] bytes = Encode(text);
        lock (Encoded)
        {
            if (Encoded.TryGetValue(text, out IntPtr kept))
            {
                return kept;
            }
            if (keptBytes + bytes.Length > limit)
            {
                throw new BotchartException(ErrorCode.Full, $"the program is past the limit of {MostKeptBytes >> 20} MiB of different texts");
            }
            keptBytes += bytes.Length;
            // Unlike native memory, a pinned array is freed with its domain, as when Unity reloads scripts.
            return Encoded[text] = GCHandle.Alloc(bytes, GCHandleType.Pinned).AddrOfPinnedObject();
        }
    }
}
