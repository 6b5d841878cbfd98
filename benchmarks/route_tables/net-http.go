// A ServeMux has no table to print, so each path of up to three known words is tried. A handler answers with its name.
package main

import (
	"fmt"
	"net/http/httptest"
	"strings"
)

func try(path string, depth int) {
	methods := []string{"GET", "POST", "PUT", "PATCH", "DELETE"}
	var taken []string
	var handler string
	for _, method := range methods {
		answer := httptest.NewRecorder()
		routes().ServeHTTP(answer, httptest.NewRequest(method, path, nil))
		if answer.Code == 200 {
			taken, handler = append(taken, method), answer.Body.String()
		}
	}
	if len(taken) == len(methods) {
		taken = []string{"*"}
	}
	if taken != nil {
		fmt.Println(strings.Join(taken, "|"), strings.ReplaceAll(path, "/any", "/{any}"), handler)
	}
	for _, word := range []string{"any", "api", "depot", "fares", "stops"} {
		// Where any word will do, the others tell nothing more.
		if depth > 0 && (word == "any" || !takesAnyWord(path)) {
			try(strings.TrimSuffix(path, "/")+"/"+word, depth-1)
		}
	}
}

func takesAnyWord(path string) bool {
	answer := httptest.NewRecorder()
	routes().ServeHTTP(answer, httptest.NewRequest("OPTIONS", strings.TrimSuffix(path, "/")+"/any", nil))
	return answer.Code != 404
}

func main() { try("/", 3) }
