//! The names that a file can use: its own, its libraries' and its base's.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    NameKind, Outline, Pointer, Uses, child, entries, get, is_library, key, outward, parameter,
    split, texts,
};
use crate::document::json::Document;
use crate::format::{Record, key_at};
use crate::{Checked, Sources, Type};

/// The types that need no declaration.
pub const TYPES: [Type; 6] =
    [Type::Bool, Type::Int, Type::Float, Type::Vec3, Type::Entity, Type::Text];

/// A kind of declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the key of that name")]
pub enum Section {
    Enums,
    Variables,
    Events,
    Conditions,
    Trees,
    Peers,
    GameConditions,
    GameActions,
    GameTasks,
    /// These stand in states, and not at the top of a file.
    Meters,
    /// These stand in states too.
    Queries,
    GameFunctions,
    GameLists,
    Curves,
    Tokens,
    Rules,
}

impl Section {
    /// Those at the top of a file.
    pub const OF_FILE: [Self; 14] = {
        use Section::*;
        [
            Enums,
            Variables,
            Events,
            Conditions,
            Trees,
            Peers,
            GameConditions,
            GameActions,
            GameTasks,
            GameFunctions,
            GameLists,
            Curves,
            Tokens,
            Rules,
        ]
    };

    /// Those in states, each with its key there.
    pub const OF_STATE: [(Self, &str); 2] =
        [(Self::Meters, key::METERS), (Self::Queries, key::QUERIES)];

    /// The object that holds its declarations. For meters and queries it is the root's.
    pub fn pointer(self) -> &'static str {
        match self {
            Self::Enums => "/enums",
            Self::Variables => "/vars",
            Self::Events => "/events",
            Self::Conditions => "/conditions",
            Self::Trees => "/trees",
            Self::Peers => "/peers",
            Self::GameConditions => "/game/conditions",
            Self::GameActions => "/game/actions",
            Self::GameTasks => "/game/tasks",
            Self::GameFunctions => "/game/functions",
            Self::GameLists => "/game/lists",
            Self::Curves => "/curves",
            Self::Tokens => "/tokens",
            Self::Rules => "/rules",
            Self::Meters => "/root/meters",
            Self::Queries => "/root/queries",
        }
    }

    /// The pointer of its declaration called `name`.
    pub fn at(self, name: &str) -> Pointer {
        child(self.pointer(), name)
    }

    /// The section of the declaration at exactly this pointer.
    pub fn of(pointer: &str) -> Option<Self> {
        let container = split(pointer).0;
        let of_state = || {
            let record = key_at(pointer)?.1.record();
            Self::OF_STATE.into_iter().map(|it| it.0).find(|it| it.record() == record)
        };
        Self::OF_FILE.into_iter().find(|it| it.pointer() == container).or_else(of_state)
    }

    /// The record that each of its declarations is, if they are records.
    pub fn record(self) -> Option<Record> {
        key_at(&self.at(""))?.1.record()
    }

    /// Whether its declarations stand in states.
    pub fn is_of_state(self) -> bool {
        Self::OF_STATE.iter().any(|it| it.0 == self)
    }

    /// Whether its declarations are the game's functions.
    pub fn is_of_game(self) -> bool {
        self.pointer().starts_with("/game/")
    }

    /// Whether an expression reads its declarations by a bare name, so that they compete for names with the others of that sort.
    pub fn is_value(self) -> bool {
        use Section::{Conditions, GameConditions, GameFunctions, Meters, Queries, Variables};
        matches!(self, Variables | Meters | Queries | Conditions | GameConditions | GameFunctions)
    }

    pub(super) fn named_as(self) -> NameKind {
        match self {
            Self::Enums => NameKind::Type,
            Self::Events => NameKind::Event,
            Self::Trees => NameKind::Tree,
            Self::Peers => NameKind::Member,
            Self::Rules => NameKind::Unused,
            _ => NameKind::Value,
        }
    }
}

/// A declaration as it is written.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// What it declares.
    pub section: Section,
    /// The name that it gives.
    pub name: String,
    /// What it says.
    pub value: Value,
    /// Where it is in its file.
    pub pointer: Pointer,
    /// The name of that file. Empty in [`Declaration::all_in`].
    pub file: String,
}

impl Declaration {
    /// Those of one document, with the meters and queries of all its states last.
    pub fn all_in(document: &Value) -> Vec<Self> {
        let states = Outline::new(document).states.into_iter();
        let inner = states.flat_map(|state| {
            Section::OF_STATE.map(|(section, key)| (section, child(&state.pointer, key)))
        });
        let containers =
            Section::OF_FILE.into_iter().map(|it| (it, it.pointer().into())).chain(inner);
        let mut all = Vec::new();
        for (section, container) in containers {
            all.extend(entries(get(document, &container)).map(|(name, value)| Self {
                section,
                name: name.clone(),
                value: value.clone(),
                pointer: child(&container, name),
                file: String::new(),
            }));
        }
        all
    }
}

/// What a file can name, but for meters and the variables of its sub-machines: [`Checked::variables`] has those.
#[derive(Debug, Default)]
pub struct Scope {
    declarations: Vec<Declaration>,
    /// The machine that a variant changes.
    pub base: Option<Value>,
    libraries: Vec<String>,
}

