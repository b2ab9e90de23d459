//! The commands that menus, shortcuts and the palette share.

use super::Action;
use egui::{Key, KeyboardShortcut, Modifiers, Ui};

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

macro_rules! commands {
    ($($name:ident $label:literal $($modifiers:ident $key:ident)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Command { $($name),* }

        impl Command {
            pub(crate) const ALL: &[Self] = &[$(Self::$name),*];

            pub(crate) fn label(self) -> &'static str {
                match self { $(Self::$name => $label),* }
            }

            pub(crate) fn shortcut(self) -> Option<KeyboardShortcut> {
                match self { $(Self::$name => [$(KeyboardShortcut::new($modifiers, Key::$key))?].into_iter().next()),* }
            }
        }
    };
}

commands! {
    New "New machine…" CTRL N,
    Open "Open…" CTRL O,
    OpenFolder "Open folder…" CTRL_SHIFT O,
    Save "Save" CTRL S,
    SaveAs "Save as…" CTRL_SHIFT S,
    SaveAll "Save all",
    Export "Export as SVG, Mermaid, DOT or SCXML…",
    Close "Close tab" CTRL W,
    NextTab "Next tab" CTRL PageDown,
    PreviousTab "Previous tab" CTRL PageUp,
    Palette "Command palette…" CTRL K,
    Search "Search…" CTRL F,
    ShowInspector "Show the inspector" CTRL Num1,
    ShowData "Show variables and events" CTRL Num2,
    ShowRun "Show the running bot and breakpoints" CTRL Num3,
    ShowProblems "Show problems" CTRL Num4,
    ShowRules "Show rules and their verdicts" CTRL Num5,
    SetField "Set a field of the selection, or add to it…" CTRL E,
    Declare "Declare a param, a variable or more…" CTRL_SHIFT D,
    Fix "Fix a problem…" CTRL Period,
    MovePanel "Move the panel to a window of its own, or back",
    MoveTimeline "Move the timeline to a window of its own, or back",
    ToggleFiles "Show or hide the files" CTRL B,
    TogglePanel "Show or hide the panel" CTRL J,
    ToggleTheme "Switch between light and dark",
    ToggleHeat "Show or hide the heat map",
    Try "Start or stop trying it without a game" PLAIN F5,
    Step "Step one tick" PLAIN F10,
    StepBack "Step one tick back" SHIFT F10,
    NextChange "Go to the next change of state" PLAIN F11,
    PreviousChange "Go to the previous change of state" SHIFT F11,
    ListBots "List the bots",
    FindInRun "Search the run, and list its longest stays" CTRL_SHIFT F,
    Compare "Play the edits over the recording" PLAIN F8,
    SaveTest "Keep the watched bot's marked stretch as a test…",
    ToggleMap "Show or hide the map",
    Attach "Attach to a running game…",
    Detach "Detach from the game, or close the recording",
    Pause "Pause or play" PLAIN F6,
    Push "Push the edits to the attached game" PLAIN F7,
    Undo "Undo" CTRL Z,
    Redo "Redo" CTRL_SHIFT Z,
    Cut "Cut" CTRL X,
    Copy "Copy" CTRL C,
    Paste "Paste" CTRL V,
    Duplicate "Duplicate" CTRL D,
    Delete "Delete" PLAIN Delete,
    SelectAll "Select all" CTRL A,
    AddState "Add state" PLAIN N,
    AddChild "Add state inside" SHIFT N,
    AddLayer "Add layer" PLAIN L,
    AddNote "Add note",
    Connect "Add transition to…" PLAIN T,
    AddReaction "Add reaction" PLAIN R,
    Rename "Rename" PLAIN F2,
    Inspect "Edit in the inspector" PLAIN E,
    MakeInitial "Make initial" PLAIN I,
    MoveInto "Move into…" PLAIN M,
    Wrap "Wrap in a parent" CTRL G,
    Extract "Extract to a file…",
    Raise "Raise priority" ALT ArrowUp,
    Lower "Lower priority" ALT ArrowDown,
    FindUses "Find uses" SHIFT F12,
    Collapse "Collapse or expand" PLAIN C,
    Enter "Open state or sub-machine" PLAIN O,
    Leave "Back out" SHIFT O,
    Tidy "Tidy" CTRL L,
    Fit "Zoom to fit" PLAIN F,
    Follow "Follow the watched bot's states" SHIFT F,
    ZoomIn "Zoom in" PLAIN Equals,
    ZoomOut "Zoom out" PLAIN Minus,
    Breakpoint "Toggle breakpoint" PLAIN B,
    FindBots "Find bots in this state",
}

impl Command {
    /// Whether its shortcut also works while a field has the keyboard.
    pub(crate) fn is_global(self) -> bool {
        self as usize <= Self::Redo as usize
    }

    /// The command of a key press. A few have a second, customary key.
    pub(crate) fn of_key(key: Key, modifiers: Modifiers) -> Option<Self> {
        let others = [
            (Self::Redo, CTRL, Key::Y),
            (Self::Delete, PLAIN, Key::Backspace),
            (Self::Palette, CTRL_SHIFT, Key::P),
            (Self::Palette, CTRL, Key::P),
        ];
        let others = others
            .map(|(command, modifiers, key)| (command, KeyboardShortcut::new(modifiers, key)));
        let mut all = Self::ALL
            .iter()
            .filter_map(|command| Some((*command, command.shortcut()?)))
            .chain(others);
        all.find(|(_, shortcut)| {
            shortcut.logical_key == key && modifiers.matches_exact(shortcut.modifiers)
        })
        .map(|(command, _)| command)
    }

    pub(crate) fn shortcut_text(self, ctx: &egui::Context) -> String {
        self.shortcut().map(|shortcut| ctx.format_shortcut(&shortcut)).unwrap_or_default()
    }
}

/// Menu items for groups of commands, with a line between groups.
pub(crate) fn menu(ui: &mut Ui, groups: &[&[Command]], actions: &mut Vec<Action>) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for command in *group {
            let button = egui::Button::new(command.label());
            if ui.add(button.shortcut_text(command.shortcut_text(ui.ctx()))).clicked() {
                actions.push(Action::Run(*command));
            }
        }
    }
}

/// A button with a short text, whose tooltip gives the command's name and shortcut.
pub(crate) fn button(ui: &mut Ui, text: &str, command: Command, actions: &mut Vec<Action>) {
    let hint = format!("{}   {}", command.label(), command.shortcut_text(ui.ctx()));
    if ui.button(text).on_hover_text(hint.trim_end()).clicked() {
        actions.push(Action::Run(command));
    }
}
