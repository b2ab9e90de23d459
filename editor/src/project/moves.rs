//! Follows states that are renamed or moved, in every file.

use super::bot::{Bot, hosts};
use super::index::{Documents, Project};
use super::link::{Link, Place, Use, parts};
use super::rename::Rewritten;
use crate::document::{Edit, Outcome};
use crate::error::Result;
use crate::workspace::{Neighbours, Snapshot, is_script};
use botchart::outline::{
    Outline, Section, active_state, child, is_library, key, spell, split, within,
};
use botchart::{ReferenceKind, State, StatePaths, StateRole};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

/// Renames a state, and those in other files that must have the same name.
pub(crate) fn rename_state(
    mut files: Snapshot,
    neighbours: &Neighbours,
    (file, at): (&Path, &str),
    name: &str,
) -> Result<Rewritten> {
    let place = (file.to_owned(), at.into());
    let document = files.document(file).unwrap_or_default();
    let outline = Outline::new(&document);
    // Modules and libraries name states of each machine that uses them.
    let is_module = outline.state_at(at).is_some_and(|it| it.is_sub_machine || it.is_module);
    let project = match is_module || document.get(key::USE).is_some() {
        true => Project::new(files.clone(), neighbours),
        false => Project::around(files.clone(), neighbours, file),
    };
    let mut states: Vec<Place> = same_named(&project, place).into_iter().collect();
    // A variant's state lies under a key that changes with its base.
    states.sort_by_key(|(_, pointer)| !within(pointer, &child("", key::REPLACE)));
    let mut all = Rewritten::default();
    for (index, (file, at)) in states.iter().enumerate() {
        let later = (index > 0).then(|| Project::new(files.clone(), neighbours));
        let edit = Edit::RenameState { state: at.clone(), name: name.to_owned() };
        let (rewritten, _) = follow(later.as_ref().unwrap_or(&project), file, &edit)?;
        files.0.extend(rewritten.documents.clone());
        all.documents.extend(rewritten.documents);
        if index == 0 {
            all.unsearched = rewritten.unsearched;
        }
    }
    match (is_module || states.len() > 1).then(|| project.new_error(&all.documents)).flatten() {
        Some(error) => Err(error),
        None => Ok(all),
    }
}

/// A state, those that a shared file names by the same word, and the variants' versions of them.
fn same_named(project: &Project, state: Place) -> BTreeSet<Place> {
    let name = &project.value(&state)[key::NAME];
    let links: Vec<&Link> =
        project.links().filter(|it| project.value(&it.to)[key::NAME] == *name).collect();
    let is_shared = |link: &Link| match link.kind {
        ReferenceKind::State => is_library(project.document(&link.from.file)),
        kind => kind == ReferenceKind::Module,
    };
    let (mut found, mut waiting) = (BTreeSet::new(), vec![state]);
    while let Some(state) = waiting.pop() {
        if !found.insert(state.clone()) {
            continue;
        }
        for link in links.iter().filter(|link| link.to == state) {
            if is_shared(link) {
                let same = links.iter().filter(|it| it.kind == link.kind && it.from == link.from);
                waiting.extend(same.map(|other| other.to.clone()));
            } else if is_replacement(link) && project.value(&link.from.place())[key::NAME] == *name
            {
                waiting.push(link.from.place());
            }
        }
    }
    found
}

fn is_replacement(link: &Link) -> bool {
    link.kind == ReferenceKind::State && link.from.is_key && !is_script(&link.from.file)
}

/// Makes an edit that may change the paths of states in `file`, with all that other files must then say.
pub(crate) fn move_states(
    files: Snapshot,
    neighbours: &Neighbours,
    file: &Path,
    edit: &Edit,
) -> Result<(Rewritten, Outcome)> {
    let mut document = files.document(file).unwrap_or_default();
    let outcome = edit.apply(&mut document, &files.resolver(file))?;
    if outcome.moved.is_empty() {
        return Ok((Documents::from([(file.to_owned(), document)]).into(), outcome));
    }
    follow(&Project::around(files, neighbours, file), file, edit)
}

