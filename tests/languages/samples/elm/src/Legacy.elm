module Legacy exposing (..)


total cart =
    1


check item =
    item
