//! Reads the files of a machine into a chart.

use std::collections::BTreeMap;

use botchart::{Entity, Value};
use serde_json::{Value as Json, json};

use super::chart::{
    Chart, Implied, Kind, Meter, Node, Part, Query, Role, Rule, Scope, State, Think, Token,
    Transition,
};
use super::syntax::{self, Expr, Statement};

struct Reader<'a> {
    files: &'a Json,
    chart: Chart,
    /// By scope: its file, with its base and its libraries merged in.
    merged: Vec<Json>,
    /// By state: the JSON of each of its parts.
    written: Vec<Vec<Json>>,
}

impl Chart {
    /// Reads a machine that is known to be sound, from an object that maps the names of files to their content.
    pub fn new(files: &Json, main: &str) -> Chart {
        let file = merged(files, main);
        let chart = Chart { inner: file["priority"] == "inner", ..Chart::default() };
        let mut reader = Reader { files, chart, merged: Vec::new(), written: Vec::new() };
        reader.add_scope(&file, Scope::default(), &Json::Null);
        let mut root = file["root"].clone();
        if root["think"].is_null() {
            root["think"] = file["think"].clone();
        }
        reader.add_state(&root, None, 0);
        (0..reader.written.len()).for_each(|state| reader.add_written_transitions(state));
        (0..reader.written.len()).for_each(|state| reader.add_implied_transitions(state));
        reader.chart
    }
}

