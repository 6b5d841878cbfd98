package kiln

var stages = []stage{{"dry", dry}, {name: "fire", run: fire}}

var bell = alarm{run: idle}

func init() {
	Register("glaze", glaze)
	Register("open", Oven{}.Open)
}
