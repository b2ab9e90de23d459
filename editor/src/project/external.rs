//! Finds a machine's names in the files that speak of it from outside: scripts and scenarios.

use super::index::{Gap, Project};
use super::link::{Link, Place, Use, parts};
use crate::workspace::normalize;
use botchart::ReferenceKind;
use botchart::format::is_scenario;
use botchart::outline::{Pointer, Section, active_state, child, entries, get, items, key, split};
use botchart::syntax::{TokenKind, tokens};
use serde_json::Value;
use std::path::{Path, PathBuf};

pub(super) struct External<'a> {
    project: &'a Project,
    /// Where a scenario's machines are looked for last.
    folder: &'a Path,
    /// Each with the index of its bot.
    pub links: Vec<(usize, Link)>,
    pub gaps: Vec<Gap>,
}

/// One file, where it speaks of one bot.
struct Reader<'a, 'o> {
    found: &'o mut External<'a>,
    file: &'a Path,
    bot: usize,
}

impl<'a> External<'a> {
    pub(super) fn new(project: &'a Project, folder: &'a Path) -> Self {
        Self { project, folder, links: Vec::new(), gaps: Vec::new() }
    }

    fn bot_at(&self, path: &Path) -> Option<usize> {
        self.project.bots.iter().position(|bot| bot.path == path)
    }

    fn give_up(&mut self, file: &Path, part: &Value, bot: Option<usize>) {
        self.gaps.push(Gap { path: file.to_owned(), text: Some(part.to_string()), bot });
    }

    /// A script plays on the machine beside it, until a line reloads another.
    pub(super) fn script(&mut self, file: &'a Path, document: &'a Value) {
        let Some(mut machine) = self.project.machine_of(file) else { return };
        let mut guards: Vec<(usize, (String, &str))> = Vec::new();
        for (index, line) in items(&document["lines"]).iter().enumerate() {
            let at = child("/lines", index);
            if let Some(bot) = self.bot_at(&machine) {
                Reader { found: self, file, bot }.variables(&child(&at, "spawn"));
            }
            if let Some(next) = line["reload"].as_str() {
                let next = normalize(&file.with_file_name(next));
                // A machine that does not load leaves the one before running.
                let has_errors = |bot: usize| self.project.bots[bot].checked.problems.has_errors();
                let is_broken = self
                    .bot_at(&next)
                    .map_or(!self.project.documents.contains_key(&next), has_errors);
                machine = if is_broken { machine } else { next };
            }
            if let Some(bot) = self.bot_at(&machine) {
                Reader { found: self, file, bot }.line(&at);
                let guard = line["expect"]["when"].as_str();
                guards.extend(guard.map(|guard| (bot, (format!("{at}/expect/when"), guard))));
            }
        }
        for group in guards.chunk_by(|a, b| a.0 == b.0) {
            let (bot, guards): (_, Vec<_>) =
                (group[0].0, group.iter().map(|it| it.1.clone()).collect());
            let (links, faulty) =
                self.project.bots[bot].link_guards(file, &guards, &self.project.files);
            self.links.extend(links.into_iter().map(|link| (bot, link)));
            faulty.into_iter().for_each(|guard| self.give_up(file, &guard.into(), Some(bot)));
        }
    }

    /// A seat's params go to its own machine, and to those of the room's difficulties.
    pub(super) fn scenario(&mut self, file: &'a Path, document: &'a Value) {
        let difficulties = entries(&document["room"]["difficulties"]).map(|(_, machine)| machine);
        let difficulties: Vec<&Value> = difficulties.collect();
        for (index, spawn) in items(&document["spawns"]).iter().enumerate() {
            let names = difficulties.iter().copied().chain([&spawn["machine"]]);
            for name in names.filter_map(Value::as_str) {
                match &self.machines_of_scenario(file, name)[..] {
                    [] => {}
                    [machine] => {
                        let Some(bot) = self.bot_at(machine) else { continue };
                        Reader { found: self, file, bot }
                            .variables(&format!("/spawns/{index}/params"));
                    }
                    _ => self.give_up(file, &spawn["params"], None),
                }
            }
        }
    }

