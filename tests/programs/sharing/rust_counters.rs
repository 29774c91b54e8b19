// Two atomics behind one Arc. With --cfg PADDED they are apart.
// verdict: false
// fields: Metrics::sent Metrics::received

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::Arc;
use std::time::{Duration, Instant};

#[derive(Default)]
#[repr(C, align(64))]
struct Metrics {
    sent: AtomicU64,
    #[cfg(PADDED)]
    gap: [u64; 15],
    received: AtomicU64,
}

fn work(metrics: Arc<Metrics>, sends: bool, deadline: Instant) {
    while Instant::now() < deadline {
        for _ in 0..4000 {
            if sends {
                metrics.sent.fetch_add(1, Relaxed); // contended
            } else {
                metrics.received.fetch_add(1, Relaxed); // contended
            }
        }
    }
}

fn main() {
    let millis = std::env::args().nth(1).map_or(300, |text| text.parse().unwrap());
    let deadline = Instant::now() + Duration::from_millis(millis);
    let metrics = Arc::new(Metrics::default());
    let threads = [true, false].map(|sends| {
        let metrics = metrics.clone();
        std::thread::spawn(move || work(metrics, sends, deadline))
    });
    for thread in threads {
        thread.join().unwrap();
    }
    let operations = metrics.sent.load(Relaxed) + metrics.received.load(Relaxed);
    println!("{:.3}", millis as f64 * 2e6 / operations as f64);
}
