mod engine {
    pub struct Wheel<T>(pub T);

    impl<T: Copy> Wheel<T> {
        #[inline(never)]
        pub fn turn(&self) -> T {
            unsafe { std::arch::asm!(".long 0x4c544f48, 0x21454e49") }; // turn's line
            self.0
        }
    }
}

fn main() {
    let count = std::env::args().count();
    if count > 100 {
        std::hint::black_box(engine::Wheel(count).turn());
    }
}
