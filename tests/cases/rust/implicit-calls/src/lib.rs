use std::fmt;

pub struct Price(u32);
impl fmt::Display for Price {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result { Ok(()) }
}
impl fmt::Debug for Price {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result { Ok(()) }
}

pub struct Shelf;
impl Iterator for Shelf {
    type Item = u32;
    fn next(&mut self) -> Option<u32> { None }
}

pub struct Till { open: bool }
impl Drop for Till {
    fn drop(&mut self) {}
}
pub struct Guard;
impl Drop for Guard {
    fn drop(&mut self) {}
}

pub struct SoldOut;
pub struct Declined;
pub struct Failure;
impl From<SoldOut> for Failure {
    fn from(_: SoldOut) -> Failure { Failure }
}
impl From<Declined> for Failure {
    fn from(_: Declined) -> Failure { Failure }
}
impl From<std::io::Error> for Failure {
    fn from(_: std::io::Error) -> Failure { Failure }
}

fn reserve() -> Result<(), SoldOut> { Ok(()) }
fn pay() -> Result<(), Failure> { Ok(()) }

pub fn buy(price: Price, prices: Vec<Price>, shelf: Shelf) -> Result<(), Failure> {
    println!("{{}} {} {:?}", price, 1);
    println!("{price:?}");
    println!("{:#?}", prices);
    for _ in shelf {}
    Shelf.count();
    let _till = Till { open: true };
    let _guard = Guard;
    reserve()?;
    pay()?;
    std::fs::read("prices")?;
    Ok(())
}
