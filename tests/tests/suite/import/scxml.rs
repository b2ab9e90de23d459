use botchart::import::{import, is_foreign};
use botchart::{Event, Status};

use super::spawn;

/// A document whose first line is its root's.
fn chart(body: &str) -> String {
    format!(
        "<scxml xmlns='http://www.w3.org/2005/07/scxml' version='1.0' datamodel='ecmascript'>\n{body}\n</scxml>"
    )
}

/// Whether `cond` holds once `content` has run on `data`.
fn holds(data: &str, content: &str, cond: &str) -> bool {
    let body = format!(
        r#"<datamodel>{data}</datamodel><state id="no"><onentry>{content}</onentry><transition cond="{cond}" target="yes"/></state><state id="yes"/>"#
    );
    assert_eq!(import("chart", &chart(&body)).unwrap().warnings.to_string(), "");
    spawn(&chart(&body)).leaves() == "yes"
}

#[test]
fn an_import_reads_as_if_written_by_hand() {
    let text = chart(
        r#"
        <datamodel><data id="tries" expr="3"/></datamodel>
        <!-- Nobody gets in. -->
        <state id="locked">
          <transition event="key" cond="tries &gt; 0 &amp;&amp; !In('open')" target="open"><assign location="tries" expr="tries - 1"/></transition>
        </state>
        <state id="open"><onentry><send event="shut" delay="1500ms" id="timer"/></onentry><transition event="shut" target="locked"/></state>"#,
    );
    let expected = serde_json::json!({
        "format": 1, "name": "door", "priority": "inner",
        "vars": { "tries": { "type": "int", "default": 3 } },
        "events": { "key": {}, "shut": {} },
        "root": { "states": [
            { "name": "locked", "note": "Nobody gets in.",
              "transitions": [{ "on": "key.*", "when": "tries > 0 && !in('open')", "to": "open", "do": ["tries -= 1"] }] },
            { "name": "open", "enter": ["send('shut') after 1.5 as 'timer'"], "transitions": [{ "on": "shut.*", "to": "locked" }] }
        ] }
    });
    assert_eq!(import("charts/door.scxml", &text).unwrap().machine, expected);
}

#[test]
fn expressions_mean_what_they_do_in_ecmascript() {
    let data = r#"<data id="n" expr="7"/><data id="word" expr="'hi'"/><data id="later"/><data id="twice" expr="n * 2"/><data id="inline">-2.5</data>"#;
    let truths = [
        "n / 2 === 3.5",
        "n - (3 - 1) == 5",
        "-(-n) === 7",
        "Math.pow(n, 2) === 49",
        "Math.round(inline) === -2",
        "twice == 14",
        "n &amp;&amp; word",
        "word !== 7",
        "word == 'hi' ? n > 1 : false",
        "typeof later === 'undefined'",
        "later == null",
        "typeof n !== 'undefined'",
        "not (n lt 7) and n ge 7",
        "Math.max(n, 9, 1) % 5 === 4",
        "n /* seven */ > 1e-3",
    ];
    for cond in truths {
        assert!(holds(data, "", cond) && !holds(data, "", &format!("!({cond})")), "{cond}");
    }
}

#[test]
fn a_variable_takes_the_type_of_all_that_it_is_given() {
    let data = r#"<data id="a"/><data id="b" expr="1"/><data id="c"/>"#;
    assert!(holds(
        data,
        r#"<assign location="c" expr="a"/><assign location="b" expr="b / 4"/><assign location="a" expr="b"/>"#,
        "a === 0.25"
    ));
    assert!(holds(
        data,
        "<script>b++; b *= 3\n var c = 'x';</script>",
        "b === 6 &amp;&amp; c === 'x' &amp;&amp; c !== undefined"
    ));
}

#[test]
fn late_data_gets_its_value_on_the_first_entry() {
    let text = chart(
        r#"<state id="a"><transition event="go" target="b"/></state>
        <state id="b"><datamodel><data id="n" expr="5"/></datamodel><onentry><assign location="n" expr="n + 1"/></onentry><transition event="go" target="b"/></state>"#,
    );
    spawn(&text.replace("version=", "binding='late' version="))
        .has("n", 0)
        .send("go")
        .tick()
        .has("n", 6)
        .send("go")
        .tick()
        .has("n", 7);
    spawn(&text).has("n", 5);
}

