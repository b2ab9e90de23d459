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
