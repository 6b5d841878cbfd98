type
  Priced* = ref object of RootObj
  Cart* = ref object of Priced # expect: inherits:Priced=Priced
    items: seq[int]

func check(item: int): int = max(item, 0)

proc addItem*(cart: Cart, item: int) =
  ## Adds an item.
  cart.items.add(check(item)) # expect: check=cart.nim::check
