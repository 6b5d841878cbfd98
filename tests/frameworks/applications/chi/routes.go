package main

import (
	"net/http"

	"github.com/go-chi/chi/v5"
)

type sacks struct{}

func (s sacks) list(w http.ResponseWriter, r *http.Request)  {}
func (s sacks) weigh(w http.ResponseWriter, r *http.Request) {}
func home(w http.ResponseWriter, r *http.Request)            {}
func stop(w http.ResponseWriter, r *http.Request)            {}
func guard(next http.Handler) http.Handler                   { return next }

func (s sacks) router() chi.Router {
	r := chi.NewRouter()
	r.Get("/", s.list)
	r.Route("/{id:[0-9]+}", func(r chi.Router) {
		r.With(guard).Put("/weight", s.weigh)
	})
	return r
}

func admin(r chi.Router) {
	r.Post("/stop", stop)
}

func routes() chi.Router {
	r := chi.NewRouter()
	r.Get("/", home)
	r.Mount("/sacks", sacks{}.router())
	r.Group(func(r chi.Router) {
		r.Use(guard)
		r.Route("/admin", admin)
	})
	return r
}
