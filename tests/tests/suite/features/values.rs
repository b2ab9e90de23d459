use botchart::{Entity, Value};
use botchart_tests::rig::Rig;
use serde_json::json;

fn value_of(ty: &str, expression: &str) -> Value {
    let vars = json!({ "result": { "type": ty }, "mood": { "type": "Mood", "default": "angry" }, "at": { "type": "vec3", "default": [3, 0, 4] } });
    let root = json!({ "enter": [format!("result = {expression}")] });
    Rig::new(json!({ "enums": { "Mood": ["calm", "angry"] }, "vars": vars, "root": root }))
        .get("result")
}

#[test]
fn expressions_have_the_values_that_designers_expect() {
    let cases: [(&str, &str, Value); 24] = [
        ("float", "length(at)", 5.0.into()),
        ("float", "distance(at, vec3(3, 2, 4))", 2.0.into()),
        ("float", "dot(at, vec3(1, 9, 2))", 11.0.into()),
        ("float", "(at * 2 - vec3(1, 1, 1)).z", 7.0.into()),
        ("vec3", "cross(vec3(1, 0, 0), vec3(0, 1, 0))", [0.0, 0.0, 1.0].into()),
        ("vec3", "normalize(at)", [0.6, 0.0, 0.8].into()),
        ("vec3", "normalize(at - at)", [0.0; 3].into()),
        ("vec3", "lerp(at, vec3(5, 2, 0), 0.5)", [4.0, 1.0, 2.0].into()),
        ("float", "lerp(10, 20, 0.25)", 12.5.into()),
        ("int", "clamp(12, 0, 10) + min(3, 1, 2) + max(-1, -5)", 10.into()),
        ("float", "7 / 2", 3.5.into()),
        ("int", "-7 % 3 + 5 % 0", (-1).into()),
        ("int", "round(-2.5) * 100 + floor(1.9) * 10 + ceil(1.1)", (-288).into()),
        ("int", "2147483647 + 1", i32::MAX.into()),
        ("int", "-2147483648 * 2", i32::MIN.into()),
        ("int", "abs(-2147483648)", i32::MAX.into()),
        ("int", "1 + 2 * 3 - -1", 8.into()),
        ("float", "min(0 / 0, 4)", 4.0.into()),
        ("bool", "true || false && false", true.into()),
        ("bool", "mood == 'angry' && mood != \"calm\"", true.into()),
        ("Mood", "mood == 'calm' ? mood : 'calm'", "calm".into()),
        ("text", "'it\\'s größer'", "it's größer".into()),
        ("entity", "none", Entity::NONE.into()),
        ("bool", "self != none", true.into()),
    ];
    for (ty, expression, expected) in cases {
        assert_eq!(value_of(ty, expression), expected, "{expression}");
    }
}