fn follow(project: &Project, file: &Path, edit: &Edit) -> Result<(Rewritten, Outcome)> {
    let edited = |mut document| {
        edit.apply(&mut document, &project.files.resolver(file)).map(|outcome| (document, outcome))
    };
    let (document, outcome) = edited(project.document(file).clone())?;
    let mut moves = Moves { project, file, outcome: &outcome, keys: HashMap::new() };
    moves.keys = moves.replace_keys(&Outline::new(&document));
    let mut after = project.files.with(file, document.clone());
    after.0.extend(project.rewrite(moves.keys.clone())?);

    let mut changes = moves.keys.clone();
    for bot in project.using(file) {
        changes.extend(moves.module_names(bot));
        changes.extend(moves.paths(bot, &after));
    }
    let mut documents = project.rewrite(changes)?;
    let own = documents.remove(file).map_or(Ok(document), |own| edited(own).map(|it| it.0))?;
    documents.insert(file.to_owned(), own);
    let names = outcome.moved.values().map(|(old, _)| name_of(old)).collect::<BTreeSet<_>>();
    let files = [&file.to_owned()];
    let mut unsearched: BTreeSet<_> =
        names.iter().flat_map(|it| project.unsearched(it, &files)).collect();
    // The file's own paths are followed whatever errors it has.
    unsearched.remove(file);
    Ok((Rewritten { documents, unsearched, remarks: Vec::new() }, outcome))
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// One edit to the states of `file`. The project is as it was before.
struct Moves<'a> {
    project: &'a Project,
    file: &'a Path,
    outcome: &'a Outcome,
    /// The keys under `replace` and `add` that change.
    keys: HashMap<Use, String>,
}

