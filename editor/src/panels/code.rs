//! A text field that highlights, underlines problems and completes.

use crate::chart::Palette;
use crate::project::{Completer, Completion};
use crate::widgets::{entry, set_cursor};
use botchart::format::Content;
use botchart::outline::Section;
use botchart::syntax::{Function, TokenKind, tokens};
use egui::text::{CCursor, CCursorRange, LayoutJob};
use egui::{
    Color32, EventFilter, FontId, Id, Key, Modifiers, Response, Stroke, TextBuffer, TextEdit,
    TextFormat, Ui,
};
use std::ops::Range;

const SHOWN_COMPLETIONS: usize = 8;

/// What a field remembers while it has the keyboard.
#[derive(Clone, Default)]
struct Typing {
    /// The text as typed, which the document may spell otherwise: `1.50`.
    text: String,
    /// What the document said when that was last looked at.
    stored: Option<String>,
    offers: Vec<Completion>,
    /// The offer that Enter takes. Until something is typed there is none.
    chosen: Option<usize>,
    is_under_mouse: bool,
    /// Whether an offer was clicked, which takes the keyboard away until the next frame.
    is_returning: bool,
}

pub(super) struct CodeField<'a> {
    pub id: Id,
    pub label: &'a str,
    pub content: Content,
    /// What it shows faintly while it has no text.
    pub empty: &'a str,
    pub completer: Completer<'a>,
}

pub(super) struct Typed {
    pub response: Response,
    /// The new text, if it changed.
    pub text: Option<String>,
    /// Whether it has the keyboard, or its list is being clicked.
    pub is_open: bool,
    pub is_entered: bool,
}

impl CodeField<'_> {
    pub(super) fn show(&self, ui: &mut Ui, stored: &str) -> Typed {
        let mut remembered = ui.data_mut(|data| data.remove_temp::<Typing>(self.id));
        if remembered.as_mut().is_some_and(|typing| std::mem::take(&mut typing.is_returning)) {
            ui.memory_mut(|memory| memory.request_focus(self.id));
        }
        let had_focus = ui.memory(|memory| memory.has_focus(self.id));
        let is_new = remembered.is_none();
        let mut typing =
            remembered.unwrap_or_else(|| Typing { text: stored.to_owned(), ..Typing::default() });
        if typing.stored.replace(stored.to_owned()).is_some_and(|before| before != stored) {
            // Undo has changed it.
            (typing.text, typing.offers) = (stored.to_owned(), Vec::new());
        }
        let before = typing.text.clone();
        let asks =
            had_focus && ui.input_mut(|input| input.consume_key(Modifiers::CTRL, Key::Space));
        let mut taken = if had_focus { typing.keys(ui) } else { None };

        let is_listing = !typing.offers.is_empty();
        let filter = EventFilter {
            tab: is_listing && typing.chosen.is_some(),
            escape: is_listing,
            horizontal_arrows: true,
            vertical_arrows: true,
        };
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
            let mut job = self.highlight(text.as_str(), stored, Palette::of(ui));
            job.wrap.max_width = width;
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        let is_entered =
            had_focus && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        let edit = TextEdit::multiline(&mut typing.text)
            .id(self.id)
            .desired_rows(1)
            .hint_text(self.empty)
            .return_key(None)
            .event_filter(filter);
        let output = edit
            .font(FontId::monospace(12.0))
            .desired_width(ui.available_width())
            .layouter(&mut layouter)
            .show(ui);
        let response = output.response.response.clone().accessible_name(self.label);

        let is_typed = typing.text != before;
        // A list of all names would cover the form, so an expression gets one only when it is asked for.
        let is_picked = match self.content {
            Content::Task | Content::List | Content::Claim => typing.text.is_empty(),
            content => !content.is_code(),
        };
        if response.has_focus() && (is_typed || asks || (is_new && is_picked)) {
            let index = output.cursor_range.map_or(usize::MAX, |range| range.primary.index.0);
            let cursor =
                typing.text.char_indices().nth(index).map_or(typing.text.len(), |(byte, _)| byte);
            self.offer(&mut typing, cursor, is_typed, asks);
        } else if response.clicked() && self.content.is_code() && !typing.text.is_empty() {
            typing.offers.clear();
        }
        // A tap takes the keyboard away in the very frame in which it clicks.
        let is_tapped = had_focus && ui.input(|input| input.pointer.any_click());
        if is_tapped || response.has_focus() || typing.is_under_mouse {
            taken = typing.list(ui, &response).or(taken);
        }
        if let Some(offer) = taken.filter(|offer| typing.text.get(offer.span.clone()).is_some()) {
            typing.text.replace_range(offer.span.clone(), &offer.text);
            let cursor =
                typing.text[..offer.span.start + offer.text.len()].chars().count() - offer.back;
            set_cursor(ui.ctx(), self.id, CCursorRange::one(CCursor::new(cursor)));
            (typing.offers, typing.is_under_mouse) = (Vec::new(), false);
            typing.is_returning = ui.input(|input| input.pointer.any_click());
            response.request_focus();
        }
        if is_entered {
            response.surrender_focus();
        }
        let text = (typing.text != before).then(|| typing.text.clone());
        let is_open = response.has_focus() || typing.is_under_mouse;
        if is_open {
            typing.stored = typing.stored.filter(|_| text.is_none());
            ui.data_mut(|data| data.insert_temp(self.id, typing));
        }
        Typed { response, text, is_open, is_entered }
    }

    fn offer(&self, typing: &mut Typing, cursor: usize, is_typed: bool, asks: bool) {
        let text = &typing.text;
        typing.offers = if is_typed || self.content.is_code() {
            self.completer.complete(self.content, text, cursor)
        } else {
            let whole = |offer: Completion| Completion { span: 0..text.len(), ..offer };
            self.completer.complete(self.content, "", 0).into_iter().map(whole).collect()
        };
        let first = typing.offers.first();
        let starts_word = first.is_some_and(|first| first.span.is_empty())
            && !text.is_empty()
            && !text[..cursor].ends_with(['"', '\'']);
        if is_typed
            && (starts_word || first.is_some_and(|first| text[first.span.clone()] == first.text))
        {
            typing.offers.clear();
        }
        let continues = |first: &Completion| {
            !first.span.is_empty()
                && first.label.to_lowercase().starts_with(&text[first.span.clone()].to_lowercase())
        };
        typing.chosen =
            typing.offers.first().filter(|first| asks || (is_typed && continues(first))).map(|_| 0);
    }

    fn highlight(&self, text: &str, stored: &str, palette: &Palette) -> LayoutJob {
        let problems = self
            .completer
            .review
            .own_problems()
            .filter(|problem| problem.pointer == self.completer.pointer && text == stored);
        let marks: Vec<(Range<usize>, Color32)> = problems
            .map(|problem| {
                (problem.span.clone().unwrap_or(0..text.len()), palette.severity(problem))
            })
            .collect();
        let mut job = LayoutJob::default();
        let mut add = |span: Range<usize>, color: Color32| {
            let mark =
                marks.iter().find(|(mark, _)| mark.start < span.end && span.start < mark.end);
            let underline = mark.map_or(Stroke::NONE, |(_, color)| Stroke::new(1.5, *color));
            job.append(
                &text[span],
                0.0,
                TextFormat { underline, ..TextFormat::simple(FontId::monospace(12.0), color) },
            );
        };
        let mut end = 0;
        for token in tokens(text).into_iter().filter(|_| self.content.is_code()) {
            let word = &text[token.span.clone()];
            let mut declared = self.completer.review.scope.declarations().iter();
            let declared = declared.find(|it| it.name == word && it.section != Section::Events);
            let color = match (token.kind, declared.map(|it| it.section)) {
                (TokenKind::Keyword, _) => palette.keyword,
                (TokenKind::Number | TokenKind::Text, _) => palette.constant,
                (TokenKind::Name, Some(Section::Conditions | Section::Curves)) => palette.target,
                (TokenKind::Name, Some(section)) if section.is_of_game() => palette.event,
                (TokenKind::Name, Some(Section::Queries | Section::Tokens)) => palette.event,
                (TokenKind::Name, None) if Function::named(word).is_some() => palette.keyword,
                (TokenKind::Symbol, _) => palette.dim,
                _ => palette.text,
            };
            add(end..token.span.start, palette.text);
            end = token.span.end;
            add(token.span, color);
        }
        add(end..text.len(), palette.text);
        job
    }
}