impl Reader<'_> {
    fn add_scope(&mut self, file: &Json, mut scope: Scope, host: &Json) -> usize {
        let chart = &mut self.chart;
        for (name, variable) in members(&file["vars"]) {
            let given = host["params"].get(&name).unwrap_or(&variable["default"]);
            let default = value(file, &variable["type"], given);
            if let Some(tied) = expression(&host["inputs"][&name]) {
                scope.inputs.insert(name, (tied, default));
                continue;
            }
            chart
                .shared
                .extend(variable["shared"].as_str().map(|group| (name.clone(), group.to_owned())));
            let is_shared = variable["role"] == "input"
                || variable["role"] == "output"
                || variable["shared"].is_string();
            let name = if is_shared { name } else { format!("{}{name}", scope.prefix) };
            chart.groups.extend((variable["group"] == true).then(|| name.clone()));
            chart.defaults.entry(name).or_insert(default);
        }
        let default = |(name, ty): (String, &Json)| (name, value(file, ty, &Json::Null));
        for (name, fields) in members(&file["events"]) {
            chart.events.insert(name, members(fields).map(default).collect());
        }
        chart.peers.extend(members(&file["peers"]).map(default));
        for (name, guard) in members(&file["conditions"]) {
            scope.conditions.extend(expression(guard).map(|guard| (name, guard)));
        }
        for (name, points) in members(&file["curves"]) {
            scope.curves.insert(name, serde_json::from_value(points.clone()).expect("points"));
        }
        for (name, token) in members(&file["tokens"]) {
            let (count, per) =
                (token["count"].as_u64().unwrap_or(1) as usize, token["per"].as_str());
            chart.tokens.insert(name, Token { count, per: per.map(str::to_owned) });
        }
        chart.rules.extend(members(&file["rules"]).map(|(name, rule)| Rule {
            name: format!("{}{name}", scope.prefix),
            scope: chart.scopes.len(),
            never: syntax::expression(text(&rule["never"])),
            allowed: expression(&rule["for"]),
        }));
        chart.scopes.push(scope);
        self.merged.push(file.clone());
        self.merged.len() - 1
    }

    fn add(&mut self, parent: Option<usize>, name: Option<&str>, mut state: State) -> usize {
        let id = self.chart.states.len();
        if let Some(parent) = parent.map(|parent| &mut self.chart.states[parent]) {
            state.path = name.map_or(parent.path.clone(), |name| format!("{}/{name}", parent.path));
            state.think = parent.think;
            match (state.kind, state.role) {
                (Kind::History { .. }, _) => parent.histories.push(id),
                (_, Role::Node) if parent.role == Role::Node => parent.node.children.push(id),
                (_, Role::Node) => parent.tree = Some(id),
                _ => parent.children.push(id),
            }
        }
        self.chart.states.push(State { parent, ..state });
        self.written.push(Vec::new());
        id
    }

    fn add_child(&mut self, json: &Json, parent: usize, scope: usize) {
        let Some(starts) = json["module"].as_str() else {
            return self.add_state(json, Some(parent), scope);
        };
        let role = Role::Switch(starts == "on");
        let layer =
            self.add(Some(parent), None, State { kind: Kind::Compound, role, ..State::default() });
        self.add_state(json, Some(layer), scope);
        let off = self.add(Some(layer), None, State { role: Role::Off, ..State::default() });
        self.chart.states[layer].initial.extend((starts == "off").then_some(off));
        self.chart.scopes[scope].modules.insert(text(&json["name"]).into(), layer);
    }

    fn add_state(&mut self, json: &Json, parent: Option<usize>, scope: usize) {
        let mut parts = vec![(json.clone(), scope)];
        let mut think = (json["think"].clone(), scope);
        if let Some(name) = json["machine"].as_str() {
            let file = merged(self.files, name);
            let prefix = format!("{}{}.", self.chart.scopes[scope].prefix, text(&json["name"]));
            let inner =
                Scope { root: self.chart.states.len(), host: scope, prefix, ..Scope::default() };
            let inner = self.add_scope(&file, inner, json);
            for written in [&file["root"]["think"], &file["think"]] {
                if think.0.is_null() {
                    think = (written.clone(), inner);
                }
            }
            parts.push((file["root"].clone(), inner));
        }
        let (body, inner) = parts[parts.len() - 1].clone();
        let kind = match body["kind"].as_str() {
            Some("parallel") => Kind::Parallel,
            Some("final") => Kind::Final,
            Some(history) => Kind::History { deep: history == "deep_history" },
            None if list(&body["states"]).is_empty() => Kind::Atomic,
            None => Kind::Compound,
        };
        let state = State {
            kind,
            parts: parts.iter().map(|(json, scope)| self.part(json, *scope)).collect(),
            task: expression(&body["task"]),
            follows: body["follow"] == true,
            claim: expression(&json["claim"]),
            commit: expression(&json["commit"]),
            cooldown: expression(&json["cooldown"]),
            choose: body["choose"].as_str().map(str::to_owned),
            margin: expression(&body["margin"]),
            when: expression(&json["when"]),
            merit: expression(&json["weight"]).or(expression(&json["score"])),
            ..State::default()
        };
        let id = self.add(parent, json["name"].as_str(), state);
        self.written[id] = parts.into_iter().map(|part| part.0).collect();
        if let Some(seconds) = think.0.as_f64() {
            self.chart.states[id].think = Think::Every(seconds);
        } else if let Some(formula) = expression(&think.0) {
            self.chart.states[id].think = Think::ByFormulaOf(id);
            self.chart.states[id].think_formula = Some((formula, think.1));
        }
        if !body["choose"].is_null() {
            self.add(Some(id), None, State { role: Role::Choosing, ..State::default() });
        }
        list(&body["states"]).iter().for_each(|child| self.add_child(child, id, inner));
        if body["choose"].is_null()
            && list(&body["states"]).iter().any(|child| child["claim"].is_string())
        {
            self.add(Some(id), None, State { role: Role::Waiting, ..State::default() });
        }
        if !body["tree"].is_null() {
            self.add_node(&body["tree"], id, inner);
        } else if !body["schedule"].is_null() {
            let lists = ["steps", "fallback"].map(|key| &body["schedule"][key]);
            let lists = lists.into_iter().filter(|steps| !steps.is_null());
            let lists: Json =
                lists.map(|steps| json!({ "kind": "sequence", "children": steps })).collect();
            self.add_node(&json!({ "kind": "selector", "children": lists }), id, inner);
        }
    }

    fn part(&mut self, json: &Json, scope: usize) -> Part {
        let mut part = Part {
            scope,
            initial_do: statements(&json["initial_do"]),
            enter: statements(&json["enter"]),
            exit: statements(&json["exit"]),
            tick: statements(&json["tick"]),
            ..Part::default()
        };
        for (name, meter) in members(&json["meters"]) {
            let name = format!("{}{name}", self.chart.scopes[scope].prefix);
            let or = |key: &str, default: f32| {
                expression(&meter[key]).unwrap_or(Expr::Constant(default.into()))
            };
            let meter = Meter {
                filling: syntax::expression(text(&meter["while"])),
                fill: or("fill", 1.0),
                drain: or("drain", 1.0),
                chance: or("chance", 0.5),
                start: or("start", 0.0),
                period: meter["period"].as_f64().unwrap_or(0.25),
            };
            self.chart.defaults.insert(name.clone(), Value::Float(0.0));
            self.chart.meters.insert(name.clone());
            part.meters.insert(name, meter);
        }
        let mut waiting: BTreeMap<String, &Json> = members(&json["queries"]).collect();
        while !waiting.is_empty() {
            let reads = |query: &Json, other: &str| {
                query
                    .to_string()
                    .split(|c: char| !c.is_alphanumeric() && c != '_')
                    .any(|word| word == other)
            };
            let is_ready = |name: &&String| {
                waiting.keys().all(|other| other == *name || !reads(waiting[*name], other))
            };
            let name = waiting.keys().find(is_ready).expect("no cycle of queries").clone();
            part.queries.push(self.query(&name, waiting.remove(&name).expect("a query"), scope));
        }
        part
    }

    fn query(&mut self, name: &str, json: &Json, scope: usize) -> Query {
        let (file, from) = (&self.merged[scope], syntax::expression(text(&json["from"])));
        let (name, item) = (
            format!("{}{name}", self.chart.scopes[scope].prefix),
            &file["game"]["lists"][from.call().0]["item"],
        );
        for (field, ty) in members(item) {
            self.chart.defaults.insert(format!("{name}.{field}"), value(file, ty, &Json::Null));
        }
        let [filter, score, margin, every] =
            ["where", "score", "margin", "every"].map(|key| expression(&json[key]));
        Query {
            name,
            from,
            fields: members(item).map(|field| field.0).collect(),
            filter,
            score,
            margin,
            every,
        }
    }

    /// A subtree is no node here: what it names stands in its place.
    fn add_node(&mut self, json: &Json, parent: usize, scope: usize) {
        if json.is_string() {
            return self.add_node(&json!({ "kind": "task", "task": json }), parent, scope);
        } else if json["kind"] == "subtree" {
            let mut tree = self.merged[scope]["trees"][text(&json["tree"])].clone();
            let given = |arg: &Json| {
                let (name, ty) = text(arg).split_once(": ").expect("a name and a type");
                let given = &json["with"][name];
                let given = given.as_str().map_or(given.to_string(), str::to_owned);
                (
                    name.to_owned(),
                    if ty == "float" { format!("(1.0 * ({given}))") } else { format!("({given})") },
                )
            };
            let arguments = list(&tree["args"]).iter().map(given).collect();
            put_in(&arguments, &mut tree);
            return self.add_node(&tree, parent, scope);
        }
        let node = Node {
            kind: text(&json["kind"]).into(),
            children: Vec::new(),
            recheck: json["recheck"] == true,
            resume: json["resume"] == true,
            latch: json["latch"] == true,
            need: match &json["need"] {
                Json::Number(count) => count.as_u64().expect("a count") as usize,
                word if word == "any" => 1,
                _ => list(&json["children"]).len(),
            },
            when: expression(&json["when"]),
            seconds: expression(&json["seconds"]),
            times: expression(&json["times"]),
            statements: statements(&json["do"]),
        };
        let (task, parts) = (expression(&json["task"]), vec![Part { scope, ..Part::default() }]);
        let id = self.add(
            Some(parent),
            None,
            State {
                role: Role::Node,
                task,
                follows: json["follow"] == true,
                parts,
                node,
                ..State::default()
            },
        );
        list(&json["children"]).iter().for_each(|child| self.add_node(child, id, scope));
    }

    fn add_written_transitions(&mut self, source: usize) {
        for (index, json) in self.written[source].clone().iter().enumerate() {
            let scope = self.chart.states[source].parts[index].scope;
            self.chart.states[source].initial = self.find_all(scope, source, &json["initial"]);
            for transition in list(&json["transitions"]) {
                self.push(self.transition(scope, source, transition));
            }
            for interrupt in list(&json["schedule"]["interrupts"]) {
                let chooser = self.chart.chooser(source);
                self.push(Transition {
                    is_interrupt_of_schedule: true,
                    implied: interrupt["on"].is_null().then_some(Implied::TurnedTrue),
                    targets: vec![chooser.map_or(source, |id| self.chart.states[id].children[0])],
                    ..self.transition(scope, source, interrupt)
                });
            }
        }
    }

    fn transition(&self, scope: usize, source: usize, json: &Json) -> Transition {
        let event = |name: &Json| match text(name).strip_prefix("done.state.") {
            Some(path) if path != "*" => {
                self.chart.done_event(self.chart.find(scope, source, path))
            }
            _ => text(name).to_owned(),
        };
        Transition {
            source,
            scope,
            implied: None,
            targets: self.find_all(scope, source, &json["to"]),
            inside: self.find_all(scope, source, &json["inside"]).pop(),
            on: list(&json["on"]).iter().map(event).collect(),
            when: expression(&json["when"]),
            after: expression(&json["after"]),
            every: expression(&json["every"]),
            true_for: expression(&json["for"]),
            cooldown: expression(&json["cooldown"]),
            result: json["result"].as_str().map(str::to_owned),
            statements: statements(&json["do"]),
            immediate: json["immediate"] == true || !json["result"].is_null(),
            reenter: json["reenter"] == true,
            interrupt: json["interrupt"] == true,
            is_interrupt_of_schedule: false,
        }
    }

    /// They come after the written ones in their lists.
    fn add_implied_transitions(&mut self, source: usize) {
        let (chart, state) = (&self.chart, &self.chart.states[source]);
        let implied = |why, immediate, target: Option<usize>| Transition {
            source,
            implied: Some(why),
            immediate,
            targets: target.into_iter().collect(),
            ..Transition::default()
        };
        let mut moves = Vec::new();
        match (state.role, state.parent) {
            (Role::Choosing, Some(chooser)) => {
                let children = &chart.states[chooser].children[1..];
                moves.extend(
                    children.iter().map(|&child| implied(Implied::Picked, true, Some(child))),
                );
                moves.push(implied(Implied::Eligible, false, Some(source)));
            }
            (Role::Waiting, Some(parent)) => {
                let parent = &chart.states[parent];
                let targets = if parent.initial.is_empty() {
                    vec![parent.children[0]]
                } else {
                    parent.initial.clone()
                };
                moves.push(Transition { targets, ..implied(Implied::Waited, true, None) });
            }
            (Role::Switch(_), _) => moves.extend([
                implied(Implied::SwitchedOff, true, Some(state.children[1])),
                implied(Implied::Restarted, true, Some(state.children[0])),
                implied(Implied::SwitchedOn, true, Some(state.children[0])),
            ]),
            _ => {}
        }
        if let Some(chooser) = chart.chooser(source) {
            let choosing = Some(chart.states[chooser].children[0]);
            let on = vec![chart.done_event(source)];
            moves.extend([
                implied(Implied::WorkEnded, true, choosing),
                Transition { on, ..implied(Implied::Completed, false, choosing) },
                implied(Implied::Completed, false, choosing),
                implied(Implied::Beaten, false, choosing),
            ]);
        }
        let listening =
            state.transitions.iter().filter(|&&id| !chart.transitions[id].on.is_empty());
        moves.extend(listening.map(|&id| implied(Implied::Released(id), true, None)));
        moves.into_iter().for_each(|transition| self.push(transition));
    }

    fn push(&mut self, transition: Transition) {
        self.chart.states[transition.source].transitions.push(self.chart.transitions.len());
        self.chart.transitions.push(transition);
    }

    fn find_all(&self, scope: usize, from: usize, paths: &Json) -> Vec<usize> {
        list(paths).iter().map(|path| self.chart.find(scope, from, text(path))).collect()
    }
}

