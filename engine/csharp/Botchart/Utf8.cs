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

    /// <summary>Native text that is never freed.</summary>
    public static byte* Keep(string text) =>
        (byte*)(Encoded.TryGetValue(text ?? throw new ArgumentNullException(nameof(text)), out IntPtr known) ? known : Add(text));

    public static string Copy(byte* text) => *text == 0 ? "" : Marshal.PtrToStringUTF8((IntPtr)text);

    public static string[] Lines(byte* text) => *text == 0 ? [] : Copy(text).Split('\n');

    /// <summary>For text that is never freed, and so is known by its address.</summary>
    public static string Lasting(byte* text) => Decoded.GetOrAdd((long)text, static address => Copy((byte*)address));

    private static IntPtr Add(string text)
    {
        byte[] bytes = Encode(text);
        lock (Encoded)
        {
            if (Encoded.TryGetValue(text, out IntPtr kept))
            {
                return kept;
            }
            if (keptBytes + bytes.Length > MostKeptBytes)
            {
                throw new BotchartException(ErrorCode.Full, $"the program is past the limit of {MostKeptBytes >> 20} MiB of different texts");
            }
            keptBytes += bytes.Length;
            kept = Marshal.AllocHGlobal(bytes.Length);
            Marshal.Copy(bytes, 0, kept, bytes.Length);
            return Encoded[text] = kept;
        }
    }
}
