//! Declares queries, curves, tokens and rules.

use std::collections::BTreeMap;

use super::Part;
use super::declare::Declarer;
use super::symbols::{DeclaredQuery, Mention, Name, Provided};
use crate::base::digest::mix_text;
use crate::base::limits;
use crate::compile::chart::{Curve, Fact, QueryCells, Shape, StateIndex, Token};
use crate::compile::check::units::Unit;
use crate::compile::check::{ReferenceKind, allow};
use crate::document::model;
use crate::document::syntax::Function;
use crate::{Origin, Problem, Role};

/// Later ones of `units` override earlier ones.
pub(super) fn declare<'a>(d: &mut Declarer<'_, 'a>, scope: usize, units: &[&'a Unit]) {
    for (name, (model, at)) in latest(d, units, "tokens", ReferenceKind::Token, |it| &it.tokens) {
        token(d, scope, name, model, at);
    }
    for (name, (points, at)) in latest(d, units, "curves", ReferenceKind::Curve, |it| &it.curves) {
        curve(d, scope, name, points, at);
    }
    let own = &mut d.symbols.scopes[scope];
    for Unit { file, origin, .. } in units {
        let rules = file.rules.iter();
        own.rules.extend(rules.map(|(name, it)| (&**name, (it, origin.join("rules").join(name)))));
        own.assumptions.extend(origin.items("assume", &file.assume).map(|(it, at)| (&**it, at)));
    }
}

/// The last declaration of each name under `key`. The earlier ones become references to it.
fn latest<'a, T>(
    d: &mut Declarer,
    units: &[&'a Unit],
    key: &str,
    kind: ReferenceKind,
    declared: fn(&model::File) -> &BTreeMap<String, T>,
) -> BTreeMap<&'a str, (&'a T, Origin)> {
    let mut found = BTreeMap::new();
    for unit in units {
        for (name, value) in declared(&unit.file) {
            let at = unit.origin.join(key).join(name);
            if let Some((_, earlier)) = found.insert(name.as_str(), (value, at.clone())) {
                d.report.uses.add(kind, &earlier, None, &at);
            }
        }
    }
    found
}

fn token<'a>(
    d: &mut Declarer<'_, 'a>,
    scope: usize,
    name: &'a str,
    model: &'a model::Token,
    at: Origin,
) {
    d.check_identifier(name, &at);
    allow::check(d.units, &model.allow, &at, d.report);
    let (key, count_at) = (&model::Token::count, at.join("count"));
    let count = model.count.or(key.default_number).unwrap_or_default();
    if d.report.check_range(key, count, &count_at).is_some() && count.fract() != 0.0 {
        d.report.error(&count_at, "type", "`count` is not a whole number", "round it");
    }
    let group = model.per.as_deref().map(|text| Mention { text, scope, at: at.join("per") });
    d.symbols.token_groups.push(group);
    d.symbols.scopes[scope].tokens.insert(name, d.chart.tokens.len());
    let (digest, count) = (mix_text(0, name), count as u32);
    d.chart.tokens.push(Token { name: name.to_owned(), digest, count, origin: at });
}

