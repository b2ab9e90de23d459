//! Input at and past the limits, which the tests check and the benchmark times.

/// Each name with its text. The machine to check is `m.json`.
pub(crate) type Files = Vec<(String, String)>;

/// Something to refuse.
pub(crate) struct Case {
    pub name: &'static str,
    pub files: Files,
    /// The arguments of `botchart`.
    pub line: &'static str,
    /// What the refusal must say.
    pub words: [&'static str; 2],
}

pub(crate) fn machine(keys: &str) -> String {
    format!(r#"{{"format":1,"name":"m",{keys}}}"#)
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

fn file(prefix: &str, index: usize) -> String {
    if index == 0 { "m.json".into() } else { format!("{prefix}{index}.json") }
}

/// Machines that each use the next one twice.
pub(crate) fn doubling_machines(count: usize) -> Files {
    let text = |index: usize| {
        let uses = list(if index < count { 2 } else { 0 }, |side| {
            format!(r#"{{"name":"s{side}","machine":"f{}.json"}}"#, index + 1)
        });
        machine(&format!(r#""root":{{"states":[{uses}]}}"#))
    };
    (0..=count).map(|index| (file("f", index), text(index))).collect()
}

/// Conditions, and as many libraries, that each use the previous one twice. The last is true for an `x` of `count`.
pub(crate) fn doubling_conditions(count: usize) -> Files {
    let conditions = list(count, |index| {
        format!(r#""c{}":"(c{index} && x > {index}) || (c{index} && x < 0)""#, index + 1)
    });
    let states = format!(
        r#"[{{"name":"a","transitions":[{{"when":"c{count}","to":"b"}}]}},{{"name":"b","end":true}}]"#
    );
    let text = |index: usize| match index {
        0 => format!(
            r#""use":["l1.json"],"conditions":{{"c0":"x != 7",{conditions}}},"root":{{"states":{states}}}"#
        ),
        _ if index > count => {
            r#""kind":"library","vars":{"x":{"type":"int","role":"input"}}"#.into()
        }
        _ => format!(r#""kind":"library","use":["l{0}.json","./l{0}.json"]"#, index + 1),
    };
    (0..=count + 1).map(|index| (file("l", index), machine(&text(index)))).collect()
}

pub(crate) fn past_limits() -> impl Iterator<Item = Case> {
    let check =
        |(name, files, word)| Case { name, files, line: "check m.json", words: ["m.json", word] };
    let alone =
        |(name, keys, word): (_, String, _)| (name, vec![(file("", 0), machine(&keys))], word);
    let run = |(name, script, word)| Case {
        name,
        files: vec![
            (file("", 0), machine(r#""events":{"e":{}},"root":{}"#)),
            ("s.jsonl".into(), script),
        ],
        line: "run m.json --script s.jsonl",
        words: ["s.jsonl", word],
    };
    let endless = Case {
        name: "an endless file",
        files: Files::new(),
        line: "check /dev/zero",
        words: ["/dev/zero", "64 MiB"],
    };
    let crowd = Case {
        line: "run m.json --script s.jsonl --bots 99999999999",
        words: ["--bots", "1000000"],
        ..run(("too many bots", "{}".into(), ""))
    };
    let machines = machines().into_iter().map(alone).chain(projects()).map(check);
    machines.chain(scripts().map(run)).chain([endless, crowd])
}

/// Each with the keys of its one file, and a word of its refusal.
fn machines() -> Vec<(&'static str, String, &'static str)> {
    let guard = |text: String| format!(r#""root":{{"transitions":[{{"when":"{text}"}}]}}"#);
    let states = |states: String| format!(r#""root":{{"states":[{states}]}}"#);
    let nest =
        |depth: usize| states(r#"{"name":"a","states":["#.repeat(depth) + &"]}".repeat(depth));
    let chain = list(1000, |index| format!(r#""c{index}":"!c{} && true""#, index + 1));
    let subtree = |index: usize| format!(r#"{{"kind":"subtree","tree":"t{index}"}}"#);
    let trees = list(30, |index| {
        format!(r#""t{index}":{{"kind":"sequence","children":[{0},{0}]}}"#, subtree(index + 1))
    });
    let sums = list(300, |index| {
        format!(r#""x = max({})""#, list(4000, |term| ((index + term) % 999).to_string()))
    });
    let values = list(10_001, |index| format!(r#""v{index}""#));
    vec![
        (
            "50,001 states",
            states(list(50_001, |index| format!(r#"{{"name":"s{index}"}}"#))),
            "50000 states",
        ),
        ("400,000 objects", states(list(400_000, |_| "{}".into())), "values"),
        (
            "1,200,000 terms",
            format!(r#""vars":{{"x":{{"type":"int"}}}},"root":{{"enter":[{sums}]}}"#),
            "terms",
        ),
        ("an enum of 10,001", format!(r#""enums":{{"E":[{values}]}},"root":{{}}"#), "10000 values"),
        ("200 nested states", nest(200), "deep"),
        ("100,000 nested states", nest(100_000), "deep"),
        ("a long guard", guard("true && ".repeat(3000) + "true"), "16384 bytes"),
        ("5,000 brackets", guard("(".repeat(5000) + "true" + &")".repeat(5000)), "deeper"),
        ("5,000 negations", guard("!".repeat(5000) + "true"), "deeper"),
        ("5,000 additions", guard("1+".repeat(5000) + "1 > 0"), "deeper"),
        (
            "1,000 nested conditions",
            format!(r#""conditions":{{{chain},"c1000":"true"}},"root":{{}}"#),
            "deeper",
        ),
        (
            "30 doubling trees",
            format!(r#""trees":{{{trees},"t30":"walk()"}},"root":{{"tree":{}}}"#, subtree(0)),
            "limit",
        ),
        (
            "5,000 unknown keys",
            format!(r#""root":{{{}}}"#, list(5000, |index| format!(r#""key{index}":0"#))),
            "unknown key",
        ),
        (
            "5,000 unknown names",
            format!(r#""root":{{"enter":[{}]}}"#, list(5000, |index| format!(r#""x{index} = 1""#))),
            "more problems",
        ),
    ]
}

fn projects() -> [(&'static str, Files, &'static str); 3] {
    let variant = |index: usize, rest: &str| {
        (file("v", index), machine(&format!(r#""base":"v{}.json"{rest}"#, index + 1)))
    };
    let layout = format!(r#","layout":[{}{{}}]"#, "{},".repeat(170_000));
    let base = (file("v", 1), machine(&format!(r#""root":{{}}{layout}"#)));
    [
        ("30 doubling machines", doubling_machines(30), "limit"),
        (
            "100 variants of variants",
            (0..100).map(|index| variant(index, "")).collect(),
            "64 files",
        ),
        ("two large files", vec![variant(0, &layout), base], "values in all its files"),
    ]
}

fn scripts() -> [(&'static str, String, &'static str); 4] {
    [
        (
            "10,001 waiting events",
            format!(r#"{{"send":[{}]}}"#, list(10_001, |_| r#""e""#.into())),
            "10000 events",
        ),
        ("a script of 250,001 lines", "{}\n".repeat(250_001), "lines"),
        ("100,000 lines of nonsense", "nonsense\n".repeat(100_000), "more problems"),
        ("a script of 100,000 brackets", "[".repeat(100_000), "deep"),
    ]
}
