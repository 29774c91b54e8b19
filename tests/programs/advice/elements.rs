use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Default)]
/*FIX*/
struct Slot {
    total: AtomicU64,
}

#[inline(never)]
fn count(slots: &[Slot], own: usize) {
    for _ in 0..40_000_000 {
        slots[own].total.fetch_add(1, Relaxed);
    }
}

fn main() {
    let slots: Vec<Slot> = (0..2).map(|_| Slot::default()).collect();
    std::thread::scope(|scope| {
        scope.spawn(|| count(&slots, 1));
        count(&slots, 0);
    });
}
