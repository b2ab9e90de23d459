//! The editor attached to a game, over a real socket.

use super::desk::{Desk, FIGHT, IDLE, sentry};
use crate::commands::Command;
use crate::document::Edit;
use crate::{Editor, Trigger};
use botchart::link::Server;
use botchart::{Bindings, Crowd, Machine, Spawn};
use egui::Key;
use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

const TOKEN: &str = "open sesame";

/// Runs two sentries that see something at 30 and at 40 m, until the sender is dropped.
fn start_game(machine: Machine) -> (u16, Sender<()>) {
    let mut server = Server::listen(0, TOKEN).unwrap();
    let (port, (stop, stopped)) = (server.port(), mpsc::channel());
    std::thread::spawn(move || {
        let mut crowd = Crowd::new(&machine, &Bindings::new(), 0).unwrap();
        for range in [30.0_f32, 40.0] {
            crowd
                .spawn(
                    &mut (),
                    &Spawn::new().set_named("sees", true.into()).set_named("range", range.into()),
                )
                .unwrap();
        }
        while stopped.recv_timeout(Duration::from_millis(5)) == Err(RecvTimeoutError::Timeout) {
            if !server.is_paused() {
                crowd.tick(&mut (), 0.1);
            }
            server.serve(&mut (), &mut [&mut crowd]);
        }
    });
    (port, stop)
}

/// Makes the game on `port` look like one of the first release, which passes over the request for its recording.
fn without_recording(port: u16) -> u16 {
    let listener = TcpListener::bind(("127.0.0.1", 0)).unwrap();
    let own = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        let (mut editor, mut game) =
            (listener.accept()?.0, TcpStream::connect(("127.0.0.1", port))?);
        let (requests, mut replies) = (BufReader::new(editor.try_clone()?), game.try_clone()?);
        std::thread::spawn(move || {
            std::io::copy(&mut replies, &mut editor).ok();
            editor.shutdown(Shutdown::Both)
        });
        requests.lines().try_for_each(|line| {
            game.write_all((line?.replace(r#","record":true"#, "") + "\n").as_bytes())
        })
    });
    own
}

#[test]
fn a_linked_game_has_a_past_which_outlasts_it() {
    let Desk { folder, .. } = Desk::sentry();
    let (port, stop) = start_game(Machine::load(folder.path().join("sentry.json")).unwrap());
    let mut desk = Desk::with(folder, Editor::new());
    desk.editor().attach(port, TOKEN).unwrap();
    desk.wait_until(|desk| desk.shows("Lanes of Bot #0") && desk.shows("State fight"));
    desk.select(FIGHT);
    desk.key(Key::B);
    desk.click("any bot");
    desk.act(Edit::Set("/vars/reach/default".into(), 35.into()));
    desk.click("Push edits");
    desk.wait_until(|desk| desk.shows("Breakpoint for Bot #0: enter /fight"));
    assert!(desk.shows("Bots in this state: 1"));

    let stopped = desk.tick();
    desk.click("Previous tick");
    assert!(desk.shows("Bots in this state: 0"));
    for ticks in 0..3 {
        desk.click("Next tick");
        desk.wait_until(|desk| desk.tick() == stopped + ticks);
    }
    assert_eq!(desk.last_tick(), stopped + 2, "the game has run on");
    desk.click("Play");
    desk.wait_until(|desk| desk.tick() > stopped + 20);

    drop(stop);
    desk.wait_until(|desk| desk.shows("closed") && !desk.shows("Detach"));
    let end = desk.tick();
    desk.click("Previous change of state");
    assert!((stopped..end).contains(&desk.tick()));
}

#[test]
fn a_game_without_a_recording_is_watched_asked_why_edited_and_paused() {
    let Desk { folder, .. } = Desk::sentry();
    let (port, stop) = start_game(Machine::load(folder.path().join("sentry.json")).unwrap());
    let mut desk = Desk::with(folder, Editor::new());
    desk.act(Command::Attach);
    desk.enter(&without_recording(port).to_string());
    desk.enter(TOKEN);
    desk.wait_until(|desk| desk.shows("Bot #0"));
    desk.select(&format!("{IDLE}/transitions/0"));
    desk.wait_until(|desk| desk.shows("range 30"));

    desk.select(IDLE);
    desk.click("Find them");
    desk.wait_until(|desk| desk.shows("Bot #1"));
    desk.enter("Bot #1");
    desk.select(&format!("{IDLE}/transitions/0"));
    desk.wait_until(|desk| desk.shows("range 40"));

    desk.select(FIGHT);
    desk.key(Key::B);
    desk.click("any bot");
    desk.act(Edit::Set("/vars/reach/default".into(), 35.into()));
    desk.click("Push edits");
    desk.wait_until(|desk| desk.shows("Resume") && desk.shows("Bots in this state: 1"));
    assert!(
        desk.shows("Bot #0")
            && desk.editor().breakpoints()[0].trigger == Trigger::Enter("fight".to_owned())
    );
    assert_eq!(desk.text("sentry.json"), botchart::format::to_text(&sentry()));

    desk.act(Edit::Set("/conditions/near".into(), "sees &&".into()));
    desk.act(Command::Save);
    assert!(desk.shows("The game keeps its version"));
    drop(stop);
    desk.wait_until(|desk| desk.shows("closed") && !desk.shows("Detach"));
}

#[test]
fn a_built_in_machine_opens_and_a_wrong_token_is_refused() {
    let mut desk = Desk::new(&[]);
    let name = desk.path("built_in.json").to_string_lossy().into_owned();
    let (port, _running) = start_game(
        Machine::from_sources(&name, &[(name.as_str(), sentry().to_string().as_str())]).unwrap(),
    );
    assert!(desk.editor().attach(port, "a guess").unwrap_err().message.contains("token"));
    desk.editor().attach(port, TOKEN).unwrap();
    desk.wait_until(|desk| desk.shows("State idle"));
    assert!(!desk.path("built_in.json").exists());
}