#[test]
fn events_carry_their_params() {
    let mut rig = spawn(&chart(
        r#"<datamodel><data id="n" expr="2"/></datamodel>
        <state id="a"><onentry><send event="hit.hard" namelist="n"><param name="where" expr="'head'"/></send></onentry>
          <transition event="hit" cond="_event.data.where == 'head'"><assign location="n" expr="n + _event.data.n"/></transition></state>"#,
    ));
    rig.tick()
        .has("n", 4)
        .bot
        .send(&Event::new("hit").with("where", "head").with("n", 10))
        .unwrap();
    rig.tick().has("n", 14);
}

#[test]
fn a_send_can_be_worked_out_and_cancelled() {
    let text = |cancelled: &str| {
        chart(&format!(
            r#"<datamodel><data id="name" expr="'early'"/><data id="wait" expr="'1s'"/><data id="id"/></datamodel>
        <state id="a"><onentry><assign location="name" expr="'ring'"/><assign location="wait" expr="'.3s'"/>
          <send eventexpr="name" delayexpr="wait" idlocation="id"/>{cancelled}</onentry><transition event="ring" target="b"/></state><state id="b"/>"#
        ))
    };
    spawn(&text("")).ticks(2).is_in("a").tick().is_in("b");
    spawn(&text("<cancel sendidexpr='id'/>")).ticks(20).is_in("a");
}

#[test]
fn a_faulty_element_raises_an_error_and_ends_its_block() {
    for faulty in [
        "<assign location='no.such.place' expr='1'/>",
        "<assign location='_name' expr='1'/>",
        "<send event='e' target='nowhere'/>",
    ] {
        let body = format!(
            "<state id='a'><onentry>{faulty}<log expr='1'/></onentry><onentry><log label='next'/></onentry><transition event='error' target='b'/></state><state id='b'/>"
        );
        spawn(&chart(&body)).is_in("b").did("log(\"next\")");
    }
}

