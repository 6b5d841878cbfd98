package dock

func moor() {}