/// A file with what its libraries and its base declare.
fn merged(files: &Json, name: &str) -> Json {
    let own = &files[name];
    let mut file = own["base"].as_str().map_or(own.clone(), |base| merged(files, base));
    let libraries = list(&own["use"]).iter().map(|library| merged(files, text(library)));
    for source in libraries.chain([own.clone()]) {
        for section in [
            "enums",
            "vars",
            "events",
            "conditions",
            "trees",
            "peers",
            "game",
            "curves",
            "tokens",
            "rules",
        ] {
            members(&source[section]).for_each(|(key, value)| file[section][key] = value.clone());
        }
    }
    members(&own["params"]).for_each(|(key, value)| file["vars"][key]["default"] = value.clone());
    for (path, addition) in members(&own["add"]) {
        add_to(&mut file["root"], "", &path, addition);
    }
    file
}

/// Writes a variant's `addition` into the state that `wanted` names, which is `state` or one inside it.
fn add_to(state: &mut Json, path: &str, wanted: &str, addition: &Json) {
    for child in state.get_mut("states").and_then(Json::as_array_mut).into_iter().flatten() {
        add_to(child, &format!("{path}/{}", text(&child["name"])), wanted, addition);
    }
    if path == wanted.trim_end_matches('/') || path.ends_with(&format!("/{wanted}")) {
        state["transitions"] =
            [list(&addition["transitions"]), list(&state["transitions"])].concat().into();
        let own = list(&state["states"]);
        let before = own.iter().position(|child| child["name"] == addition["before"]);
        let (earlier, later) = own.split_at(before.unwrap_or(own.len()));
        state["states"] = [earlier, list(&addition["states"]), later].concat().into();
    }
}

