//! What a client can do with a game.

use botchart::link::{Breakpoint, Client, News};
use botchart::record::Recorder;
use botchart::replay::{Recording, Replay};
use botchart::{Entity, Happening, Trace, Verdict, Who};

use crate::linked_game::{GUARD, Game, Process, TOKEN, wait};

fn next<T>(client: &mut Client, pick: impl Fn(News) -> Option<T>) -> T {
    wait(|| client.poll().into_iter().find_map(&pick))
}

fn bots(news: News) -> Option<Vec<Who>> {
    if let News::Bots { bots, .. } = news { Some(bots) } else { None }
}

fn refusal(news: News) -> Option<String> {
    if let News::Refused(cause) = news { Some(cause) } else { None }
}

fn hit(news: News) -> Option<(Who, usize)> {
    if let News::Hit { bot, breakpoint, .. } = news { Some((bot, breakpoint)) } else { None }
}

fn edit(from: &str, to: &str) -> Vec<(String, String)> {
    vec![("guard.json".to_owned(), GUARD.replace(from, to))]
}

/// All that can be asked of a trace.
fn answers(trace: &Trace) -> String {
    let ids = trace.machine.transitions().iter().map(|transition| transition.id);
    let whys: Vec<_> = ids.map(|id| (trace.guard(id), trace.explain(id))).collect();
    let values: Vec<_> = trace.variables().into_iter().map(|(_, value)| value).collect();
    format!("{trace:?} {:?} {values:?} {:?} {whys:?}", trace.active(), trace.tasks())
}

