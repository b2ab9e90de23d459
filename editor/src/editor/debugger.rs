//! The run that the chart shows, and the breakpoints in it. It is a trial, a file, or a game in this process or another.

use super::tabs::{Editing, Tabs};
use super::{EditorEvent, Outbox};
use crate::commands::{Action, GameAction, Picker};
use crate::error::{Error, Result};
use crate::running::{
    Attachment, Breakpoint, Comparison, Live, Order, Report, Session, Source, Tool, Trial, Trigger,
    Viewer, bot_name, stand_ins,
};
use crate::workspace::Workspace;
use botchart::{Entity, Problem, Who, debug};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const USUAL_PORT: &str = "7370";

#[derive(Default)]
pub(super) struct Debugger {
    pub live: Option<Live>,
    pub attachment: Option<Attachment>,
    pub shows_heat: bool,
    /// Of a file, the attached game, or a recorder in this process.
    pub session: Option<Session>,
    /// For the debugger that the host lends.
    pub hosted: Viewer,
    /// The pass in which the host last drew the timeline in a place of its own.
    pub placed_in: Option<u64>,
    /// What waits for the end of the frame, when the host's debugger is at hand.
    requests: Vec<Request>,
    /// The main file of the running machine that was opened last.
    opened: Option<PathBuf>,
    /// Where the attached game has stopped, until its recording has come so far.
    hit: Option<(Who, Trigger)>,
    breakpoints: Vec<Breakpoint>,
}

enum Request {
    Order(Order),
    /// With the name of the test.
    SaveTest(String),
}

/// Asks for the port, and then for the token.
pub(super) fn attach_prompt() -> Picker {
    Picker::prompt("The port of the game's debug link", USUAL_PORT, |port| {
        Action::Pick(Picker::prompt("Its token", "", move |token| {
            GameAction::Attach { port: port.clone(), token }.into()
        }))
    })
}

impl Debugger {
    pub(super) fn attach(&mut self, port: u16, token: &str) -> Result<(), Problem> {
        // A game serves one editor at a time.
        self.detach();
        self.attachment = Some(Attachment::new(port, token)?);
        Ok(())
    }

    /// Ends the link, and closes the recording.
    pub(super) fn detach(&mut self) {
        if self.attachment.take().is_some() | self.session.take().is_some() {
            (self.live, self.opened, self.hit) = (None, None, None);
        }
    }

    pub(super) fn begin(&mut self, session: Session) {
        self.detach();
        (self.session, self.opened) = (Some(session), None);
    }

    pub(super) fn begin_hosted(&mut self, viewer: Viewer) {
        (self.hosted, self.opened) = (viewer, None);
    }

    /// Opens a recording or a snapshot. Says whether the file was one.
    pub(super) fn open(&mut self, path: &Path, workspace: &Workspace) -> Result<bool> {
        let Some(opened) = Session::open(path, workspace.folder.as_deref()) else {
            return Ok(false);
        };
        self.begin(opened.map_err(|problem| Error::NotOpened(problem.into()))?);
        Ok(true)
    }

    /// Goes on to another recording of a comparison.
    pub(super) fn open_at(
        &mut self,
        path: &Path,
        bot: Entity,
        tick: u64,
        workspace: &Workspace,
    ) -> Result {
        let comparison = self.session.as_mut().and_then(|it| it.viewer.comparison.take());
        let is_opened = self.open(path, workspace);
        let (debugger, viewer) = self.session.as_mut().ok_or(Error::NoRecording)?.parts();
        (viewer.comparison, viewer.tool, viewer.compares_folder) =
            (comparison, Some(Tool::Compare), true);
        is_opened?.then_some(()).ok_or(Error::Gone)?;
        debugger.seek(tick);
        debugger.watch(Some(bot));
        Ok(())
    }

    pub(super) fn order(&mut self, order: Order) {
        self.requests.push(Request::Order(order));
    }

    pub(super) fn save_test(&mut self, name: String) {
        self.requests.push(Request::SaveTest(name));
    }

    /// Whether the attached game streams no recording, and so is driven by the link's requests alone.
    pub(super) fn is_bare_link(&self) -> bool {
        self.attachment.as_ref().is_some_and(|game| !game.is_recorded)
    }

