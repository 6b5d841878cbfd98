package dock

func (Crane) Probe() {}

func Peek() {}

func helper() {}

func inside() { helper() }
