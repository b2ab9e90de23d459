//! Past a limit, the refusal is short, names the file, and fits in 1 GiB. Below one, cost does not explode.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::{BOTCHART, Folder, Ran};

/// The cap on CPU time only keeps a runaway from hanging the tests.
fn capped(folder: &Folder, line: &str) -> Ran {
    folder.start(Command::new("sh").args([
        "-c",
        &format!("ulimit -v 1048576 && ulimit -t 120 && exec \"$0\" {line}"),
        BOTCHART,
    ]))
}

fn machine(keys: &str) -> String {
    format!(r#"{{"format":1,"name":"m",{keys}}}"#)
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

#[track_caller]
fn refuses(folder: &Folder, line: &str, words: &[&str]) {
    let ran = capped(folder, line).ends(2, words);
    assert!(
        ran.err.starts_with("error: ") && ran.err.lines().count() <= 110 && ran.err.len() < 20_000,
        "{:.3000}",
        ran.err
    );
}

#[test]
fn a_machine_past_a_limit_is_refused() {
    let guard = |text: String| format!(r#""root":{{"transitions":[{{"when":"{text}"}}]}}"#);
    let nest = |depth: usize| {
        format!(
            r#""root":{{"states":[{}{}]}}"#,
            r#"{"name":"a","states":["#.repeat(depth),
            "]}".repeat(depth)
        )
    };
    let chain = list(1000, |index| format!(r#""c{index}":"!c{} && true""#, index + 1));
    let trees = list(30, |index| {
        format!(
            r#""t{index}":{{"kind":"sequence","children":[{0},{0}]}}"#,
            format_args!(r#"{{"kind":"subtree","tree":"t{}"}}"#, index + 1)
        )
    });
    let folder = Folder::with(&[]);
    for (keys, word) in [
        (
            format!(
                r#""root":{{"states":[{}]}}"#,
                list(50_001, |index| format!(r#"{{"name":"s{index}"}}"#))
            ),
            "50000 states",
        ),
        (format!(r#""root":{{"states":[{}]}}"#, list(400_000, |_| "{}".into())), "values"),
        (
            format!(
                r#""enums":{{"E":[{}]}},"root":{{}}"#,
                list(10_001, |index| format!(r#""v{index}""#))
            ),
            "10000 values",
        ),
        (nest(200), "deep"),
        (nest(100_000), "deep"),
        (guard("true && ".repeat(3000) + "true"), "16384 bytes"),
        (guard("(".repeat(5000) + "true" + &")".repeat(5000)), "deeper"),
        (guard("!".repeat(5000) + "true"), "deeper"),
        (guard("1+".repeat(5000) + "1 > 0"), "deeper"),
        (format!(r#""conditions":{{{chain},"c1000":"true"}},"root":{{}}"#), "deeper"),
        (
            format!(
                r#""trees":{{{trees},"t30":"walk()"}},"root":{{"tree":{{"kind":"subtree","tree":"t0"}}}}"#
            ),
            "limit",
        ),
        (
            format!(r#""root":{{{}}}"#, list(5000, |index| format!(r#""key{index}":0"#))),
            "unknown key",
        ),
        (
            format!(r#""root":{{"enter":[{}]}}"#, list(5000, |index| format!(r#""x{index} = 1""#))),
            "more problems",
        ),
    ] {
        folder.write("m.json", machine(&keys));
        refuses(&folder, "check m.json", &["m.json", word]);
    }
    refuses(&folder, "check /dev/zero", &["/dev/zero", "64 MiB"]);
}

#[test]
fn files_that_multiply_or_never_end_are_refused() {
    let folder = Folder::with(&[("f30.json", &machine(r#""root":{}"#))]);
    for index in 0..30 {
        let uses =
            list(2, |side| format!(r#"{{"name":"s{side}","machine":"f{}.json"}}"#, index + 1));
        folder
            .write(&format!("f{index}.json"), machine(&format!(r#""root":{{"states":[{uses}]}}"#)));
    }
    refuses(&folder, "check f0.json", &["f0.json", "limit"]);
    capped(&folder, "check f20.json").ends(0, &[]);

    for index in 0..100 {
        folder
            .write(&format!("v{index}.json"), machine(&format!(r#""base":"v{}.json""#, index + 1)));
    }
    refuses(&folder, "check v0.json", &["v0.json", "64 files"]);

    let layout = format!(r#""layout":[{}{{}}]"#, "{},".repeat(170_000));
    folder.write("a.json", machine(&format!(r#""base":"b.json",{layout}"#)));
    folder.write("b.json", machine(&format!(r#""root":{{}},{layout}"#)));
    refuses(&folder, "check a.json", &["a.json", "values in all its files"]);
}

#[test]
fn conditions_and_libraries_that_each_use_the_previous_one_twice_stay_cheap() {
    let conditions = list(30, |index| {
        format!(r#""c{}":"(c{index} && x > {index}) || (c{index} && x < 0)""#, index + 1)
    });
    let folder = Folder::with(&[(
        "l0.json",
        &machine(r#""kind":"library","vars":{"x":{"type":"int","role":"input"}}"#),
    )]);
    for index in 0..30 {
        folder.write(
            &format!("l{}.json", index + 1),
            machine(&format!(r#""kind":"library","use":["l{index}.json","./l{index}.json"]"#)),
        );
    }
    let root = r#"{"states":[{"name":"a","transitions":[{"when":"c30","to":"b"}]},{"name":"b"}]}"#;
    folder.write(
        "m.json",
        machine(&format!(
            r#""use":["l30.json"],"conditions":{{"c0":"x != 7",{conditions}}},"root":{root}"#
        )),
    );
    folder.write("s.jsonl", "{\"set\": {\"x\": 20}, \"ticks\": 9, \"expect\": {\"active\": [\"a\"]}}\n{\"set\": {\"x\": 40}, \"ticks\": 1, \"expect\": {\"active\": [\"b\"]}}");
    capped(&folder, "check m.json").fine();
    for flags in ["--bots 1", "--bots 200", "--explain"] {
        assert!(
            capped(&folder, &format!("run m.json --script s.jsonl {flags}")).fine().len() < 10_000
        );
    }
}

#[test]
fn a_script_past_a_limit_is_refused() {
    let folder = Folder::with(&[("m.json", &machine(r#""events":{"e":{}},"root":{}"#))]);
    for (script, word) in [
        (format!(r#"{{"send":[{}]}}"#, list(10_001, |_| r#""e""#.into())), "10000 events"),
        ("{}\n".repeat(250_001), "lines"),
        ("nonsense\n".repeat(100_000), "more problems"),
        ("[".repeat(100_000), "deep"),
    ] {
        folder.write("s.jsonl", script);
        refuses(&folder, "run m.json --script s.jsonl", &["s.jsonl", word]);
    }
    folder.write("s.jsonl", "{}");
    refuses(&folder, "run m.json --script s.jsonl --bots 99999999999", &["--bots"]);
}

#[test]
fn a_full_disk_leaves_the_old_file_whole() {
    let old = machine(&format!(r#""note":"{}","root":{{}}"#, "x".repeat(10_000)));
    let folder = Folder::with(&[("m.json", &old)]);
    let line = "trap '' XFSZ; ulimit -f 4; exec \"$0\" fmt m.json";
    folder.start(Command::new("sh").args(["-c", line, BOTCHART])).ends(2, &["m.json: cannot save"]);
    assert_eq!(folder.read("m.json"), old);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
}
