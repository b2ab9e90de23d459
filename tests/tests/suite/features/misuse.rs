use botchart_tests::rig::load_files;
use serde_json::{Value as Json, json};

/// A machine with this one state, and a text that stands on the line of its fault.
#[rustfmt::skip]
fn misuses() -> Vec<(Json, &'static str)> {
    vec![
        (json!({ "machine": "missing.json" }), "missing.json"),
        (json!({ "machine": "main.json" }), "main.json"),
        (json!({ "machine": "part.json", "params": { "pase": 1 } }), "pase"),
        (json!({ "machine": "part.json", "params": { "pace": "fast" } }), "fast"),
        (json!({ "machine": "part.json", "enter": ["n = a.secret"] }), "a.secret"),
        (json!({ "module": "on" }), "module"),
        (json!({ "enter": ["switch_on('nobody')"] }), "nobody"),
        (json!({ "enter": ["send('go') to 3"] }), "to 3"),
        (json!({ "enter": ["send('go', size: 1)"] }), "size"),
        (json!({ "enter": ["n = self.age"] }), "self.age"),
        (json!({ "meters": { "m": { "while": "n" } } }), "while"),
        (json!({ "meters": { "m": { "while": "true", "chance": 2 } } }), "chance"),
        (json!({ "meters": { "m": { "while": "true", "period": 0 } } }), "period"),
        (json!({ "weight": 2 }), "weight"),
        (json!({ "choose": "best" }), "choose"),
        (json!({ "commit": "'always'" }), "always"),
        (json!({ "cooldown": -1 }), "cooldown"),
        (json!({ "transitions": [{ "for": 1, "to": "a" }] }), "for"),
        (json!({ "transitions": [{ "result": "success", "to": "a" }] }), "result"),
        (json!({ "transitions": [{ "when": "random(0, 1) == 1", "to": "a" }] }), "random"),
        (json!({ "schedule": { "steps": ["go()"], "interrupts": [{ "on": "og" }] } }), "og"),
        (json!({ "schedule": { "steps": ["1 + 1"] } }), "1 + 1"),
        (json!({ "tree": { "kind": "invert", "children": ["x()", "y()"] } }), "invert"),
        (json!({ "tree": { "kind": "wait" } }), "wait"),
        (json!({ "tree": { "kind": "subtree", "tree": "nothing" } }), "nothing"),
        (json!({ "enter": ["mood = 'clam'"] }), "clam"),
        (json!({ "enter": ["n = length(3)"] }), "length"),
    ]
}

#[test]
fn each_misuse_gets_an_error_at_its_line_with_a_remedy() {
    let part = json!({ "vars": { "pace": { "type": "float", "role": "param" }, "secret": { "type": "int" } }, "root": {} });
    for (mut state, sign) in misuses() {
        state["name"] = json!("a");
        let vars = json!({ "n": { "type": "int" }, "mood": { "type": "Mood" } });
        let main = json!({ "format": 1, "name": "main", "enums": { "Mood": ["calm"] }, "vars": vars, "events": { "go": {} }, "root": { "states": [state] } });
        let problems = load_files(&[("main.json", main.clone()), ("part.json", part.clone())])
            .err()
            .unwrap_or_else(|| panic!("{state} loads"));
        let (text, error) = (
            botchart::format::to_text(&main),
            problems.iter().find(|problem| problem.is_error()).unwrap(),
        );
        let lines: Vec<&str> =
            text.lines().skip((error.line as usize).saturating_sub(2)).take(3).collect();
        assert!(
            error.file == "main.json" && lines.concat().contains(sign) && !error.remedy.is_empty(),
            "{state}: {problems}"
        );
    }
}
