pub fn add(price: u32) u32 {
    return price;
}

pub fn print() void {}
