use botchart::Machine;
use botchart::script::{Line, Options, Outcome, Script};

const GUNNER: &str = r#"{ "format": 1, "name": "gunner",
  "vars": { "range": { "type": "float", "default": 10, "role": "param" }, "reach": { "type": "float" } },
  "events": { "noise.far": {} },
  "game": { "conditions": { "clear": {} } },
  "root": { "enter": ["reach = range / 3"], "states": [
    { "name": "walk", "task": "move_to(vec3(1, 0, 2))",
      "transitions": [{ "result": "success", "to": "aim" }, { "on": "noise.*", "do": ["say('what?')"] }] },
    { "name": "aim", "transitions": [{ "when": "clear", "do": ["fire(range)", "say('bang')"] }] }
  ] } }"#;

fn play(text: &str) -> Outcome {
    let mut options = Options::default();
    options.bots = 3;
    Script::parse("s.jsonl", text)
        .unwrap()
        .play(&Machine::from_json(GUNNER).unwrap(), &[], &options)
        .outcome
}

#[test]
fn a_script_stands_in_for_the_game_and_each_kind_of_expectation_can_fail() {
    let script = r#"{"spawn": {"range": 20}, "expect": {"vars": {"reach": 6.66667}, "tasks": ["move_to(vec3(1.0,0,2))"]}}
        {"send": ["noise.near"], "ticks": 1, "expect": {"actions": ["say(\"what?\")"]}}
        {"finish": {"move_to": "success"}, "ticks": 2, "expect": {"active": ["aim"], "actions": [], "tasks": []}}
        {"set": {"clear": true}, "ticks": 1, "expect": {"actions": ["fire(20)", "say"], "when": "clear && reach > 6"}}"#;
    assert_eq!(play(script), Outcome::Passed);
    for [right, wrong] in [
        ["6.66667", "6.67"],
        ["1.0,0,2", "1,0,3"],
        ["what?", "who?"],
        ["\"success\"", "\"failure\""],
        ["{\"move_to\":", "{\"run_to\":"],
        ["\"fire(20)\", \"say\"", "\"say\", \"fire\""],
        ["\"fire(20)\", \"say\"", "\"fire\""],
        ["reach > 6", "reach > 7"],
        ["\"clear\": true", "\"clear\": false"],
    ] {
        assert_eq!(play(&script.replace(right, wrong)), Outcome::Failed, "{wrong}");
    }
    assert_eq!(play(&script.replace("reach > 6", "raech > 6")), Outcome::Unusable);
}

#[test]
fn a_script_that_is_made_of_lines_reads_back_the_same() {
    let mut line = Line::default();
    (line.ticks, line.dt, line.send) = (3, Some(0.25), vec!["a \"b\"\nc".into()]);
    let lines = [line, Line::default()];
    let text = Script::new("s.jsonl", lines.clone()).to_string();
    assert_eq!(Script::parse("s.jsonl", &text).unwrap().lines(), lines);
}

#[test]
fn a_script_stands_in_for_other_bots() {
    let medic = r#"{ "format": 1, "name": "medic",
      "vars": { "patient": { "type": "entity" } }, "peers": { "health": "float" }, "events": { "help": {} },
      "root": { "states": [
        { "name": "idle", "transitions": [{ "on": "help", "to": "heal", "do": ["patient = event.sender"] }] },
        { "name": "heal", "transitions": [{ "when": "!exists(patient) || patient.health > 50", "to": "idle" }] }
      ] } }"#;
    let script = r#"{"peers": {"1": {"health": 20}}, "send": [{"event": "help", "sender": 1}], "ticks": 3, "expect": {"active": ["heal"]}}
        {"reload": "m.json", "peers": {"1": {}, "2": {"health": 99}}, "ticks": 1, "expect": {"when": "patient.health == 20"}}
        {"peers": {"1": null}, "ticks": 1, "expect": {"active": ["idle"]}}
        {"peers": {"1": {}}, "send": [{"event": "help", "sender": 2}], "ticks": 1, "expect": {"active": ["idle"], "vars": {"patient": 2}}}"#;
    let mut options = Options::default();
    options.bots = 3;
    let play = |text: &str| {
        let script = Script::parse("s.jsonl", text).unwrap();
        script.play(&Machine::from_json(medic).unwrap(), &[("m.json", medic)], &options).problems
    };
    assert_eq!(play(script).to_string(), "");
    assert_eq!(play(&script.replace(r#""sender": 1"#, r#""sender": 1.0"#)).to_string(), "");
    for [right, wrong, message] in [
        [r#""health": 20"#, r#""helth": 20"#, "1:27: the machine reads no `helth`"],
        [r#""health": 20"#, r#""health": true"#, "1:28: `health`: expected a float"],
        [r#""sender": 1"#, r#""sender": "Bo""#, "`sender`: expected an entity"],
        [r#""2": {"#, r#""Bo": {"#, "`Bo` is not an entity"],
    ] {
        let problems = play(&script.replace(right, wrong)).to_string();
        assert!(problems.contains(message), "{problems}");
    }
}

#[test]
fn only_the_first_line_spawns_and_a_comment_above_it_is_one_error() {
    for (above, code) in [("{}", "late-spawn"), ("// Mine.", "comment")] {
        let text = format!("{above}\n{{\"spawn\": {{\"range\": 20}}}}");
        let problems = Script::parse("s.jsonl", &text).unwrap_err();
        assert!(problems.len() == 1 && problems[0].code == code, "{problems}");
    }
}

#[test]
fn a_crowd_that_would_not_fit_is_refused_before_it_is_spawned() {
    let variable = |index| (format!("v{index}"), serde_json::json!({ "type": "float" }));
    let vars: serde_json::Map<_, _> = (0..300).map(variable).collect();
    let text = serde_json::json!({ "format": 1, "name": "fat", "vars": vars, "root": {} });
    let machine = Machine::from_json(&text.to_string()).unwrap();
    let play = |bots| {
        let mut options = Options::default();
        options.bots = bots;
        Script::parse("s.jsonl", r#"{"ticks": 1}"#).unwrap().play(&machine, &[], &options)
    };
    assert_eq!(play(5_000).outcome, Outcome::Passed);
    let report = play(1_000_000);
    assert_eq!(report.outcome, Outcome::Unusable);
    assert!(report.problems.to_string().contains("limit of 512 MiB"), "{}", report.problems);
}
