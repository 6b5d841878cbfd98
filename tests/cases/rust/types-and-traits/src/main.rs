mod hive;

use hive::{Bee, Buzz, Cell, Frame, Nest, Sting, Swarm as _, Wasp};
use std::{cell::RefCell, collections::HashMap, rc::Rc};

type Outcome<T> = Result<T, String>;

fn catch() -> Outcome<Option<Box<Wasp>>> {
    Ok(None)
}

fn wrappers(bees: &[Bee], hives: HashMap<u8, Vec<Wasp>>, shared: Rc<RefCell<Bee>>) -> Outcome<u8> {
    catch()?.unwrap().fly();
    bees.iter().rev().map(|each| each.fly()).count();
    bees.len();
    for (_, wasps) in &hives {
        wasps[0].fly();
    }
    shared.borrow().fly();
    let mut later = Vec::new();
    later.push(Wasp);
    later.pop().map_or(0, |last| last.fly());
    let copies = bees.iter().cloned().collect::<Vec<_>>();
    Ok(copies[0].fly())
}

fn bounded<S>(stinger: &S, boxed: Box<dyn Buzz>, make: impl Fn() -> Wasp) -> u8
where
    S: Sting,
{
    stinger.hum();
    stinger.venom().buzz();
    boxed.buzz();
    make().fly()
}

fn patterns(nest: &Nest) -> bool {
    match nest {
        Nest::Wax(insect) => insect.fly(),
        Nest::Paper { queen: insect } => insect.fly(),
    };
    matches!(nest, Nest::Wax(bee) if bee.fly() > 0)
}

fn main() {
    Cell::from(Wasp).fly();
    Cell::from(Bee);
    Frame(Wasp).weigh();
    Bee.buzz();
    Buzz::buzz(&Wasp);
    Bee.swarm();
    Bee.clone();
    Wasp.clone();
    Rc::new(Wasp).clone();
    Bee::default().fly();
    (Bee + Bee).fly();
    patterns(&Nest::Paper { queen: Wasp });
    let again = catch;
    let catch = || 0;
    catch();
    again().ok();
}

fn implied() -> Cell {
    Wasp.into()
}

mod primitive {
    use std::char;

    pub struct Mark;
    impl From<u8> for Mark { fn from(_: u8) -> Mark { Mark } }
    impl From<char> for Mark { fn from(_: char) -> Mark { Mark } }
    fn mark(letter: char) -> Mark { Mark::from(letter) }
}
