//! Marks that tell Cork, the causal profiler, what counts as progress. They are those of `cork.h`.
//!
//! ```
//! cork::scope!("decode"); // exact calls and time, for the rest of this block
//! cork::begin!("request", 7);
//! cork::end!("request", 7);
//! cork::progress!("picture");
//! ```
//!
//! Names are string literals. Without `cork-record` a mark costs a branch, and off Linux nothing.
#![deny(missing_docs)]

/// One unit of work is done, or as many as the second argument says.
#[macro_export]
macro_rules! progress {
    ($name:literal) => { $crate::progress!($name, 1) };
    ($name:literal, $count:expr) => { $crate::named!(Progress, $name, $count) };
}

/// A request starts. With an id, which `end!` repeats, the report has percentiles.
#[macro_export]
macro_rules! begin {
    ($name:literal) => { $crate::named!(Begin, $name, 1) };
    ($name:literal, $id:expr) => { $crate::named!(BeginId, $name, $id) };
}

/// A request ends, on any thread or in any process.
#[macro_export]
macro_rules! end {
    ($name:literal) => { $crate::named!(End, $name, 1) };
    ($name:literal, $id:expr) => { $crate::named!(EndId, $name, $id) };
}

/// A named instant.
#[macro_export]
macro_rules! event {
    ($name:literal) => { $crate::named!(Event, $name, 0) };
}

/// Takes a snapshot of the heap, under `cork-record --heap`.
#[macro_export]
macro_rules! heap_snapshot {
    ($name:literal) => { $crate::named!(HeapSnapshot, $name, 0) };
}

/// Times the rest of the enclosing block, which must not hold an `.await`.
#[macro_export]
macro_rules! scope {
    ($name:literal) => { let _scope = $crate::agent::Scope::enter(concat!($name, "\0")); };
}

#[doc(hidden)]
#[macro_export]
macro_rules! named {
    ($mark:ident, $name:literal, $value:expr) => {{
        $crate::agent::mark_name($crate::agent::Mark::$mark, concat!($name, "\0"), $value);
    }};
}

/// Call before the code that waits for a home-made lock or queue.
#[inline(always)]
pub fn wait_begin<T: ?Sized>(object: &T) {
    agent::mark_object(agent::Mark::WaitBegin, object);
}

/// Call after that code.
#[inline(always)]
pub fn wait_end<T: ?Sized>(object: &T) {
    agent::mark_object(agent::Mark::WaitEnd, object);
}

/// Call just before the store that lets such a waiter go.
#[inline(always)]
pub fn wake<T: ?Sized>(object: &T) {
    agent::mark_object(agent::Mark::Wake, object);
}

/// With `cork-record --paused`, switches recording on.
#[inline(always)]
pub fn record_start() {
    named!(RecordStart, "", 0);
}

/// Switches it off again.
#[inline(always)]
pub fn record_stop() {
    named!(RecordStop, "", 0);
}

/// For the macros. All is inlined, since the agent tells marks apart by where they are called from.
#[doc(hidden)]
pub mod agent {
    use std::marker::PhantomData;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    /// The numbers of `cork.h`.
    #[repr(i32)]
    #[derive(Clone, Copy)]
    pub enum Mark {
        Progress = 0,
        Begin = 1,
        End = 2,
        BeginId = 3,
        EndId = 4,
        WaitBegin = 5,
        WaitEnd = 6,
        Wake = 7,
        RecordStart = 8,
        RecordStop = 9,
        ScopeEnter = 10,
        ScopeClose = 12,
        Event = 18,
        HeapSnapshot = 19,
    }

    const ABSENT: usize = 0;
    const UNKNOWN: usize = 1;
    static ENTRY: AtomicUsize = AtomicUsize::new(UNKNOWN);

    #[cold]
    fn find_entry() -> usize {
        #[cfg(target_os = "linux")]
        // SAFETY: a null handle is the default one, and the name ends in a NUL.
        let entry = unsafe {
            use std::os::raw::{c_char, c_void};
            extern "C" {
                fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
            }
            dlsym(std::ptr::null_mut(), "cork_mark_v1\0".as_ptr().cast()) as usize
        };
        #[cfg(not(target_os = "linux"))]
        let entry = ABSENT;
        ENTRY.store(entry, Relaxed);
        entry
    }

    #[inline(always)]
    fn mark(mark: Mark, subject: *const u8, value: u64) -> u64 {
        let known = if cfg!(target_os = "linux") { ENTRY.load(Relaxed) } else { ABSENT };
        let entry = if known == UNKNOWN { find_entry() } else { known };
        if entry == ABSENT {
            return 0;
        }
        // SAFETY: this is the type of cork_mark_v1.
        let call: extern "C" fn(Mark, *const u8, u64) -> u64 = unsafe { std::mem::transmute(entry) };
        call(mark, subject, value)
    }

    #[inline(always)]
    pub fn mark_name(kind: Mark, name: &'static str, value: u64) -> u64 {
        assert!(name.as_bytes().last() == Some(&0));
        mark(kind, name.as_ptr(), value)
    }

    #[inline(always)]
    pub(crate) fn mark_object<T: ?Sized>(kind: Mark, object: &T) {
        mark(kind, (object as *const T).cast(), 0);
    }

    /// It must end on the thread that it began on.
    pub struct Scope(u64, PhantomData<*const ()>);

    impl Scope {
        #[inline(always)]
        pub fn enter(name: &'static str) -> Self {
            const IS_LITERAL: u64 = 1;
            Self(mark_name(Mark::ScopeEnter, name, IS_LITERAL), PhantomData)
        }
    }

    impl Drop for Scope {
        #[inline(always)]
        fn drop(&mut self) {
            if self.0 != 0 {
                mark(Mark::ScopeClose, std::ptr::null(), self.0);
            }
        }
    }
}
