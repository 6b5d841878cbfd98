package main

import (
	"github.com/gin-gonic/gin"

	"mine/shafts"
)

const version = "/v1"

func ping(c *gin.Context)  {}
func guard(c *gin.Context) {}

func routes() *gin.Engine {
	engine := gin.New()
	engine.GET("/ping", guard, ping)
	api := engine.Group("/api" + version)
	{
		api.Use(guard)
		shafts.New().Register(api.Group("/shafts"))
		api.Group("carts").POST("/:id/load", func(c *gin.Context) {})
	}
	return engine
}
