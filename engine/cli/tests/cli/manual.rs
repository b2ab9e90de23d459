//! The manual's sessions print what it shows.

use crate::{Folder, repository};

/// Saves the page's named files in `folder`, and gives `check` each command with what it is shown to print. It returns their number.
pub(crate) fn follow(page: &str, folder: &Folder, check: impl Fn(&str, &str)) -> usize {
    let text = std::fs::read_to_string(repository().join("docs").join(page)).unwrap();
    let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let mut commands = 0;
    for (head, body) in blocks {
        if let Some((_, name)) = head.split_once(' ') {
            folder.write(name, body);
        } else if let Some((line, shown)) =
            body.strip_prefix("$ botchart ").and_then(|rest| rest.split_once('\n'))
        {
            check(line, shown);
            commands += 1;
        }
    }
    commands
}

#[test]
fn the_commands_in_the_manual_print_what_it_shows() {
    for page in ["concepts.md", "cli.md", "checks.md", "recording.md"] {
        let folder = Folder::with(&[]);
        let commands = follow(page, &folder, |line, shown| {
            let ran = folder.run(line).ends(0, &[]);
            let printed = (ran.err + &ran.out).replace(std::path::MAIN_SEPARATOR, "/");
            assert_eq!(printed, shown, "{page}: {line}");
        });
        assert!(commands > 0, "{page} shows no command");
    }
}

#[test]
fn the_scripts_in_the_manual_pass() {
    for (page, scripts) in [("squads.md", 3), ("recipes.md", 3)] {
        let folder = Folder::with(&[]);
        follow(page, &folder, |_, _| {});
        let printed = folder.run("test .").ends(0, &[]).out;
        assert!(printed.contains(&format!("{scripts} of {scripts} scripts passed")), "{printed}");
    }
}
