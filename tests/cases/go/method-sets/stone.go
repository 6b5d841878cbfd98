package mill

type Stone struct{}

type Quern struct{}

type Sieve struct{}

type Brake struct{}

func (*Stone) Grind(grain []uint8) interface{} { return nil }
func (Quern) Grind([]byte) any { return nil }
func (Sieve) Grind(grain ...byte) any { return nil }
func (Sieve) seal() {}
func (Sieve) String() string { return "" }
func (Brake) Stop() {}
