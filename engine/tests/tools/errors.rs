//! Every misuse of a feature gets an error at its place, with a remedy.

use botchart::{Bindings, Bot, Machine, Problem, Who};

/// Each case is `code | a word of the message or remedy | the keys of a machine`, with `§` where the error points.
pub(crate) const CASES: &str = include_str!("errors.txt");

const OTHER_FILES: [(&str, &str); 5] = [
    (
        "lib.json",
        r#"{"format":1,"kind":"library","name":"lib","enums":{"Mood":["calm"]},"vars":{"range":{"type":"float","role":"input"}}}"#,
    ),
    (
        "sub.json",
        r#"{"format":1,"name":"sub","vars":{"pace":{"type":"float","role":"param"},"afraid":{"type":"bool","role":"input"},
        "secret":{"type":"int"},"shown":{"type":"int","published":true},"speed":{"type":"float","role":"output"}},
        "events":{"hit":{"amount":"float"}},"root":{"states":[{"name":"run"}]}}"#,
    ),
    ("back.json", r#"{"format":1,"name":"back","base":"other.json"}"#),
    ("other.json", r#"{"format":1,"name":"other","base":"back.json"}"#),
    (
        "twins.json",
        r#"{"format":1,"name":"t","root":{"states":[{"name":"a","states":[{"name":"x"}]},{"name":"b","states":[{"name":"x"}]}]}}"#,
    ),
];

pub(crate) fn errors(text: &str) -> Vec<Problem> {
    let files = OTHER_FILES
        .into_iter()
        .chain([("m.json", text)])
        .map(|(name, text)| (name.to_owned(), text.to_owned()));
    let files: std::collections::BTreeMap<_, _> = files.collect();
    botchart::check("m.json", &files).problems.into_iter().filter(Problem::is_error).collect()
}

/// Puts a case that is only a state, a transition, a guard, a statement or a tree into a whole machine.
pub(crate) fn whole(case: &str) -> String {
    const DECLARED: &str = r#""enums":{"Order":["hold","go"]},"events":{"hit":{"amount":"float"},"ping":{}},
        "vars":{"see":{"type":"bool","role":"input"},"ammo":{"type":"int"},"speed":{"type":"float"},"order":{"type":"Order"},
        "pace":{"type":"float","role":"param"},"at":{"type":"vec3"},"foe":{"type":"entity"}},"conditions":{"armed":"ammo > 0"},
        "game":{"conditions":{"clear":{"args":["of: entity"]}},"actions":{"shoot":{}},"tasks":{"walk":{"args":["to: vec3"]}}}"#;
    match case.split_once(": ").unwrap_or(("", case)) {
        ("guard", guard) => whole(&format!(r#"transition: "when":"{guard}""#)),
        ("statement", statement) => whole(&format!(r#"state: "enter":["{statement}"]"#)),
        ("tree", tree) => whole(&format!(r#"state: "tree":{tree}"#)),
        ("transition", keys) => whole(&format!(r#"state: "transitions":[{{{keys}}}]"#)),
        ("state", keys) => {
            whole(&format!(r#"root: "states":[{{"name":"idle",{keys}}},{{"name":"chase"}}]"#))
        }
        ("root", keys) => whole(&format!(r#"{},"root":{{{keys}}}"#, DECLARED.replace('\n', ""))),
        ("file", file) => file.to_owned(),
        _ => format!(r#"{{"format":1,"name":"m",{case}}}"#),
    }
}

#[test]
fn each_misuse_gets_one_error_at_its_place_with_a_remedy() {
    let mut wrong = Vec::new();
    for line in CASES.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let [code, word, case] = line.splitn(3, " | ").collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let text = whole(case);
        let column = text.chars().position(|c| c == '§').map(|index| index as u32 + 1);
        let found = errors(&text.replace('§', ""));
        let is_right = |error: &Problem| {
            let is_placed = column.map_or(error.line > 0, |column| {
                (error.file.as_str(), error.column) == ("m.json", column)
            });
            error.code == code
                && is_placed
                && !error.remedy.is_empty()
                && error.to_string().contains(word)
        };
        if found.len() != 1 || !is_right(&found[0]) {
            let codes: Vec<_> = found.iter().map(|error| error.code).collect();
            wrong.push(format!("{line}\n  wanted at {column:?}, found {codes:?} {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn all_errors_of_a_file_come_at_once() {
    let text = whole(
        r#"state: "entr":[],"tick":["amo = 1","ammo = 1.5"],"transitions":[{"on":"hti","to":"chas"},{"when":"see &&"},{"after":[]}]"#,
    );
    let codes: Vec<_> = errors(&text).iter().map(|error| error.code).collect();
    assert_eq!(
        codes,
        [
            "unknown-key",
            "unknown-name",
            "type",
            "unknown-event",
            "unknown-state",
            "syntax",
            "wrong-type"
        ]
    );
}

#[test]
fn an_int_will_do_for_the_games_float_but_not_the_other_way() {
    let call = |call: &str| {
        Machine::from_json(&whole(&format!(r#""root":{{"enter":["{call}"]}}"#))).unwrap()
    };
    let bindings = Bindings::new()
        .action("walk", |far: &mut f32, _: Who, (metres,): (f32,)| *far = metres)
        .action("step", |_: &mut f32, _: Who, _: (i32,)| {});
    let mut far = 0.0;
    Bot::new(&call("walk(15)"), &bindings, &mut far, 0).unwrap();
    assert_eq!(far, 15.0);
    assert!(Bot::new(&call("step(1.5)"), &bindings, &mut far, 0).is_err());
}
