//! Keeps a vector of 6101 bytes and a string of 6102, after some ordinary work.
use std::collections::HashMap;

#[inline(never)]
fn count_words(count: usize) -> usize {
    let mut words = HashMap::new();
    for i in 0..count {
        *words.entry(format!("word{}", i % 97)).or_insert(0) += 1;
    }
    words.len()
}

fn main() {
    let threads: Vec<_> = (0..3)
        .map(|_| std::thread::spawn(|| count_words(500)))
        .collect();
    let total: usize = threads.into_iter().map(|t| t.join().unwrap()).sum();
    std::panic::set_hook(Box::new(|_| {}));
    assert!(std::panic::catch_unwind(|| panic!("{}", total)).is_err());

    let vector: Vec<u8> = Vec::with_capacity(6101); /* @vector */
    let text = "x".repeat(6102); /* @string */
    println!("{:p} {:p}", vector.as_ptr(), text.as_ptr());
    std::mem::forget((vector, text));
}
