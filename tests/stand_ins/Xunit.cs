// As much of xUnit as the example's tests use, with a runner that ends as Microsoft.Testing.Platform does.
using System.Reflection;

namespace Xunit;

public class FactAttribute : Attribute;

public class TheoryAttribute : FactAttribute;

[AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
public class InlineDataAttribute(params object?[] values) : Attribute
{
    public object?[] Values => values;
}

public static class Assert
{
    public static void Equal<T>(T expected, T actual) => True(Equals(expected, actual));

    public static void Equal<T>(IEnumerable<T> expected, IEnumerable<T> actual) => True(expected.SequenceEqual(actual));

    public static void Equal<T>(T[] expected, T[] actual) => True(expected.SequenceEqual(actual));

    public static void Null(object? value) => True(value is null);

    public static void True(bool holds)
    {
        if (!holds) throw new Exception("error CS0246: only a message");
    }

    public static T Throws<T>(Func<object> code) where T : Exception
    {
        try { code(); } catch (T error) { return error; }
        throw new Exception("nothing was thrown");
    }
}

public static class Runner
{
    public static int Main()
    {
        var failed = false;
        foreach (var test in typeof(Runner).Assembly.GetTypes().SelectMany(type => type.GetMethods()))
        {
            if (test.GetCustomAttribute<FactAttribute>() is null) continue;
            foreach (var row in test.GetCustomAttributes<InlineDataAttribute>().Select(row => row.Values).DefaultIfEmpty([]))
            {
                try { test.Invoke(Activator.CreateInstance(test.DeclaringType!), row); }
                catch (TargetInvocationException error)
                {
                    Console.WriteLine($"failed {test.DeclaringType}.{test.Name} (1ms)\n  {error.InnerException!.Message}");
                    failed = true;
                }
            }
        }

        return failed ? 2 : 0;
    }
}
