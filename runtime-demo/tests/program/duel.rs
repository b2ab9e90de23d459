use botchart::Role;

use crate::support::{Folder, pacifist, soldier};

#[test]
fn a_machine_against_itself_comes_out_even() {
    let results =
        Folder::empty().report("duel soldier.json soldier.json --seeds 0..4 --seconds 20");
    let point = &results["points"][0];
    assert_eq!(point["win_rate"], 0.5);
    assert_eq!(point["time"][0], point["time"][1]);
    assert!(point["seeds"].to_string().contains("won"), "all were draws: {point}");
}

#[test]
fn a_soldier_beats_one_that_never_fires() {
    let folder = Folder::empty();
    folder.save("a<b>.json", &pacifist().to_string());
    let results =
        folder.report("duel soldier.json a<b>.json --seeds 0..6 --seconds 25 --plot plot.svg");
    let point = &results["points"][0];
    assert!(point["interval"][0].as_f64().unwrap() > 0.5, "{point}");
    assert!(
        point["time"][1].to_string().contains("truce")
            && !point["time"][0].to_string().contains("truce")
    );
    assert!(folder.read("plot.svg").contains("a&lt;b&gt;.json"));
}

#[test]
fn seeds_run_apart_merge_into_the_same_sweep() {
    let machine = botchart::Machine::from_json(&soldier().to_string()).unwrap();
    let param = machine
        .variables()
        .iter()
        .find(|variable| variable.role == Role::Param && variable.ty == botchart::Type::Float);
    let duel =
        format!("duel soldier.json soldier.json --seconds 8 --sweep {}=1,9", param.unwrap().name);
    let folder = Folder::empty();
    folder.report(&format!("{duel} --seeds 0..1 --out a.json"));
    folder.report(&format!("{duel} --seeds 1..3 --out b.json"));
    let whole = folder.report(&format!("{duel} --seeds 0..3"));
    assert_eq!(folder.report("merge b.json a.json"), whole);
    assert_ne!(whole["points"][0]["time"], whole["points"][1]["time"]);

    assert!(folder.refusal("merge a.json a.json").contains("count twice"));
    folder.report("duel soldier.json soldier.json --seconds 1 --seeds 5..6 --out c.json");
    assert!(folder.refusal("merge a.json c.json").contains("different duel"));
    assert!(folder.refusal("duel soldier.json soldier.json --sweep no_such=1").contains("no_such"));
}

/// From the repository's `tests/stored`, which every later version must open.
#[test]
fn the_results_of_format_1_open() {
    let stored = include_str!("../../../tests/stored/1/soldiers.duel.json");
    let folder = Folder::empty();
    folder.save("stored.json", stored);
    let (read, stored) = (folder.report("merge stored.json"), stored.parse::<serde_json::Value>());
    assert_eq!(read["points"], stored.unwrap()["points"]);
}

#[test]
fn a_duel_tells_which_rule_was_broken_and_where() {
    let folder = Folder::empty();
    let rules = serde_json::json!({ "still": { "never": "in('chase')" } });
    let variant =
        serde_json::json!({ "format": 1, "name": "v", "base": "soldier.json", "rules": rules });
    folder.save("v.json", &variant.to_string());
    let results = folder.report("duel v.json soldier.json --seeds 4..6 --seconds 1 --out a.json");
    let broken = &results["points"][0]["broken"];
    let still = &broken["`still` of v.json"];
    assert_eq!([&still["seeds"], &still["seed"]], [2, 4], "{broken}");
    assert_eq!(broken.as_object().unwrap().len(), 1);
    let table = String::from_utf8(folder.command("merge a.json").output().unwrap().stdout).unwrap();
    assert!(table.contains("the rule `still` of v.json was broken with 2 of the seeds"), "{table}");
}

#[test]
fn the_squad_beats_five_lone_soldiers() {
    let results =
        Folder::empty().report("duel trooper.json soldier.json --seeds 0..6 --seconds 60");
    let point = &results["points"][0];
    assert!(point["win_rate"].as_f64() > Some(0.7) && point["broken"].is_null(), "{point}");
}
