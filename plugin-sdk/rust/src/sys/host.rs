//! The call's context, the log and the clock. The linker drops each import that a plugin never
//! uses, so nothing here may be reached from `during` but `print`, which is free to import.

use std::{
    panic::PanicHookInfo,
    ptr,
    sync::atomic::{AtomicPtr, Ordering::Relaxed},
    time::{Duration, SystemTime},
};

use wasip2::clocks::{monotonic_clock, wall_clock};

use super::Call;
pub(crate) use crate::__private::wit::log::write as log;

static CALL: AtomicPtr<()> = AtomicPtr::new(ptr::null_mut());

pub(crate) fn during<T>(call: Call<'_>, answer: impl FnOnce() -> T) -> T {
    std::panic::set_hook(Box::new(report_panic));
    CALL.store(ptr::from_ref(&call).cast_mut().cast(), Relaxed);
    let answer = answer();
    CALL.store(ptr::null_mut(), Relaxed);
    answer
}

fn report_panic(panic: &PanicHookInfo<'_>) {
    for chunk in panic.to_string().as_bytes().chunks(8) {
        let word = chunk
            .iter()
            .rev()
            .fold(0, |word, byte| word << 8 | u64::from(*byte));
        crate::__private::wit::log::print(word);
    }
}

fn with_call<T>(action: impl FnOnce(Option<&Call<'_>>) -> T) -> T {
    // SAFETY: the pointer is set only while `during` holds the call on its stack. A guest has
    // one thread, and a panic ends the instance.
    action(unsafe { CALL.load(Relaxed).cast::<Call<'_>>().as_ref() })
}

pub(crate) fn settings() -> String {
    with_call(|call| match call {
        Some(Call::Serve(context)) => context.settings(),
        Some(Call::Describe(settings)) => (*settings).into(),
        None => "{}".into(),
    })
}

pub(crate) fn public_uri(uri: &str) -> String {
    with_call(|call| match call {
        Some(Call::Serve(context)) => context.public_uri(uri),
        _ => uri.into(),
    })
}

pub(crate) fn now() -> SystemTime {
    system_time(wall_clock::now())
}

pub(super) fn system_time(time: wall_clock::Datetime) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(time.seconds, time.nanoseconds)
}

pub(crate) fn sleep(time: Duration) {
    monotonic_clock::subscribe_duration(time.as_nanos().try_into().unwrap_or(u64::MAX)).block();
}
