// Leaves one of each of Rust's usual owners live, under two statics.
#![allow(dead_code)]
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock};

struct Leaf {
    id: u64,
    name: String,
}

struct Node {
    next: Option<Box<Node>>,
    values: [u64; 3],
}

struct Entry {
    samples: Vec<u32>,
}

struct Owner {
    leaf: Box<Leaf>,
}

struct App {
    list: Option<Box<Node>>,
    leaves: Vec<Leaf>,
    entries: HashMap<u64, Entry>,
    counted: Rc<Owner>,
    atomic: Arc<Owner>,
    slice: Box<[u16]>,
}

static mut APP: Option<Box<App>> = None;
static CACHE: OnceLock<Mutex<HashMap<u32, Box<Leaf>>>> = OnceLock::new();

fn leaf(id: u64) -> Leaf {
    Leaf { id, name: "a leaf".to_string() }
}

fn owner(id: u64) -> Owner {
    Owner { leaf: Box::new(leaf(id)) }
}

fn main() {
    let app = App {
        list: (0..10).fold(None, |next, i| Some(Box::new(Node { next, values: [i; 3] }))),
        leaves: (0..5).map(leaf).collect(),
        entries: (0..20).map(|i| (i, Entry { samples: vec![1; 100] })).collect(),
        counted: Rc::new(owner(1)),
        atomic: Arc::new(owner(2)),
        slice: vec![1; 7].into(),
    };
    unsafe {
        APP = Some(Box::new(app));
        std::hint::black_box(std::ptr::addr_of!(APP));
    }
    for i in 0..9 {
        CACHE.get_or_init(Default::default).lock().unwrap().insert(i, Box::new(leaf(4)));
    }
}
