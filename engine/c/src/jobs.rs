//! Ticking a crowd or a population on the game's own threads.

use std::ffi::c_void;
use std::sync::Mutex;

use botchart::Job;

use crate::boundary::{BotchartCode, bad_argument, guarded};
use crate::crowd::{Alone, BotchartCrowd};
use crate::handles::wait_for;
use crate::population::{BotchartPopulation, Kinds};

/// Like `botchart_tick` and with the same result, but `run` gets the decisions as `count` jobs, one for each 4,096 bots.
///
/// It calls `botchart_run_job` for each, in any order and on any threads, and returns when all of those calls have. Conditions are
/// asked on those threads. Actions and tasks, and any job that was left out, then run on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_tick_jobs(
    crowd: BotchartCrowd,
    dt: f32,
    run: Option<unsafe extern "C" fn(user: *mut c_void, jobs: *const c_void, count: usize)>,
    user: *mut c_void,
) -> BotchartCode {
    guarded(|| {
        let run = run.ok_or_else(|| bad_argument("`run` is null".into()))?;
        let Alone { crowd, host, .. } = &mut *crowd.alone("botchart_tick_population_jobs")?;
        host.check_room()?;
        // SAFETY: the callback takes what its type says.
        crowd.tick_jobs(host, dt, |jobs| unsafe { hand_out(jobs, run, user) });
        Ok(())
    })
}

/// Like `botchart_tick_population` and with the same result, but `run` gets the jobs of each kind in turn, as in `botchart_tick_jobs`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_tick_population_jobs(
    population: BotchartPopulation,
    dt: f32,
    run: Option<unsafe extern "C" fn(user: *mut c_void, jobs: *const c_void, count: usize)>,
    user: *mut c_void,
) -> BotchartCode {
    guarded(|| {
        let run = run.ok_or_else(|| bad_argument("`run` is null".into()))?;
        let Kinds { population, host, .. } = &mut *population.lock()?;
        host.check_room()?;
        // SAFETY: the callback takes what its type says.
        population.tick_jobs(host, dt, |jobs| unsafe { hand_out(jobs, run, user) });
        Ok(())
    })
}

/// Runs one of the jobs that a tick has handed out. A second time it does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn botchart_run_job(jobs: *const c_void, index: usize) -> BotchartCode {
    guarded(|| {
        // SAFETY: the caller's pointer is null, or the one that `run` was given, which has not returned.
        let jobs = unsafe { jobs.cast::<Jobs>().as_ref() };
        let job = jobs.and_then(|jobs| jobs.get(index));
        let mut job =
            wait_for(job.ok_or_else(|| bad_argument(format!("there is no job {index}")))?);
        job.take().into_iter().for_each(Job::run);
        Ok(())
    })
}

type Jobs<'a> = Vec<Mutex<Option<Job<'a>>>>;

unsafe fn hand_out(
    jobs: Vec<Job>,
    run: unsafe extern "C" fn(*mut c_void, *const c_void, usize),
    user: *mut c_void,
) {
    let jobs: Jobs = jobs.into_iter().map(|job| Mutex::new(Some(job))).collect();
    // SAFETY: the caller's callback takes what its type says.
    unsafe { run(user, (&raw const jobs).cast(), jobs.len()) };
    assert!(!jobs.iter().any(Mutex::is_poisoned), "a job has failed");
}
