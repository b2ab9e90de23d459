using Botchart;
using Botchart.Unity;
using UnityEngine;
using UnityEngine.AI;
using Vec3 = System.Numerics.Vector3;

/// <summary>Chases an intruder who comes near, and walks back when that one is gone.</summary>
[RequireComponent(typeof(NavMeshAgent))]
public sealed class Guard : BotchartAgent
{
    [SerializeField] private Transform intruder;
    private NavMeshAgent legs;

    public override Field[] StartingValues()
    {
        Vector3 home = transform.position;
        return new[] { new Field("home", new Vec3(home.x, home.y, home.z)) };
    }

    public override void Sense(Bot bot) => bot.Set("distance", intruder != null ? Vector3.Distance(transform.position, intruder.position) : 99f);

    public override void Act(Bot bot) => legs.speed = bot.Get<float>("speed");

#if UNITY_EDITOR
    // Scripts that are reloaded in play mode must bind again.
    [UnityEditor.InitializeOnLoadMethod]
#endif
    [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.BeforeSceneLoad)]
    private static void Bind()
    {
        BotchartSystem.Bindings
            .Action<string>("say", (bot, words) => Debug.Log(words, Of<Guard>(bot)))
            .Task("chase", tick: (task, dt) => Of<Guard>(task.Bot).Chase(), stop: Halt)
            .Task<Vec3>("walk_to", start: SetOut, tick: (task, place, dt) => Of<Guard>(task.Bot).Walk(), stop: Halt);
    }

    private static void SetOut(RunningTask task, Vec3 place)
    {
        if (!Of<Guard>(task.Bot).legs.SetDestination(new Vector3(place.X, place.Y, place.Z)))
        {
            task.Finish(Status.Failure);
        }
    }

    private static void Halt(RunningTask task, Status status)
    {
        // A task is also stopped when its object is disabled or destroyed.
        NavMeshAgent legs = Of<Guard>(task.Bot).legs;
        if (legs != null && legs.isOnNavMesh)
        {
            legs.ResetPath();
        }
    }

    private void Awake() => legs = GetComponent<NavMeshAgent>();

    private Status Chase() => intruder != null && legs.SetDestination(intruder.position) ? Status.Running : Status.Failure;

    private Status Walk() =>
        legs.pathPending ? Status.Running
        : legs.pathStatus == NavMeshPathStatus.PathInvalid ? Status.Failure
        : legs.remainingDistance <= legs.stoppingDistance + 0.1f ? Status.Success
        : Status.Running;
}
