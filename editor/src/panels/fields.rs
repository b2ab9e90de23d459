//! The keys of the format, as the forms show them.

use crate::project::Language;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// One line.
    Line(Language),
    /// An expression that can be given a name.
    Guard,
    /// A number, a bool or an expression.
    Formula,
    Paragraph,
    Flag,
    /// One of these words, or the first for none.
    Choice(&'static [&'static str]),
    List(Language),
    /// One text, or a list of several.
    OneOrMore(Language),
    /// Names, each with a text.
    Map(Language),
}

#[derive(Clone, Copy)]
pub(super) struct Field {
    pub key: &'static str,
    pub label: &'static str,
    pub kind: Kind,
    pub hint: &'static str,
    /// Whether it is shown while it is empty. The others wait in the form's menu.
    pub is_usual: bool,
}

const fn usual(key: &'static str, label: &'static str, kind: Kind, hint: &'static str) -> Field {
    Field { key, label, kind, hint, is_usual: true }
}

const fn rare(key: &'static str, label: &'static str, kind: Kind, hint: &'static str) -> Field {
    Field { key, label, kind, hint, is_usual: false }
}

use Kind::{Choice, Flag, Formula, Guard, Line, List, Map, OneOrMore, Paragraph};
use Language::{Event, Expression, File, Plain, State, Statement, Task, Tree, Type};

const NOTE: Field = rare("note", "Note", Paragraph, "A comment.");
const ALLOW: Field =
    rare("allow", "Silenced", List(Plain), "The codes of warnings that are not shown here.");
const THINK: Field =
    rare("think", "Think every", Formula, "Seconds between two looks at the guards.");

pub(super) const FILE: &[Field] = &[
    usual("name", "Machine", Line(Plain), "The machine's name."),
    rare("base", "Variant of", Line(File), "The machine that this one changes."),
    usual(
        "use",
        "Libraries",
        List(File),
        "Files whose variables, events, conditions and tasks this one shares, such as a game's vocabulary.",
    ),
    Field { is_usual: true, ..THINK },
    rare(
        "priority",
        "Priority",
        Choice(&["default", "outer", "inner"]),
        "Whose transitions are asked first: a parent's, or its children's.",
    ),
    rare(
        "modules",
        "Other modules",
        List(Plain),
        "The modules that this file switches and does not hold itself.",
    ),
    NOTE,
    ALLOW,
];

pub(super) const STATE: &[Field] = &[
    usual(
        "kind",
        "Kind",
        Choice(&["plain", "parallel", "final", "history", "deep_history"]),
        "A parallel state runs all its layers at once.",
    ),
    rare("machine", "Sub-machine", Line(File), "The file whose root this state is."),
    rare("inputs", "Its inputs", Map(Expression), "Ties the sub-machine's inputs to expressions."),
    rare(
        "module",
        "Module",
        Choice(&["no", "on", "off"]),
        "Makes this layer one that can be switched, and says how it starts.",
    ),
    rare(
        "choose",
        "Choose",
        Choice(&["no", "first", "random", "best"]),
        "Picks a child on entry, and afresh when that one's work ends.",
    ),
    rare("margin", "Margin", Formula, "The lead that a better child needs to take over."),
    rare("initial", "Starts in", OneOrMore(State), "The state to start in. By default the first."),
    rare(
        "initial_do",
        "On starting",
        List(Statement),
        "Statements that run when the initial state is used.",
    ),
    rare(
        "when",
        "Eligible when",
        Guard,
        "While this is true, a choosing parent may pick this state.",
    ),
    rare("weight", "Weight", Formula, "Its share under a parent that chooses at random."),
    rare("score", "Score", Formula, "Its score under a parent that chooses the best."),
    rare("cooldown", "Cooldown", Formula, "Seconds after its exit in which it is not entered."),
    rare(
        "commit",
        "Commit",
        Formula,
        "Makes transitions from outside wait: true, seconds or a guard.",
    ),
    THINK,
    usual("task", "Task", Line(Task), "Work that the game does while this state is active."),
    usual("enter", "On enter", List(Statement), "Statements that run on entry."),
    usual("tick", "Each tick", List(Statement), "Statements that run on each tick."),
    usual("exit", "On exit", List(Statement), "Statements that run on exit."),
    NOTE,
    ALLOW,
];

