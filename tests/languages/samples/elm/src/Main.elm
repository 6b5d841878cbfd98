module Main exposing (main)

import Legacy exposing (..)
import Shop.Cart as Cart exposing (add) -- expect: import:add=::add


run check =
    check (total []) -- expect: check=none total=Legacy.elm::total


main =
    add 2 [] |> Cart.total -- expect: add=::add total=Cart.elm::total