    /// The debugger that the timeline shows: the current tab's trial, or else a recording, or else the host's.
    pub(super) fn target<'a>(
        &'a mut self,
        trial: Option<&'a mut Trial>,
        host: Option<&'a mut debug::Debugger>,
    ) -> Option<(&'a mut debug::Debugger, &'a mut Viewer)> {
        match trial.map(|trial| &mut trial.session).or(self.session.as_mut()) {
            Some(session) => session.has_begun().then(|| session.parts()),
            None => Some((host?, &mut self.hosted)),
        }
    }

    /// Carries out what has waited for the end of the frame.
    pub(super) fn serve(
        &mut self,
        tabs: &mut Tabs,
        mut host: Option<&mut debug::Debugger>,
        outbox: &mut Outbox,
    ) -> Result {
        for request in std::mem::take(&mut self.requests) {
            let files = matches!(request, Request::SaveTest(_)).then(|| tabs.workspace.snapshot());
            let (debugger, viewer) =
                self.target(tabs.trial_mut(), host.as_deref_mut()).ok_or(Error::NoRun)?;
            match request {
                Request::Order(order) => viewer.obey(debugger, order),
                Request::SaveTest(name) => {
                    let (bot, live) =
                        debugger.watched().zip(viewer.live.as_ref()).ok_or(Error::NotRunning)?;
                    let ticks = viewer
                        .stretch
                        .clone()
                        .unwrap_or(*debugger.run.ticks().start()..=debugger.tick());
                    let (recording, ticks) =
                        debugger.run.recording(ticks).ok_or(Error::CannotRecord)?;
                    let edited = stand_ins(&recording, &files.unwrap_or_default(), &viewer.folders)
                        .map_err(Error::Refused)?;
                    let script = recording
                        .script(bot, ticks, &edited)
                        .map_err(|it| Error::NotOpened(it.into()))?;
                    let machine = live.main_file();
                    tabs.save_script(&machine, &name, &script.to_string(), outbox)?
                }
            }
        }
        let linked = self.attachment.as_mut().filter(|_| self.hit.is_none());
        if let Some((game, session)) = linked.zip(self.session.as_ref()) {
            game.keep_step_with(session);
        }
        Ok(())
    }

    /// Plays the edited machines over the recording.
    pub(super) fn compare(&mut self, workspace: &Workspace, ctx: &egui::Context) -> Result {
        let session = self.session.as_mut().filter(|it| it.has_begun() && it.viewer.can_compare);
        let (debugger, viewer) = session.ok_or(Error::NoRecording)?.parts();
        let (recording, _) =
            debugger.run.recording(debugger.run.ticks()).ok_or(Error::NoRecording)?;
        let (played, edits) =
            ((recording, viewer.file.clone()), (workspace.snapshot(), viewer.folders.clone()));
        viewer.comparison =
            Some(Comparison::start(played, viewer.compares_folder, edits, ctx.clone()));
        viewer.tool = Some(Tool::Compare);
        Ok(())
    }

    /// Catches up with the debugger that the host lends.
    pub(super) fn follow_host(&mut self, host: &mut debug::Debugger, ctx: &egui::Context) {
        self.hosted.arm(host, &self.breakpoints);
        self.hosted.update(host, self.shows_heat, ctx);
    }

    /// Whether the host draws its game's timeline in a place of its own.
    pub(super) fn is_placed(&self, ctx: &egui::Context) -> bool {
        self.placed_in.is_some_and(|pass| pass + 1 >= ctx.cumulative_pass_nr())
    }

    /// The bots that a tab shows: the one on trial there, or else the game's.
    pub(super) fn shown<'a>(&'a self, trial: &'a Option<Trial>) -> Option<&'a Live> {
        trial.as_ref().map(|trial| &trial.live).or(self.live.as_ref())
    }

    pub(super) fn game(&mut self) -> Result<&mut Attachment> {
        self.attachment.as_mut().ok_or(Error::NoGame)
    }

    /// Says whether there was a game with anything to take.
    pub(super) fn push(&self, workspace: &Workspace) -> Result<bool> {
        let game = self.attachment.as_ref();
        game.map_or(Ok(false), |game| game.push(&workspace.snapshot())).map_err(Error::NotPushed)
    }

    /// Takes in what has happened in the run, and opens its machine. Returns the bots that an attached game offers to watch.
    pub(super) fn update(
        &mut self,
        tabs: &mut Tabs,
        host: Option<&mut debug::Debugger>,
        outbox: &mut Outbox,
        ctx: &egui::Context,
    ) -> Option<Picker> {
        let picker = self.hear_link(outbox, ctx);
        tabs.trial_mut().into_iter().for_each(|trial| trial.update(&self.breakpoints, ctx));
        if let Some(session) = &mut self.session {
            let (debugger, viewer) = session.parts();
            viewer.arm(debugger, &self.breakpoints);
            session.play(ctx);
            if session.has_begun() {
                let hit = self.hit.take_if(|_| session.is_at_end() || !session.wants_ticks());
                let (debugger, viewer) = session.parts();
                // The recording has mostly hit the same breakpoint by itself.
                if let Some((bot, trigger)) = hit.filter(|_| !debugger.playback.is_paused()) {
                    debugger.watch(Some(bot.entity));
                    debugger.playback.pause(Some(format!(
                        "Breakpoint for {}: {trigger}",
                        debugger.name(bot.entity)
                    )));
                }
                viewer.update(debugger, self.shows_heat, ctx);
                self.live.clone_from(&viewer.live);
            }
        } else if let Some(game) = &self.attachment {
            self.live.clone_from(&game.live);
        } else if let Some(host) = host {
            if self.is_placed(ctx) {
                self.hosted.refresh(host)
            } else {
                self.follow_host(host, ctx)
            }
            self.live.clone_from(&self.hosted.live);
        } else {
            return picker;
        }
        let file = self.live.as_ref().map(Live::main_file);
        if let Some(live) =
            self.live.as_ref().filter(|_| file != self.opened && !ctx.text_edit_focused())
        {
            let is_hosted = self.session.is_none() && self.attachment.is_none();
            let open = if is_hosted { Tabs::open_hosted } else { Tabs::open_running };
            open(tabs, live, outbox).unwrap_or_else(|error| outbox.warn(error));
            self.opened = file;
        }
        picker
    }

    fn hear_link(&mut self, outbox: &mut Outbox, ctx: &egui::Context) -> Option<Picker> {
        let game = self.attachment.as_mut()?;
        let (reports, folder) =
            (game.update(ctx, &self.breakpoints, self.shows_heat), game.client.folder().to_owned());
        let mut picker = None;
        for report in reports {
            match report {
                Report::Recording { starts, bytes } => {
                    if starts {
                        let folder = folder.clone();
                        self.session =
                            Some(Session::new(Source::Link, Arc::new(move |_| folder.clone())));
                    }
                    if let Some(Err(problem)) = self.session.as_mut().map(|it| it.extend(&bytes)) {
                        self.detach();
                        outbox.warn(problem);
                    }
                }
                Report::Hit(bot, trigger) if self.session.is_some() => {
                    self.hit = Some((bot, trigger))
                }
                Report::Hit(bot, trigger) => {
                    outbox.notify(format!("The game has paused for {}: {trigger}.", bot_name(bot)))
                }
                Report::Bots(bots) => {
                    let choice =
                        |bot| (bot_name(bot), String::new(), GameAction::Watch(bot).into());
                    picker = Some(Picker::list("Watch a bot", bots.into_iter().map(choice)));
                }
                Report::Note(text) => outbox.notify(text),
                Report::Refused(text) => outbox.warn(text),
                Report::Closed(text) => {
                    // What the game did before it went stays to be looked at.
                    match self.session.as_mut().filter(|session| session.has_begun()) {
                        Some(session) => (session.source, self.attachment) = (Source::Ended, None),
                        None => self.detach(),
                    }
                    outbox.warn(text);
                }
            }
        }
        picker
    }

    /// Asks the attached game, or else the host, for the bots in the selected state.
    pub(super) fn find_bots(
        &mut self,
        Editing { file, tab, .. }: Editing,
        outbox: &mut Outbox,
    ) -> Result {
        let pointer = &tab.view.chart.nodes[tab.view.current_node()].pointer;
        let state = tab.overlay.as_ref().and_then(|overlay| overlay.state_at(pointer));
        let (file, state) = (file.path.clone(), state.ok_or(Error::NotRunning)?.path.clone());
        if self.session.is_some() || self.hosted.live.is_some() {
            self.order(Order::FindBots(state.clone()));
        }
        match &mut self.attachment {
            Some(game) if !game.is_recorded => game.list_bots(Some(&state)),
            Some(_) => {}
            None => outbox.events.push(EditorEvent::FindBots { file, state }),
        }
        Ok(())
    }

    pub(super) fn breakpoints(&self) -> &[Breakpoint] {
        &self.breakpoints
    }

    /// The list, for a change that the host hears of.
    pub(super) fn breakpoints_mut(&mut self, outbox: &mut Outbox) -> &mut Vec<Breakpoint> {
        outbox.events.push(EditorEvent::BreakpointsChanged);
        &mut self.breakpoints
    }

    pub(super) fn toggle_breakpoint(
        &mut self,
        trigger: Trigger,
        Editing { file, document, tab, .. }: Editing,
        outbox: &mut Outbox,
    ) -> Result {
        let running =
            self.live.as_ref().filter(|_| tab.overlay.is_some()).map(|live| &live.machine);
        let machine = running.or(tab.reviewer.review.checked.machine.as_ref());
        if let (Trigger::Expression(text), Some(machine)) = (&trigger, machine) {
            machine.query(text).map_err(Error::Refused)?;
        }
        let mut new = Breakpoint::new(&file.path, trigger);
        new.follow(document, &tab.view.outline);
        let list = self.breakpoints_mut(outbox);
        match list.iter().position(|old| old.file == new.file && old.trigger == new.trigger) {
            Some(index) => drop(list.remove(index)),
            None => list.push(new),
        }
        Ok(())
    }

    /// Has an edited file's breakpoints follow what they are set on.
    pub(super) fn follow_edit(&mut self, editing: &Editing, outbox: &mut Outbox) {
        let mut breakpoints = self.breakpoints.clone();
        for breakpoint in breakpoints.iter_mut().filter(|it| it.file == editing.file.path) {
            breakpoint.follow(editing.document, &editing.tab.view.outline);
        }
        if breakpoints != self.breakpoints {
            *self.breakpoints_mut(outbox) = breakpoints;
        }
    }
}
