//go:build ignore

package main

func Open() {}

func main() { Open() }
