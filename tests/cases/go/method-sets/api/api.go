package api

import "io"

type Grinder interface {
	Grind(grain []byte) any
}

type Mill interface {
	Grinder
	Stop()
}

type Store interface {
	io.Reader
	io.Closer
}

type Source[T any] interface {
	Swap(T) T
}

type Sealed interface{ seal() }

func Run(grinder Grinder, mill Mill, source Source[int], other any) {
	grinder.Grind(nil)
	mill.Grind(nil)
	source.Swap(1)
	if flusher, ok := other.(interface{ Flush() }); ok {
		flusher.Flush()
	}
	mill.Stop()
}
