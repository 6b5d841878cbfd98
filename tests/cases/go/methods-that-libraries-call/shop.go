package shop

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sort"
	"text/template"
)

type Price int

func (p Price) String() string               { return "" }
func (p Price) MarshalJSON() ([]byte, error) { return nil, nil }

type Weight int

func (w Weight) String() string { return "" }

type Cheapest []Price

func (c Cheapest) Len() int           { return len(c) }
func (c Cheapest) Less(i, j int) bool { return c[i] < c[j] }
func (c Cheapest) Swap(i, j int)      {}

type Till struct{}

func (t *Till) ServeHTTP(http.ResponseWriter, *http.Request) {}

func shout(text string) string { return text }

func Run(price Price, prices Cheapest, till *Till) {
	fmt.Println(price)
	json.Marshal(price)
	sort.Sort(prices)
	http.Handle("/", till)
	fmt.Println(till)
	_ = http.Server{Handler: &Till{}}
	template.New("").Funcs(template.FuncMap{"shout": shout})
}
