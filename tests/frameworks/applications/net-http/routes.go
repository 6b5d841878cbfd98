package main

import (
	"fmt"
	"net/http"
)

type depot struct{}

func (depot) ServeHTTP(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "depot.ServeHTTP") }
func stops(w http.ResponseWriter, r *http.Request)             { fmt.Fprint(w, "stops") }
func stop(w http.ResponseWriter, r *http.Request)              { fmt.Fprint(w, "stop") }
func fare(w http.ResponseWriter, r *http.Request)              { fmt.Fprint(w, "fare") }

func addStops(mux *http.ServeMux) {
	mux.HandleFunc("GET /stops", stops)
	mux.Handle("DELETE /stops/{name}", http.HandlerFunc(stop))
}

func routes() http.Handler {
	mux, api := http.NewServeMux(), http.NewServeMux()
	addStops(api)
	mux.Handle("/api/", http.StripPrefix("/api", api))
	mux.Handle("/depot", depot{})
	mux.HandleFunc(http.MethodPost+" /fares", fare)
	return mux
}
