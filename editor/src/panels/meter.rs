//! A meter's form, with a plot of its time to fill.

use super::form::{Form, Offer, row};
use super::value::ValueEditor;
use crate::chart::Palette;
use crate::commands::{Command, command};
use crate::running::fill_time;
use crate::widgets::{dim, heading};
use botchart::format::Record;
use botchart::outline::{names, split};
use botchart::{Role, Type};
use egui::Ui;
use egui_plot::{Bar, BarChart, Plot};
use serde_json::{Map, Value, json};
use std::sync::Arc;

const BARS: usize = 24;

/// What was sampled, and the result.
type Sampled = Arc<(Value, Result<Vec<f32>, fill_time::NoSample>)>;

pub(super) fn meter_form(form: &mut Form, ui: &mut Ui, pointer: &str) {
    super::inspector::back_to_state(form, ui, pointer, |form, ui| {
        command::button(ui, "Find uses", Command::FindUses, form.actions)
    });
    row(ui, "Meter", "Guards use it as full(NAME) and empty(NAME).", |ui| {
        form.name(ui, pointer, "Name", &split(pointer).1)
    });
    form.fields(ui, pointer, Record::Meter, Offer::of);
    form.problems_where(|at| at == pointer);

    heading(ui, "Time to fill", |_| {});
    let meter = form.value(pointer);
    let vars = assumed(form, ui, meter);
    let (id, asked) = (form.id.with("time to fill"), json!([meter, vars]));
    let known = ui.data(|data| data.get_temp::<Sampled>(id)).filter(|known| known.0 == asked);
    let sampled = known.unwrap_or_else(|| Arc::new((asked, fill_time::sample(meter, vars))));
    match &sampled.1 {
        Ok(times) => plot(ui, times),
        Err(cause) => drop(dim(ui, format!("No plot: {cause}."))),
    }
    ui.data_mut(|data| data.insert_temp(id, sampled));
}

/// Declares the variables that a meter's pace depends on, at values that the designer can try out.
fn assumed(form: &mut Form, ui: &mut Ui, meter: &Value) -> Map<String, Value> {
    let mut words = Vec::new();
    for (key, value) in fill_time::pace(meter) {
        let text = value.as_str().unwrap_or_default();
        words.extend(names(key.content, text).iter().map(|name| name.read(text)));
    }
    let mut vars = Map::new();
    for variable in form.review.checked.variables.iter().filter(|it| words.contains(&it.name)) {
        let id = form.id.with(("assumed", &variable.name));
        let mut value =
            ui.data(|data| data.get_temp(id)).unwrap_or_else(|| variable.default.to_json());
        if variable.role != Role::Param
            && let Some(changed) = ValueEditor::of(variable).labelled(ui, &value)
        {
            value = changed;
            ui.data_mut(|data| data.insert_temp(id, value.clone()));
        }
        let ty = if let Type::Enum(_) = variable.ty { &Type::Text } else { &variable.ty };
        let declared = json!({ "type": ty.to_string(), "default": value, "role": "input" });
        vars.insert(variable.name.clone(), declared);
    }
    vars
}

fn plot(ui: &mut Ui, times: &[f32]) {
    let share = |share: f32| times[((times.len() - 1) as f32 * share) as usize];
    let width = f64::from(share(1.0)) * 1.2 / BARS as f64;
    let mut counts = [0.0; BARS];
    times
        .iter()
        .for_each(|time| counts[(f64::from(*time) / width) as usize] += 100.0 / times.len() as f64);
    let bar = |index: usize| Bar::new((index as f64 + 0.5) * width, counts[index]);
    let bars = (0..BARS).map(|index| bar(index).width(0.9 * width));
    let chart = BarChart::new("% of bots", bars.collect()).color(Palette::of(ui).event);
    let plot = Plot::new("time to fill")
        .height(120.0)
        .show_axes([true, false])
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false);
    plot.show(ui, |plot| plot.bar_chart(chart))
        .response
        .accessible_name("Plot of the time to fill");
    let [half, low, high] = [0.5, 0.05, 0.95].map(share);
    dim(
        ui,
        format!("Half fill within {half:.2} s, and nine in ten between {low:.2} and {high:.2} s."),
    );
}
