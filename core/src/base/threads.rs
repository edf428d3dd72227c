//! Work on independent items, on as many threads as the caller allows.
//!
//! The results do not depend on the number of threads. Wasm has none, and gets none of the code for them.

use std::sync::{Mutex, PoisonError};

/// Room for `limits::NESTING` levels of any reader in a debug build.
const STACK_BYTES: usize = 64 << 20;
/// A new thread may wait some milliseconds for a core of its own, and starts with cold caches and a new heap. Measured on
/// two cores: 1,000 functions are listed sooner by one thread than by two.
const FUNCTIONS_PER_THREAD: usize = 600;

/// How many of the threads that are allowed are worth starting for so many functions.
pub(crate) fn for_functions(allowed: usize, functions: usize) -> usize {
    allowed.min(functions / FUNCTIONS_PER_THREAD)
}

/// Does `work` for each item. Each thread has a state of its own from `start`. The results keep the items' order.
pub(crate) fn map<Items, State, Output: Send>(
    threads: usize,
    items: Items,
    start: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, Items::Item) -> Output + Sync,
) -> Vec<Output>
where
    Items: ExactSizeIterator + Send,
{
    let count = items.len();
    let helper_count = threads.min(count).saturating_sub(1);
    if cfg!(target_family = "wasm") || helper_count == 0 {
        let mut state = start();
        return items.map(|item| work(&mut state, item)).collect();
    }
    let mut results: Vec<Option<Output>> = Vec::new();
    results.resize_with(count, || None);
    let pending = Mutex::new(items.zip(&mut results));
    let next = || pending.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work_through = || {
        let mut state = start();
        while let Some((item, result)) = next() {
            *result = Some(work(&mut state, item));
        }
    };
    std::thread::scope(|scope| {
        let builder = || std::thread::Builder::new().stack_size(STACK_BYTES);
        // A thread that cannot start leaves its share to the others.
        let helpers: Vec<_> =
            (0..helper_count).flat_map(|_| builder().spawn_scoped(scope, work_through)).collect();
        work_through();
        for helper in helpers {
            helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    });
    drop(pending);
    results.into_iter().map(|result| result.expect("every item was taken by some thread")).collect()
}
