pub fn turn() -> u8 { 1 }
