package farm

type Pen[T any] struct{ held []T }

func (p *Pen[E]) First() E { return p.held[0] }

type Coop struct{ Pen[Hen] }

func NewPen[T any](held ...T) *Pen[T] { return &Pen[T]{held} }

func Turn[S ~[]A, A, B any](from S, turn func(A) B) []B { return nil }

func Last[S ~[]E, E any](from S) E { return from[len(from)-1] }

func Fresh[T any, P interface{ *T }]() P { return new(T) }

type Chorus[T Caller] struct{ lead T }

func (c Chorus[U]) Sing() {
	c.lead.Call()
}
