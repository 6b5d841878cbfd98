package dock

func tide() { moor() }
