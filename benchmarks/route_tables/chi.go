package main

import (
	"fmt"
	"net/http"
	"reflect"
	"runtime"

	"github.com/go-chi/chi/v5"
)

func main() {
	chi.Walk(routes(), func(method, route string, handler http.Handler, _ ...func(http.Handler) http.Handler) error {
		fmt.Println(method, route, runtime.FuncForPC(reflect.ValueOf(handler).Pointer()).Name())
		return nil
	})
}
