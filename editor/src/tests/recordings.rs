//! The debugger on a recording, a snapshot, a game in this process and a trial.

use super::desk::{Desk, FIGHT, IDLE};
use crate::commands::{Action, Command};
use crate::document::Edit;
use crate::{Breakpoint, Editor, Trigger};
use botchart::record::{Figure, Recorder};
use botchart::script::{Options, Outcome, Script};
use botchart::{Bindings, Crowd, Entity, Event, Machine, Spawn};
use egui::Key;
use egui_kittest::kittest::Queryable;
use serde_json::json;

impl Desk {
    pub(super) fn tick(&self) -> u64 {
        self.window.state().0.run_shown().tick()
    }

    pub(super) fn last_tick(&self) -> u64 {
        *self.window.state().0.run_shown().run.ticks().end()
    }
}

/// Three sentries, which see something near for one second in four. From tick 100 on, Cy's range is stuck at 25.
fn record(desk: &Desk, name: &str) {
    let machine = Machine::load(desk.path("sentry.json")).unwrap();
    let (mut crowd, recorder) =
        (Crowd::new(&machine, &Bindings::new(), 0).unwrap(), Recorder::ring(1 << 20));
    crowd.record(&recorder);
    recorder.draw("wall", Some(Figure::Line([0.0; 3], [9.0, 0.0, 9.0])));
    let bots =
        [0, 1, 2].map(|it| crowd.spawn(&mut (), &Spawn::new().entity(Entity::new(it))).unwrap());
    for (number, name) in (0..).zip(["Ann", "Bo", "Cy"]) {
        recorder.name(Entity::new(number), name);
        recorder.place(Entity::new(number), [number as f32, 0.0, 1.0]);
    }
    for tick in 1..=300 {
        for (index, bot) in bots.into_iter().enumerate() {
            let range = if index == 2 && tick >= 100 { 25.0 } else { 10.0 };
            crowd.set(bot, machine.var("sees").unwrap(), tick % 40 < 10).unwrap();
            crowd.set::<f32>(bot, machine.var("range").unwrap(), range).unwrap();
        }
        if tick == 95 {
            crowd
                .send(bots[2], &Event::new("hit").with("amount", 7.0).sent_by(Entity::new(0)))
                .unwrap();
        }
        crowd.tick(&mut (), 0.1);
    }
    recorder.save(desk.path(name)).unwrap();
}

fn opened() -> Desk {
    let desk = Desk::sentry();
    record(&desk, "night.botrec");
    let (path, mut editor) = (desk.path("night.botrec"), Editor::new());
    editor.open(path);
    Desk::with(desk.folder, editor)
}

#[test]
fn the_stuck_bot_of_a_recording_is_one_click_away_and_says_why() {
    let mut desk = opened();
    desk.wait_until(|desk| desk.shows("Cy in idle") && !desk.shows("of the run so far"));
    desk.window.get_all_by_label("Cy in idle").next().unwrap().click();
    desk.settle();
    assert!(desk.shows("Cy is here on tick 90") && desk.shows("Places"));

    desk.click("Search the run");
    desk.enter("sees && range > reach");
    desk.wait_until(|desk| desk.shows("5 matches"));
    desk.click("Cy at 0:12");
    assert!(desk.shows("range 25 < reach 20"));
    desk.wait_until(|desk| desk.shows("hit (amount 7.00) from Ann, on tick 95"));

    desk.click("Bots");
    desk.click("Pin these");
    assert!(["Ann", "Bo", "Cy"].iter().all(|name| desk.shows(&format!("Lane state of {name}"))));
}

#[test]
fn an_edit_is_played_over_a_folder_of_recordings_and_kept_as_a_test() {
    let mut desk = opened();
    record(&desk, "other.botrec");
    desk.key(Key::F8);
    desk.wait_until(|desk| desk.shows("The machines are as in night.botrec"));
    desk.act(Edit::Set("/vars/reach/default".into(), 30.into()));
    desk.click("and over all in its folder");
    desk.click("Play my edits over it");
    desk.wait_until(|desk| desk.shows("2 of 6 bots in 2 recordings"));
    assert!(desk.shows("only valid up to") && desk.shows("`idle` › `fight` now fires (2)"));
    desk.click("Bot #2 on tick 120 of other.botrec");
    assert!(desk.tick() == 120 && desk.shows("Cy at 0:12") && desk.shows("Lanes of Cy"));

    let outcome = |desk: &Desk| {
        let script = Script::parse("test", &desk.text("sentry.far.jsonl")).unwrap();
        script
            .play(&Machine::load(desk.path("sentry.json")).unwrap(), &[], &Options::default())
            .outcome
    };
    desk.click("Keep as test…");
    desk.enter("far");
    assert_eq!(outcome(&desk), Outcome::Failed);
    desk.act(Command::Save);
    assert_eq!(outcome(&desk), Outcome::Passed);
}

#[test]
fn a_damaged_recording_shows_what_is_whole_or_says_why_not() {
    let mut desk = opened();
    let bytes = std::fs::read(desk.path("night.botrec")).unwrap();
    let begun_again = [&bytes[..], b"..."].concat();
    for (content, words) in [(&begun_again[..], "cut short"), (&bytes[..30], "has no tick")] {
        std::fs::write(desk.path("cut.botrec"), content).unwrap();
        desk.act(Action::Open(desk.path("cut.botrec")));
        assert!(desk.shows(words), "{words}");
    }
}

