//! Files as people save them give the same result as clean ones.

use serde_json::Value as Json;

use crate::{Folder, SENTRY, SENTRY_SCRIPT};

fn forms(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    let plain = [
        marked.clone(),
        text.replace('\n', "\r"),
        text.replace('\n', " \t\n\n"),
        text.trim_end().to_owned(),
    ];
    plain
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
        .collect()
}

#[test]
fn encodings_line_ends_key_order_and_foreign_names_change_nothing() {
    let foreign = |text: &str| {
        text.replace("ammo", "弾薬").replace("visible", "видно").replace("chase", "à l'affût 🎯")
    };
    let (machine, script) = (foreign(SENTRY), foreign(SENTRY_SCRIPT));
    let host = r#"{"format": 1, "name": "hôte", "base": "mes bots\\守衛 1.json"}"#;
    let folder =
        Folder::with(&[("mes bots/守衛 1.json", &machine), ("m.json", host), ("s.jsonl", &script)]);
    let play = || folder.run("run m.json --script s.jsonl --json").fine();
    let clean = play();
    let mut sorted: Json = serde_json::from_str(&machine).unwrap();
    sorted.sort_all_objects();
    for (machine, script) in forms(&machine)
        .into_iter()
        .chain([sorted.to_string().into()])
        .zip(forms(&script).iter().cycle())
    {
        folder.write("mes bots/守衛 1.json", machine);
        folder.write("s.jsonl", script);
        assert_eq!(play(), clean);
        folder.run("check .").fine();
        folder.run("fmt .").fine();
        let tidy = botchart::files::read(folder.path("mes bots/守衛 1.json")).unwrap();
        assert!(tidy.lines().take(2).eq(["{", "  \"format\": 1,"]));
        assert_eq!(play(), clean);
    }
}

#[test]
fn an_error_has_the_same_place_in_every_encoding() {
    let folder = Folder::with(&[]);
    let text = SENTRY.replace("\"sentry\",", "\"é\", // why");
    for form in forms(&text).into_iter().filter(|form| !form.windows(2).any(|pair| pair == b"\n\n"))
    {
        folder.write("m.json", form);
        folder.run("check m.json").ends(2, &["m.json:3:16: JSON has no comments"]);
    }
    folder.write("m.json", b"{\n\"name\": \"caf\xe9\"}");
    folder.run("check m.json").ends(2, &["m.json:2:13: ", "save the file as UTF-8"]);
}

#[test]
fn fmt_takes_crlf_and_a_byte_order_mark_as_they_are() {
    let folder = Folder::with(&[("m.json", SENTRY)]);
    folder.run("fmt m.json").fine();
    let tidy = folder.read("m.json");
    for (mark, end) in [("", "\r\n"), ("\u{feff}", "\n"), ("\u{feff}", "\r\n")] {
        let saved = mark.to_owned() + &tidy.replace('\n', end);
        folder.write("m.json", &saved);
        folder.run("fmt --check m.json").fine();
        assert_eq!(
            (folder.run("fmt m.json").fine(), folder.read("m.json")),
            (String::new(), saved.clone())
        );
        folder.write("m.json", saved.replace(": ", " :  "));
        folder.run("fmt --check m.json").ends(1, &["not formatted"]);
        folder.write("m.json", saved.replacen(": ", " :  ", 1));
        folder.run("fmt m.json").fine();
        assert_eq!(folder.read("m.json"), saved);
    }
}