/// Writes each argument's expression wherever the code in `json` names it.
fn put_in(arguments: &BTreeMap<String, String>, json: &mut Json) {
    match json {
        Json::String(code) => {
            let is_in_word = |c: char| c.is_alphanumeric() || "_'\"".contains(c);
            let mut is_member = false;
            let replace = |piece: &str| {
                let word = piece.trim_end_matches(|c| !is_in_word(c));
                let given = arguments.get(word).filter(|_| !is_member);
                is_member = piece.ends_with('.');
                given.map_or(piece.to_owned(), |given| format!("{given}{}", &piece[word.len()..]))
            };
            *code = code.split_inclusive(|c| !is_in_word(c)).map(replace).collect();
        }
        Json::Array(items) => items.iter_mut().for_each(|item| put_in(arguments, item)),
        Json::Object(members) => {
            let code =
                members.iter_mut().filter(|it| !["kind", "tree", "args"].contains(&it.0.as_str()));
            code.for_each(|(_, value)| put_in(arguments, value));
        }
        _ => {}
    }
}

fn members(json: &Json) -> impl Iterator<Item = (String, &Json)> {
    json.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value))
}

/// A list, a single item or nothing.
fn list(json: &Json) -> &[Json] {
    match json {
        Json::Null => &[],
        Json::Array(items) => items,
        single => std::slice::from_ref(single),
    }
}

fn text(json: &Json) -> &str {
    json.as_str().expect("text")
}

fn statements(json: &Json) -> Vec<Statement> {
    list(json).iter().map(|line| syntax::statement(text(line))).collect()
}

fn expression(json: &Json) -> Option<Expr> {
    match json {
        Json::Null => None,
        Json::String(text) => Some(syntax::expression(text)),
        constant => Some(syntax::expression(&constant.to_string())),
    }
}

/// The value given, or else the type's default.
fn value(file: &Json, ty: &Json, given: &Json) -> Value {
    let float = |json: &Json| json.as_f64().unwrap_or(0.0) as f32;
    match text(ty) {
        "bool" => Value::Bool(*given == true),
        "int" => Value::Int(given.as_i64().unwrap_or(0) as i32),
        "float" => Value::Float(float(given)),
        "vec3" => Value::Vec3([0, 1, 2].map(|axis| float(&given[axis]))),
        "entity" => Value::Entity(given.as_u64().map_or(Entity::NONE, Entity::new)),
        name => given.as_str().or(file["enums"][name][0].as_str()).unwrap_or("").into(),
    }
}
