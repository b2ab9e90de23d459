//! The clock of all benchmarks.

use std::hint::black_box;

use cpu_time::ThreadTime;

/// The nanoseconds of CPU time that `work` takes.
pub(crate) fn timed<R>(work: impl FnOnce() -> R) -> f64 {
    let start = ThreadTime::now();
    let result = black_box(work());
    let time = start.elapsed().as_nanos() as f64;
    drop(result);
    time
}

pub(crate) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
