//! Keeps paths and layout right while states are renamed, moved, copied or deleted.
//!
//! Before the change each state gets a tag that carries its layout, and each path is swapped for a
//! marker that remembers its target's tag. Afterwards the markers become paths again: the old text
//! where it still names the same state, and otherwise one that does.

use super::{Resolver, layout, pointer};
use crate::error::{Error, Result};
use botchart::outline::{
    Name, Outline, Pointer, ResolvedOutline, Target, TextAt, all_texts, child, entries, escape,
    get, key, names, unescape,
};
use serde_json::{Map, Value};
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

const TAG: &str = "\u{1}";
const MARK: char = '\u{1}';

/// What an edit did, beyond changing the document.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    /// What should be selected now, if that changes.
    pub selection: Option<Vec<Pointer>>,
    /// For each state whose path changed, by its old pointer: the old path and the new.
    pub moved: HashMap<Pointer, (String, String)>,
    /// The new pointer of each state that was there before, by its old one.
    pub pointers: HashMap<Pointer, Pointer>,
}

#[derive(Default)]
struct Tagged {
    /// Its pointer and path before the change. A new state has none.
    before: Option<(Pointer, String)>,
    style: Map<String, Value>,
    is_selected: bool,
}

struct Marker {
    written: String,
    quote: Option<char>,
    /// Its state is a tag.
    target: Target,
}

/// One change to the tree of states, from [`Self::begin`] to [`Self::finish`].
pub(super) struct Restructuring<'a> {
    resolver: Resolver<'a>,
    tags: Vec<Tagged>,
    markers: Vec<Marker>,
}

impl<'a> Restructuring<'a> {
    pub(super) fn begin(document: &mut Value, resolver: Resolver<'a>) -> Self {
        let mut restructuring = Self { resolver, tags: Vec::new(), markers: Vec::new() };
        restructuring.take_in(document, false);
        restructuring
    }

    /// Tags and marks a document. The states of a copy get new uids.
    pub(super) fn take_in(&mut self, document: &mut Value, is_copy: bool) {
        let (outline, first_tag) = (&(self.resolver)(document), self.tags.len());
        rewrite_texts(document, outline, |owner, TextAt { key, text, .. }| {
            let mut marked = None;
            for name in names(key.content, text).into_iter().rev().filter(Name::is_path) {
                let Some(mut target) = outline.target(owner, &name.read(text)) else { continue };
                target.state += first_tag;
                let (written, marker) = (text[name.span.clone()].to_owned(), self.markers.len());
                marked
                    .get_or_insert_with(|| (*text).to_owned())
                    .replace_range(name.span, &format!("{MARK}{marker}{MARK}"));
                self.markers.push(Marker { written, quote: name.quote, target });
            }
            marked
        });
        let styles = layout::of_states(document, outline).into_iter();
        let styles: Vec<_> = styles.map(|it| it.as_object().cloned().unwrap_or_default()).collect();
        for (state, style) in outline.states.iter().zip(styles) {
            if let Some(Value::Object(object)) = document.pointer_mut(&state.pointer) {
                object.insert(TAG.to_owned(), self.tags.len().into());
                if is_copy {
                    object.insert(key::UID.to_owned(), fresh_uid().into());
                }
            }
            let before = (!is_copy).then(|| (state.pointer.clone(), state.path.clone()));
            self.tags.push(Tagged { before, style, is_selected: false });
        }
    }

    /// A new state, ready to be put in the document.
    pub(super) fn new_state(&mut self, name: &str) -> Value {
        self.tags.push(Tagged::default());
        serde_json::json!({ key::NAME: name, key::UID: fresh_uid(), TAG: self.tags.len() - 1 })
    }

    fn tagged(&mut self, state: &Value) -> Option<&mut Tagged> {
        self.tags.get_mut(tag_of(state)?)
    }

    pub(super) fn select(&mut self, state: &Value) {
        if let Some(tagged) = self.tagged(state) {
            tagged.is_selected = true;
        }
    }

    pub(super) fn position(&mut self, state: &Value) -> Option<egui::Pos2> {
        layout::position(&Value::Object(self.tagged(state)?.style.clone()))
    }

    /// Gives a state a place, or leaves it to be placed automatically.
    pub(super) fn place(&mut self, state: &Value, at: Option<egui::Pos2>) {
        let Some(Tagged { style, .. }) = self.tagged(state) else { return };
        match at {
            Some(at) => style.extend([
                ("x".to_owned(), (at.x as i64).into()),
                ("y".to_owned(), (at.y as i64).into()),
            ]),
            None => style.retain(|key, _| key != "x" && key != "y"),
        }
    }

    /// The tag of the state that a marked path names.
    pub(super) fn target_of(&self, text: &str) -> Option<usize> {
        Some(self.markers.get(text.split(MARK).nth(1)?.parse::<usize>().ok()?)?.target.state)
    }

