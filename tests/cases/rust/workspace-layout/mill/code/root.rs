#[macro_use]
mod tools;
#[path = "elsewhere/wheel.rs"]
pub mod gears;
pub mod stones;

pub use stones::upper::turn as spin;

#[cfg(not(feature = "fine"))]
pub fn grind() -> u8 { 1 }
#[cfg(feature = "fine")]
pub fn grind() -> u8 { twice!(2) }
