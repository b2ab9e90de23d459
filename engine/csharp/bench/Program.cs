using System.Diagnostics;
using System.Runtime.InteropServices;

namespace Botchart.Bench;

/// <summary>Times a whole frame of the raider, by botchart and by a hand-written switch. With "check" it only compares their results.</summary>
internal static class Program
{
    private const int Rounds = 15;

    private static void Main(string[] args)
    {
        if (args.Contains("check"))
        {
            Race(70, warmUp: 3600, rounds: 0);
            Console.WriteLine("the switch and botchart agree");
            return;
        }
        Console.WriteLine("bots    switch ns  botchart ns  share of the switch's speed");
        foreach (int bots in (int[])[10, 100, 1_000, 10_000])
        {
            // Long enough for a just-in-time compiler to reach its last tier.
            double[][] times = Race(bots, warmUp: Math.Max(180, 3_000_000 / bots), Rounds);
            double share = Median(times.Select(round => round[0] / round[1]));
            Console.WriteLine($"{bots,-7} {Median(times.Select(round => round[0])),9:F1} {Median(times.Select(round => round[1])),12:F1}  {share:F2}");
        }
    }

    /// <summary>For each round, the nanoseconds that each contender took for a bot and a frame. They take turns on the same frames.</summary>
    private static double[][] Race(int bots, int warmUp, int rounds)
    {
        using ByBotchart charted = new(bots);
        Contender[] contenders = [new BySwitch(bots), charted];
        Frame[] tape = Enumerable.Range(0, Math.Max(1, 4000 / bots)).Select(_ => new Frame(bots)).ToArray();
        uint now = 0;
        double[] Play(int frames)
        {
            double[] times = new double[contenders.Length];
            int played = 0;
            for (; played < frames; played += tape.Length)
            {
                Array.ForEach(tape, frame => frame.Fill(++now));
                for (int index = 0; index < contenders.Length; index++)
                {
                    double start = Nanoseconds();
                    Array.ForEach(tape, contenders[index].Play);
                    times[index] += Nanoseconds() - start;
                }
            }
            return contenders[0].Checksum == contenders[1].Checksum
                ? times.Select(time => time / played / bots).ToArray()
                : throw new InvalidOperationException($"the checksums differ after frame {now}");
        }
        Play(warmUp);
        return Enumerable.Range(0, rounds).Select(_ => Play(200_000 / bots)).ToArray();
    }

    private static double Median(IEnumerable<double> values) => values.OrderBy(value => value).ElementAt(Rounds / 2);

    /// <summary>On Linux the thread's CPU time, and elsewhere the wall clock.</summary>
    private static double Nanoseconds() =>
        RuntimeInformation.IsOSPlatform(OSPlatform.Linux) && clock_gettime(3, out Timespec time) == 0
            ? (time.Seconds * 1e9) + time.Nanoseconds
            : Stopwatch.GetTimestamp() * 1e9 / Stopwatch.Frequency;

    [DllImport("libc")]
    private static extern int clock_gettime(int clock, out Timespec time);

    private struct Timespec
    {
        public long Seconds, Nanoseconds;
    }
}
