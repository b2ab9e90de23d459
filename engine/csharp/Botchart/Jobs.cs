using System.Runtime.InteropServices;

namespace Botchart;

/// <summary>Runs the jobs of a tick on the thread pool.</summary>
internal static unsafe class Jobs
{
    private static readonly RunCallback Runner = Run;

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    private delegate void RunCallback(void* user, IntPtr jobs, nuint count);

    public static void* Address => (void*)Marshal.GetFunctionPointerForDelegate(Runner);

    // A job that is left out runs on the ticking thread, so a small kind costs neither a thread nor garbage.
    [MonoPInvokeCallback(typeof(RunCallback))]
    private static void Run(void* user, IntPtr jobs, nuint count)
    {
        if (count > 1)
        {
            Share(jobs, (int)count);
        }
    }

    // A job that fails makes the tick fail, so its own code adds nothing.
    private static void Share(IntPtr jobs, int count) => Parallel.For(0, count, index => _ = botchart_run_job((void*)jobs, (nuint)index));
}
