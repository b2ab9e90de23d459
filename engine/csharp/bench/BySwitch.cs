namespace Botchart.Bench;

/// <summary>The raider as a programmer would write it: an enum and a switch for each layer, in an array of structs.</summary>
internal sealed class BySwitch : Contender
{
    private readonly Raider[] raiders;

    public BySwitch(int bots) : base(bots)
    {
        raiders = new Raider[bots];
        for (int slot = 0; slot < bots; slot++)
        {
            raiders[slot].SetOut(Legs.Patrol, 1.5f, ref bodies[slot], 0);
        }
    }

    private enum Legs : byte { Patrol, Rest, Chase, Circle, Flee, Search }

    private enum Arms : byte { Lowered, Aim, Fire, Reload }

    public override void Play(Frame frame)
    {
        foreach ((int slot, float amount) in frame.Hits)
        {
            raiders[slot].Hit(amount, ref bodies[slot], frame.Now);
        }
        for (int slot = 0; slot < raiders.Length; slot++)
        {
            raiders[slot].Tick(frame.Senses[slot], ref bodies[slot], frame.Now, out speeds[slot], out aiming[slot]);
        }
    }

    private struct Raider
    {
        private const float Sight = 24, Reach = 12;
        private Legs legs;
        private Arms arms;
        private Status legsTask, armsTask;

        /// <summary>When the rest began, or the enemy was last in sight.</summary>
        private uint since;
        private float speed;

        public void SetOut(Legs state, float pace, ref Body body, uint now)
        {
            Go(state, pace);
            body.SetOut(now);
        }

        public void Hit(float amount, ref Body body, uint now)
        {
            TakeResults(ref body, now);
            if (legs is Legs.Patrol or Legs.Rest && amount > 20)
            {
                Engage(now);
            }
            if (arms == Arms.Aim && amount > 10)
            {
                Lower();
            }
        }

        public void Tick(in Senses senses, ref Body body, uint now, out float pace, out bool isAiming)
        {
            if (legsTask != Status.Running || armsTask != Status.Running)
            {
                TakeResults(ref body, now);
            }
            switch (legs)
            {
                case Legs.Patrol or Legs.Rest or Legs.Search when (senses.Visible && senses.Distance < Sight) || senses.Noise > 0.9f:
                    Engage(now);
                    break;
                case Legs.Rest when now - since >= Frame.Rate * 3 / 2:
                    SetOut(Legs.Patrol, 1.5f, ref body, now);
                    break;
                case Legs.Chase or Legs.Circle:
                    Fight(senses, ref body, now);
                    break;
            }
            legsTask = legs switch
            {
                Legs.Patrol => body.Walk(1.5f, Frame.Dt),
                Legs.Chase => body.Approach(Frame.Dt),
                Legs.Circle => body.Circle(Frame.Dt),
                Legs.Flee => body.Walk(6, Frame.Dt),
                Legs.Search => body.Search(Frame.Dt),
                _ => Status.Running,
            };
            switch (arms)
            {
                case Arms.Lowered when senses.Armed && senses.Visible && senses.Distance < Sight * 0.75f && body.ClearShot(now):
                    Handle(Arms.Aim, ref body);
                    break;
                case Arms.Aim when !senses.Visible:
                case Arms.Fire when !body.ClearShot(now):
                    Lower();
                    break;
            }
            armsTask = arms switch
            {
                Arms.Aim => body.Aim(0.5f, Frame.Dt),
                Arms.Fire => body.Fire(Frame.Dt),
                Arms.Reload => body.Reload(Frame.Dt),
                _ => Status.Running,
            };
            (pace, isAiming) = (speed, arms is Arms.Aim or Arms.Fire);
        }

        /// <summary>Goes on from the tasks that ended in the last frame.</summary>
        private void TakeResults(ref Body body, uint now)
        {
            switch (legsTask, legs)
            {
                case (Status.Running, _):
                    break;
                case (_, Legs.Patrol):
                    Go(Legs.Rest, 0);
                    since = now;
                    break;
                case (_, Legs.Flee):
                    SetOut(Legs.Search, 2, ref body, now);
                    break;
                default:
                    SetOut(Legs.Patrol, 1.5f, ref body, now);
                    break;
            }
            switch (armsTask, arms)
            {
                case (Status.Running, _):
                    break;
                case (_, Arms.Aim):
                    Handle(Arms.Fire, ref body);
                    break;
                case (_, Arms.Fire):
                    Handle(armsTask == Status.Success ? Arms.Aim : Arms.Reload, ref body);
                    break;
                default:
                    Lower();
                    break;
            }
        }

        private void Fight(in Senses senses, ref Body body, uint now)
        {
            since = senses.Visible && senses.Distance <= Sight * 1.25f ? now : since;
            switch (legs)
            {
                case var _ when senses.Health < 20:
                    SetOut(Legs.Flee, 6, ref body, now);
                    break;
                case var _ when now - since >= Frame.Rate:
                    SetOut(Legs.Search, 2, ref body, now);
                    break;
                case Legs.Chase when senses.Distance < Reach:
                    Go(Legs.Circle, 3);
                    break;
                case Legs.Circle when senses.Distance > Reach + 2:
                    Go(Legs.Chase, 5);
                    break;
            }
        }

        private void Go(Legs state, float pace) => (legs, speed, legsTask) = (state, pace, Status.Running);

        private void Engage(uint now)
        {
            Go(Legs.Chase, 5);
            since = now;
        }

        private void Handle(Arms state, ref Body body)
        {
            (arms, armsTask) = (state, Status.Running);
            body.Grip();
        }

        private void Lower() => (arms, armsTask) = (Arms.Lowered, Status.Running);
    }
}
