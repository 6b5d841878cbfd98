pub fn loaf() -> bakery::Loaf {
    bakery::Loaf
}
