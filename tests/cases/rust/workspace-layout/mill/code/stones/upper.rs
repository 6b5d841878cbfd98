// In the 2015 edition, a `use` starts at the crate's root.
use gears::turn as drive;

pub fn turn() -> u8 { drive() }
