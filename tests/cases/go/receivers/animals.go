package farm

type Cow struct{ calf *Cow }
type Hen struct{ lay func() Cow }
type Herd []*Cow
type Beast = Cow
type Ox Cow
type Breed int

const (
	Angus Breed = iota
	Jersey
)

func pair() (*Cow, Hen) { return nil, Hen{} }

func feed() {}

var prize, layer = pair()
