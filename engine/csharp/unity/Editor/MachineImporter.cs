using System;
using System.Linq;
using UnityEditor;
using UnityEditor.AssetImporters;

namespace Botchart.Unity.Editor
{
    /// <summary>Checks a machine as it is imported. Unity has its own importer for JSON, so each file must choose this one.</summary>
    [ScriptedImporter(1, new[] { "botchart" }, new[] { "json" })]
    public sealed class MachineImporter : ScriptedImporter
    {
        private const string Menu = "Assets/Import as botchart Machine";

        public override void OnImportAsset(AssetImportContext context)
        {
            MachineFiles files = null;
            try
            {
                files = MachineFiles.Read(context.assetPath, used => context.DependsOnSourceAsset(used), warnings => context.LogImportWarning(warnings));
            }
            catch (BotchartException problems)
            {
                context.LogImportError(problems.Message);
            }
            // Also for a broken machine, so that agents keep their references.
            MachineAsset asset = MachineAsset.Create(context.assetPath, files);
            context.AddObjectToAsset("machine", asset);
            context.SetMainObject(asset);
        }

        [MenuItem(Menu)]
        private static void ImportSelected() => Array.ForEach(SelectedJson(), AssetDatabase.SetImporterOverride<MachineImporter>);

        [MenuItem(Menu, true)]
        private static bool CanImportSelected() => SelectedJson().Length > 0;

        private static string[] SelectedJson() =>
            Selection.assetGUIDs.Select(guid => AssetDatabase.GUIDToAssetPath(guid)).Where(path => path.EndsWith(".json", StringComparison.OrdinalIgnoreCase)).ToArray();
    }
}
