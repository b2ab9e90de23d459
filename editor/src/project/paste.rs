//! Fits a copy to the file that it is pasted in, so that each of its names goes on meaning what it meant.

use super::index::{Project, file_name};
use super::{Vocabulary, moves, rename};
use crate::document::pointer::{self, child, entries, free_name, get, items, split};
use crate::document::{self, Edit, Outline, Pointer, declarations, mentions, meters, texts};
use crate::error::{Error, Result};
use crate::workspace::{Neighbours, Snapshot, links, normalize};
use botchart::Role;
use botchart::syntax::tokens;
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

/// A declaration's section, with `/meters` for those of any state; its name; and what it says.
type Declared = (String, String, Value);

/// How a declaration of the copy stands to the file's of that name.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    Same,
    /// It differs, but the game or the other bots know both as one thing.
    Shared,
    Other,
}

/// The selected states with all that they use, fit to be pasted in a file of any folder.
pub(crate) fn copy(files: &Snapshot, file: &Path, selection: &[Pointer]) -> Result<Value> {
    let (document, (vocabulary, _)) =
        (files.document(file).unwrap_or_default(), Vocabulary::of(file, files));
    let inner = meters(&document)
        .into_iter()
        .filter(|(at, _)| selection.iter().any(|it| pointer::within(at, it)));
    let inner: Vec<String> = inner.map(|(at, _)| split(&at).1).collect();
    let outer =
        declared(file, files).into_iter().filter(|it| it.0 != "/meters" || !inner.contains(&it.1));
    let inherited = outer.map(|(section, name, value)| {
        (child(if section == "/meters" { "/root/meters" } else { &section }, name), value)
    });
    let mut copy = document::copy(&document, &files.site(file), selection, inherited.collect())?;
    let libraries = vocabulary.libraries_of(&mentions(&copy));
    if !libraries.is_empty() {
        copy["use"] = libraries.iter().map(|library| library.to_string_lossy()).collect();
    }
    links::make_absolute(&mut copy, file);
    Ok(copy)
}

