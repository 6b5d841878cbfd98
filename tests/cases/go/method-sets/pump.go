package mill

type Lifter interface{ Lift() }

type Pumper interface {
	Lift()
	Prime()
}

type Screw struct{}

func (Screw) Lift() {}

type Pump struct{ Lifter }

func (Pump) Prime() {}

func drain(pumper Pumper) { pumper.Lift() }
