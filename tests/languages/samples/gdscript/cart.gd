extends Node
class_name Cart

signal changed(count)
const LIMIT = 20
var items: Array = []

## Adds an item.
func add(item: String) -> Cart:
	items.append(item) # expect: append=external
	recount() # expect: recount=Cart.recount
	return self

func recount():
	pass
