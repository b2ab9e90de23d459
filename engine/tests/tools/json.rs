use std::collections::BTreeMap;

use botchart::Problem;
use botchart::json::{self, Document};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
struct Squad {
    name: String,
    #[serde(default)]
    size: u8,
    stance: Option<Stance>,
    #[serde(default)]
    posts: BTreeMap<String, [f32; 2]>,
    #[serde(default)]
    squads: Vec<Squad>,
    radio: Option<std::net::Ipv4Addr>,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Stance {
    Stand,
    Crouch,
}

fn read(text: &str) -> (Option<Squad>, Vec<Problem>) {
    Document::parse("f.json", text).unwrap().read(|_| None)
}

#[test]
fn every_shape_error_comes_at_once_and_indexes_stay() {
    let (squad, problems) = read(
        r#"{ "name": "é", "sise": 30.0, "stance": "croutch",
"posts": { "a/b": [1], "c": [1, 2] },
"squads": [7, { "size": 300 }, { "name": 5, "radio": "x" }, { "name": "last" }] }"#,
    );
    let found: Vec<_> = problems.iter().map(|p| (p.code, p.line, p.column, &*p.pointer)).collect();
    let expected = [
        ("unknown-key", 1, 16, "/sise"),
        ("unknown-choice", 1, 40, "/stance"),
        ("wrong-type", 2, 19, "/posts/a~1b"),
        ("wrong-type", 3, 12, "/squads/0"),
        ("missing-key", 3, 15, "/squads/1"),
        ("wrong-type", 3, 25, "/squads/1/size"),
        ("wrong-type", 3, 42, "/squads/2/name"),
        ("bad-value", 3, 54, "/squads/2/radio"),
    ];
    assert_eq!(found, expected);
    assert!(problems.iter().all(|problem| !problem.remedy.is_empty()));
    assert_eq!(
        problems[0].to_string(),
        "error: f.json:1:16: unknown key `sise`\n  did you mean `size`?"
    );
    let squad = squad.unwrap();
    assert_eq!((squad.size, squad.stance), (30, Some(Stance::Crouch)));
    assert_eq!(squad.squads[3].name, "last");
}

#[test]
fn nothing_comes_back_without_a_problem_to_say_why() {
    let (squad, problems) = read("[]");
    assert_eq!((squad, problems.len()), (None, 1));
    assert_eq!(read(r#"{"name": "a"}"#).1, []);
}

#[test]
fn syntax_errors_name_their_cause_and_place() {
    let cases = [
        ("{\n  // hi\n}", "comments", 2, 3),
        ("{\"a\": [1,\r\n2,]}", "trailing comma", 2, 2),
        ("{\"a\": 1,\n \"a\": 2}", "twice", 2, 2),
        ("{\"a\": [1, 2\n", "ends too early", 1, 12),
        ("{\"a\": \"b", "ends too early", 1, 9),
        ("{\"é\": 1 \"b\": 2}", "`,` or `}`", 1, 9),
        ("{'a': 1}", "a key", 1, 2),
        ("{\"a\": True}", "`True`", 1, 7),
        ("{\"a\": 1e999}", "not a number", 1, 7),
        ("{\"a\": \"C:\\dir\"}", "escape", 1, 7),
        ("{} }", "the end", 1, 4),
        ("", "empty", 1, 1),
        (&"[".repeat(1_000_000), "nesting", 1, 257),
    ];
    for (text, cause, line, column) in cases {
        let problem = &Document::parse("f", text).unwrap_err()[0];
        assert!(problem.message.contains(cause), "{problem}");
        assert_eq!((problem.line, problem.column), (line, column), "{problem}");
    }
}

#[test]
fn a_span_is_found_through_escapes_and_a_lost_pointer_falls_back() {
    let document = Document::parse("f", r#"{"a": ["\"\u00e9\ud83d\ude00é x"]}"#).unwrap();
    let x = document.value()["a"][0].as_str().unwrap().find('x').unwrap();
    let problem = || Problem::error("test", "");
    let mut problems = [problem().at("/a/0").span(x..x + 1), problem().at("/a/9/b").span(1..2)];
    document.locate(&mut problems);
    assert_eq!(problems.map(|problem| problem.column), [31, 7]);
}

#[test]
fn byte_order_marks_decide_the_encoding() {
    let units = || "\u{feff}{\"é\": 1}".encode_utf16();
    let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
    for bytes in [&little, &big, "\u{feff}{\"é\": 1}".as_bytes()] {
        assert_eq!(json::decode("f", bytes).unwrap(), "{\"é\": 1}");
    }
    assert_eq!(json::decode("f", b"{\n\"\xe9\"").unwrap_err().line, 2);
}

#[test]
fn utf_16_without_a_mark_is_refused_at_its_start() {
    for text in ["{}", "{\n\"é\": 1}", "<scxml/>"] {
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(bytes).collect();
            let problem = json::decode("f", &bytes).unwrap_err();
            assert!(problem.line == 1 && problem.column <= 2, "{problem}");
            assert!(problem.remedy.contains("byte order mark"), "{problem}");
        }
    }
}

const TIDY: &str = r#"{
  "format": 1,
  "name": "sentry",
  "vars": {
    "visible": { "type": "bool", "default": false, "role": "input" },
    "ammo": { "type": "int", "default": 3 }
  },
  "events": { "damaged": { "amount": "float" } },
  "root": { "states": [
    { "name": "alive",
      "transitions": [
        { "on": "damaged", "do": ["ammo -= 1"] },
        { "immediate": true, "when": "ammo <= 0", "to": "dead" }
      ],
      "states": [
        { "name": "idle", "transitions": [{ "when": "visible", "to": "chase" }] },
        { "name": "chase" }
      ] },
    { "name": "dead" }
  ] },
  "layout": {
    "alive": [0, 0],
    "dead": [200.5, 0]
  }
}
"#;

#[test]
fn the_canonical_form_does_not_depend_on_spacing_or_on_the_order_of_keys() {
    let tidy: Value = serde_json::from_str(TIDY).unwrap();
    assert_eq!(botchart::format::to_text(&tidy), TIDY);
    let mut shuffled = tidy.clone();
    shuffled["root"].sort_all_objects();
    shuffled.as_object_mut().unwrap().sort_keys();
    assert_eq!(botchart::format::to_text(&shuffled), TIDY);
}

#[test]
fn trap_20_one_edit_changes_one_line() {
    let edits = [
        ("/layout/dead/0", json!(310)),
        ("/vars/ammo/default", json!(12)),
        ("/root/states/0/transitions/1/when", json!("ammo < 1 && visible")),
        ("/root/states/0/states/1/name", json!("pursue")),
    ];
    for (pointer, value) in edits {
        let mut edited: Value = serde_json::from_str(TIDY).unwrap();
        *edited.pointer_mut(pointer).unwrap() = value;
        let text = botchart::format::to_text(&edited);
        assert_eq!(text.lines().zip(TIDY.lines()).filter(|(a, b)| a != b).count(), 1, "{text}");
    }
}
