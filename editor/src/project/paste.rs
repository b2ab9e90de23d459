//! Fits a copy to the file that it is pasted in, so that each of its names goes on meaning what it meant.

use super::index::Project;
use super::{moves, rename};
use crate::document::pointer::{self, free_name};
use crate::document::{self, Edit};
use crate::error::{Error, Result};
use crate::workspace::{Neighbours, Snapshot, file_name, links, normalize};
use botchart::outline::{
    Declaration, Outline, Pointer, ROOT, Scope, Section, Uses, child, entries, get, items, key,
    parameter, texts, within, word,
};
use botchart::syntax::tokens;
use botchart::{Role, Variable};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// A copy that can be pasted as it is.
pub(crate) struct Fitted {
    pub copy: Value,
    /// What the file needs besides.
    pub edits: Vec<Edit>,
    /// What became of the names that the file has too.
    pub remarks: Vec<String>,
}

/// How a declaration of the copy stands to the file's of that name.
#[derive(Clone, Copy, PartialEq)]
enum Similarity {
    Same,
    /// It differs, but the game or the other bots know both as one thing.
    Shared,
    Other,
}

/// The selected states with all that they use, fit to be pasted in a file of any folder.
pub(crate) fn copy(files: &Snapshot, file: &Path, selection: &[Pointer]) -> Result<Value> {
    let (document, (scope, mut inherited)) =
        (files.document(file).unwrap_or_default(), declared(file, files));
    let is_copied = |it: &Declaration| {
        it.section.is_of_state() && selection.iter().any(|state| within(&it.pointer, state))
    };
    let inner: Vec<String> =
        Declaration::all_in(&document).into_iter().filter(is_copied).map(|it| it.name).collect();
    inherited.retain(|it| !it.section.is_of_state() || !inner.contains(&it.name));
    let mut copy = document::copy(&document, &files.resolver(file), selection, inherited)?;
    let libraries = scope.libraries_of(&Uses::of(&copy));
    if !libraries.is_empty() {
        copy[key::USE] = libraries.into();
    }
    links::make_absolute(&mut copy, file);
    Ok(copy)
}

/// `parent` is the state of `file` that the copy goes into.
pub(crate) fn fit(files: &Snapshot, file: &Path, parent: &str, mut copy: Value) -> Result<Fitted> {
    if items(&copy[key::ROOT][key::STATES]).is_empty() {
        return Err(Error::NothingToPaste);
    }
    links::make_relative(&mut copy, file);
    let fitted = Fitted { copy, edits: Vec::new(), remarks: Vec::new() };
    let mut work = Fitting { files, file, scratch: file.with_file_name(".clipboard.json"), fitted };
    let document = files.document(file).unwrap_or_default();
    let known = declared(file, files).1;
    let brought = work.settle_libraries(&document, &known);
    work.rename_sub_machines(&document, parent)?;
    work.rename_others(&known, &brought)?;
    work.drop_known(&known, &brought);
    Ok(work.fitted)
}

struct Fitting<'a> {
    files: &'a Snapshot,
    file: &'a Path,
    /// Where the engine finds the copy, as a machine beside the file.
    scratch: PathBuf,
    fitted: Fitted,
}

