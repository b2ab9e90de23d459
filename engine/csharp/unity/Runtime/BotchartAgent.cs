using System;
using UnityEngine;
using UnityEngine.Events;

namespace Botchart.Unity
{
    /// <summary>Gives its object a bot while it is enabled. Derive from it to write inputs and read outputs.</summary>
    public class BotchartAgent : MonoBehaviour, IAgent
    {
        [SerializeField] private MachineAsset machine;

        [Tooltip("Gets the path of each state that the bot enters.")]
        public UnityEvent<string> entered = new UnityEvent<string>();

        [Tooltip("Gets the path of each state that the bot exits.")]
        public UnityEvent<string> exited = new UnityEvent<string>();

        /// <summary>Its bot, if it has one.</summary>
        public Bot? Bot => BotchartSystem.IsRunning ? BotchartSystem.Director.BotOf(this) : null;

        string IAgent.Kind => Machine.Path;

        private MachineAsset Machine => machine != null ? machine : throw new InvalidOperationException($"{name} has no machine");

        /// <summary>The agent of a bot, for the game's functions.</summary>
        public static T Of<T>(Bot bot) where T : BotchartAgent => (T)BotchartSystem.Director.AgentOf(bot.Entity);

        /// <inheritdoc/>
        public virtual Field[] StartingValues() => Array.Empty<Field>();

        /// <inheritdoc/>
        public virtual void Sense(Bot bot)
        {
        }

        /// <inheritdoc/>
        public virtual void Act(Bot bot)
        {
        }

        /// <inheritdoc/>
        public virtual void OnChange(Change change)
        {
            if (change.What != Happening.Fired)
            {
                (change.What == Happening.Entered ? entered : exited).Invoke(change.Path);
            }
        }

        MachineFiles IAgent.LoadFiles() => Machine.Files;

        protected virtual void OnEnable() => BotchartSystem.Director.Add(this);

        protected virtual void OnDisable()
        {
            if (BotchartSystem.IsRunning)
            {
                BotchartSystem.Director.Remove(this);
            }
        }
    }
}