/// `parent` is the state of `file` that the copy goes into.
pub(crate) fn fit(files: &Snapshot, file: &Path, parent: &str, mut copy: Value) -> Result<Fitted> {
    if items(&copy["root"]["states"]).is_empty() {
        return Err(Error::NothingToPaste);
    }
    links::make_relative(&mut copy, file);
    let fitted = Fitted { copy, edits: Vec::new(), remarks: Vec::new() };
    let mut work = Fitting { files, file, scratch: file.with_file_name(".clipboard.json"), fitted };
    let document = files.document(file).unwrap_or_default();
    let known = declared(file, files);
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
    fn settle_libraries(&mut self, document: &Value, known: &[Declared]) -> Vec<Declared> {
        let libraries = pointer::remove(&mut self.fitted.copy, "/use").unwrap_or_default();
        let mut brought = Vec::new();
        for library in items(&libraries).iter().rev().filter_map(Value::as_str) {
            let path = normalize(&self.file.with_file_name(library));
            let own = declared(&path, self.files);
            let likenesses: Vec<_> = own.iter().map(|own| likeness(own, known)).collect();
            let is_listed = texts(&document["use"]).any(|listed| listed == library);
            if likenesses.contains(&None)
                && !likenesses.contains(&Some(Likeness::Other))
                && !is_listed
            {
                // Later libraries override earlier ones, and the file keeps what it has.
                self.fitted.edits.push(Edit::Insert("/use".into(), 0, library.into()));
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
        let siblings =
            items(&get(document, parent)["states"]).iter().filter_map(|it| it["name"].as_str());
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
    fn rename_others(&mut self, known: &[Declared], brought: &[Declared]) -> Result {
        loop {
            let own = own_declarations(&self.fitted.copy);
            let differs = |(at, declared): &&(Pointer, Declared)| match likeness(declared, known) {
                // A pasted state has meters of its own.
                Some(_) if at.starts_with("/root/states/") => true,
                likeness => likeness == Some(Likeness::Other),
            };
            let Some((at, (_, old, _))) = own.iter().find(differs) else { return Ok(()) };
            let (files, neighbours) = self.alone();
            let project = Project::new(files, &neighbours);
            let is_used = project
                .uses(&self.scratch, at)
                .iter()
                .any(|it| it.file == self.scratch && it.span.is_some());
            if !is_used && !at.starts_with("/root/states/") {
                // It came along because some text is spelt like it.
                pointer::remove(&mut self.fitted.copy, at);
                continue;
            }
            let all =
                || known.iter().chain(brought).chain(own.iter().map(|(_, declared)| declared));
            let new = free_name(old, |name| all().any(|declared| declared.1 == name));
            let changes =
                rename::changes(&project, &(self.scratch.clone(), at.clone().into()), &new);
            let mut renamed =
                project.rewrite(changes.into_iter().filter(|it| it.0.file == self.scratch))?;
            self.fitted.copy = renamed.remove(&self.scratch).unwrap_or_default();
            let file = file_name(self.file);
            self.fitted
                .remarks
                .push(format!("{file} has another `{old}`, so the pasted one is `{new}`."));
        }
    }

    fn drop_known(&mut self, known: &[Declared], brought: &[Declared]) {
        for (at, own) in own_declarations(&self.fitted.copy) {
            let in_library = likeness(&own, brought).filter(|it| *it == Likeness::Same);
            let Some(likeness) = likeness(&own, known).or(in_library) else { continue };
            pointer::remove(&mut self.fitted.copy, &at);
            if likeness == Likeness::Same {
                continue;
            }
            let (section, name, value) = own;
            let file = file_name(self.file);
            self.fitted.remarks.push(format!(
                "The pasted states use the `{name}` of {file}, which differs from theirs."
            ));
            let has = |field: &String| {
                known.iter().any(|it| it.0 == section && it.1 == name && it.2.get(field).is_some())
            };
            let missing = entries(&value).filter(|(field, _)| section == "/events" && !has(field));
            self.fitted
                .edits
                .extend(missing.map(|(field, ty)| Edit::Set(child(&at, field), ty.clone())));
        }
    }
}

/// Each with its pointer.
fn own_declarations(copy: &Value) -> Vec<(Pointer, Declared)> {
    let declared = |(at, value): (Pointer, Value)| {
        let (container, name) = split(&at);
        let section = if at.starts_with("/root/") { "/meters" } else { container }.to_owned();
        (at, (section, name, value))
    };
    declarations(copy).into_iter().chain(meters(copy)).map(declared).collect()
}

/// All that a name in a file may mean.
fn declared(path: &Path, files: &Snapshot) -> Vec<Declared> {
    let (vocabulary, checked) = Vocabulary::of(path, files);
    let entries =
        vocabulary.entries().map(|it| (it.section.to_owned(), it.name.clone(), it.value.clone()));
    let mut all: Vec<Declared> = entries.collect();
    // Meters, and the inputs and outputs of its sub-machines.
    for variable in checked.variables.iter().filter(|variable| !variable.name.contains('.')) {
        if !all.iter().any(|known| known.0 == "/vars" && known.1 == variable.name) {
            let file =
                files.document(&normalize(Path::new(&*variable.origin.file))).unwrap_or_default();
            let section = if variable.role == Role::Meter { "/meters" } else { "/vars" };
            all.push((
                section.to_owned(),
                variable.name.clone(),
                get(&file, &variable.origin.pointer).clone(),
            ));
        }
    }
    all
}

/// None if the name is free.
fn likeness((section, name, own): &Declared, known: &[Declared]) -> Option<Likeness> {
    const VALUES: [&str; 4] = ["/vars", "/meters", "/conditions", "/game/conditions"];
    let competes =
        |other: &str| other == section || [other, section].iter().all(|it| VALUES.contains(it));
    let (other_section, _, other) = known.iter().find(|it| it.1 == *name && competes(&it.0))?;
    let grade = |is_same: bool, is_shared: bool| match (is_same, is_shared) {
        (true, _) => Likeness::Same,
        (_, true) => Likeness::Shared,
        _ => Likeness::Other,
    };
    let agree_on =
        |keys: &[&str]| keys.iter().all(|key| setting(&own[key]) == setting(&other[key]));
    Some(match section.as_str() {
        _ if other_section != section => Likeness::Other,
        "/vars" if !agree_on(&["type", "role"]) => Likeness::Other,
        "/vars" => grade(
            agree_on(&["default", "published", "group"]),
            own["role"] == "input" || own["role"] == "output" || name.contains('.'),
        ),
        "/events" => grade(
            own == other,
            entries(own).all(|(field, ty)| other.get(field).is_none_or(|other| other == ty)),
        ),
        "/enums" => grade(
            own == other,
            own[0] == other[0] && items(own).iter().all(|it| items(other).contains(it)),
        ),
        "/conditions" => grade(words(own) == words(other), false),
        _ if section.starts_with("/game/") => {
            grade(argument_types(own) == argument_types(other), false)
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
    texts(&function["args"]).filter_map(|it| it.rsplit(':').next()).map(str::trim).collect()
}