impl Typing {
    /// Takes the keys that are meant for the list, and gives the offer that they accept.
    fn keys(&mut self, ui: &Ui) -> Option<Completion> {
        let count = self.offers.len();
        let is_pressed =
            |key: Key| count > 0 && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if is_pressed(Key::ArrowDown) {
            self.chosen = Some(self.chosen.map_or(0, |chosen| (chosen + 1) % count));
        } else if is_pressed(Key::ArrowUp) {
            self.chosen = Some((self.chosen.unwrap_or(0) + count - 1) % count);
        } else if is_pressed(Key::Escape) {
            self.offers.clear();
        }
        // Letters that came in the same frame make the list stale.
        let is_stale = ui
            .input(|input| input.events.iter().any(|event| matches!(event, egui::Event::Text(_))));
        self.offers
            .get(self.chosen?)
            .filter(|_| !is_stale && (is_pressed(Key::Enter) || is_pressed(Key::Tab)))
            .cloned()
    }

    /// Shows the offers below the field, and gives the one that is clicked.
    fn list(&mut self, ui: &Ui, field: &Response) -> Option<Completion> {
        self.is_under_mouse = false;
        self.offers.first()?;
        let popup = egui::Popup::from_response(field)
            .style(ui.style().as_ref().clone())
            .gap(2.0)
            .width(field.rect.width().max(260.0))
            .accessible_name("Completions");
        let shown = popup.show(|ui| {
            ui.set_width(field.rect.width().max(260.0));
            let first = self.chosen.unwrap_or(0).saturating_sub(SHOWN_COMPLETIONS - 1);
            let offers = self.offers.iter().enumerate().skip(first).take(SHOWN_COMPLETIONS);
            let clicked = offers
                .filter(|(index, offer)| {
                    entry(ui, &offer.label, &offer.detail, self.chosen == Some(*index)).clicked()
                })
                .last();
            if let Some(more) =
                self.offers.len().checked_sub(first + SHOWN_COMPLETIONS).filter(|more| *more > 0)
            {
                crate::widgets::dim(ui, format!("and {more} more: type to narrow down"));
            }
            clicked.map(|(_, offer)| offer.clone())
        })?;
        self.is_under_mouse =
            shown.response.contains_pointer() && ui.input(|input| input.pointer.any_down());
        shown.inner
    }
}
