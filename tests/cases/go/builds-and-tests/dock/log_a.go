//go:build debug && (linux || !linux)

package dock

func log() {}
