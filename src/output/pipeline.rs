//! Four stages that overlap: make jobs, start each, finish several at once, and deliver them in order.

use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::thread;

use crate::error::Result;

/// Jobs that wait to be started. They are small.
const JOBS_AHEAD: usize = 8;
/// Eight encode 1080p at about 500 frames a second.
const MAX_WORKERS: usize = 8;
/// What the pictures on their way may take up together.
const IN_FLIGHT_BYTES: usize = 256 << 20;

/// How many workers suit pictures of this many bytes.
pub fn workers_for(picture_bytes: usize) -> usize {
    (rayon::current_num_threads() / 2).clamp(2, MAX_WORKERS).min(IN_FLIGHT_BYTES / picture_bytes.max(1)).max(1)
}

/// Runs every job through the stages, and stops at the first error in the jobs' order.
///
/// `jobs` and `deliver` have a thread each, `finish` has `workers`, and `start` runs on the caller's.
/// At most `workers + 2` jobs are between `start` and the end of `deliver`, so memory stays flat.
pub fn run<Job: Send, Started: Send, Finished: Send>(
    jobs: impl Iterator<Item = Job> + Send,
    mut start: impl FnMut(Job) -> Result<Started>,
    workers: usize,
    finish: impl Fn(Started) -> Result<Finished> + Sync,
    mut deliver: impl FnMut(Finished) -> Result<()> + Send,
) -> Result<()> {
    let (to_workers, for_workers) = channel::<(Started, SyncSender<Result<Finished>>)>();
    let for_workers = Mutex::new(for_workers);
    let next_for_a_worker = || for_workers.lock().unwrap_or_else(PoisonError::into_inner).recv();
    thread::scope(|scope| {
        let (to_start, for_start) = sync_channel(JOBS_AHEAD);
        // A failed send means that a later stage has stopped, and it is that stage which reports why.
        scope.spawn(move || jobs.map(|job| to_start.send(job)).find(Result::is_err).map(drop));
        for _ in 0..workers {
            scope.spawn(|| {
                while let Ok((started, reply)) = next_for_a_worker() {
                    let _ = reply.send(finish(started));
                }
            });
        }
        let (to_deliver, for_deliver) = sync_channel::<Receiver<Result<Finished>>>(workers);
        let delivery = scope.spawn(move || {
            for_deliver.into_iter().map_while(|reply| reply.recv().ok()).try_for_each(|finished| deliver(finished?))
        });
        let feed = move || {
            for job in for_start {
                let (reply, awaited) = sync_channel(1);
                if to_workers.send((start(job)?, reply)).is_err() || to_deliver.send(awaited).is_err() {
                    break;
                }
            }
            Ok(())
        };
        let fed = feed();
        delivery.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(fed)
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;
    use crate::error::Error;

    #[test]
    fn delivers_in_order_with_few_jobs_in_flight() {
        let (in_flight, mut delivered) = (AtomicUsize::new(0), Vec::new());
        let start = |job: u64| {
            assert!(in_flight.fetch_add(1, SeqCst) < 3 + 2);
            Ok(job)
        };
        let finish = |job: u64| {
            thread::sleep(std::time::Duration::from_micros(job % 3 * 200));
            Ok(job)
        };
        let deliver = |job| {
            delivered.push(job);
            in_flight.fetch_sub(1, SeqCst);
            Ok(())
        };
        run(0..200, start, 3, finish, deliver).unwrap();
        assert_eq!(delivered, (0..200).collect::<Vec<_>>());
    }

    #[test]
    fn an_error_in_any_stage_ends_an_endless_run() {
        for failing in 0..3 {
            let stage =
                |stage: u32, job: u64| if stage == failing && job >= 20 { Err(Error::new(job)) } else { Ok(job) };
            let result = run(0.., |job| stage(0, job), 2, |job| stage(1, job), |job| stage(2, job).map(drop));
            assert_eq!(result, Err(Error::new(20)));
        }
    }
}
