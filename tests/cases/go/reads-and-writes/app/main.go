package main

import . "example.com/depot/stock"

type Tag struct {
	Label string
}

func main() {
	Label := "a local, and a key"
	crate := Crate{Label: Label}
	crate.Count++
	crate.Lid.Count = 2
	Total += crate.Count
	_ = Crates{{Label: "elided"}}
	_ = BySize{Count: "a map's key"}
	_ = Counter{Count: 1}
	_ = Tag{"by position"}
	for Total = range 3 {
		_ = Small
	}
	for _, row := range []struct{ Label string }{{Label: "x"}} {
		_ = row.Label
	}
}
