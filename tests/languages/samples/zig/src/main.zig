const Cart = @import("cart.zig").Cart; // expect: import:Cart=::Cart
const legacy = @import("legacy.zig"); // expect: import:legacy.zig=legacy.zig

pub fn main() !void {
    var cart = Cart.init(); // expect: init=Cart.init
    try cart.add(2); // expect: add=Cart.add
    _ = legacy.add(3); // expect: add=legacy.zig::add
}

test "main runs" {
    try main(); // expect: main=::main
}