#[test]
fn logs_and_calls_and_invokes_go_to_the_game() {
    let mut rig = spawn(&chart(
        r#"<datamodel><data id="n" expr="2"/></datamodel>
        <state id="a"><onentry><log expr="'n is ' + n"/><script>beep(n, 'low')</script></onentry><invoke id="walk" src="walk.scxml"/>
          <transition event="done.invoke.walk" cond="isSafe()" target="b"/></state>
        <final id="b"><onexit><log label="bye"/></onexit></final>"#,
    ));
    rig.did(r#"log_number("n is ", 2) beep(2, "low") +invoke_walk"#)
        .end("invoke_walk", Status::Success)
        .did(r#"-invoke_walk:success log("bye")"#);
    assert!(rig.bot.is_finished());
}

#[test]
fn what_cannot_be_carried_over_is_named_with_its_line_and_kept() {
    let parts = [
        (
            "<datamodel><data id='list' expr='[1, 2]'/><data id='secret' src='file:secret.txt'/></datamodel>",
            "[1, 2]",
        ),
        ("<onentry><foreach array='list' item='x'><log expr='x'/></foreach></onentry>", "foreach"),
        ("<onentry><script>while (busy()) { wait(); }</script></onentry>", "while (busy())"),
        ("<onentry><script src='other.js'/></onentry>", "other.js"),
        ("<onexit><send event='bye' target='#_parent'/></onexit>", "#_parent"),
        ("<transition event='go' cond='list.length > 1' target='a'/>", "list.length > 1"),
        ("<x:badge xmlns:x='urn:x' colour='red'/>", "badge"),
        ("<final id='z'><donedata><param name='p' expr='1'/></donedata></final>", "donedata"),
    ];
    let imported = import(
        "chart",
        &chart(&format!("<state id='a'>\n{}</state>", parts.map(|part| part.0).join("\n"))),
    )
    .unwrap();
    for ((_, sign), line) in parts.into_iter().zip(3..) {
        assert!(
            imported
                .warnings
                .iter()
                .any(|warning| warning.line == line && warning.message.contains(sign)),
            "{sign}: {}",
            imported.warnings
        );
        assert!(imported.machine.to_string().contains(sign), "{sign}");
    }
}

#[test]
fn a_broken_chart_gets_its_line_and_cause() {
    let deep = format!("{}{}", "<state>".repeat(5000), "</state>".repeat(5000));
    let cases = [
        (chart("<state id='idle'>\n<transition target='idel'/></state>"), 3, "did you mean `idle`"),
        (chart("<state id='a'/>\n<state id='a'/>"), 3, "another state has the id `a`"),
        (chart("<state id='a'>\n<transition cond='1 < 2'/></state>"), 3, "&lt;"),
        (
            chart(
                "<state id='a'/><state id='b'/>\n<state id='c'><transition target='a b'/></state>",
            ),
            3,
            "not in different layers",
        ),
        ("\n\n<scxml>\n<state id='a'>".into(), 4, "cut short"),
        ("<html/>".into(), 1, "not an `<scxml>`"),
        (chart(&deep), 2, "limit"),
        (
            format!(
                "<!DOCTYPE scxml [\n<!ENTITY other SYSTEM 'other.txt'>]>{}",
                chart("<state id='&other;'/>")
            ),
            2,
            "entity",
        ),
    ];
    for (text, line, cause) in cases {
        let problems = import("broken.scxml", &text).unwrap_err();
        let error = problems.iter().find(|problem| problem.is_error()).unwrap();
        assert!(
            error.file == "broken.scxml" && error.line == line && error.to_string().contains(cause),
            "{problems}"
        );
    }
}

#[test]
fn a_chart_as_people_save_it_gives_the_same_machine() {
    let clean = chart(
        "<!-- Two\nlines. -->\n<state id='état'>\n<transition event='go' target='état'/>\n</state>",
    );
    let prefixed = clean
        .replace("<s", "<s:s")
        .replace("</s", "</s:s")
        .replace("<t", "<s:t")
        .replace("xmlns", "xmlns:s");
    let variants = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        format!("\n  <?xml version='1.0' encoding='UTF-16'?>\n<!DOCTYPE scxml>{clean}"),
        clean.replace("xmlns='http://www.w3.org/2005/07/scxml'", ""),
        prefixed,
    ];
    for text in variants {
        assert!(is_foreign(&text));
        assert_eq!(
            import("chart", &text).unwrap().machine,
            import("chart", &clean).unwrap().machine,
            "{text}"
        );
    }
}

#[test]
fn a_chart_is_read_in_the_encoding_that_it_declares() {
    use botchart::import::decode;
    let latin1 = decode("chart", include_bytes!("samples/latin1.scxml")).unwrap();
    assert!(latin1.contains("<!-- Tür -->"));
    spawn(&latin1).is_in("a");

    let text = |label: &str, id: &str| {
        format!(
            "<?xml version='1.0'\n encoding = \"{label}\"?>{}",
            chart(&format!("<state id='{id}'/>"))
        )
    };
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    for (label, id) in [
        ("windows-1252", "œuf"),
        ("ISO-8859-2", "łódź"),
        ("koi8-r", "дверь"),
        ("Shift_JIS", "表"),
        ("gb2312", "门"),
    ] {
        let text = text(label, id);
        let legacy = encoding_rs::Encoding::for_label(label.as_bytes())
            .unwrap()
            .encode(&text)
            .0
            .into_owned();
        let marked = format!("\u{feff}{text}");
        for bytes in [
            legacy,
            utf16(&marked, u16::to_be_bytes),
            marked.into(),
            utf16(&text, u16::to_le_bytes),
            utf16(&text, u16::to_be_bytes),
        ] {
            spawn(&decode("chart", &bytes).unwrap()).is_in(id);
        }
    }
    for (label, id) in [("UTF-16", "Tür"), ("IBM850", "door")] {
        spawn(&decode("chart", text(label, id).as_bytes()).unwrap()).is_in(id);
    }
    assert!(
        decode("chart", text("IBM850", "Tür").as_bytes()).unwrap_err().message.contains("`IBM850`")
    );
    let broken =
        decode("chart", &[text("Shift_JIS", "a").as_bytes(), b"\x81 "].concat()).unwrap_err();
    assert!(broken.line == 4 && broken.message.contains("Shift_JIS"), "{broken}");
}

#[test]
fn a_function_in_the_data_is_left_to_the_game() {
    let sample = include_str!("samples/function-in-data.scxml");
    let others = [
        sample.replace("function() { return true }", "() => true"),
        sample.replace(r#" expr="function() { return true }"/>"#, ">function() { return true }</data>"),
        sample.replace("ready()", "ready &amp;&amp; ready()"),
        sample.replace("<state id=\"b\"/>", "<state id='b'><onentry><script>ready()</script><assign location='ready' expr='1'/></onentry></state>"),
    ];
    for text in others.iter().map(String::as_str).chain([sample]) {
        let imported =
            import("chart", text).unwrap_or_else(|problems| panic!("{problems}\n{text}"));
        assert!(imported.warnings.iter().any(|warning| warning.line == 2), "{text}");
        assert!(imported.machine.to_string().contains("true"), "{}", imported.machine);
        assert_eq!(super::load(&imported).conditions()[0].name, "ready");
    }
}

/// The inputs and the guards that two conditions become.
fn guards(first: &str, second: &str) -> (usize, [String; 2]) {
    let escaped =
        |cond: &str| cond.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let state = |id, cond, to| {
        format!("<state id='{id}'><transition cond=\"{}\" target='{to}'/></state>", escaped(cond))
    };
    let machine = import("chart", &chart(&(state("a", first, "b") + &state("b", second, "a"))))
        .unwrap()
        .machine;
    let guard = |index: usize| {
        machine["root"]["states"][index]["transitions"][0]["when"].as_str().unwrap().to_owned()
    };
    (machine["vars"].as_object().unwrap().len(), [0, 1].map(guard))
}

#[test]
fn a_foreign_condition_and_its_negation_are_one_input() {
    let text = botchart::format::to_text(
        &import("chart", include_str!("samples/negated-cond.scxml")).unwrap().machine,
    );
    let problems = botchart::check("m.json", &[("m.json", text.as_str())]).problems;
    assert!(problems.iter().all(|problem| problem.code != "flicker"), "{problems}");

    for (first, second) in [
        ("a[0] == 0", "!(a[0] == 0)"),
        ("a[0] == 0", " ( 0!=a[ 0 ] ) "),
        ("a['k'] === 'x'", "a[\"k\"] !== \"x\""),
        ("a.b()", "! a.b()"),
        ("a[0]", "not (a[0])"),
        ("!!a[0]", "a[0] == false"),
        ("a.length > 1", "a.length <= 1"),
        ("a.length < 1", "1 <= a.length"),
        ("p->ok(a, b && c)", "!p->ok(a, b && c)"),
        ("a[0] && b[0] == 1", "!(a[0] && b[0] == 1)"),
        ("a[0] && b[0] == 1", "b[0] != 1 || !a[0]"),
        ("a[0] ? b : c", "!(a[0] ? b : c)"),
    ] {
        for (inputs, [a, b]) in [guards(first, second), guards(second, first)] {
            assert!(
                inputs == 1 && (a == format!("!{b}") || b == format!("!{a}")),
                "{first}: {a}, {b}"
            );
        }
    }
    for (first, second) in [
        ("a[0] == 0", "!a[0] == 0"),
        ("a[0] + 1", "!a[0] + 1"),
        ("a[0] ? b : c", "!a[0] ? b : c"),
        ("a[0] == 'x y'", "a[0] != 'xy'"),
        ("a[0] < 1", "a[0] > 1"),
    ] {
        assert_eq!(guards(first, second).0, 2, "{first}");
    }
    assert_eq!(guards("a[0] && b[0]", "!a[0]"), (2, ["a_0 && b_0".into(), "!a_0".into()]));
}

#[test]
fn no_condition_keeps_a_chart_from_importing() {
    const PIECES: [&str; 20] = [
        "a[0]", "b", "f()", "é", "(", ")", "!", "!", "not ", "&&", "&&", "||", "==", "!=", "<",
        "false", "'", "\"", "\\", ";",
    ];
    for seed in botchart_tests::trial::seeds(200) {
        let mut dice = botchart_tests::generate::Dice::new(&[seed]);
        let mut cond = || {
            format!("x[1]{}", (0..dice.below(8)).map(|_| dice.pick(&PIECES)).collect::<String>())
        };
        let (first, second) = (cond(), cond());
        assert!(guards(&format!("!({first})"), &second).0 > 0, "BOTCHART_SEED={seed}");
    }
}
