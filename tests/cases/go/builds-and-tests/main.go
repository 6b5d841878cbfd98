package main

import (
	. "strings"

	. "example.com/port/dock"
)

func len(string) int { return 0 }

func main() {
	Open()
	len(ToUpper("a"))
}
