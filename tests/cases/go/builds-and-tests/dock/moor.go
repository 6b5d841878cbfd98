//go:build !windows

package dock

func moor() {}