impl Scope {
    /// The scope of the file that `checked` is about. A file that is not JSON declares nothing.
    pub fn new(checked: &Checked, sources: &dyn Sources) -> Self {
        let read =
            |name: &str| Some(Document::parse(name, &sources.read(name).ok()?).ok()?.into_value());
        let mut scope = Self::default();
        let (mut files, mut next) = (Vec::from_iter(checked.files.first().cloned()), 0);
        while let Some(file) = files.get(next).cloned() {
            next += 1;
            let Some(document) = read(&file) else { continue };
            scope.add(&file, &document, &[&Section::OF_FILE[..], &[Section::Queries]].concat());
            // A later library overrides an earlier one.
            let libraries: Vec<&str> = texts(&document[key::USE]).collect();
            for path in libraries.into_iter().rev().chain(texts(&document[key::BASE])) {
                let named = sources.resolve(&file, path);
                if !files.contains(&named) {
                    files.push(named);
                }
            }
            if next > 1 && is_library(&document) {
                scope.libraries.push(file);
            } else if next > 1 && document.get(key::ROOT).is_some() {
                scope.base.get_or_insert(document);
            }
        }
        // Events and enums are the whole bot's.
        for file in checked.files.iter().filter(|file| !files.contains(file)) {
            scope.add(file, &read(file).unwrap_or_default(), &[Section::Events, Section::Enums]);
        }
        let mut seen = HashSet::new();
        scope.declarations.retain(|it| seen.insert((it.section, it.name.clone())));
        scope
    }

    fn add(&mut self, file: &str, document: &Value, sections: &[Section]) {
        let wanted =
            Declaration::all_in(document).into_iter().filter(|it| sections.contains(&it.section));
        self.declarations.extend(wanted.map(|it| Declaration { file: file.to_owned(), ..it }));
    }

    /// Every declaration that no other hides, the file's own first.
    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// Those of one section.
    pub fn section(&self, section: Section) -> impl Iterator<Item = &Declaration> {
        self.declarations.iter().filter(move |it| it.section == section)
    }

    /// The names of all types, with the enums last.
    pub fn types(&self) -> impl Iterator<Item = String> {
        TYPES
            .iter()
            .map(Type::to_string)
            .chain(self.section(Section::Enums).map(|it| it.name.clone()))
    }

    /// The declaration called `name` in a section.
    pub fn find(&self, section: Section, name: &str) -> Option<&Declaration> {
        self.section(section).find(|it| it.name == name)
    }

    /// The name of the type that a variable is declared with.
    pub fn type_of(&self, variable: &str) -> Option<&str> {
        self.find(Section::Variables, variable)?.value[key::TYPE].as_str()
    }

    /// The list from which a query picks.
    pub fn list_of(&self, query: &Value) -> Option<&Declaration> {
        self.find(Section::GameLists, query[key::FROM].as_str()?.split('(').next()?.trim())
    }

    /// The name and the type of each argument of the named tree that `pointer` lies in.
    pub fn arguments<'a>(
        document: &'a Value,
        pointer: &str,
    ) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let tree = outward(pointer).find(|at| Section::of(at) == Some(Section::Trees));
        texts(tree.map_or(&Value::Null, |tree| &get(document, tree)[key::ARGS])).map(parameter)
    }

    /// The name and the type of all that can follow `owner.` in the expression at `pointer`.
    pub fn members<'a>(
        &'a self,
        owner: &str,
        document: &'a Value,
        pointer: &str,
    ) -> Vec<(&'a str, &'a str)> {
        let typed =
            |(name, ty): (&'a String, &'a Value)| (name.as_str(), ty.as_str().unwrap_or_default());
        let (mut parts, find) = (owner.split('.'), |members: &[(&'a str, &'a str)], name| {
            members.iter().find(|it| it.0 == name).map(|it| it.1)
        });
        let first = parts.next().unwrap_or_default();
        let around = outward(pointer).find(|at| Section::of(at) == Some(Section::Queries));
        let around = around
            .filter(|at| [key::WHERE, key::SCORE].iter().any(|key| child(at, key) == pointer));
        let query = around.filter(|_| first == "it").map(|at| get(document, at));
        let members = if first == "event" {
            let Some(on) = outward(pointer).find_map(|at| get(document, at).get(key::ON)) else {
                return Vec::new();
            };
            let events =
                self.section(Section::Events).filter(|it| texts(on).any(|name| name == it.name));
            events
                .flat_map(|it| entries(&it.value))
                .map(typed)
                .chain([("sender", "entity")])
                .collect()
        } else if let Some(query) =
            query.or_else(|| Some(&self.find(Section::Queries, first)?.value))
        {
            self.list_of(query)
                .iter()
                .flat_map(|list| entries(&list.value[key::ITEM]))
                .map(typed)
                .collect()
        } else if let Some(ty) = self.type_of(owner).filter(|_| first != owner) {
            return self.members_of_type(Some(ty));
        } else {
            let arguments: Vec<_> = Self::arguments(document, pointer).collect();
            self.members_of_type(find(&arguments, first).or(self.type_of(first)))
        };
        parts.fold(members, |members, part| self.members_of_type(find(&members, part)))
    }

    fn members_of_type(&self, ty: Option<&str>) -> Vec<(&str, &str)> {
        match ty {
            Some("vec3") => ["x", "y", "z"].map(|axis| (axis, "float")).to_vec(),
            Some("entity") => {
                let peers = self.section(Section::Peers);
                peers.map(|it| (it.name.as_str(), it.value.as_str().unwrap_or_default())).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The libraries that declare something of `uses`, in the order in which a file would list them.
    pub fn libraries_of(&self, uses: &Uses) -> Vec<&str> {
        let is_needed = |library: &&str| {
            self.declarations
                .iter()
                .any(|it| it.file == *library && uses.contains(it.section, &it.name))
        };
        self.libraries.iter().rev().map(String::as_str).filter(is_needed).collect()
    }
}
