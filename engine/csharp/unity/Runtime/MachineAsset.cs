using System;
using System.Linq;
using UnityEngine;

namespace Botchart.Unity
{
    /// <summary>A machine with all the files that it uses, so that a built game needs none of them.</summary>
    public sealed class MachineAsset : ScriptableObject
    {
        [SerializeField, HideInInspector] private string path;
        [SerializeField, HideInInspector] private StoredFile[] files = Array.Empty<StoredFile>();

        /// <summary>The path of its main file in the project.</summary>
        public string Path => path;

        /// <summary>Its files. One that did not import has none, and this throws.</summary>
        public MachineFiles Files => files.Length > 0
            ? new MachineFiles(files.Select(file => file.name).ToArray(), files.Select(file => file.bytes).ToArray())
            : throw new InvalidOperationException($"{path} has errors, which the console showed when it was imported");

        /// <summary>Makes the asset of a machine that has loaded, or with null of one that has not.</summary>
        public static MachineAsset Create(string path, MachineFiles loaded)
        {
            var asset = CreateInstance<MachineAsset>();
            asset.path = path;
            if (loaded != null)
            {
                asset.files = loaded.Names.Zip(loaded.Contents, (name, bytes) => new StoredFile { name = name, bytes = bytes }).ToArray();
            }
            return asset;
        }

        [Serializable]
        private struct StoredFile
        {
            public string name;
            public byte[] bytes;
        }
    }
}
