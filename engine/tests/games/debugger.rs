//! The debugger, on a game that can clone its world.

use botchart::debug::{Breakpoint, Debugger, Frame, LaneKind, Rewind, Run, Simulation};
use botchart::{Bindings, Crowd, Ending, Entity, Event, Machine, Problems, Spawn, Status, Value};
use serde_json::{Value as Json, json};

#[derive(Clone)]
struct World(Crowd);

#[derive(Clone)]
enum Change {
    Set(u64, &'static str, Value),
    Hit(u64),
    Finish(&'static str, Status),
}

impl Simulation for World {
    type Change = Change;
    const DT: f64 = 0.1;

    fn step(&mut self) {
        self.0.tick(&mut (), 0.1);
    }

    fn apply(&mut self, change: &Change) -> Result<(), Problems> {
        let crowd = &mut self.0;
        let bot = |crowd: &Crowd, number| crowd.bot_of(Entity::new(number)).unwrap();
        match *change {
            Change::Set(number, name, value) => {
                crowd.set(bot(crowd, number), crowd.machine().var(name)?, value)?
            }
            Change::Hit(number) => {
                let hit = Event::new("hit").with("amount", 5.0).sent_by(Entity::new(2));
                crowd.send(bot(crowd, number), &hit)?
            }
            Change::Finish(name, status) => {
                let task = crowd.tasks(bot(crowd, 0))?.into_iter().find(|task| task.name == name);
                assert!(crowd.finish(&mut (), task.unwrap().id, status));
            }
        }
        Ok(())
    }

    fn frame(&self) -> Frame<'_> {
        Frame::new(&(), [&self.0])
    }

    fn watch(&mut self, entity: Option<Entity>) {
        self.0.observe(true);
        self.0.watch(entity.and_then(|entity| self.0.bot_of(entity)));
    }

    fn name(&self, entity: Entity) -> Option<String> {
        Some(["Ann", "Bo", "Cy"].get(entity.get()? as usize)?.to_string())
    }
}

type Session = Debugger<Rewind<World>>;

/// Three bots, of which the first is watched.
fn session(states: Json) -> Session {
    let machine = json!({
        "format": 1, "name": "bot",
        "vars": { "sees": { "type": "bool", "role": "input" }, "ammo": { "type": "int", "default": 3, "role": "input" } },
        "events": { "hit": { "amount": "float" } },
        "rules": { "no_debt": { "never": "ammo < 0" } },
        "root": { "states": states },
    });
    let machine = Machine::from_json(&machine.to_string()).unwrap();
    let bindings = machine.tasks().iter().fold(Bindings::new(), |bindings, task| {
        bindings.sleeping_task(&task.name, |_, _, _: Vec<Value>| {}, |_, _, _| {})
    });
    let mut crowd = Crowd::new(&machine, &bindings, 0).unwrap();
    crowd.check_rules(true);
    (0..3).for_each(|it| _ = crowd.spawn(&mut (), &Spawn::new().entity(Entity::new(it))).unwrap());
    let mut debugger = Debugger::new(Rewind::new(World(crowd), 64 << 20));
    debugger.watch(Some(Entity::new(0)));
    debugger
}

/// Each rests for a second, and then reloads for two, and until it has ammo.
fn gunners() -> Session {
    session(json!([
        { "name": "rest", "transitions": [{ "after": 1, "to": "reload" }, { "on": "hit", "to": "rest" }] },
        { "name": "reload", "task": "fetch(ammo)", "transitions": [{ "when": "time_in_state >= 2 && ammo > 0", "to": "rest" }] },
    ]))
}

fn play(debugger: &mut Session, ticks: u64) {
    (0..ticks).for_each(|_| _ = debugger.step());
}

fn bars(debugger: &Session, entity: u64, kind: LaneKind) -> Vec<(u64, u64, &'static str)> {
    let lanes = &debugger.track(Entity::new(entity)).unwrap().lanes;
    let bars = lanes.iter().find(|lane| lane.kind == kind).unwrap().bars.within(0..=u64::MAX);
    bars.map(|span| (span.first, span.last, span.value.name.as_str())).collect()
}

#[test]
fn a_bot_that_nobody_watched_gets_its_lanes_and_its_events() {
    let mut debugger = gunners();
    play(&mut debugger, 4);
    debugger.change(Change::Hit(1)).unwrap();
    play(&mut debugger, 36);
    debugger.pin(Entity::new(1), true);
    assert!(debugger.catch_up(0..=40, &|| true));
    assert_eq!(
        bars(&debugger, 0, LaneKind::State),
        [(0, 9, "rest"), (10, 29, "reload"), (30, 39, "rest"), (40, 40, "reload")]
    );
    assert_eq!(
        bars(&debugger, 1, LaneKind::State),
        [(0, 4, "rest"), (5, 14, "rest"), (15, 34, "reload"), (35, 40, "rest")]
    );
    assert_eq!(bars(&debugger, 1, LaneKind::Task), [(15, 34, "fetch")]);

    debugger.watch(Some(Entity::new(1)));
    assert!(debugger.catch_up(0..=40, &|| true));
    let hit = &debugger.track(Entity::new(1)).unwrap().notes[&5].events[0];
    assert_eq!(
        (hit.sender, &hit.fields[..], hit.is_taken),
        (Entity::new(2), &[("amount".into(), 5.0.into())][..], true)
    );
    assert_eq!(debugger.tick(), 40);
}

#[test]
fn the_bot_that_is_stuck_leads_the_longest_stays_and_a_search_finds_it() {
    let mut debugger = gunners();
    play(&mut debugger, 100);
    debugger.change(Change::Set(2, "ammo", 0.into())).unwrap();
    play(&mut debugger, 300);
    debugger.seek(0);
    debugger.set_search(Some("in('reload') && time_in_state_is_no_name"));
    debugger.catch_up(0..=0, &|| true);
    assert!(debugger.search().unwrap().problems().is_some());
    debugger.set_search(Some("in('reload') && ammo == 0"));
    // A little at a time, as in a window.
    let calls = std::cell::Cell::new(0);
    while !debugger.catch_up(0..=0, &|| calls.replace(calls.get() + 1) % 7 != 0) {}
    let found: Vec<_> = debugger
        .search()
        .unwrap()
        .matches
        .iter()
        .map(|it| (it.entity, it.first, it.last))
        .collect();
    assert_eq!(found, [(Entity::new(2), 101, 400)]);

    let stay = &debugger.survey().longest_stays()[0];
    assert_eq!(
        (stay.entity, &*stay.state, stay.first, stay.goes_on),
        (Entity::new(2), "reload", 100, true)
    );
    assert!((stay.seconds - 30.0).abs() < 1e-6 && (stay.usual - 2.0).abs() < 0.1, "{stay:?}");
}

#[test]
fn a_change_in_the_past_is_counted_afresh() {
    let mut debugger = gunners();
    debugger.wants_survey = true;
    let machine = debugger.run.world().0.machine().clone();
    let reloading = |debugger: &mut Session| {
        debugger.catch_up(0..=0, &|| true);
        debugger.survey().counts(&machine).unwrap().time[machine.state("reload").unwrap().index()]
    };
    play(&mut debugger, 39);
    debugger.seek(5);
    play(&mut debugger, 34);
    assert_eq!(reloading(&mut debugger), 3 * 20);
    debugger.seek(20);
    debugger.change(Change::Set(1, "ammo", 0.into())).unwrap();
    assert_eq!(reloading(&mut debugger), 2 * 20 + 30);
    assert_eq!(
        debugger.run.difference().unwrap().to_string(),
        "tick 30: Bo is in reload instead of rest"
    );
}

#[test]
fn a_broken_rule_and_a_breakpoint_stop_at_their_bot_and_tick() {
    let mut debugger = gunners();
    play(&mut debugger, 6);
    debugger.change(Change::Set(1, "ammo", (-1).into())).unwrap();
    debugger.seek(0);
    debugger.set_breakpoints(|_| vec![Breakpoint::when("in('reload')")]);
    for (tick, words) in [(7, "no_debt"), (10, "Breakpoint for Bo: when in('reload')")] {
        debugger.playback.resume();
        while !debugger.playback.is_paused() && debugger.tick() < 50 {
            debugger.step();
        }
        assert_eq!((debugger.tick(), debugger.watched()), (tick, Some(Entity::new(1))));
        assert!(debugger.playback.reason().unwrap().contains(words), "{:?}", debugger.playback);
    }
}

/// How each named node ended in the tick after a change.
fn endings(debugger: &mut Session, change: Option<Change>) -> Vec<String> {
    change.into_iter().for_each(|change| debugger.change(change).unwrap());
    play(debugger, 1);
    let frame = debugger.run.frame();
    let trace = frame.trace(Entity::new(0)).unwrap();
    let name = |id| &trace.machine.find(id).unwrap().name;
    let describe = |(node, ending)| match ending {
        Ending::Interrupted { by } => format!("{} by {}", name(node), name(by)),
        Ending::Abandoned { by } => format!(
            "{} left for {}",
            name(node),
            name(trace.machine.find_transition(by.unwrap()).unwrap().targets[0])
        ),
        other => format!("{} {other:?}", name(node)),
    };
    trace.endings().into_iter().map(describe).collect()
}

fn task(name: &str) -> Json {
    json!({ "kind": "task", "name": name, "task": format!("{name}()") })
}

fn group(kind: &str, name: &str, children: Json) -> Json {
    json!({ "kind": kind, "name": name, "children": children })
}

#[test]
fn a_node_says_how_it_ended_or_what_interrupted_it() {
    let sees = json!({ "kind": "condition", "name": "look", "when": "sees" });
    let mut both = group(
        "parallel",
        "both",
        json!([group("sequence", "move", json!([task("run")])), task("fire")]),
    );
    both["need"] = "any".into();
    let mut tree = group(
        "selector",
        "top",
        json!([
            group("sequence", "attack", json!([sees, both, task("rest")])),
            group("sequence", "patrol", json!([task("walk"), task("turn")])),
        ]),
    );
    tree["recheck"] = true.into();
    let mut debugger = session(
        json!([{ "name": "hunt", "tree": tree, "transitions": [{ "on": "hit", "to": "dead" }] }, { "name": "dead" }]),
    );
    let mut after = |change| endings(&mut debugger, Some(change));
    assert_eq!(after(Change::Finish("walk", Status::Success)), ["walk Succeeded"]);
    assert_eq!(
        after(Change::Set(0, "sees", true.into())),
        ["turn by top", "patrol by top", "look Succeeded"]
    );
    assert_eq!(
        after(Change::Finish("fire", Status::Success)),
        ["fire Succeeded", "run by both", "move by both", "both Succeeded"]
    );
    assert_eq!(after(Change::Finish("rest", Status::Failure)), ["rest Failed", "attack Failed"]);
    assert_eq!(
        after(Change::Hit(0)),
        ["walk left for dead", "patrol left for dead", "top left for dead"]
    );
    assert_eq!(
        bars(&debugger, 0, LaneKind::Node(1)),
        [(1, 1, "patrol"), (2, 3, "attack"), (4, 4, "patrol")]
    );
}

#[test]
fn a_timeout_fails_and_interrupts_what_is_inside() {
    let mut limit =
        group("timeout", "limit", json!([group("invert", "not", json!([task("walk")]))]));
    limit["seconds"] = 0.1.into();
    let mut debugger =
        session(json!([{ "name": "hunt", "tree": group("invert", "top", json!([limit])) }]));
    assert_eq!(
        endings(&mut debugger, None),
        ["walk by limit", "not by limit", "limit Failed", "top Succeeded"]
    );
}

#[test]
fn forced_results_quorums_and_resumed_sequences_say_how_they_ended() {
    let mut most = group("parallel", "most", json!([task("run"), task("fire"), task("rest")]));
    most["need"] = 2.into();
    let mut round = group("sequence", "round", json!([task("walk"), task("turn")]));
    round["resume"] = true.into();
    let steps =
        json!([group("succeed", "anyway", json!([round])), group("fail", "never", json!([most]))]);
    let mut debugger =
        session(json!([{ "name": "hunt", "tree": group("sequence", "top", steps) }]));
    let mut after = |task, status| endings(&mut debugger, Some(Change::Finish(task, status)));
    assert_eq!(after("walk", Status::Success), ["walk Succeeded"]);
    assert_eq!(after("turn", Status::Failure), ["turn Failed", "round Failed", "anyway Succeeded"]);
    assert_eq!(after("run", Status::Success), ["run Succeeded"]);
    assert_eq!(
        after("rest", Status::Success),
        ["rest Succeeded", "fire by most", "most Succeeded", "never Failed", "top Failed"]
    );
}