    pub(super) fn finish(self, document: &mut Value) -> Result<Outcome> {
        let outline = &(self.resolver)(document);
        let tags: Vec<_> =
            outline.states.iter().map(|it| tag_of(get(document, &it.pointer))).collect();
        let by_tag: HashMap<usize, usize> =
            tags.iter().enumerate().filter_map(|(state, tag)| Some(((*tag)?, state))).collect();
        self.drop_stray_initials(document, outline, &by_tag);
        rewrite_texts(document, outline, |owner, TextAt { text, .. }| {
            text.contains(MARK).then(|| self.unmark(text, outline, owner, &by_tag))
        });

        let mut outcome = Outcome::default();
        let mut uids: HashSet<String> =
            outline.states.iter().filter_map(|state| state.uid.clone()).collect();
        let mut styles = Map::new();
        for (mut state, tag) in outline.states.iter().cloned().zip(tags) {
            let (Some(tag), Some(Value::Object(object))) =
                (tag, document.pointer_mut(&state.pointer))
            else {
                continue;
            };
            object.shift_remove(TAG);
            let Tagged { before, style, is_selected } = &self.tags[tag];
            outcome.pointers.extend(before.clone().map(|(old, _)| (old, state.pointer.clone())));
            if let Some((old_pointer, old_path)) =
                before.clone().filter(|(_, path)| *path != state.path)
            {
                if !object.contains_key(key::UID) {
                    // A reload matches this uid with the old path, so running bots stay where they are.
                    let uid =
                        if uids.insert(old_path.clone()) { old_path.clone() } else { fresh_uid() };
                    object.insert(key::UID.to_owned(), uid.as_str().into());
                    state.uid = Some(uid);
                }
                outcome.moved.insert(old_pointer, (old_path, state.path.clone()));
            }
            if !style.is_empty() {
                styles.insert(layout::key(&state), Value::Object(style.clone()));
            }
            if *is_selected {
                outcome.selection.get_or_insert_default().push(state.pointer);
            }
        }
        store_styles(document, styles)?;
        Ok(outcome)
    }

    /// An `initial` whose state is gone, or has left, would only be an error.
    fn drop_stray_initials(
        &self,
        document: &mut Value,
        outline: &Outline,
        by_tag: &HashMap<usize, usize>,
    ) {
        for (index, state) in outline.states.iter().enumerate() {
            let value = get(document, &state.pointer);
            let Some(tag) = value[key::INITIAL].as_str().and_then(|text| self.target_of(text))
            else {
                continue;
            };
            let scope = state.parent.filter(|_| state.is_history).unwrap_or(index);
            if !by_tag
                .get(&tag)
                .is_some_and(|target| outline.ancestors(*target).any(|above| above == scope))
            {
                pointer::remove(document, &child(&state.pointer, key::INITIAL));
            }
        }
    }

    fn unmark(
        &self,
        text: &str,
        outline: &ResolvedOutline,
        owner: usize,
        by_tag: &HashMap<usize, usize>,
    ) -> String {
        let path = |Marker { written, quote, target }: &Marker| {
            let old = unescape(written, *quote);
            let new = by_tag.get(&target.state).map(|&state| {
                outline.path(owner, &Target { state, below: target.below.clone() }, &old)
            });
            new.filter(|new| *new != old)
                .map_or_else(|| written.clone(), |new| escape(&new, *quote))
        };
        let marker = |part: &str| self.markers.get(part.parse::<usize>().ok()?);
        let part = |(place, part): (usize, &str)| match place % 2 {
            0 => part.to_owned(),
            _ => marker(part).map_or_else(|| format!("{MARK}{part}{MARK}"), path),
        };
        if text.matches(MARK).count() % 2 == 1 {
            text.to_owned()
        } else {
            text.split(MARK).enumerate().map(part).collect()
        }
    }
}

/// Replaces the texts for which `change` has a new one. It is told the state that their paths start from.
fn rewrite_texts(
    document: &mut Value,
    outline: &Outline,
    mut change: impl FnMut(usize, &TextAt) -> Option<String>,
) {
    let changed =
        |it: TextAt| Some((change(outline.around(&it.pointer).unwrap_or(0), &it)?, it.pointer));
    for (text, at) in all_texts(document).into_iter().filter_map(changed).collect::<Vec<_>>() {
        document.pointer_mut(&at).into_iter().for_each(|slot| *slot = text.as_str().into());
    }
}

pub(super) fn tag_of(state: &Value) -> Option<usize> {
    state[TAG].as_u64().map(|tag| tag as usize)
}

/// Where the state with this tag is now.
pub(super) fn find_tag(document: &Value, tag: Option<usize>) -> Result<Pointer> {
    let mut pointers = Outline::new(document).states.into_iter().map(|state| state.pointer);
    let found = pointers.find(|pointer| tag.is_some() && tag_of(get(document, pointer)) == tag);
    found.ok_or(Error::InsideItself)
}

fn fresh_uid() -> String {
    format!("{:08x}", RandomState::new().hash_one(0) as u32)
}

/// Entries that stay keep their lines, so that the saved difference is small.
fn store_styles(document: &mut Value, mut styles: Map<String, Value>) -> Result {
    if styles.is_empty() && document.pointer(layout::STATES).is_none() {
        return Ok(());
    }
    let old = entries(get(document, layout::STATES));
    let mut ordered: Map<String, Value> =
        old.filter_map(|(key, _)| Some((key.clone(), styles.get_mut(key)?.take()))).collect();
    ordered.extend(styles.into_iter().filter(|(_, style)| !style.is_null()));
    layout::prepare(document)?;
    pointer::set(document, layout::STATES, Value::Object(ordered))
}
