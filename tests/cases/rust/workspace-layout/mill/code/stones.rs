pub mod upper;

items! {
    pub fn dress() -> u8 { upper::turn() }
}
