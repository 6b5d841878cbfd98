//go:build !debug

package dock

func log() {}
