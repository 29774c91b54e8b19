// Spends its time under main, outer, middle (inlined), inner and spin.

static mut SINK: u64 = 0;

fn touch(value: u64) {
    unsafe { std::ptr::write_volatile(std::ptr::addr_of_mut!(SINK), value) }
}

#[inline(never)]
fn spin() {
    for value in 0..600_000_000 {
        touch(value);
    }
}

#[inline(never)]
fn inner() {
    spin();
    touch(1);
}

#[inline(always)]
fn middle() {
    inner();
    touch(2);
}

#[inline(never)]
fn outer() {
    middle();
    touch(3);
}

fn main() {
    std::fs::write("/proc/self/comm", "plain").unwrap();
    outer();
    std::fs::write("/proc/self/comm", "interval").unwrap();
}
