//! What the editor does with a game that it is attached to.

use super::files::first;
use super::{Editor, Notice};
use crate::action::{Action, GameAction};
use crate::panels::{Page, Picker};
use crate::running::{Attachment, Report, bot_name};
use crate::workspace::normalize;
use botchart::json::Document;
use botchart::{Problem, Who};

const USUAL_PORT: &str = "7370";

/// Asks for the port, and then for the token.
pub(super) fn attach_prompt() -> Picker {
    Picker::prompt("The port of the game's debug link", USUAL_PORT, |port| {
        Action::Pick(Picker::prompt("Its token", "", move |token| {
            GameAction::Attach(port.clone(), token).into()
        }))
    })
}

impl Editor {
    /// Attaches to a game on this computer whose [debug link](botchart::link) listens on `port`, and opens its machine.
    pub fn attach(&mut self, port: u16, token: &str) -> Result<(), Problem> {
        // A game serves one editor at a time.
        self.detach();
        self.attachment = Some(Attachment::new(port, token)?);
        (self.page, self.hides_panel) = (Page::Run, false);
        self.notify(format!("Attached to the game on port {port}."));
        Ok(())
    }

    fn detach(&mut self) {
        if self.attachment.take().is_some() {
            self.live = None;
        }
    }

    pub(super) fn game_action(&mut self, action: GameAction) -> Result<(), String> {
        if let GameAction::Attach(port, token) = &action {
            let port = port
                .parse()
                .map_err(|_| format!("`{port}` is not a port, which is a number up to 65535."))?;
            return self
                .attach(port, token)
                .map_err(|problem| format!("{}; {}", problem.message, problem.remedy));
        }
        let game = self.attachment.as_mut().ok_or("Attach to a game first.")?;
        match action {
            GameAction::Attach(..) | GameAction::Detach => self.detach(),
            GameAction::Pause if game.client.is_paused() => game.client.resume(),
            GameAction::Pause => game.client.pause(),
            GameAction::Step => game.client.step(),
            GameAction::Follow(crowd) => game.show_crowd(crowd),
            GameAction::ListBots(state) => game.list_bots(state.as_deref()),
            GameAction::Watch(bot) => game.watch(bot),
            GameAction::Push => {
                if !self.push()? {
                    self.notify("The game has this version already.");
                }
            }
        }
        Ok(())
    }

    /// Says whether there was a game with anything to take.
    pub(super) fn push(&self) -> Result<bool, String> {
        let pushed = self
            .attachment
            .as_ref()
            .map_or(Ok(false), |game| game.push(&self.workspace.snapshot()));
        pushed.map_err(|problems| format!("The game keeps its version. {}", first(&problems)))
    }

    pub(super) fn tend_game(&mut self) {
        let Some(game) = &mut self.attachment else { return };
        let reports = game.update(&self.ctx, &self.breakpoints, self.shows_heat);
        self.live.clone_from(&game.live);
        for report in reports {
            match report {
                Report::Followed => self.open_running_machine(),
                Report::Bots(bots) => {
                    let choice =
                        |bot: Who| (bot_name(bot), String::new(), GameAction::Watch(bot).into());
                    self.picker =
                        Some(Picker::list("Watch a bot", bots.into_iter().map(choice).collect()));
                }
                Report::Note(text) => self.notify(text),
                Report::Refused(text) => self.notice = Some(Notice { text, is_error: true }),
                Report::Closed(text) => {
                    self.detach();
                    self.notice = Some(Notice { text, is_error: true });
                }
            }
        }
    }

    /// Files that the game has built in open as new ones.
    fn open_running_machine(&mut self) {
        let Some(live) = self.live.clone() else { return };
        let files: Vec<_> = live
            .machine
            .files()
            .map(|(name, text)| (normalize(&live.folder.join(name)), text))
            .collect();
        for (path, text) in &files {
            if let Ok(document) = Document::parse("", text)
                && self.workspace.create(path, document.into_value()).is_ok()
            {
                self.add_tab(path);
            }
        }
        self.open(&files[0].0);
    }
}