#[test]
fn another_process_is_listed_watched_stopped_asked_why_and_edited() {
    let mut game = Process::start();
    let port = game.said("port: ").parse().unwrap();
    let mut client = Client::connect(port, TOKEN, || {}).unwrap();
    client.list_bots(0, None);
    let listed = next(&mut client, bots);
    let entities: Vec<_> = listed.iter().map(|bot| bot.entity).collect();
    assert_eq!(entities, (100..105).map(Entity::new).collect::<Vec<_>>());

    let machine = client.crowds()[0].machine.clone();
    let (patrol, chase) = (machine.state("patrol").unwrap(), machine.state("chase").unwrap());
    client.watch(Some((0, listed[2].id)));
    client.set_breakpoints(0, &[Breakpoint::at(&machine, Happening::Entered(chase))]);
    let mut newest = None;
    let (bot, _) = wait(|| {
        client.poll().into_iter().find_map(|news| match news {
            News::Trace { trace, .. } => newest.replace(trace).and(None),
            other => hit(other),
        })
    });
    let trace = newest.unwrap();
    let from = |state| machine.transitions().iter().find(|each| each.source == state).unwrap().id;
    assert_eq!((bot, client.is_paused(), client.crowds()[0].ticks), (listed[2], true, trace.tick));
    assert_eq!(trace.explain(from(patrol)), Verdict::Fired);

    client.step();
    let after = next(&mut client, |news| match news {
        News::Trace { trace: after, .. } if after.tick > trace.tick => Some(after),
        _ => None,
    });
    assert_eq!(after.tick, trace.tick + 1);
    assert_eq!(after.explain(from(chase)), Verdict::GuardFalse("distance 18 > 25".to_owned()));

    client.push(edit("distance < 20", "distanse < 20"));
    assert!(next(&mut client, refusal).contains("guard.json:10:"));
    client.push(edit(r#""name": "guard""#, r#""name": "warden""#));
    next(&mut client, |news| matches!(news, News::Machine { crowd: 0 }).then_some(()));
    assert_eq!((client.crowds()[0].machine.name(), client.is_paused()), ("warden", true));

    drop(client);
    assert_eq!(game.said("runs on: "), "true warden");

    let mut client = Client::connect(port, TOKEN, || {}).unwrap();
    drop(game);
    next(&mut client, |news| matches!(news, News::Closed(_)).then_some(()));
}

#[test]
fn traces_answer_as_the_games_own_and_debugging_changes_no_result() {
    let (mut game, mut twin) = (Game::new(), Game::new());
    let mut client = game.attach();
    let bot = game.crowd.bots().nth(1).unwrap();
    client.watch(Some((0, bot)));
    client.count_transitions(true);
    game.run_until(|game| game.crowd.trace().is_some());
    let mut own = vec![answers(game.crowd.trace().unwrap())];
    let (mut steps, start) = (0, game.crowd.ticks());
    wait(|| {
        game.frame();
        own.push(answers(game.crowd.trace().unwrap()));
        for news in client.poll() {
            let News::Trace { trace, .. } = news else { continue };
            assert!(own.contains(&answers(&trace)), "{}", answers(&trace));
            steps += trace.steps.len();
        }
        (steps >= 6 && client.crowds()[0].fired.iter().sum::<u64>() > 0).then_some(())
    });
    assert!(own.iter().any(|all| all.contains("NaN") && all.contains("walk")));
    let crowd = &client.crowds()[0];
    assert!(
        crowd.ticks > start && crowd.counts[0] == 5 && crowd.time[0] >= 5 * (crowd.ticks - start)
    );
    (0..game.crowd.ticks()).for_each(|_| twin.tick());
    assert_eq!(game.crowd.hash(), twin.crowd.hash());

    drop(client);
    game.run_until(|game| !game.link.is_attached());
    (0..40).for_each(|_| game.frame());
    assert!(game.crowd.trace().is_none() && game.crowd.changes().is_empty());
}

#[test]
fn each_kind_of_breakpoint_stops_any_bot_also_after_a_reload() {
    let mut game = Game::new();
    let mut client = game.attach();
    let machine = client.crowds()[0].machine.clone();
    let chase = machine.state("chase").unwrap();
    let back = machine.transitions().iter().find(|each| each.source == chase).unwrap().id;
    let cases = [
        (Breakpoint::at(&machine, Happening::Entered(chase)), 19.0),
        (Breakpoint::at(&machine, Happening::Exited(chase)), 40.0),
        (Breakpoint::at(&machine, Happening::Fired(back)), 40.0),
        (Breakpoint::when("distance < 4"), 3.0),
    ];
    client.pause();
    for (breakpoint, distance) in cases {
        client.set_breakpoints(0, &[Breakpoint::when("false"), breakpoint.any_bot(true)]);
        // A state more shifts every index.
        let shifted = r#""root": { "initial": "patrol", "states": [{ "name": "new", "transitions": [{ "to": "patrol" }] },"#;
        client.push(edit(r#""root": { "states": ["#, shifted));
        client.resume();
        let (bot, index) = game.news(&mut client, hit);
        let seen = game.crowd.get(bot.id, machine.var::<f32>("distance").unwrap());
        assert_eq!((seen, index, client.watched()), (Ok(distance), 1, Some((0, bot.id))));
        assert!(game.link.is_paused() && game.crowd.machine().state("new").is_ok());
        client.push(edit("", ""));
    }
}

#[test]
fn bots_are_found_by_state() {
    let mut game = Game::new();
    let mut client = game.attach();
    client.pause();
    client.list_bots(0, Some("chase"));
    let listed: Vec<_> = game.news(&mut client, bots).iter().map(|bot| bot.id).collect();
    let chase = game.crowd.machine().state("chase").unwrap();
    let chasing = game.crowd.bots().filter(|&bot| game.crowd.is_active(bot, chase).unwrap());
    assert!(!listed.is_empty() && chasing.eq(listed));
}

#[test]
fn what_cannot_be_done_is_refused_with_the_cause_and_the_link_stays() {
    let mut game = Game::new();
    let mut client = game.attach();
    type Request = fn(&Client);
    let cases: [(Request, &str); 7] = [
        (|client| client.list_bots(9, None), "no crowd 9"),
        (|client| client.list_bots(0, Some("chace")), "no state"),
        (|client| client.watch(Some((0, botchart::BotId::from_bits(77)))), "no such bot"),
        (|client| client.set_breakpoints(0, &[Breakpoint::when("distanse < 1")]), "`distance`"),
        (|client| client.set_breakpoints(0, &vec![Breakpoint::when("false"); 257]), "at most 256"),
        (|client| client.push(edit("walk(", "run(")), "no task `run`"),
        (|client| client.push(edit("\"guard\"", &" ".repeat(8 << 20))), "at most 8 MiB"),
    ];
    let machine = game.crowd.machine().clone();
    for (request, cause) in cases {
        request(&client);
        let refusal = game.news(&mut client, refusal);
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert!(game.link.is_attached() && *game.crowd.machine() == machine);
}

#[test]
fn a_watched_bot_may_be_removed() {
    let mut game = Game::new();
    let mut client = game.attach();
    let bot = game.crowd.bots().next().unwrap();
    client.watch(Some((0, bot)));
    game.news(&mut client, |news| matches!(news, News::Trace { .. }).then_some(()));
    game.crowd.remove(&mut (), bot).unwrap();
    game.run_until(|_| {
        client.poll();
        client.watched().is_none() && client.crowds()[0].bots == 4
    });
}

#[test]
fn the_recording_is_streamed_from_the_games_recorder_or_else_from_the_attach() {
    for own in [None, Some(Recorder::ring(1 << 20))] {
        let mut game = Game::new();
        own.iter().for_each(|recorder| game.crowd.record(recorder));
        (0..50).for_each(|_| game.tick());
        let mut client = Client::connect_recording(game.link.port(), TOKEN, || {}).unwrap();
        let mut recording = Recording::default();
        game.run_until(|game| {
            for news in client.poll() {
                if let News::Recording { bytes, .. } = news {
                    recording.extend(&bytes).unwrap();
                }
            }
            if recording.ticks().count() > 60 {
                client.pause();
            }
            game.link.is_paused() && *recording.ticks().end() == game.crowd.ticks()
        });
        assert_eq!(*recording.ticks().start() == 1, own.is_some());
        let mut replay = Replay::default();
        replay.seek(&recording, game.crowd.ticks());
        assert_eq!(replay.crowds().next().unwrap().1.hash(), game.crowd.hash());

        drop(client);
        game.run_until(|game| !game.link.is_attached());
        assert_eq!(game.crowd.recorder(), own.as_ref());
    }
}
