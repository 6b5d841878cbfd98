package farm

func (c *Cow) Call() {}
func (h Hen) Call()  {}
func (h Herd) Call() {}
func (o Ox) Call()   {}
func (b Breed) Call() {}
func (b Beast) Graze() {}

type Caller interface {
	Call()
}
