namespace Botchart.Bench;

// The game's side of the raider of the Rust benchmark "frame", which all contenders share.

internal struct Senses
{
    public float Distance, Health, Noise;
    public bool Visible, Armed;
}

/// <summary>What the world does to the bots in one frame.</summary>
internal sealed class Frame(int bots)
{
    public const uint Rate = 60;
    public const float Dt = 1f / Rate;

    public readonly Senses[] Senses = new Senses[bots];
    public readonly List<(int Slot, float Amount)> Hits = new(bots);
    public uint Now;

    public static uint Hash(uint slot, uint channel, uint time)
    {
        uint x = (((slot << 5) | channel) * 0x9e3779b9) ^ (time * 0x85ebca6b);
        x = (x ^ (x >> 16)) * 0x7feb352d;
        x = (x ^ (x >> 15)) * 0x846ca68b;
        return x ^ (x >> 16);
    }

    public void Fill(uint now)
    {
        Now = now;
        Hits.Clear();
        for (uint slot = 0; slot < Senses.Length; slot++)
        {
            uint dice = Hash(slot, 1, now);
            if (dice < uint.MaxValue / 200)
            {
                Hits.Add(((int)slot, dice & 31));
            }
            Senses[slot] = new()
            {
                Distance = 50 * Drift(slot, 2, 256),
                Health = 100 * Drift(slot, 3, 512),
                Noise = Drift(slot, 4, 128),
                Visible = (Held(slot, 5, 128) & 7) < 5,
                Armed = (Held(slot, 6, 512) & 7) != 0,
            };
        }
    }

    private uint LocalTime(uint slot, uint channel) => Now + (Hash(slot, channel, uint.MaxValue) >> 20);

    private uint Held(uint slot, uint channel, uint period) => Hash(slot, channel, LocalTime(slot, channel) / period);

    private float Drift(uint slot, uint channel, uint period)
    {
        uint time = LocalTime(slot, channel);
        float from = Hash(slot, channel, time / period) >> 16, to = Hash(slot, channel, (time / period) + 1) >> 16;
        return (from + ((to - from) * (time % period / (float)period))) / 65536;
    }
}

/// <summary>What tasks work on. Every tick of one leaves a mark, so the checksum shows a single frame in a wrong state.</summary>
internal struct Body(uint slot)
{
    private const uint Magazine = 60;
    private readonly uint seed = Frame.Hash(slot, 7, 0);
    private uint errand, effort, rounds = Magazine;
    private float handled, travelled, turned;

    public readonly int Checksum => HashCode.Combine(travelled, turned, effort, rounds);

    public readonly bool ClearShot(uint now) => ((seed + now) & 0xc0) != 0;

    public void SetOut(uint now) => errand = Frame.Rate + (((seed ^ now) * 0x9e3779b9) >> 25);

    public void Grip() => handled = 0;

    public Status Walk(float speed, float dt)
    {
        travelled += speed * dt;
        return SucceedsIf(--errand == 0);
    }

    public Status Approach(float dt)
    {
        travelled -= 5 * dt;
        return Status.Running;
    }

    public Status Circle(float dt)
    {
        turned += dt;
        return Status.Running;
    }

    public Status Search(float dt)
    {
        turned -= dt;
        return SucceedsIf(--errand == 0);
    }

    public Status Aim(float seconds, float dt)
    {
        effort++;
        handled += dt;
        return SucceedsIf(handled >= seconds);
    }

    public Status Fire(float dt)
    {
        handled += dt;
        return --rounds == 0 ? Status.Failure : SucceedsIf(handled >= 0.4f);
    }

    public Status Reload(float dt)
    {
        (effort, rounds) = (effort + 3, Magazine);
        handled += dt;
        return SucceedsIf(handled >= 1.5f);
    }

    private static Status SucceedsIf(bool isDone) => isDone ? Status.Success : Status.Running;
}

internal abstract class Contender(int bots)
{
    protected readonly Body[] bodies = Enumerable.Range(0, bots).Select(slot => new Body((uint)slot)).ToArray();
    protected readonly float[] speeds = new float[bots];
    protected readonly bool[] aiming = new bool[bots];

    public int Checksum => Enumerable.Range(0, bodies.Length).Aggregate(0, (sum, slot) => HashCode.Combine(sum, bodies[slot].Checksum, speeds[slot], aiming[slot]));

    public abstract void Play(Frame frame);
}
