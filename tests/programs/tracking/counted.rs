// Of 300 objects of each kind, a line keeps a reference to every third.
use std::{cell::RefCell, rc::Rc, sync::Arc, thread};

struct Node {
    next: RefCell<Option<Rc<Node>>>,
}

#[inline(never)]
fn tie(node: &Rc<Node>) {
    *node.next.borrow_mut() = Some(node.clone()); /* @tie */
}

#[inline(never)]
fn export(value: &Arc<[u8; 40]>) -> *const [u8; 40] {
    Arc::into_raw(value.clone()) /* @export */
}

fn main() {
    let values: Vec<_> = (0..300).map(|_| Arc::new([1; 40])).collect();
    let copies = values.clone();
    thread::spawn(move || drop(copies)).join().unwrap();
    for (n, value) in values.iter().enumerate() {
        let node = Rc::new(Node { next: RefCell::new(None) });
        if n % 3 == 0 {
            tie(&node);
            unsafe { std::ptr::read_volatile(export(value)) };
        }
    }
}
