import std/strutils
import shop/cart # expect: import:cart=shop/cart.nim
from legacy import check

proc run() =
  let basket = Cart() # expect: Cart=::Cart
  basket.addItem(check(2)) # expect: addItem=cart.nim::addItem check=legacy.nim::check
  legacy.addItem 3 # expect: addItem=legacy.nim::addItem