    /// The one beside the scenario, in the nearest `machines` folder or in the project's; or else all that have the name.
    fn machines_of_scenario(&self, file: &Path, name: &str) -> Vec<PathBuf> {
        let project = self.project;
        // A scenario may have the name of its machine.
        let is_machine = |path: &PathBuf| project.has(path) && !is_scenario(project.document(path));
        let usual = file.ancestors().skip(1).take(3).map(|folder| folder.join("machines"));
        let folders = file.parent().map(Path::to_owned).into_iter().chain(usual);
        let mut places =
            folders.chain([self.folder.to_owned()]).map(|it| normalize(&it.join(name)));
        let same_named = project.documents.keys().filter(|it| it.ends_with(name) && is_machine(it));
        places.find(is_machine).map_or_else(|| same_named.cloned().collect(), |path| vec![path])
    }
}

impl<'a> Reader<'a, '_> {
    fn value(&self, pointer: &str) -> &'a Value {
        get(self.found.project.document(self.file), pointer)
    }

    /// The pointers of what an object or a list holds.
    fn inside(&self, pointer: &str) -> Vec<Pointer> {
        let value = self.value(pointer);
        let keys = entries(value).map(|(key, _)| child(pointer, key));
        keys.chain((0..items(value).len()).map(|index| child(pointer, index))).collect()
    }

    /// Each of the bot's files that has something at a pointer, with that.
    fn declared(&self, pointer: &str) -> Vec<(Place, &'a Value)> {
        let project = self.found.project;
        let declared = |file: &PathBuf| {
            Some(((file.clone(), pointer.into()), project.document(file).pointer(pointer)?))
        };
        project.bots[self.bot].files().filter_map(declared).collect()
    }

    /// Links a use to the bot's declaration at a pointer, and gives that.
    fn link(&mut self, kind: ReferenceKind, from: Use, pointer: &str) -> Option<&'a Value> {
        let (to, value) = self.declared(pointer).into_iter().next()?;
        self.found.links.push((self.bot, Link { kind, from, to }));
        Some(value)
    }

    fn key(&self, pointer: &str) -> (Use, String) {
        let key = split(pointer).1;
        (Use::in_key(self.file, pointer, 0..key.len()), key)
    }

    fn string(&self, pointer: &str) -> (Use, String) {
        let text = self.value(pointer).as_str().unwrap_or_default();
        (Use::in_text(self.file, pointer, 0..text.len()), text.to_owned())
    }

    fn line(&mut self, line: &str) {
        self.variables(&format!("{line}/set"));
        self.variables(&format!("{line}/expect/vars"));
        for peer in self.inside(&child(line, "peers")) {
            self.inside(&peer)
                .iter()
                .for_each(|at| self.typed(ReferenceKind::Peer, at, Section::Peers.pointer()));
        }
        self.inside(&child(line, "send")).iter().for_each(|at| self.event(at));
        for at in self.inside(&child(line, "finish")) {
            self.call(self.key(&at), Section::GameTasks);
        }
        for (kind, section) in [("actions", Section::GameActions), ("tasks", Section::GameTasks)] {
            for at in self.inside(&format!("{line}/expect/{kind}")) {
                self.call(self.string(&at), section);
            }
        }
        let project = self.found.project;
        let active =
            self.inside(&format!("{line}/expect/active")).into_iter().map(|at| self.string(&at));
        let counted =
            self.inside(&format!("{line}/expect/count")).into_iter().map(|at| self.key(&at));
        for (from, path) in active.chain(counted).collect::<Vec<_>>() {
            let bot = &project.bots[self.bot];
            if let Some(state) = active_state(bot.states(&project.files), &path) {
                let link = Link { kind: ReferenceKind::State, from, to: bot.place(&state.origin) };
                self.found.links.push((self.bot, link));
            }
        }
    }

    /// An object of values for variables, and of answers for the game's conditions, functions and lists.
    fn variables(&mut self, object: &str) {
        let (project, index) = (self.found.project, self.bot);
        let bot = &project.bots[index];
        for at in self.inside(object) {
            let (key, name) = self.key(&at);
            let links = bot.link_variable(self.file, &at, &project.files);
            self.found.links.extend(links.into_iter().map(|link| (index, link)));
            match bot.checked.variables.iter().find(|variable| variable.name == name) {
                Some(variable) => {
                    self.enum_value(self.string(&at), &variable.ty.to_string());
                    self.field_of_pick(&at, project.value(&bot.place(&variable.origin)));
                }
                None => {
                    for section in
                        [Section::GameConditions, Section::GameFunctions, Section::GameLists]
                    {
                        let declared =
                            self.link(ReferenceKind::Function, key.clone(), &section.at(&name));
                        if let Some(ty) = declared.and_then(|it| it[key::RETURNS].as_str()) {
                            self.enum_value(self.string(&at), ty);
                        }
                    }
                    let fields = child(&Section::GameLists.at(&name), key::ITEM);
                    for item in self.inside(&at) {
                        self.inside(&item)
                            .iter()
                            .for_each(|at| self.typed(ReferenceKind::Field, at, &fields));
                    }
                }
            }
        }
    }

    /// The end of a key such as `target.who`, if `declaration` is a query.
    fn field_of_pick(&mut self, at: &str, declaration: &Value) -> Option<()> {
        let (name, list) =
            (split(at).1, declaration[key::FROM].as_str()?.split('(').next()?.trim());
        let (field, span) = parts(&name).last()?;
        let declared = child(&child(&Section::GameLists.at(list), key::ITEM), field);
        self.link(ReferenceKind::Field, Use::in_key(self.file, at, span), &declared).map(drop)
    }

    /// A key that is declared in `container` with a type, and its value.
    fn typed(&mut self, kind: ReferenceKind, at: &str, container: &str) {
        let (key, name) = self.key(at);
        if let Some(ty) = self.link(kind, key, &child(container, name)).and_then(Value::as_str) {
            self.enum_value(self.string(at), ty);
        }
    }

    fn event(&mut self, at: &str) {
        let named = if self.value(at).is_string() { at.into() } else { child(at, "event") };
        let (from, name) = self.string(&named);
        let event = Section::Events.at(&name);
        self.link(ReferenceKind::Event, from, &event);
        for field in self.inside(at).iter().filter(|field| **field != named) {
            self.typed(ReferenceKind::Field, field, &event);
        }
    }

    /// A function's name, or its whole call with constants for arguments.
    fn call(&mut self, (whole, text): (Use, String), section: Section) {
        let words = tokens(&text);
        let part = |span| Use { span: Some(span), ..whole.clone() };
        let Some(name) = words.first().map(|name| name.span.clone()) else { return };
        let function = section.at(&text[name.clone()]);
        let Some(declared) = self.link(ReferenceKind::Function, part(name), &function) else {
            return;
        };
        let (mut depth, mut argument) = (0, 0);
        for word in &words[1..] {
            let span = match (word.kind, &text[word.span.clone()]) {
                (TokenKind::Text, _) => word.span.start + 1..word.span.end - 1,
                (TokenKind::Name, _) => word.span.clone(),
                (_, sign) => {
                    depth += i32::from(sign == "(") - i32::from(sign == ")");
                    argument += usize::from(sign == "," && depth == 1);
                    continue;
                }
            };
            let ty = declared[key::ARGS][argument].as_str().and_then(|it| it.rsplit(':').next());
            let value = part(span);
            if let Some((ty, written)) = ty.zip(value.read(&text)) {
                self.enum_value((value, written), ty.trim());
            }
        }
    }

    fn enum_value(&mut self, (from, written): (Use, String), ty: &str) {
        let found =
            self.declared(&Section::Enums.at(ty)).into_iter().find_map(|((file, list), values)| {
                Some((
                    file,
                    child(&list, items(values).iter().position(|value| *value == written)?),
                ))
            });
        let link = found.map(|to| Link { kind: ReferenceKind::EnumValue, from, to });
        self.found.links.extend(link.map(|link| (self.bot, link)));
    }
}
