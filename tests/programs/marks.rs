//! Passes every mark of the crate.
use std::sync::atomic::AtomicBool;

fn main() {
    let lock = AtomicBool::new(false);
    cork::progress!("before");
    cork::record_start();
    cork::event!("started");
    for id in 0..3 {
        cork::scope!("outer");
        cork::scope!("inner");
        cork::begin!("request", id);
        cork::begin!("unnamed");
        cork::wait_begin(&lock);
        cork::wake(&lock);
        cork::wait_end(&lock);
        cork::end!("unnamed");
        cork::end!("request", id);
        cork::progress!("one");
        cork::progress!("five", 5);
    }
    cork::heap_snapshot!("last");
    cork::record_stop();
    cork::progress!("after");
}
