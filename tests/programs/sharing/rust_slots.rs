// Scoped threads, each with a mutable borrow of one element. With --cfg PADDED they are apart.
// verdict: false
// fields: Slot::total

use std::hint::black_box;
use std::time::{Duration, Instant};

#[derive(Default)]
#[cfg_attr(PADDED, repr(align(128)))]
struct Slot {
    total: u64,
}

#[derive(Default)]
#[repr(align(64))]
struct Slots([Slot; 2]);

fn main() {
    let millis = std::env::args().nth(1).map_or(300, |text| text.parse().unwrap());
    let deadline = Instant::now() + Duration::from_millis(millis);
    let mut slots = Box::<Slots>::default();
    std::thread::scope(|scope| {
        for slot in slots.0.iter_mut() {
            scope.spawn(move || {
                while Instant::now() < deadline {
                    for _ in 0..4000 {
                        slot.total += black_box(1); // contended
                    }
                }
            });
        }
    });
    println!("{:.3}", millis as f64 * 2e6 / (slots.0[0].total + slots.0[1].total) as f64);
}
