package kiln

import (
	"reflect"
	"time"
)

func Run(name string, hot bool) {
	for _, each := range stages {
		each.run()
	}
	registry[name]()
	if step, found := registry[name]; found {
		step()
	}
	later := []func(){pack}
	later = append(later, sweep)
	later[0]()
	choose(hot)()
	time.AfterFunc(time.Second, sweep)
	reflect.ValueOf(Oven{}).MethodByName("On" + name).Call(nil)
}
