package mill

type Windmill struct {
	*Stone
	Brake
}

type Undecided struct {
	Stone
	Quern
}

type Silo struct{}

func (Silo) Read([]byte) (int, error) { return 0, nil }
func (Silo) Close() error { return nil }

type Hopper struct{}
type Chute struct{}
type Race struct{}

func (Hopper) Swap(int) int { return 0 }
func (Chute) Swap(int) string { return "" }
func (Race) Flush() {}
