using UnityEngine;

namespace Botchart.Unity
{
    /// <summary>Ticks all agents once a frame. The first agent makes it, and it lasts through changes of scene.</summary>
    [AddComponentMenu("")]
    [DefaultExecutionOrder(-100)]
    public sealed class BotchartSystem : MonoBehaviour
    {
        private static Director director;
        private static BotchartSystem ticker;

        /// <summary>The game's functions. Add them before the first scene loads.</summary>
        public static Bindings Bindings { get; } = new Bindings();

        /// <summary>Whether it ticks in Update. Switch it off to tick the director yourself, such as in FixedUpdate.</summary>
        public static bool TicksItself { get; set; } = true;

        /// <summary>Whether there is a director. Asking makes none.</summary>
        public static bool IsRunning => director != null;

        /// <summary>What runs all agents. In the editor it follows the machines' files and asks their rules.</summary>
        public static Director Director => director ?? Begin();

        /// <summary>Frees all bots and ends botchart's threads, which must not outlive the scripts that they belong to.</summary>
        public static void Shutdown()
        {
            director?.Dispose();
            director = null;
            Library.Shutdown();
        }

        private static Director Begin()
        {
            director = new Director(Bindings, (thrown, agent) => Debug.LogException(thrown, agent as Object))
            {
                HotReloads = Application.isEditor,
                ChecksRules = Application.isEditor,
            };
            if (ticker == null)
            {
                ticker = new GameObject("botchart").AddComponent<BotchartSystem>();
                DontDestroyOnLoad(ticker.gameObject);
            }
            return director;
        }

        private void Update()
        {
            // After scripts were reloaded in play mode there is a new ticker.
            if (ticker != this)
            {
                Destroy(gameObject);
            }
            else if (TicksItself)
            {
                director?.Tick(Time.deltaTime);
            }
        }

        private void OnApplicationQuit() => Shutdown();
    }
}