impl Moves<'_> {
    /// A variant names a state of its base by the end of its path.
    fn replace_keys(&self, after: &Outline) -> HashMap<Use, String> {
        let new_key = |link: &Link| {
            let state = after.at(self.outcome.pointers.get(&link.to.1)?)?;
            let key = self.project.text(&link.from);
            let new =
                spell(&after.states[state].path, &key, |key| after.with_ending(key) == Some(state));
            (new != key && !self.outcome.moved.is_empty()).then(|| (link.from.clone(), new))
        };
        let links = self.project.links().filter(|it| is_replacement(it) && it.to.0 == self.file);
        links.filter_map(new_key).collect()
    }

    /// The changes that give renamed modules and sub-machines their new names, as in `legs.pace`.
    fn module_names(&self, bot: &Bot) -> Vec<(Use, String)> {
        let mut changes = Vec::new();
        let links =
            bot.links.iter().filter(|it| it.kind == ReferenceKind::Module && it.to.0 == self.file);
        for Link { from, to, .. } in links {
            let Some((old, new)) = self.outcome.moved.get(&to.1) else { continue };
            let (old, new, key) = (name_of(old), name_of(new), self.project.text(from));
            let span = from.span.clone().or_else(|| Some(parts(&key).find(|it| it.0 == old)?.1));
            let Some(span) = span.filter(|_| old != new) else { continue };
            changes.push((Use { span: Some(span.clone()), ..from.clone() }, new.to_owned()));
            // A file that names another module also runs alone, and its own entry then stands for that.
            let entry = from.place();
            let alone = self.project.links().filter(|link| link.to == entry);
            if split(&from.pointer).0 == child("", key::MODULES) {
                changes.extend(alone.map(|link| (link.from.clone(), new.to_owned())));
                continue;
            } else if split(&from.pointer).0 != Section::Variables.pointer() || !from.is_key {
                continue;
            }
            // Expressions spell such a declaration out.
            let spelt = |at: &Use| {
                let start =
                    self.project.text(at).get(..at.span.clone()?.end)?.strip_suffix(&key)?.len();
                let is_whole = !self.project.text(at)[..start]
                    .ends_with(|last: char| last.is_alphanumeric() || "_.".contains(last));
                let span = Some(start + span.start..start + span.end);
                is_whole.then(|| (Use { span, ..at.clone() }, new.to_owned()))
            };
            let variables =
                bot.links.iter().chain(alone).filter(|link| link.kind == ReferenceKind::Variable);
            changes.extend(variables.filter_map(|link| spelt(&link.from)));
        }
        changes
    }

    /// The paths in a machine's own file, its libraries and its scripts that would lead elsewhere, as they must be now.
    fn paths(&self, bot: &Bot, after: &Snapshot) -> Vec<(Use, String)> {
        let is_outer = |file: &Path| {
            file == bot.path || is_script(file) || is_library(self.project.document(file))
        };
        let links = bot.links.iter().filter(|link| {
            let Link { kind, from, .. } = link;
            *kind == ReferenceKind::State
                && !is_replacement(link)
                && from.file != self.file
                && is_outer(&from.file)
        });
        let links: Vec<&Link> = links.collect();
        if links.is_empty() {
            return Vec::new();
        }
        let before = bot.states(&self.project.files);
        let after = StatePaths::load(&bot.path.to_string_lossy(), after);
        let by_identity: HashMap<Vec<Place>, &State> =
            drawn(&after).map(|state| (identity(bot, &after, state).collect(), state)).collect();
        let moved = |state: &State| {
            let identity = identity(bot, before, state).map(|place| self.new_place(place));
            by_identity.get(&identity.collect::<Vec<_>>()).copied()
        };
        let new_path = |Link { from, to, .. }: &Link| {
            let written = from.read(&self.project.text(from))?;
            let is_leaf = is_script(&from.file)
                && ["active", "count"].contains(&&*split(split(&from.pointer).0).1);
            let holds_it = |state: &&State| {
                let place = bot.place(&state.origin);
                let adds_it = |key: &Link| {
                    is_replacement(key)
                        && key.to == place
                        && key.from.file == from.file
                        && within(&from.pointer, &key.from.pointer)
                };
                place.0 == from.file && within(&from.pointer, &place.1)
                    || within(&from.pointer, &child("", key::ADD)) && bot.links.iter().any(adds_it)
            };
            // The states that run a named tree do not hold it.
            let others = drawn(before).take(if within(&from.pointer, Section::Trees.pointer()) {
                usize::MAX
            } else {
                1
            });
            let (source, target) =
                drawn(before).filter(holds_it).last().into_iter().chain(others).find_map(
                    |source| {
                        let target = find(before, source, &written, is_leaf)?;
                        (bot.place(&target.origin) == *to).then_some((source, target))
                    },
                )?;
            let (source, target) = (moved(source)?, moved(target)?);
            let new = spell(&target.path, &written, |path| {
                find(&after, source, path, is_leaf).is_some_and(|found| std::ptr::eq(found, target))
            });
            (new != written).then(|| (from.clone(), new))
        };
        links.into_iter().filter_map(new_path).collect()
    }

    fn new_place(&self, (file, pointer): Place) -> Place {
        let moved = self.outcome.pointers.get(&pointer).filter(|_| file == self.file).cloned();
        let rekeyed =
            self.keys.iter().find(|(key, _)| key.file == file && within(&pointer, &key.pointer));
        let rekeyed = rekeyed.map(|(key, new)| {
            format!("{}{}", child(split(&key.pointer).0, new), &pointer[key.pointer.len()..]).into()
        });
        (file, moved.or(rekeyed).unwrap_or(pointer))
    }
}

fn drawn(paths: &StatePaths) -> impl Iterator<Item = &State> {
    paths.states().iter().filter(|state| state.role == StateRole::Drawn)
}

/// Where a state is written, and each sub-machine around it, since a file may be used twice.
fn identity<'a>(
    bot: &'a Bot,
    paths: &'a StatePaths,
    state: &'a State,
) -> impl Iterator<Item = Place> {
    [state].into_iter().chain(hosts(paths, state)).map(|state| bot.place(&state.origin))
}

fn find<'p>(paths: &'p StatePaths, from: &State, path: &str, is_leaf: bool) -> Option<&'p State> {
    if is_leaf { active_state(paths, path) } else { paths.find(from, path) }
}
