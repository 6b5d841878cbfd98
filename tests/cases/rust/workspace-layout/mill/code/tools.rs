macro_rules! twice {
    ($value:expr) => { $crate::gears::turn() + $value };
}

macro_rules! items {
    ($($item:item)*) => { $($item)* };
}

#[macro_export]
macro_rules! sieve {
    ($key:ident => $value:expr) => { $value };
}
