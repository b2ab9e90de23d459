namespace Botchart;

/// <summary>
/// What callbacks leave for when the call that made them has returned: exceptions, and tasks to finish.
/// A population has one for all its crowds. Conditions can run on several threads, hence the lock.
/// </summary>
internal sealed class Aftermath
{
    private readonly Queue<RunningTask> ending = new();
    private readonly Dictionary<RunningTask, Status> ends = [];
    private (string Function, Bot Bot, Exception Thrown) first;
    private int thrownCount;
    private volatile bool hasWork;

    public void Note(string function, Bot bot, Exception thrown)
    {
        lock (ends)
        {
            if (thrownCount++ == 0)
            {
                first = (function, bot, thrown);
            }
            hasWork = true;
        }
    }

    public void FinishLater(RunningTask task, Status status)
    {
        lock (ends)
        {
            if (ends.TryAdd(task, status))
            {
                ending.Enqueue(task);
            }
            hasWork = true;
        }
    }

    /// <summary>A task that was finished as it started must not be ticked in the same call.</summary>
    public Status? EndOf(RunningTask task) => hasWork ? LookUp(task) : null;

    /// <summary>Takes the code of a call that may have called back, and throws what came of it.</summary>
    public void Complete(int code)
    {
        if (!hasWork || code == BOTCHART_BUSY)
        {
            Library.Check(code);
            return;
        }
        // First, since the calls below replace the message.
        BotchartException? refusal = code == BOTCHART_OK ? null : BotchartException.Last(code);
        if ((refusal ?? (Exception?)Settle()) is Exception exception)
        {
            throw exception;
        }
    }

    /// <summary>Finishes the tasks that are waiting for it, and hands over what was thrown.</summary>
    public CallbackException? Settle()
    {
        while (Next() is (RunningTask task, Status status))
        {
            if (task.FinishNow(status) == BOTCHART_BUSY)
            {
                FinishLater(task, status);
                return null;
            }
        }
        lock (ends)
        {
            CallbackException? thrown = thrownCount == 0 ? null : new(first.Function, first.Bot, first.Thrown, thrownCount);
            (first, thrownCount, hasWork) = (default, 0, ending.Count > 0);
            return thrown;
        }
    }

    private Status? LookUp(RunningTask task)
    {
        lock (ends)
        {
            return ends.TryGetValue(task, out Status status) ? status : null;
        }
    }

    private (RunningTask, Status)? Next()
    {
        lock (ends)
        {
            return ending.TryDequeue(out RunningTask task) && ends.Remove(task, out Status status) ? (task, status) : null;
        }
    }
}
