pub const LIMIT: usize = 3;
pub static mut LAUNCHED: usize = 0;

pub struct Boat {
    pub length: usize,
    pub hull: Hull,
}
pub struct Hull {
    pub length: usize,
}
pub struct Ferry(Boat);
impl std::ops::Deref for Ferry {
    type Target = Boat;
    fn deref(&self) -> &Boat { &self.0 }
}
pub enum Tide {
    Low,
    High { length: usize },
}
impl Hull {
    const SHORTEST: usize = 1;
    fn new(length: usize) -> Self {
        Self { length }
    }
}

pub fn refit(boat: &mut Boat, ferry: Ferry, tide: Tide) -> Tide {
    boat.hull.length = Hull::SHORTEST;
    boat.length += LIMIT;
    unsafe { LAUNCHED = ferry.length };
    let Hull { length: _ } = Hull::new(2);
    println!("at most {LIMIT}");
    match tide {
        Tide::High { length } if length > 0 => tide,
        _ => Tide::Low,
    }
}
