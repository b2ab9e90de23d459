//! Exports keep names as text.

use crate::ExportFormat;
use serde_json::{Value, json};

const NAME: &str = r#"<b a="1">&'\ }; --> 射"#;

fn awkward() -> Value {
    let states = json!([{ "name": NAME, "transitions": [{ "when": "a < \"b\"", "to": "end" }] }, { "name": "end", "kind": "final" }]);
    json!({ "format": 1, "name": "</svg>\u{7}", "root": { "states": states } })
}

#[test]
fn svg_is_well_formed_and_holds_the_names() {
    let svg = ExportFormat::Svg.write(&awkward());
    let parsed = roxmltree::Document::parse(&svg).unwrap();
    assert!(parsed.descendants().any(|node| node.text() == Some(NAME)));
    assert!(!parsed.descendants().any(|node| node.has_tag_name("b")));
}

#[test]
fn mermaid_has_names_only_as_character_codes() {
    let expected = r##"stateDiagram-v2
  state "#60;/svg#62;#7;" as s0 {
    [*] --> s1
    state "#60;b a=#34;1#34;#62;#38;#39;#92; #125;#59; #45;#45;#62; 射" as s1
    state "end" as s2
    s2 --> [*]
  }
  s1 --> s2 : (1) when a #60; #34;b#34;
"##;
    assert_eq!(ExportFormat::Mermaid.write(&awkward()), expected);
}

#[test]
fn dot_has_names_only_in_quotes() {
    let dot = ExportFormat::Dot.write(&awkward());
    assert!(dot.contains(r#"s1 [label="<b a=\"1\">&amp;'\\ }; --> 射", peripheries=1];"#), "{dot}");
    assert!(dot.contains(r#"s1 -> s2 [label="(1) when a < \"b\""];"#), "{dot}");
}
