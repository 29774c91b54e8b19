// Rust's mutex does not say who holds it.

use std::sync::{Arc, Mutex};
use std::{thread, time::Duration};

struct Bank {
    opened: u64,
    accounts: Mutex<Vec<u64>>,
}

#[inline(never)]
fn deposit(bank: &Bank) {
    bank.accounts.lock().unwrap().push(bank.opened);
}

#[inline(never)]
fn audit(bank: &Bank) {
    let mut accounts = bank.accounts.lock().unwrap();
    thread::sleep(Duration::from_millis(8));
    accounts.clear();
}

fn main() {
    let bank = Arc::new(Bank { opened: 1, accounts: Mutex::new(Vec::new()) });
    let shared = Arc::clone(&bank);
    thread::spawn(move || loop {
        deposit(&shared);
        thread::sleep(Duration::from_micros(500));
    });
    for _ in 0..100 {
        audit(&bank);
        thread::sleep(Duration::from_micros(500));
    }
}
