const std = @import("std");

pub const State = enum { open, paid };

pub const Cart = struct {
    count: u32,

    pub fn init() Cart {
        return .{ .count = 0 };
    }

    /// Adds an item.
    pub fn add(self: *Cart, price: u32) !void {
        self.recount(price); // expect: recount=Cart.recount
        std.debug.print("added", .{}); // expect: print=external
    }

    fn recount(self: *Cart, price: u32) void {
        self.count += price;
    }
};