#[test]
fn a_snapshot_opens_with_its_machine_or_without() {
    let mut desk = Desk::sentry();
    let machine = Machine::load(desk.path("sentry.json")).unwrap();
    let mut crowd = Crowd::new(&machine, &Bindings::new(), 0).unwrap();
    let bot = crowd
        .spawn(&mut (), &Spawn::new().set_named("sees", true.into()).set_named("range", 3.0.into()))
        .unwrap();
    crowd.tick(&mut (), 0.1);
    let texts = [
        serde_json::to_string(&crowd.snapshot()),
        serde_json::to_string(&crowd.save(bot).unwrap()),
    ];
    let alone = tempfile::tempdir().unwrap();
    for (text, path) in texts.into_iter().zip([desk.path("save.json"), alone.path().join("bot")]) {
        std::fs::write(&path, text.unwrap()).unwrap();
        desk.act(Action::Open(path));
        desk.select(FIGHT);
        assert!(desk.shows("Bot #0 is here on tick 0") && desk.shows("Bots in this state: 1"));
    }
    for version in ["1", "2"] {
        let stored =
            super::desk::shipped().join(format!("../tests/stored/{version}/scout.snapshot"));
        std::fs::copy(stored, alone.path().join("stored")).unwrap();
        desk.act(Command::Detach);
        desk.act(Action::Open(alone.path().join("stored")));
        assert!(desk.shows("Lanes of Bot"), "version {version}");
    }
}

#[test]
fn a_game_in_this_process_stops_at_a_breakpoint_and_waits_while_its_past_is_shown() {
    let mut desk = Desk::sentry();
    let machine = Machine::load(desk.path("sentry.json")).unwrap();
    let (mut crowd, recorder) =
        (Crowd::new(&machine, &Bindings::new(), 0).unwrap(), Recorder::ring(1 << 20));
    crowd.record(&recorder);
    crowd
        .spawn(&mut (), &Spawn::new().set_named("sees", true.into()).set_named("range", 3.0.into()))
        .unwrap();
    let breakpoint =
        Breakpoint::new(desk.path("sentry.json"), Trigger::Enter("fight/shoot".into()));
    desk.editor().add_breakpoint(breakpoint);
    desk.editor().follow(&recorder);
    let mut play = |desk: &mut Desk| {
        for _ in 0..20 {
            if !desk.editor().is_paused() {
                crowd.tick(&mut (), 0.1);
            }
            desk.window.step();
        }
        crowd.ticks()
    };
    assert_eq!((play(&mut desk), desk.tick()), (11, 11));
    desk.click("Next tick");
    assert_eq!((play(&mut desk), desk.tick()), (12, 12));
    desk.click("Previous change of state");
    assert_eq!((play(&mut desk), desk.tick()), (12, 11));
}

#[test]
fn a_script_plays_up_to_its_broken_rule_and_the_trial_goes_on_from_an_earlier_tick() {
    let mut desk = Desk::sentry();
    desk.act(Edit::Set("/rules".into(), json!({ "calm": { "never": "in('fight')" } })));
    let lines = "{\"ticks\": 3}\n{\"set\": {\"sees\": true, \"range\": 1}, \"ticks\": 9}";
    desk.act(Action::Play(Script::parse("calm.jsonl", lines).unwrap()));
    desk.wait_until(|desk| desk.shows("Bot #0: "));
    assert_eq!((desk.tick(), desk.last_tick()), (4, 12));
    desk.act(Command::ShowRun);
    desk.click("Previous tick");
    desk.click("Go on from this tick");
    desk.click("+1 s");
    desk.select(IDLE);
    assert!(desk.shows("is here on tick 13"));
}

#[test]
fn a_query_shows_its_candidates_and_a_node_how_it_last_ran() {
    let machine = json!({
        "format": 1, "name": "marksman", "think": 0.5,
        "game": { "lists": { "enemies": { "item": { "who": "entity", "health": "float" } } } },
        "root": {
            "queries": { "target": { "from": "enemies()", "where": "it.health > 0", "score": "-it.health" } },
            "states": [{ "name": "hunt", "tree": { "kind": "selector", "children": ["aim()", "wander()"] } }],
        },
    });
    let mut desk = Desk::new(&[("marksman.json", machine)]);
    let enemies =
        json!([{ "who": 7, "health": 80 }, { "who": 8, "health": 60 }, { "who": 9, "health": 0 }]);
    let line = json!({ "set": { "enemies": enemies }, "finish": { "aim": "failure" }, "ticks": 8 });
    desk.act(Action::Play(
        Script::parse("hunt.jsonl", &format!("{{\"ticks\": 1}}\n{line}")).unwrap(),
    ));
    desk.wait_until(|desk| desk.tick() >= 9);
    desk.click("Pause");
    desk.select("/root/queries/target");
    assert!(["-60.00, picked", "-80.00", "false: it.health 0 > 0"].iter().all(|it| desk.shows(it)));
    desk.select("/root/states/0/tree/children/0");
    assert!(desk.shows("It last ran on tick 2: it failed."));
}