fn curve<'a>(d: &mut Declarer<'_, 'a>, scope: usize, name: &'a str, rows: &[Vec<f32>], at: Origin) {
    d.check_identifier(name, &at);
    let functions = &d.symbols.scopes[scope].functions;
    let is_games = |provided: Provided| functions[provided as usize].contains_key(name);
    if Function::reserved(name).is_some()
        || is_games(Provided::Condition)
        || is_games(Provided::Function)
    {
        let message = format!("there is already a function `{name}`");
        d.report.error(&at, "conflict", message, "give the curve another name");
    }
    if !(1..=limits::CURVE_POINTS).contains(&rows.len()) {
        let most = limits::CURVE_POINTS;
        let message = format!("a curve has from 1 to {most} points, not {}", rows.len());
        d.report.error(&at, "limit", message, "write it like [[0, 1], [30, 0]]");
    }
    let mut points: Vec<[f32; 2]> = Vec::new();
    for (index, row) in rows.iter().take(limits::CURVE_POINTS).enumerate() {
        let (message, remedy) = match row[..] {
            [x, y] if !x.is_finite() || !y.is_finite() => {
                ("a number is too large", "stay below 3e38")
            }
            [x, _] if points.last().is_some_and(|last| last[0] >= x) => {
                ("this point is not to the right of the one before", "list them by rising x")
            }
            [x, y] => {
                points.push([x, y]);
                continue;
            }
            _ => ("a point is two numbers", "write it as [x, y]"),
        };
        d.report.error(&at.clone().item(index), "type", message, remedy);
    }
    d.symbols.scopes[scope].curves.insert(name, (d.chart.curves.len(), at));
    d.chart.curves.push(Curve { name: name.to_owned(), points });
}

pub(super) fn queries<'a>(d: &mut Declarer<'_, 'a>, state: StateIndex, part: &Part<'a>) {
    for (name, model) in &part.model.queries {
        let at = part.origin.join("queries").join(name);
        if d.symbols.scopes[part.scope].names.contains_key(name.as_str()) {
            let message = format!("the name `{name}` is taken");
            d.report.error(&at, "conflict", message, "give the query another");
        } else if d.check_identifier(name, &at).is_some() {
            let declared = query(d, state, part.scope, name, model, at);
            d.symbols.scopes[part.scope].names.insert(name, declared.unwrap_or(Name::Broken));
        }
    }
}

/// Each field of its pick is a variable, so that it shows, reloads and is saved as one.
fn query<'a>(
    d: &mut Declarer<'_, 'a>,
    state: StateIndex,
    scope: usize,
    name: &'a str,
    model: &'a model::Query,
    at: Origin,
) -> Option<Name> {
    let list = model.from.split('(').next().unwrap_or_default().trim();
    let lists = &d.symbols.scopes[scope].functions[Provided::List as usize];
    let Some(signature) = lists.get(list) else {
        if list.is_empty() {
            let remedy = "call one of the game's lists, as in `enemies(30)`";
            return d.report.fail(&at.join("from"), "syntax", "this query names no list", remedy);
        }
        let start = model.from.len() - model.from.trim_start().len();
        let problem = Problem::error("unknown-name", format!("the game has no list `{list:.60}`"))
            .remedy("declare it under `game`, in `lists`")
            .suggest(list, lists.keys().take(d.report.suggestion_limit()));
        return d.report.unknown(&at.join("from"), problem.span(start..start + list.len()));
    };
    let fields = signature.as_ref()?.fields.clone();
    d.report.spend(&at, 8 + 4 * fields.len())?;
    let (root, layer) = (d.symbols.scopes[scope].root, d.symbols.scopes[scope].layer);
    let (mut item, mut pick) = (Vec::new(), Vec::new());
    for (field, ty) in &fields {
        let variable = format!("{name}.{field}");
        pick.push(d.add_variable(scope, &variable, ty.clone(), Role::Pick, None, &at).place);
        // All queries share these, since one is asked at a time.
        let fact = Fact::Scratch(format!("it.{field}"));
        let is_taken = d.chart.fact(root, fact.clone()).is_some_and(|it| it.shape != Shape::of(ty));
        let fact = if is_taken { Fact::Scratch(format!("it.{field} as {ty}")) } else { fact };
        item.push(d.chart.state_cell(root, fact, Shape::of(ty)));
    }
    let found = d.chart.state_cell(root, Fact::Found(layer, name.into()), Shape::Bool);
    let count = d.chart.state_cell(root, Fact::Count(layer, name.into()), Shape::Int);
    let cells = QueryCells { item, pick, found, count };
    let query = DeclaredQuery { name, model, origin: at, scope, state, list, fields, cells };
    d.symbols.queries.push(query);
    Some(Name::Query(d.symbols.queries.len() - 1))
}
