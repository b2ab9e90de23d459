namespace Botchart.Bench;

/// <summary>The raider loaded from JSON, with a lambda for its condition and for each task.</summary>
internal sealed class ByBotchart : Contender, IDisposable
{
    private readonly Crowd crowd;
    private readonly Bot[] bots;
    private readonly Variable<float> distance, health, noise, speed;
    private readonly Variable<bool> visible, armed, isAiming;
    private uint now;

    public ByBotchart(int count) : base(count)
    {
        using Machine machine = Machine.Load(Path.Combine(AppContext.BaseDirectory, "raider.json"));
        crowd = new(machine, new Bindings()
            .Condition("clear_shot", bot => bodies[bot.Slot].ClearShot(now))
            .Task<float>("walk", (task, pace, dt) => BodyOf(task).Walk(pace, dt), (task, _) => BodyOf(task).SetOut(now))
            .Task("search", (task, dt) => BodyOf(task).Search(dt), task => BodyOf(task).SetOut(now))
            .Task("approach", (task, dt) => BodyOf(task).Approach(dt))
            .Task("circle", (task, dt) => BodyOf(task).Circle(dt))
            .Task<float>("aim", (task, seconds, dt) => BodyOf(task).Aim(seconds, dt), (task, _) => BodyOf(task).Grip())
            .Task("fire", (task, dt) => BodyOf(task).Fire(dt), task => BodyOf(task).Grip())
            .Task("reload", (task, dt) => BodyOf(task).Reload(dt), task => BodyOf(task).Grip()));
        bots = Enumerable.Range(0, count).Select(_ => crowd.Spawn()).ToArray();
        (distance, health, noise) = (crowd.Variable<float>("distance"), crowd.Variable<float>("health"), crowd.Variable<float>("noise"));
        (visible, armed) = (crowd.Variable<bool>("visible"), crowd.Variable<bool>("armed"));
        (speed, isAiming) = (crowd.Variable<float>("speed"), crowd.Variable<bool>("aiming"));
    }

    public override void Play(Frame frame)
    {
        (now, Senses[] senses) = (frame.Now, frame.Senses);
        crowd.Write(distance, senses, ref senses[0].Distance);
        crowd.Write(health, senses, ref senses[0].Health);
        crowd.Write(noise, senses, ref senses[0].Noise);
        crowd.Write(visible, senses, ref senses[0].Visible);
        crowd.Write(armed, senses, ref senses[0].Armed);
        foreach ((int slot, float amount) in frame.Hits)
        {
            bots[slot].Send("hit", ("amount", amount));
        }
        crowd.Tick(Frame.Dt);
        crowd.Read(speed, speeds);
        crowd.Read(isAiming, aiming);
    }

    public void Dispose() => crowd.Dispose();

    private ref Body BodyOf(RunningTask task) => ref bodies[task.Bot.Slot];
}
