"""`impact --diff` on calls in the generic binder's languages. Each line that is marked `breaks` must, and no other."""

import pytest

import edgewise
from support import write

CSHARP = """
class Cart {
    public Cart(int size) {}
    public void Add(int item, int count = 1) {}
    public void Log(params int[] parts) {}
}
static class More { public static void Clear(this Cart cart) {} }
class Desk {
    void Run() {
        var cart = new Cart(1); // breaks
        cart.Add(1);
        cart.Add(1, count: 2); // breaks
        cart.Log(1, 2, 3);
        cart.Clear(); // breaks
    }
}
"""
KOTLIN = """
class Cart(val size: Int) {
    fun add(item: Int, count: Int = 1) {}
    fun each(block: () -> Unit) {}
}
fun Cart.clear() {}
fun run() {
    val cart = Cart(1) // breaks
    cart.add(1)
    cart.add(1, count = 2) // breaks
    cart.each { }
    cart.clear() // breaks
}
"""
PHP = """<?php
class Cart {
    function __construct($size) {}
    function add($item, $count = 1) {}
}
$cart = new Cart(1); // breaks
$cart->add(1);
$cart->add(1, count: 2); // breaks
$cart->add(...$items);
"""
RUBY = """
class Cart
  def initialize(size); end
  def add(item, count: 1); end
  def self.add(item); end
end
cart = Cart.new(1) # breaks
cart.add(1) { }
cart.add(1, count: 2) # breaks
Cart.add(1)
"""
EDITS = {
    "a.cs": (CSHARP, {"int size": "int size, int tax", "int count": "int many", "Cart cart)": "Cart cart, bool all)"}),
    "a.kt": (
        KOTLIN,
        {"size: Int": "size: Int, tax: Int", "count: Int": "many: Int", "(block": "(from: Int = 0, block"}
        | {"Cart.clear()": "Cart.clear(all: Boolean)"},
    ),
    "a.php": (PHP, {"$size": "$size, $tax", "$count": "$many"}),
    "a.rb": (RUBY, {"(size)": "(size, tax)", "count: 1": "many: 1"}),
}


@pytest.mark.parametrize("path", EDITS)
def test_only_the_calls_that_stop_fitting_break(path, tmp_path):
    before, edits = EDITS[path]
    after = before
    for old, new in edits.items():
        after = after.replace(old, new)
    with edgewise.open(write(tmp_path, {path: after.encode()})) as graph:
        graph.index()
        breaks = graph.impact(before={path: before}).breaks
    marked = [number for number, line in enumerate(before.split("\n"), 1) if "breaks" in line]
    assert sorted(each.line for each in breaks) == marked
