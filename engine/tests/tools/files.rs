use std::fs;

use botchart::files;

#[test]
fn trap_20_saving_the_same_text_leaves_the_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("garde é.json");
    fs::write(&path, "{}").unwrap();
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000);
    fs::File::options().write(true).open(&path).unwrap().set_modified(long_ago).unwrap();
    files::save(&path, "{}").unwrap();
    assert_eq!(fs::metadata(&path).unwrap().modified().unwrap(), long_ago);
    files::save(&path, "[]").unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "[]");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
fn a_save_goes_through_links_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real"), folder.path().join("link"));
    fs::write(&real, "old").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    files::save(&link, "new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(files::read(&real).unwrap(), "new");
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);

    fs::set_permissions(&real, fs::Permissions::from_mode(0o440)).unwrap();
    assert!(files::save(&link, "newer").unwrap_err().message.contains("read-only"));
    assert_eq!(files::read(&real).unwrap(), "new");
}

#[test]
fn a_misspelt_file_gets_a_suggestion() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("soldier.json"), "").unwrap();
    let problem = files::read(folder.path().join("solider.json")).unwrap_err();
    assert!(problem.remedy.contains("`soldier.json`"), "{problem}");
}

#[test]
#[cfg(unix)]
fn a_save_through_dangling_links_makes_a_plain_file_where_they_lead() {
    use std::os::unix::fs::symlink;
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir_all(path("far/away")).unwrap();
    let links = [
        ("far/away", "near"),
        ("../next", "near/first"),
        ("real", "far/next"),
        ("loop", "loop"),
        ("no/file", "lost"),
    ];
    links.iter().for_each(|(to, link)| symlink(to, path(link)).unwrap());
    files::save(path("near/first"), "new").unwrap();
    fs::write(path("plain"), "").unwrap();
    assert_eq!(fs::read_to_string(path("far/real")).unwrap(), "new");
    let permissions = |name| fs::metadata(path(name)).unwrap().permissions();
    assert_eq!(permissions("far/real"), permissions("plain"));
    for nowhere in ["loop", "lost", "folder/", "folder/."] {
        assert_eq!(files::save(path(nowhere), "new").unwrap_err().code, "unwritable");
    }
    assert!(links.iter().all(|(_, link)| path(link).is_symlink()) && !path("folder").exists());
}

#[test]
fn a_save_keeps_the_line_ends_and_the_byte_order_mark() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.json");
    fs::write(&path, "\u{feff}a\r\nb\r\n").unwrap();
    assert!(files::holds(&path, "a\nb\n") && !files::holds(&path, "a\nb"));
    files::save(&path, "a\nc\n").unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "\u{feff}a\r\nc\r\n");
}

#[test]
#[cfg(unix)]
fn two_dots_lead_out_of_the_folder_that_a_link_leads_to() {
    use botchart::Machine;
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir_all(path("far/bots")).unwrap();
    std::os::unix::fs::symlink("far/bots", path("bots")).unwrap();
    let library = |name: &str| {
        format!(
            r#"{{ "format": 1, "kind": "library", "name": "l", "vars": {{ "{name}": {{ "type": "int" }} }} }}"#
        )
    };
    fs::write(path("far/lib.json"), library("far")).unwrap();
    fs::write(path("lib.json"), library("near")).unwrap();
    let machine = r#"{ "format": 1, "name": "m", "use": ["../lib.json"], "root": {} }"#;
    fs::write(path("bots/m.json"), machine).unwrap();
    let hot = botchart::watch::HotMachine::load(path("bots/m.json")).unwrap();
    for machine in [&Machine::load(path("far/../bots/m.json")).unwrap(), hot.machine()] {
        assert_eq!(machine.variables()[0].name, "far");
        // A query is checked on the machine's own copy of its files.
        machine.query("far > 0").unwrap();
    }
    assert_eq!(files::read(files::normalize(&path("bots/../lib.json"))).unwrap(), library("far"));
}
