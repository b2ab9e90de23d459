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
