package shafts

import (
	"net/http"

	"github.com/gin-gonic/gin"
)

type Handler struct{}

func New() *Handler { return &Handler{} }

func (h *Handler) Register(group *gin.RouterGroup) {
	group.GET("", h.list)
	group.GET("/:name/maps/*file", h.draw)
	group.Handle(http.MethodDelete, "/:name", h.seal)
}

func (h *Handler) list(c *gin.Context) {}
func (h *Handler) draw(c *gin.Context) {}
func (h *Handler) seal(c *gin.Context) {}
