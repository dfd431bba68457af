//! A producer feeds a slower consumer through a bounded channel of Rust's standard library.
#![no_main]
use std::os::raw::{c_char, c_int, c_long};

extern "C" {
    /// Built without debug information, so its time belongs to the line that calls it.
    fn knob_work(knob: c_int, us: c_long);
    fn knob_init(argc: c_int, argv: *const *const c_char);
    fn knob_done();
    fn pin(nth: c_long);
}

const A: c_int = 0;
const B: c_int = 1;

#[no_mangle]
extern "C" fn main(argc: c_int, argv: *const *const c_char) -> c_int {
    unsafe { knob_init(argc, argv) };
    let (sender, receiver) = std::sync::mpsc::sync_channel(4);
    std::thread::spawn(move || {
        unsafe { pin(1) };
        loop {
            unsafe { knob_work(B, 700) };
            sender.send(()).unwrap();
        }
    });
    for () in receiver {
        unsafe { knob_work(A, 1000) };
        unsafe { knob_done() };
    }
    0
}
