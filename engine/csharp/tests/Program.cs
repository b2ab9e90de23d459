using System.Reflection;

namespace Botchart.Tests;

/// <summary>Runs each public static method of the classes whose names end in "Tests", or those whose names hold the argument.</summary>
internal static class Program
{
    private static int Main(string[] args)
    {
        MethodInfo[] tests = typeof(Program).Assembly.GetTypes()
            .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
            .Where(test => args.All(test.Name.Contains))
            .ToArray();
        int failures = tests.Count(test => !Passes(test));
        Console.WriteLine($"{tests.Length - failures} passed, {failures} failed");
        return failures == 0 && tests.Length > 0 ? 0 : 1;
    }

    private static bool Passes(MethodInfo test)
    {
        try
        {
            test.Invoke(null, null);
            return true;
        }
        catch (TargetInvocationException failure)
        {
            Console.WriteLine($"{test.DeclaringType.Name}.{test.Name} failed: {failure.InnerException}");
            return false;
        }
        finally
        {
            Library.Shutdown();
        }
    }
}

internal static class Expect
{
    /// <summary>A machine called "m" with these keys.</summary>
    public static Machine MachineOf(string keys) => Machine.FromJson(Json(keys));

    public static string Json(string keys) => $$"""{ "format": 1, "name": "m", {{keys}} }""";

    public static void True(bool truth, [System.Runtime.CompilerServices.CallerLineNumber] int line = 0) => Equal(true, truth, line);

    public static void Equal<T>(T expected, T found, [System.Runtime.CompilerServices.CallerLineNumber] int line = 0)
    {
        if (!EqualityComparer<T>.Default.Equals(expected, found))
        {
            throw new InvalidOperationException($"line {line}: expected {expected}, found {found}");
        }
    }

    public static void Contains(string part, string text) => Equal(part, text.Contains(part, StringComparison.Ordinal) ? part : text);

    /// <summary>Compares the items, joined by bars, and empties the list.</summary>
    public static void Drains(string expected, List<string> log, [System.Runtime.CompilerServices.CallerLineNumber] int line = 0)
    {
        Equal(expected, string.Join("|", log), line);
        log.Clear();
    }

    public static T Throws<T>(Action work) where T : Exception
    {
        try
        {
            work();
        }
        catch (T thrown)
        {
            return thrown;
        }
        throw new InvalidOperationException($"expected a {typeof(T).Name}");
    }

    public static void Fails(ErrorCode code, string cause, Action work)
    {
        BotchartException thrown = Throws<BotchartException>(work);
        Contains(cause, thrown.Message);
        Equal(code, thrown.Code);
    }

    /// <summary>For what another thread brings about.</summary>
    public static void Eventually(Func<bool> isDone)
    {
        for (int tries = 0; !isDone(); tries++)
        {
            True(tries < 6000);
            Thread.Sleep(10);
        }
    }

    /// <summary>The bytes of garbage that some frames make, once the buffers have grown.</summary>
    public static long GarbageOf(Action frame)
    {
        long before = 0;
        for (int index = 0; index < 200; index++)
        {
            before = index == 100 ? GC.GetAllocatedBytesForCurrentThread() : before;
            frame();
        }
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }
}

/// <summary>An empty folder for one test. Its name is not ASCII, as a player's home may not be.</summary>
internal sealed class Folder : IDisposable
{
    private readonly string path = Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), $"größe {Guid.NewGuid()}")).FullName;

    public string this[string name] => Path.Combine(path, name);

    public string Write(string name, string text)
    {
        File.WriteAllText(this[name], text);
        return this[name];
    }

    public void Dispose() => Directory.Delete(path, true);
}
