//! Keeps a fault in one file or target from stopping the others.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

/// The stack that a thread needs for the deepest nesting that the front ends accept.
pub const STACK_BYTES: usize = 64 << 20;

thread_local! {
    static LAST_PANIC_AT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Makes panics print nothing, and say in their internal-error message where they happened. With `RUST_BACKTRACE` set
/// they print as well.
pub fn quiet_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        LAST_PANIC_AT.set(info.location().map(|at| format!("{}:{}", at.file(), at.line())));
        if std::env::var_os("RUST_BACKTRACE").is_some_and(|setting| setting != "0") {
            usual(info);
        }
    }));
}

/// Turns a panic into the text of an internal error. Cancellation, which unwinds too, passes through.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        if payload.is::<salsa::Cancelled>() {
            panic::resume_unwind(payload);
        }
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let place = LAST_PANIC_AT.take().map(|at| format!(" (at {at})")).unwrap_or_default();
        format!("internal error in spillscope: {}{place}", text.unwrap_or("a panic"))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_a_message() {
        let result: Result<(), _> = super::guarded(|| panic!("register {} is taken", 3));
        assert_eq!(result.unwrap_err(), "internal error in spillscope: register 3 is taken");
    }
}
