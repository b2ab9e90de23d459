//! Time as a whole number of flicks, so that it adds up exactly.

/// Flicks in a second. All usual frame rates divide it.
const SECOND: f64 = 705_600_000.0;
/// Where the clock stops, after a century, so that no sum of two times overflows.
pub(crate) const END: i64 = i64::MAX / 4;
/// A moment from which every timer has run out.
pub(crate) const LONG_AGO: i64 = -2 * END;
const YEAR: f32 = 365.0 * 24.0 * 3600.0;

/// The `dt` that a tick really takes.
#[inline]
pub(crate) fn admit(dt: f32) -> f32 {
    if dt > 0.0 { dt.min(YEAR) } else { 0.0 }
}

/// Seconds as flicks. An `f32` that is as near as it can be to a whole rate or a short decimal stands for that.
#[inline(never)]
pub(crate) fn span(seconds: f32) -> i64 {
    let flicks = f64::from(seconds) * SECOND;
    let of_rate = SECOND / whole(SECOND / flicks) as f64;
    let of_decimal = whole(flicks / 7056.0) as f64 * 7056.0;
    let is_meant = |near: &f64| (near / SECOND) as f32 == seconds && *near == whole(*near) as f64;
    whole([of_rate, of_decimal].into_iter().find(is_meant).unwrap_or(flicks))
}

/// How long a timer of `seconds` waits: all but a millionth.
#[inline]
pub(crate) fn wait(seconds: f32) -> i64 {
    let length = whole(f64::from(seconds) * SECOND);
    length - slack(length)
}

/// How early a timer of `length` is due.
#[inline]
pub(crate) fn slack(length: i64) -> i64 {
    length / 1_000_000
}

/// The time that a `for` counts from: its mark; or while that is not set, the start of this tick or its state's entry, if later.
#[inline]
pub(crate) fn sustained(mark: i64, entry: i64, start_of_tick: i64) -> i64 {
    if mark == LONG_AGO { entry.max(start_of_tick) } else { mark }
}

/// Whether a multiple of `period` is due at the time `to` that was not at `from`.
#[inline]
pub(crate) fn passes_multiple(from: i64, to: i64, period: i64) -> bool {
    let period = period.max(1);
    (to + slack(period)) % period < to - from.max(0)
}

#[inline]
pub(crate) fn seconds(flicks: i64) -> f64 {
    flicks as f64 / SECOND
}

/// The nearest time that the clock can hold. NaN gives 0.
#[inline]
fn whole(flicks: f64) -> i64 {
    ((flicks + 0.5) as i64).clamp(0, 2 * END)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_steps_are_exact() {
        for rate in [10, 24, 30, 60, 90, 120, 144, 240] {
            assert_eq!(span(1.0 / rate as f32) * rate, SECOND as i64, "{rate} Hz");
        }
        assert_eq!(span(0.016) * 125, 2 * SECOND as i64);
        assert_eq!(span(1.2) * 5, 6 * SECOND as i64);
    }

    #[test]
    fn odd_numbers_stay_in_range() {
        assert_eq!([f32::NAN, -1.0, 0.0, f32::INFINITY].map(span), [0, 0, 0, 2 * END]);
    }
}