impl Fitting<'_> {
    fn alone(&self) -> (Snapshot, Neighbours) {
        let neighbours = Neighbours { files: vec![self.scratch.clone()], ..Neighbours::default() };
        (self.files.with(&self.scratch, self.fitted.copy.clone()), neighbours)
    }

    /// Lists those of the copy's libraries that give no name of the file another meaning, and returns what they declare.
    /// The copy has its own version of all that it uses of them.
    fn settle_libraries(&mut self, document: &Value, known: &[Declaration]) -> Vec<Declaration> {
        let libraries =
            pointer::remove(&mut self.fitted.copy, &child("", key::USE)).unwrap_or_default();
        let mut brought = Vec::new();
        for library in items(&libraries).iter().rev().filter_map(Value::as_str) {
            let path = normalize(&self.file.with_file_name(library));
            let own = declared(&path, self.files).1;
            let similarities: Vec<_> = own.iter().map(|own| similarity(own, known)).collect();
            let is_listed = texts(&document[key::USE]).any(|listed| listed == library);
            if similarities.contains(&None)
                && !similarities.contains(&Some(Similarity::Other))
                && !is_listed
            {
                // Later libraries override earlier ones, and the file keeps what it has.
                self.fitted.edits.push(Edit::Insert(child("", key::USE), 0, library.into()));
                brought.extend(own);
            }
        }
        brought
    }

    /// Expressions name a sub-machine's variables by its state, whose name must be the only such in its file.
    fn rename_sub_machines(&mut self, document: &Value, parent: &str) -> Result {
        let hosts = |document: &Value| {
            Outline::new(document).states.into_iter().filter(|it| it.is_sub_machine)
        };
        let siblings = items(&get(document, parent)[key::STATES])
            .iter()
            .filter_map(|it| it[key::NAME].as_str());
        let taken: Vec<String> =
            hosts(document).map(|host| host.name).chain(siblings.map(str::to_owned)).collect();
        for host in hosts(&self.fitted.copy).filter(|host| taken.contains(&host.name)) {
            let own = Outline::new(&self.fitted.copy).states;
            let name = free_name(&host.name, |name| {
                taken.iter().chain(own.iter().map(|state| &state.name)).any(|it| it == name)
            });
            let ((files, neighbours), edit) =
                (self.alone(), Edit::RenameState { state: host.pointer, name });
            let (mut rewritten, _) = moves::move_states(files, &neighbours, &self.scratch, &edit)?;
            self.fitted.copy = rewritten.documents.remove(&self.scratch).unwrap_or_default();
        }
        Ok(())
    }

    /// Each new name may make a declaration that uses it differ too, so they are looked for one by one.
    fn rename_others(&mut self, known: &[Declaration], brought: &[Declaration]) -> Result {
        loop {
            let own = Declaration::all_in(&self.fitted.copy);
            // A pasted state has meters and queries of its own.
            let is_inner = |at: &str| within(at, &child(ROOT, key::STATES));
            let differs = |it: &&Declaration| {
                similarity(it, known).is_some_and(|similarity| {
                    similarity == Similarity::Other || is_inner(&it.pointer)
                })
            };
            let Some(Declaration { pointer: at, name: old, .. }) = own.iter().find(differs) else {
                return Ok(());
            };
            let (files, neighbours) = self.alone();
            let project = Project::new(files, &neighbours);
            let is_used = project
                .uses(&self.scratch, at)
                .iter()
                .any(|it| it.file == self.scratch && it.span.is_some());
            if !is_used && !is_inner(at) {
                // The name that brought it along means something else.
                pointer::remove(&mut self.fitted.copy, at);
                continue;
            }
            let all = || known.iter().chain(brought).chain(&own);
            let new = free_name(old, |name| all().any(|declared| declared.name == name));
            let changes = rename::changes(&project, &(self.scratch.clone(), at.clone()), &new);
            let mut renamed =
                project.rewrite(changes.into_iter().filter(|it| it.0.file == self.scratch))?;
            self.fitted.copy = renamed.remove(&self.scratch).unwrap_or_default();
            let file = file_name(self.file);
            self.fitted
                .remarks
                .push(format!("{file} has another `{old}`, so the pasted one is `{new}`."));
        }
    }

    fn drop_known(&mut self, known: &[Declaration], brought: &[Declaration]) {
        for own in Declaration::all_in(&self.fitted.copy) {
            let in_library = similarity(&own, brought).filter(|it| *it == Similarity::Same);
            let Some(similarity) = similarity(&own, known).or(in_library) else { continue };
            pointer::remove(&mut self.fitted.copy, &own.pointer);
            if similarity == Similarity::Same {
                continue;
            }
            let Declaration { section, name, value, pointer: at, .. } = own;
            let file = file_name(self.file);
            self.fitted.remarks.push(format!(
                "The pasted states use the `{name}` of {file}, which differs from theirs."
            ));
            let has = |field: &String| {
                known.iter().any(|it| {
                    it.section == section && it.name == name && it.value.get(field).is_some()
                })
            };
            let missing =
                entries(&value).filter(|(field, _)| section == Section::Events && !has(field));
            self.fitted
                .edits
                .extend(missing.map(|(field, ty)| Edit::Set(child(&at, field), ty.clone())));
        }
    }
}

