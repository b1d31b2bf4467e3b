//! Spreads reading over the cores. A served folder is read at every start, while the client waits.

use std::thread;

use prompthost_core::CORES;

/// Maps in order.
pub fn in_parallel<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> R + Sync,
) -> Vec<R> {
    const WORTH_A_THREAD: usize = 100;
    let mut shares = items.chunks(items.len().div_ceil(*CORES).max(WORTH_A_THREAD));
    let run = |share: &'a [T]| Vec::from_iter(share.iter().map(&work));
    thread::scope(|scope| {
        let own = shares.next().unwrap_or_default();
        let helpers = Vec::from_iter(shares.map(|share| scope.spawn(|| run(share))));
        let mut results = run(own);
        for helper in helpers {
            results.extend(
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        results
    })
}
