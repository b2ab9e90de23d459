//! Finds the declarations that stand for one thing, and so must keep one name.

use super::Project;
use super::link::{Place, Use};
use botchart::ReferenceKind;
use botchart::outline::{Section, child, entries, get, items, key, split};
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

/// For each declaration, others of the same thing.
#[derive(Default)]
struct Aliases(HashMap<Place, Vec<Place>>);

/// `place`, and what the files of a bot declare as the same thing.
pub(super) fn in_bots(project: &Project, place: &Place) -> HashSet<Place> {
    Aliases::in_bots(project).of(place)
}

/// Also what other bots match with it by name: messages, tokens, and the variables that they share or read of each other.
pub(super) fn in_project(project: &Project, place: &Place) -> HashSet<Place> {
    let mut aliases = Aliases::in_bots(project);
    aliases.join_bots(project);
    aliases.of(place)
}

impl Aliases {
    fn in_bots(project: &Project) -> Self {
        let mut aliases = Self::default();
        let links = project
            .links()
            .filter(|link| !matches!(link.kind, ReferenceKind::State | ReferenceKind::Module));
        let (uses, declarations): (Vec<_>, Vec<_>) = links.partition(|it| it.from.span.is_some());
        declarations.iter().for_each(|link| aliases.join(link.from.place(), link.to.clone()));
        // One word may mean a declaration in each bot that has its file, or a field of several events.
        aliases.join_by::<&Use>(uses.iter().map(|link| (&link.from, link.to.clone())));
        aliases
    }

    fn join_bots(&mut self, project: &Project) {
        let section = |section: Section| {
            project.documents.iter().flat_map(move |(file, document)| {
                entries(get(document, section.pointer()))
                    .map(move |(name, value)| (name, value, (file.clone(), section.at(name))))
            })
        };
        let sent = project.links().filter(|link| link.kind == ReferenceKind::Message);
        let sent: HashSet<String> = sent.map(|link| split(&link.to.1).1).collect();
        let mut shared: Vec<Place> = Vec::new();
        for (_, fields, event) in section(Section::Events).filter(|event| sent.contains(event.0)) {
            shared.extend(entries(fields).map(|field| (event.0.clone(), child(&event.1, field.0))));
            shared.push(event);
        }
        self.join_by(shared.iter().map(|place| (&place.1, place.clone())));

        let read: HashSet<&String> = section(Section::Peers).map(|(name, ..)| name).collect();
        let published = section(Section::Variables)
            .filter(|it| it.1[key::PUBLISHED] == true && read.contains(it.0));
        let variables: Vec<_> = section(Section::Peers).chain(published).collect();
        self.join_by(variables.iter().map(|(name, _, place)| (name, place.clone())));

        let pooled = || section(Section::Variables).filter(|it| it.1[key::SHARED].is_string());
        self.join_by(pooled().map(|(name, _, place)| (name, place)));
        self.join_by(section(Section::Tokens).map(|(name, _, place)| (name, place)));

        // The values of these travel as text.
        let groups =
            section(Section::Variables).filter(|it| it.1[key::GROUP] == true).chain(pooled());
        shared.extend(variables.into_iter().chain(groups).map(|(.., place)| place));
        let is_shared = |(file, pointer): Place| {
            let outer = (file.clone(), pointer.trim_end_matches(&*child("", key::TYPE)).into());
            shared.contains(&outer) || shared.contains(&(file, pointer))
        };
        let types = project.links().filter(|link| link.kind == ReferenceKind::Enum);
        let enums: HashSet<&Place> =
            types.filter(|it| is_shared(it.from.place())).map(|it| &it.to).collect();
        self.join_by(enums.into_iter().flat_map(|place| {
            let values = items(project.value(place)).iter().enumerate();
            values.map(|(index, it)| {
                ((&place.1, it.as_str()), (place.0.clone(), child(&place.1, index)))
            })
        }));
    }

    /// Joins the places that have the same key.
    fn join_by<K: Eq + Hash>(&mut self, places: impl Iterator<Item = (K, Place)>) {
        let mut firsts = HashMap::new();
        for (key, place) in places {
            let first = firsts.entry(key).or_insert_with(|| place.clone());
            self.join(first.clone(), place);
        }
    }

    fn join(&mut self, a: Place, b: Place) {
        if a != b {
            self.0.entry(a.clone()).or_default().push(b.clone());
            self.0.entry(b).or_default().push(a);
        }
    }

    fn of(&self, place: &Place) -> HashSet<Place> {
        let (mut found, mut waiting) = (HashSet::new(), vec![place]);
        while let Some(place) = waiting.pop() {
            if found.insert(place.clone()) {
                waiting.extend(self.0.get(place).into_iter().flatten());
            }
        }
        found
    }
}
