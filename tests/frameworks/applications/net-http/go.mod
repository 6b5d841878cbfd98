module tram

go 1.23
