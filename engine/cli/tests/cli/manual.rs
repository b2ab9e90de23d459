//! The manual's sessions print what it shows.

use crate::{Folder, repository};

#[test]
fn the_commands_in_the_manual_print_what_it_shows() {
    for page in ["cli.md", "checks.md", "recording.md"] {
        let (folder, mut commands) = (Folder::with(&[]), 0);
        let text = std::fs::read_to_string(repository().join("docs").join(page)).unwrap();
        for (head, body) in
            text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
        {
            if let Some((_, name)) = head.split_once(' ') {
                folder.write(name, body);
            } else if let Some((line, shown)) =
                body.strip_prefix("$ botchart ").and_then(|rest| rest.split_once('\n'))
            {
                let ran = folder.run(line).ends(0, &[]);
                let printed = (ran.err + &ran.out).replace(std::path::MAIN_SEPARATOR, "/");
                assert_eq!(printed, shown, "{page}: {line}");
                commands += 1;
            }
        }
        assert!(commands > 0, "{page} shows no command");
    }
}

#[test]
fn the_scripts_on_squads_pass() {
    let folder = Folder::with(&[]);
    let text = std::fs::read_to_string(repository().join("docs/squads.md")).unwrap();
    let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    for (head, body) in blocks {
        if let Some((_, name)) = head.split_once(' ') {
            folder.write(name, body);
        }
    }
    assert!(folder.run("test .").ends(0, &[]).out.contains("3 of 3 scripts passed"));
}
