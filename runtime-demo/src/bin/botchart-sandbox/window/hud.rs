//! What is written over the 3D view: the score, the watched bot, and messages. Each returns the room that it covers.

use std::time::{Duration, Instant};

use botchart_sandbox::{Character, World};
use egui::text::LayoutJob;
use egui::{
    Align, Color32, FontId, Frame, Layout, Painter, Rect, RichText, TextFormat, Ui, UiBuilder,
    Vec2, vec2,
};

use super::action::Action;
use super::driver::{CONTROLS, Driver};
use super::stage::{GHOST, team_colour};
use crate::failure::Failure;
use crate::game::Game;
use crate::output;

const BACKING: Color32 = Color32::from_black_alpha(200);
const PLAIN: Color32 = Color32::from_gray(225);
const TIME_TO_READ: Duration = Duration::from_secs(4);
const MOST_LINES: usize = 6;

/// Messages that go away by themselves.
#[derive(Default)]
pub(super) struct Notices(Vec<(Instant, String)>);

impl Notices {
    pub(super) fn tell(&mut self, text: impl Into<String>) {
        let text = text.into();
        self.0.retain(|(_, other)| *other != text);
        self.0.push((Instant::now(), text));
    }

    /// Tells of a failure, which the match survives.
    pub(super) fn check<T>(&mut self, result: Result<T, Failure>) -> Option<T> {
        let tell = |failure: Failure| {
            output::complain(&failure.message);
            self.tell(failure.message);
        };
        result.map_err(tell).ok()
    }
}

pub(super) fn paint_score(painter: &Painter, world: &World) -> Rect {
    let mut job = LayoutJob::default();
    let mut add = |text: String, size: f32, colour: Color32| {
        let format = TextFormat {
            valign: Align::Center,
            ..TextFormat::simple(FontId::proportional(size), colour)
        };
        job.append(&text, if job.is_empty() { 0.0 } else { 9.0 }, format);
    };
    for (index, team) in world.teams().iter().enumerate() {
        let rounds = if team.wins > 0 { format!(" ({} won)", team.wins) } else { String::new() };
        add(
            format!("{}{rounds}", team.name),
            14.0,
            team_colour(world, index).lerp_to_gamma(Color32::WHITE, 0.3),
        );
        add(format!("{} ", team.score), 18.0, Color32::WHITE);
    }
    if let Some(outcome) = world.outcome() {
        let winner = outcome.winner.and_then(|team| world.teams().get(team));
        add(
            winner.map_or("A draw".to_owned(), |team| format!("The round goes to {}", team.name)),
            16.0,
            PLAIN,
        );
    } else if let Some(seconds) = world.room_wait() {
        add(format!("Bots fill the room in {seconds:.0} s"), 14.0, PLAIN);
    }
    let galley = painter.layout_job(job);
    let rect =
        Rect::from_center_size(painter.clip_rect().center_top() + vec2(0.0, 22.0), galley.size());
    let backing = rect.expand2(vec2(12.0, 4.0));
    painter.rect_filled(backing, 6.0, BACKING);
    painter.galley(rect.min, galley, PLAIN);
    backing
}

pub(super) fn show_watched(
    ui: &mut Ui,
    view: Rect,
    game: &Game,
    driver: &Driver,
    follows: &mut bool,
    actions: &mut Vec<Action>,
) -> Vec<Rect> {
    let world = game.session.world();
    let driven = driver.driven(world);
    let Some(character) = driven.or(game.session.watched().and_then(|id| world.character(id)))
    else {
        return Vec::new();
    };
    let corner =
        Rect::from_x_y_ranges(view.x_range(), view.bottom() - 44.0..=view.bottom()).shrink(8.0);
    let mut row = |rect: Rect| {
        ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center)))
    };
    let help = driven.map(|_| {
        card(&mut row(corner.translate(Vec2::UP * 32.0)), |ui| {
            drop(ui.colored_label(PLAIN, CONTROLS))
        })
    });
    let strip = card(&mut row(corner), |ui| {
        ui.colored_label(
            team_colour(world, character.team).lerp_to_gamma(Color32::WHITE, 0.4),
            &*character.name,
        );
        ui.colored_label(PLAIN, condition(character));
        let mut offer = |ui: &mut Ui, label: String, character| {
            actions.extend(
                ui.button(label)
                    .on_hover_text(CONTROLS)
                    .clicked()
                    .then_some(Action::Drive(character)),
            );
        };
        if driven.is_some() {
            offer(ui, "Hand back (Esc)".to_owned(), None);
            return;
        }
        ui.checkbox(follows, "Follow");
        let own = world.character_of(driver.player);
        let other = Some(character)
            .filter(|_| game.lockstep.is_none() && own.is_none_or(|own| own.id != character.id));
        for character in [other, own].into_iter().flatten() {
            offer(ui, format!("Play as {}", character.name), Some(character.id));
        }
    });
    help.into_iter().chain([strip]).collect()
}

