using UnityEditor;

namespace Botchart.Unity.Editor
{
    /// <summary>The editor never unloads a native library, so what it holds must be freed before the scripts that use it go.</summary>
    internal static class CleanUp
    {
        [InitializeOnLoadMethod]
        private static void Subscribe()
        {
            AssemblyReloadEvents.beforeAssemblyReload += BotchartSystem.Shutdown;
            EditorApplication.quitting += BotchartSystem.Shutdown;
        }
    }
}
