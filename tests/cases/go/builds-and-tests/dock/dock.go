package dock

type Crane struct{}

func Open() Crane {
	moor()
	log()
	return Crane{}
}
