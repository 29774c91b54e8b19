// All its time is in a function that is inlined, through main, into the runtime's scaffolding.
fn collatz(mut n: u64) -> u64 {
    let mut steps = 0;
    while n != 1 {
        n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
        steps += 1;
    }
    steps
}

fn main() {
    let limit = 1_000_000 + std::env::args().count() as u64;
    println!("{}", (1..limit).map(collatz).max().unwrap());
}
