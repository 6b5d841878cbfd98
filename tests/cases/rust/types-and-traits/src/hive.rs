use std::ops::{Add, Deref};

pub trait Buzz {
    fn buzz(&self) -> u8;

    fn hum(&self) -> u8 {
        self.buzz()
    }
}

pub trait Sting: Buzz {
    type Venom: Buzz;
    fn venom(&self) -> Self::Venom;
}

#[derive(Clone, Default)]
pub struct Bee;
pub struct Wasp;
pub struct Cell(pub Bee);

impl Bee {
    pub fn fly(&self) -> u8 { 1 }
    pub fn len(&self) -> u8 { 1 }
}

impl Wasp {
    pub fn fly(&self) -> u8 { 2 }
    pub fn default() -> Wasp { Wasp }
}

impl Buzz for Bee {
    fn buzz(&self) -> u8 { 1 }
}

impl Buzz for Wasp {
    fn buzz(&self) -> u8 { 2 }
}

impl Clone for Wasp {
    fn clone(&self) -> Wasp { Wasp }
}

impl Deref for Cell {
    type Target = Bee;
    fn deref(&self) -> &Bee { &self.0 }
}

impl Add for Bee {
    type Output = Wasp;
    fn add(self, _: Bee) -> Wasp { Wasp }
}

impl From<Bee> for Cell {
    fn from(bee: Bee) -> Cell { Cell(bee) }
}

impl From<Wasp> for Cell {
    fn from(_: Wasp) -> Cell { Self(Bee) }
}

pub enum Nest {
    Wax(Bee),
    Paper { queen: Wasp },
}

pub struct Frame<T>(pub T);

impl Frame<Bee> {
    pub fn weigh(&self) -> u8 { 1 }
}

impl Frame<Wasp> {
    pub fn weigh(&self) -> u8 { 2 }
}

pub trait Swarm {
    fn swarm(&self) -> u8;
}

impl<T: Buzz> Swarm for T {
    fn swarm(&self) -> u8 { 3 }
}

impl Cell {
    fn fly(&self) -> u8 { 0 }
}