fn condition(character: &Character) -> String {
    let armour = if character.armour > 0.0 {
        format!(", armour {:.0}", character.armour)
    } else {
        String::new()
    };
    match character.weapon() {
        _ if !character.alive() => "dead".to_owned(),
        Some(weapon) => {
            format!("health {:.0}{armour}, {weapon}, ammo {}", character.health, character.ammo)
        }
        None => format!("health {:.0}{armour}, unarmed", character.health),
    }
}

pub(super) fn show_messages(
    ui: &mut Ui,
    view: Rect,
    game: &Game,
    notices: &mut Notices,
    actions: &mut Vec<Action>,
) -> Rect {
    let below_score = view.shrink(8.0).with_min_y(view.top() + 44.0);
    let ui = &mut ui
        .new_child(UiBuilder::new().max_rect(below_score).layout(Layout::top_down(Align::Min)));
    let (error, warning) = (
        ui.visuals().error_fg_color.lerp_to_gamma(Color32::WHITE, 0.45),
        ui.visuals().warn_fg_color,
    );
    let say = |ui: &mut Ui, colour, text: &str| {
        card(ui, |ui| {
            drop(ui.colored_label(
                colour,
                text.lines().take(MOST_LINES).collect::<Vec<_>>().join("\n"),
            ))
        });
    };
    if let Some(broken) = game.reloader.broken.values().next() {
        say(
            ui,
            error,
            &format!("Not reloaded; the match plays on with the last good files.\n{broken}"),
        );
    }
    game.faults.iter().take(2).for_each(|fault| say(ui, warning, fault));
    game.broken_rules.news.iter().for_each(|news| say(ui, PLAIN, news));
    // The editor lists the other warnings, but cannot know which names the sandbox has.
    let warnings = game.session.world().scenario().warnings().iter();
    for doubt in warnings.filter(|it| it.code.starts_with("unknown-")).take(2) {
        say(ui, warning, &doubt.to_string());
    }
    show_ghost(ui, game, actions);
    notices.0.retain(|(since, _)| since.elapsed() < TIME_TO_READ);
    for (since, text) in notices.0.iter().rev().take(3) {
        say(ui, if text.starts_with("error") { error } else { PLAIN }, text);
        ui.ctx().request_repaint_after(TIME_TO_READ.saturating_sub(since.elapsed()));
    }
    ui.min_rect()
}

fn show_ghost(ui: &mut Ui, game: &Game, actions: &mut Vec<Action>) {
    let run = &game.session.debugger.run;
    let text = match run.difference() {
        _ if !run.has_ghost() => return,
        Some(difference) => format!("First difference, {difference}"),
        None if run.is_comparing() => "Comparing with the old run…".to_owned(),
        None => "No decision differs from the old run".to_owned(),
    };
    card(ui, |ui| {
        ui.label(RichText::new(text).color(GHOST));
        ui.horizontal(|ui| {
            if run.difference().is_some() && ui.button("Go there").clicked() {
                actions.push(Action::ShowDifference);
            }
            if ui.button("Dismiss the ghosts").clicked() {
                actions.push(Action::DismissGhost);
            }
        });
    });
}

fn card(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) -> Rect {
    Frame::new()
        .fill(BACKING)
        .corner_radius(6.0)
        .inner_margin(Vec2::new(8.0, 4.0))
        .show(ui, contents)
        .response
        .rect
}
