pub trait Ring {
    fn chime(&self) -> u8;
}

pub struct Bell;
pub struct Gong;

impl Ring for Bell {
    fn chime(&self) -> u8 { 1 }
}

impl Ring for Gong {
    fn chime(&self) -> u8 { 2 }
}

macro_rules! sound {
    ($make:ident) => {
        $make().chime()
    };
}

#[cfg(miri)]
fn pitch() -> u8 { 0 }
#[cfg(not(miri))]
fn pitch() -> u8 { 1 }

fn any() -> impl Ring { Bell }

pub fn play() -> u8 {
    sound!(any) + pitch()
}