/// A file's scope, and all that a name in it may mean.
fn declared(path: &Path, files: &Snapshot) -> (Scope, Vec<Declaration>) {
    let checked = botchart::resolve(&path.to_string_lossy(), files);
    let scope = Scope::new(&checked, files);
    let mut all = scope.declarations().to_vec();
    // Meters, and the inputs and outputs of its sub-machines.
    for Variable { name, role, origin, .. } in checked.variables {
        if !name.contains('.') && !scope.section(Section::Variables).any(|it| it.name == name) {
            let file = origin.file.to_string();
            let document = files.document(&normalize(Path::new(&file))).unwrap_or_default();
            let section = if role == Role::Meter { Section::Meters } else { Section::Variables };
            let value = get(&document, &origin.pointer).clone();
            all.push(Declaration { section, name, value, pointer: origin.pointer.into(), file });
        }
    }
    (scope, all)
}

/// None if the name is free.
fn similarity(
    Declaration { section, name, value: own, .. }: &Declaration,
    known: &[Declaration],
) -> Option<Similarity> {
    let competes = |other: Section| other == *section || other.is_value() && section.is_value();
    let Declaration { section: other_section, value: other, .. } =
        known.iter().find(|it| it.name == *name && competes(it.section))?;
    let grade = |is_same: bool, is_shared: bool| match (is_same, is_shared) {
        (true, _) => Similarity::Same,
        (_, true) => Similarity::Shared,
        _ => Similarity::Other,
    };
    let agree_on =
        |keys: &[&str]| keys.iter().all(|key| setting(&own[key]) == setting(&other[key]));
    Some(match section {
        _ if other_section != section => Similarity::Other,
        Section::Variables if !agree_on(&[key::TYPE, key::ROLE, key::SHARED]) => Similarity::Other,
        Section::Variables => grade(
            agree_on(&[key::DEFAULT, key::PUBLISHED, key::GROUP]),
            own[key::ROLE] == word::INPUT
                || own[key::ROLE] == word::OUTPUT
                || name.contains('.')
                || own[key::SHARED].is_string()
                || own[key::GROUP] == true && other[key::GROUP] == true,
        ),
        Section::Tokens => grade(agree_on(&[key::COUNT, key::PER]), true),
        Section::Curves => grade(setting(own) == setting(other), false),
        Section::Events => grade(
            own == other,
            entries(own).all(|(field, ty)| other.get(field).is_none_or(|other| other == ty)),
        ),
        Section::Enums => grade(
            own == other,
            own[0] == other[0] && items(own).iter().all(|it| items(other).contains(it)),
        ),
        Section::Conditions => grade(words(own) == words(other), false),
        _ if section.is_of_game() => {
            let are_fields_alike = entries(&own[key::ITEM]).eq(entries(&other[key::ITEM]));
            grade(
                argument_types(own) == argument_types(other)
                    && agree_on(&[key::RETURNS])
                    && are_fields_alike,
                false,
            )
        }
        _ => grade(own == other, false),
    })
}

/// A value, with one spelling for each number and none for what a key that is left out means.
fn setting(value: &Value) -> Value {
    let value = match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(parts) => parts.iter().map(setting).collect(),
        other => other.clone(),
    };
    let defaults = [json!(0.0), json!(false), json!(""), json!([null, null, null])];
    if defaults.contains(&value) { Value::Null } else { value }
}

fn words(expression: &Value) -> Vec<&str> {
    let text = expression.as_str().unwrap_or_default();
    tokens(text).into_iter().map(|token| &text[token.span]).collect()
}

fn argument_types(function: &Value) -> Vec<&str> {
    texts(&function[key::ARGS]).map(|it| parameter(it).1).collect()
}
