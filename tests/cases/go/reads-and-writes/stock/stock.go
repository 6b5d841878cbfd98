package stock

type Size int

const (
	Small Size = iota
	Count
)

var Total int

type Counter struct {
	Count int
}

type Crate struct {
	Counter
	Label string
	Lid   struct {
		Count int
	}
}

type Crates []*Crate

type BySize map[Size]string
