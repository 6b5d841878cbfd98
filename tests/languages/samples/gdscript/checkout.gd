extends Cart # expect: inherits:Cart=::Cart

const Legacy = preload("res://legacy.gd") # expect: import:legacy.gd=legacy.gd

func run(other: Cart):
	var old = Legacy.new()
	old.add("tea") # expect: add=legacy.gd::add
	other.add("tea").recount() # expect: add=Cart.add recount=Cart.recount
	recount() # expect: recount=Cart.recount