pub(super) const TRANSITION: &[Field] = &[
    usual("when", "When", Guard, "The guard that must be true."),
    usual("on", "On event", OneOrMore(Event), "The event that it waits for."),
    usual("after", "After", Formula, "Seconds since the source was entered."),
    usual(
        "result",
        "On result",
        Choice(&["no", "success", "failure", "any"]),
        "How the source's task, tree or schedule must have ended.",
    ),
    rare("every", "Every", Formula, "Seconds between the ticks on which it is enabled."),
    rare("for", "True for", Formula, "Seconds for which the guard must have been true."),
    rare("cooldown", "Cooldown", Formula, "Seconds after it fired in which it is not enabled."),
    usual(
        "to",
        "To",
        OneOrMore(State),
        "The target. Without one it is a reaction, which only runs its statements.",
    ),
    usual("do", "Do", List(Statement), "Statements that run when it fires."),
    rare("immediate", "Immediate", Flag, "Asked after every step, not once a tick."),
    rare("interrupt", "Interrupt", Flag, "Ignores commitments."),
    rare("reenter", "Re-enter", Flag, "Exits the source although the target is inside it."),
    rare(
        "inside",
        "Inside",
        Line(State),
        "The state that stays active while all within it is exited.",
    ),
    NOTE,
    ALLOW,
];

pub(super) const METER: &[Field] = &[
    usual("while", "Fills while", Guard, "It fills while this is true, and otherwise drains."),
    usual("fill", "Fill", Formula, "The mean share of the meter a second. By default 1."),
    usual("drain", "Drain", Formula, "The mean share of the meter a second. By default 1."),
    usual("chance", "Chance", Formula, "How far the pace wavers, from 0 to 1. By default 0.5."),
    rare("period", "Period", Formula, "Seconds for which one pace lasts. By default 0.25."),
    rare("start", "Start", Formula, "Its value on entry."),
    NOTE,
];

pub(super) const INTERRUPT: &[Field] = &[
    usual("when", "Interrupt when", Guard, "It interrupts as this turns true."),
    usual("on", "On event", OneOrMore(Event), "The event that interrupts."),
    NOTE,
];

pub(super) const VARIABLE: &[Field] = &[
    usual(
        "role",
        "Role",
        Choice(&["own", "input", "output", "param"]),
        "The game writes an input and reads an output. A param is tuning.",
    ),
    rare("min", "Least", Formula, "The low end of its slider."),
    rare("max", "Most", Formula, "The high end of its slider."),
    rare("unit", "Unit", Line(Plain), "The unit beside its slider."),
    rare("published", "Published", Flag, "Other modules and bots may read it."),
    rare("group", "Group", Flag, "Messages sent to its value reach this bot."),
    NOTE,
    ALLOW,
];

pub(super) const TYPE: Field =
    usual("type", "Type", Line(Type), "bool, int, float, vec3, entity, text or an enum.");

pub(super) const GAME_FUNCTION: &[Field] =
    &[usual("args", "Arguments", List(Plain), "Each as `name: type`."), NOTE];

pub(super) const STICKY_NOTE: &[Field] = &[usual("text", "Text", Paragraph, "What the note says.")];

const LABEL: Field = rare("name", "Label", Line(Plain), "A name to show.");
const RECHECK: Field =
    usual("recheck", "Re-check", Flag, "Keeps asking the conditions of earlier children.");
const TIMES: Field =
    usual("times", "Times", Formula, "How many rounds. By default there is no end.");
const SECONDS: Field = usual("seconds", "Seconds", Formula, "How long.");

/// A kind of tree node: its name, whether it has children, and its fields.
pub(super) const NODES: [(&str, bool, &[Field]); 13] = [
    (
        "task",
        false,
        &[usual("task", "Task", Line(Task), "The call of a task of the game."), LABEL, NOTE],
    ),
    (
        "condition",
        false,
        &[usual("when", "When", Guard, "It succeeds if this is true."), LABEL, NOTE],
    ),
    ("wait", false, &[SECONDS, LABEL, NOTE]),
    ("do", false, &[usual("do", "Do", List(Statement), "Statements."), LABEL, NOTE]),
    (
        "subtree",
        false,
        &[usual("tree", "Tree", Line(Tree), "One of the file's named trees."), LABEL, NOTE],
    ),
    ("sequence", true, &[RECHECK, LABEL, NOTE]),
    ("selector", true, &[RECHECK, LABEL, NOTE]),
    (
        "parallel",
        true,
        &[
            usual(
                "need",
                "Needs",
                Choice(&["default", "all", "any"]),
                "How many children must succeed.",
            ),
            LABEL,
            NOTE,
        ],
    ),
    ("invert", true, &[LABEL, NOTE]),
    ("repeat", true, &[TIMES, LABEL, NOTE]),
    ("retry", true, &[TIMES, LABEL, NOTE]),
    ("timeout", true, &[SECONDS, LABEL, NOTE]),
    ("cooldown", true, &[SECONDS, LABEL, NOTE]),
];
