// A vector of counters, whose own pointer is one to bytes. With --cfg PADDED they are apart.
// verdict: false
// fields: Slot::hits

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

#[derive(Default)]
#[cfg_attr(PADDED, repr(align(128)))]
struct Slot {
    hits: AtomicU64,
}

#[inline(never)]
fn count(slots: &Vec<Slot>, thread: usize) {
    for _ in 0..4000 {
        slots[thread].hits.fetch_add(1, Relaxed); // contended
    }
}

fn main() {
    let millis = std::env::args().nth(1).map_or(300, |text| text.parse().unwrap());
    let deadline = Instant::now() + Duration::from_millis(millis);
    let slots: Vec<Slot> = (0..2).map(|_| Slot::default()).collect();
    std::thread::scope(|scope| {
        for thread in 0..2 {
            let slots = &slots;
            scope.spawn(move || {
                while Instant::now() < deadline {
                    count(slots, thread);
                }
            });
        }
    });
    let total: u64 = slots.iter().map(|slot| slot.hits.load(Relaxed)).sum();
    println!("{:.3}", millis as f64 * 2e6 / total as f64);
}
