package farm

import (
	"maps"
	"slices"
	"sync/atomic"
)

func containers(herd Herd, byName map[string]Hen, gate chan *Cow, chores map[string]func(int) Hen) {
	herd[1:].Call()
	for _, each := range herd {
		each.calf.Call()
	}
	if each, ok := byName["x"]; ok {
		each.Call()
		each.lay()
	}
	(<-gate).Graze()
	key := "milk"
	chores[key](1).Call()
	append(herd, nil)[0].Call()
	layer.Call()
	(Jersey + 1).Call()
	Ox(*prize).Call()
	Breed(1).Call()
	new(Beast).Call()
	new(Hen{}).Call()
}

func scopes(animal any, feed func()) {
	feed()
	switch animal := animal.(type) {
	case *Cow:
		animal.Call()
	case Hen:
		animal.Call()
	}
	var kept Caller
	kept, hen := pair()
	kept.Call()
	{
		kept, _ := pair()
		kept.Call()
	}
	type Cow struct{ Hen }
	Cow{hen}.Call()
	func() { hen.Call() }()
}

var chores = []any{feed, (*Cow).Call}

func generics(herd Herd, coop Coop, byName map[string]Hen, best *atomic.Pointer[Cow]) {
	NewPen(prize).First().Call()
	pen := *NewPen[Ox](Ox{})
	pen.First().Call()
	coop.First().Call()
	Turn(herd, func(*Cow) Hen { return layer })[0].Call()
	Last(herd).Call()
	Last[Herd](nil).Call()
	Fresh[Cow]().Call()
	slices.Clone(herd).Call()
	best.Load().Call()
	for each := range maps.Values(byName) {
		each.Call()
	}
}
