namespace Botchart.Tests;

/// <summary>The workload of the Rust benchmark "soldier", whose checksums every contender must give.</summary>
internal static class SoldierTests
{
    public static void FortySoldiersGiveTheChecksum() => Equal(0xee810578, Checksum(40));

    public static void AThousandSoldiersGiveTheChecksum() => Equal(0xba99b8ac, Checksum(1000));

    private static uint Checksum(int count)
    {
        using Machine machine = Machine.Load(Path.Combine(AppContext.BaseDirectory, "soldier.json"));
        using Crowd crowd = new(machine);
        Bot[] bots = Enumerable.Range(0, count).Select(_ => crowd.Spawn()).ToArray();
        (string Path, uint Code)[] codes = [("chase", 1), ("strafe", 2), ("seek_cover", 3), ("in_cover", 4), ("shoot", 16), ("reload", 32)];
        var states = codes.Select(state => (Handle: crowd.State(state.Path), state.Code)).ToArray();
        var units = new Unit[count];
        bool[] visible = new bool[count];
        int[] ammo = new int[count];
        uint checksum = 0;
        for (uint tick = 1; tick <= 200; tick++)
        {
            for (uint slot = 0; slot < count; slot++)
            {
                uint hash = Mix(Mix(tick) + slot), bits = Mix(hash);
                if (tick == 1 || hash % 1000 < 30)
                {
                    units[slot] = new() { Distance = bits & 63, Health = (bits >> 6) & 127, HasWeapon = ((bits >> 15) & 7) != 0 };
                    visible[slot] = ((bits >> 13) & 3) != 0;
                    bots[slot].Set("cover_near", ((bits >> 18) & 1) == 1);
                }
            }
            crowd.Write(crowd.Variable<float>("distance"), units, ref units[0].Distance);
            crowd.Write(crowd.Variable<float>("health"), units, ref units[0].Health);
            crowd.Write(crowd.Variable<bool>("has_weapon"), units, ref units[0].HasWeapon);
            crowd.Write(crowd.Variable<bool>("visible"), visible);
            crowd.Tick(0.1f);
            crowd.Read(crowd.Variable<int>("ammo"), ammo);
            crowd.Read(crowd.Variable<float>("speed"), units, ref units[0].Speed);
            foreach (Bot bot in bots)
            {
                uint code = (uint)states.Where(state => bot.IsIn(state.Handle)).Sum(state => state.Code);
                checksum = (checksum * 31) + (code | ((uint)ammo[bot.Slot] << 8) | ((uint)units[bot.Slot].Speed << 16));
            }
        }
        return checksum;
    }

    private static uint Mix(uint x)
    {
        x = (x ^ (x >> 16)) * 0x7feb352d;
        x = (x ^ (x >> 15)) * 0x846ca68b;
        return x ^ (x >> 16);
    }

    private struct Unit
    {
        public float Distance;
        public bool HasWeapon;
        public float Health;
        public float Speed;
    }
}
