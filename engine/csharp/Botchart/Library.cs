using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Botchart;

/// <summary>The native library as a whole.</summary>
public static unsafe class Library
{
    /// <summary>Its version, such as "0.1.0".</summary>
    public static string Version => Utf8.Copy(botchart_version());

    /// <summary>Frees all that was not disposed of, and ends every thread of botchart. The library can be used again afterwards.</summary>
    /// <remarks>Call it while no other thread uses botchart. Look variables and states up again after it.</remarks>
    public static void Shutdown()
    {
        Check(botchart_shutdown());
        Callbacks.Clear();
        Utf8.ForgetAddresses();
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static void Check(int code)
    {
        if (code != BOTCHART_OK)
        {
            Fail(code);
        }
    }

    /// <summary>False for a stale handle, which the caller expects.</summary>
    internal static bool IsThere(int code)
    {
        Check(code == BOTCHART_STALE_HANDLE ? BOTCHART_OK : code);
        return code == BOTCHART_OK;
    }

    /// <summary>
    /// Under Debian's Mono, code for .NET Standard cannot index or pin a read-only span. So the library returns plain spans, and
    /// reaches those that it takes through <see cref="MemoryMarshal"/>.
    /// </summary>
    internal static Span<T> Indexable<T>(ReadOnlySpan<T> items) => MemoryMarshal.CreateSpan(ref MemoryMarshal.GetReference(items), items.Length);

    private static void Fail(int code) => throw BotchartException.Last(code);
}
