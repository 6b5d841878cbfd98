use absent_oven::{bake, Oven};
use flour::stones::*;

pub struct Loaf;

impl Loaf {
    pub fn heat(&self) {}
}

mod pantry {
    pub fn bake() {}
    fn dress() {}
}

use pantry::*;

pub fn knead(oven: Oven) -> u8 {
    bake();
    oven.heat();
    absent_oven::open().heat();
    dress();
    flour::grind();
    flour::sieve!(wheat => flour::spin());
    {
        use flour::gears::turn;
        fn dress() {}
        dress();
        turn()
    }
}
