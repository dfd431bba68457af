//! Spends its time in a function inside a module.
use std::time::{Duration, Instant};

mod stir {
    #[inline(never)]
    pub fn mix(mut state: u64) -> u64 {
        for _ in 0..100_000 {
            state = (state ^ state >> 31).wrapping_mul(6364136223846793005);
        }
        state
    }
}

fn main() {
    let start = Instant::now();
    let mut state = 1;
    while start.elapsed() < Duration::from_millis(700) {
        state = stir::mix(state);
    }
    println!("{}", state);
}
