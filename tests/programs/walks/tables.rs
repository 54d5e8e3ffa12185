// Keeps a small hash table and a large one, each of which points into the middle of its storage.
use std::collections::HashMap;

type Table = HashMap<u64, Box<[u8; 100]>>;
static mut TABLES: Option<(Table, Table)> = None;

fn main() {
    let small: Table = (0..3).map(|key| (key, Box::new([0; 100]))).collect();
    let large: Table = (0..1000).map(|key| (key, Box::new([0; 100]))).collect();
    unsafe { TABLES = Some((small, large)) };
    std::hint::black_box(unsafe { std::ptr::addr_of!(TABLES) });
}
