package dock_test

import "example.com/port/dock"

func helper() {}

func outside() {
	helper()
	dock.Peek()
	dock.Open().Probe()
}
