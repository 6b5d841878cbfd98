mod common;

#[test]
fn opens() {
    common::loaf().heat();
}
