//! Names that are unused, misspelt or mistaken.

use serde_json::{Value as Json, json};

use super::{guarded, machine, plain, quiet, warns};

#[test]
fn declarations_that_nothing_mentions_are_unused() {
    let root = |transition: Json| json!({ "transitions": [transition] });
    for (declaration, user) in [
        (json!({ "vars": { "x": { "type": "int" } } }), json!({ "do": ["x = 1"] })),
        (json!({ "vars": { "x": { "type": "bool", "role": "input" } } }), json!({ "when": "x" })),
        (json!({ "conditions": { "x": "true" } }), json!({ "when": "x" })),
        (json!({ "events": { "x": {} } }), json!({ "on": "x" })),
        (json!({ "events": { "x": {} } }), json!({ "on": "*" })),
        (json!({ "tokens": { "x": {} } }), json!({ "when": "free(x)" })),
        (
            json!({ "curves": { "x": [[0, 0], [1, 1]] } }),
            json!({ "when": "x(time_in_state) > 0.5" }),
        ),
        (json!({ "events": { "x": {} } }), json!({ "do": ["send('x') to 'team'"] })),
    ] {
        assert!(warns("unused", &machine(json!({}), declaration.clone())).message.contains("`x`"));
        quiet(&machine(root(user), declaration));
    }
    quiet(&machine(json!({}), json!({ "vars": { "x": { "type": "int", "published": true } } })));
    let one_allowed = json!({ "conditions": { "x": "true", "y": "true" }, "allow": ["unused:x"] });
    assert!(warns("unused", &machine(json!({}), one_allowed)).message.contains("`y`"));

    let library =
        r#"{ "format": 1, "kind": "library", "name": "l", "vars": { "x": { "type": "int" } } }"#;
    let user = machine(json!({}), json!({ "use": ["l.json"] }));
    assert!(
        botchart::check("m.json", &[("m.json", user.as_str()), ("l.json", library)])
            .problems
            .is_empty()
    );
}

#[test]
fn a_misspelt_allow_gets_a_suggestion() {
    let warning = warns("unknown-allow", &plain(json!({ "allow": ["flickr"] })));
    assert_eq!(warning.fix.as_deref(), Some("flicker"));
}

#[test]
fn an_allow_for_one_name_must_name_a_declaration() {
    let allowing = |entry: &str| {
        let root = json!({ "states": [{ "name": "a", "meters": { "rage": { "while": "see" } } }] });
        machine(
            root,
            json!({ "events": { "alarm": {} }, "allow": ["unused:rage", "unused:alarm", entry] }),
        )
    };
    let found = super::warnings(&allowing("unused:alram"));
    let found: Vec<_> =
        found.iter().map(|warning| (warning.code, warning.fix.as_deref())).collect();
    assert_eq!(found, [("unknown-allow", Some("alarm"))]);
    quiet(&allowing("unused:see"));
}

#[test]
fn a_variable_of_a_misspelt_module() {
    let reading = |name: &str| {
        let eyes = json!({ "format": 1, "name": "eyes", "vars": { "enemy": { "type": "entity", "published": true } }, "root": {} });
        let fists = json!({ "format": 1, "name": "fists", "vars": { name: { "type": "entity", "role": "input" } }, "root": {} });
        let layers = ["eyes", "fists"]
            .map(|name| json!({ "name": name, "module": "on", "machine": format!("{name}.json") }));
        let bot =
            json!({ "format": 1, "name": "bot", "root": { "kind": "parallel", "states": layers } });
        let [bot, eyes, fists] = [bot, eyes, fists].map(|file| file.to_string());
        let files = [("bot.json", &*bot), ("eyes.json", &*eyes), ("fists.json", &*fists)];
        botchart::check("bot.json", &files)
            .problems
            .iter()
            .any(|warning| warning.code == "near-module")
    };
    assert_eq!(["eye.enemy", "eyes.enemy", "ears.enemy"].map(reading), [true, false, false]);
}

#[test]
fn only_a_meter_or_a_share_is_full() {
    assert!(warns("not-a-meter", &plain(guarded("full(d)"))).message.contains("`d`"));
    warns("not-a-meter", &plain(guarded("see && full(hp)")));
    quiet(&plain(guarded("full(d / 100) || empty(d)")));
    let share = json!({ "vars": { "d": { "type": "float", "role": "input", "max": 1 } } });
    quiet(&machine(guarded("full(d)"), share));
    let mut metered = guarded("full(alarm)");
    metered["meters"] = json!({ "alarm": { "while": "see" } });
    quiet(&plain(metered));
}
