package main

import "fmt"

func main() {
	for _, route := range routes().Routes() {
		fmt.Println(route.Method, route.Path, route.Handler)
	}
}
