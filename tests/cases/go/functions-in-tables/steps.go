package kiln

type Step func()

type Oven struct{}

func (Oven) OnHeat() {}
func (Oven) OnCool() {}
func (Oven) Open()   {}

func dry()   {}
func fire()  {}
func glaze() {}
func pack()  {}
func sweep() {}
func idle()  {}

var registry = map[string]Step{}

func Register(name string, step Step) { registry[name] = step }

type stage struct {
	name string
	run  func()
}

type alarm struct{ run func() }

func choose(hot bool) func() {
	if hot {
		return fire
	}
	return dry
}
