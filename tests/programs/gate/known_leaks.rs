//! It loses blocks through a trait object, a closure and a generic method. With an argument, it
//! calls that method by another path too.
use std::hint::black_box;

struct Pool<T>(T);

impl<T: Clone> Pool<T> {
    fn fill(&self) {
        std::mem::forget(black_box(vec![self.0.clone(); 100]));
    }
}

trait Job {
    fn run(&self);
}

struct Known;

impl Job for Known {
    fn run(&self) {
        (0..5u8).for_each(|i| Pool(i).fill());
        black_box(0);
    }
}

fn main() {
    black_box::<&dyn Job>(&Known).run();
    if std::env::args().count() > 1 {
        for _ in 0..5 {
            Pool(1u32).fill();
        }
    }
}
