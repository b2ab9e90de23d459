use serde_json::{Value, json};

use crate::support::Folder;

const TUNE: &str =
    "tune bots/gunner.json bots/gunner.json --scenario range.json --machines bots --seeds 0..32";

/// Two who stand and fire at each other, which is over in a second or two.
fn shooting_range() -> Folder {
    let folder = Folder::with_soldier();
    let spawn = |team, x: i32| json!({ "team": team, "machine": "gunner.json", "at": [x, 0, 0], "facing": 90 + 90 * x.signum(), "health": 20 });
    let range = json!({
        "format": 1, "name": "range", "level": { "floor": [14, 4] }, "teams": [{ "name": "a" }, { "name": "b" }],
        "weapons": { "rifle": { "ammo": 99, "interval": 0.1, "speed": 300 } },
        "spawns": [spawn("a", -5), spawn("b", 5)], "rules": { "last_standing": true, "seconds": 4 },
    });
    folder.save("range.json", &range.to_string());
    let param = |default, max| json!({ "type": "float", "role": "param", "default": default, "min": 0, "max": max });
    let gunner = json!({
        "format": 1, "name": "gunner",
        "vars": { "aim_error": param(6, 20), "luck": param(1, 2), "shy": { "type": "bool", "role": "param" }, "seen": { "type": "entity", "role": "input" } },
        "root": { "task": "shoot(seen)", "follow": true },
    });
    folder.save("bots/gunner.json", &gunner.to_string());
    folder
}

#[test]
fn the_variant_wins_its_share_on_other_seeds_and_they_merge_with_its_own() {
    let folder = shooting_range();
    for (goal, is_worse) in [(0.25, true), (0.8, false)] {
        let report = folder.report(&format!(
            "{TUNE} --win-rate {goal} --params aim_error,luck -o tuned.json --out fresh.json"
        ));
        assert!(report["verdict"] == "reached" && report["fresh_seeds"][0].as_u64() >= Some(32));
        let variant: Value = folder.read("tuned.json").parse().unwrap();
        assert_eq!(
            [&variant["base"], &variant["params"]],
            [&json!("bots/gunner.json"), &report["params"]]
        );
        assert_eq!(variant["params"]["aim_error"].as_f64() > Some(6.0), is_worse);
        assert_eq!(variant["params"]["luck"], 1, "a param that does nothing was changed");
        let duel = "duel tuned.json bots/gunner.json --scenario range.json --machines bots";
        folder.report(&format!("{duel} --seeds 1000..1150 --out more.json"));
        let all = &folder.report("merge fresh.json more.json")["points"][0];
        assert!((all["win_rate"].as_f64().unwrap() - goal).abs() < 0.1, "{}", all["win_rate"]);
    }
}

#[test]
fn a_goal_that_is_met_changes_nothing_and_one_out_of_reach_writes_nothing() {
    let folder = shooting_range();
    let met = folder.report(&format!("{TUNE} --win-rate 0.5 --params aim_error -o same.json"));
    assert_eq!(met["params"], json!({ "aim_error": 6 }));
    let output = folder
        .command(&format!("{TUNE} --win-rate 0.9 --params luck -o no.json"))
        .output()
        .unwrap();
    assert_eq!((output.status.code(), folder.path("no.json").exists()), (Some(1), false));
    assert!(String::from_utf8_lossy(&output.stderr).contains("out of reach"));
}

#[test]
fn what_cannot_be_tuned_or_written_is_refused_before_the_work() {
    let folder = shooting_range();
    for (flags, cause) in [
        ("0.3 --params aim_eror -o v.json", "`aim_error`?"),
        ("0.3 --params shy -o v.json", "an int or a float"),
        ("0.3 --params luck,luck -o v.json", "twice"),
        ("30 --params luck -o v.json", "from 0 to 1"),
        ("0.3 --params luck -o bots/gunner.json", "also uses"),
        ("0.3 --params luck -o bots/soldier.json", "not a variant"),
        ("0.3 --params luck -o v.json --out v.json", "also uses"),
    ] {
        let message = folder.refusal(&format!("{TUNE} --win-rate {flags}"));
        assert!(message.contains(cause), "{flags}: {message}");
    }
    let set =
        folder.read("range.json").replacen(r#""health""#, r#""params":{"luck":2},"health""#, 1);
    folder.save("range.json", &set);
    assert!(
        folder
            .refusal(&format!("{TUNE} --win-rate 0.3 --params luck -o v.json"))
            .contains("sets it")
    );
}
