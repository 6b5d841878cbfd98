module Shop.Cart exposing (Cart, add, total)


type alias Cart =
    List Int


type State
    = Open
    | Paid Int


{-| Adds an item.
-}
add : Int -> Cart -> Cart
add item cart =
    check item :: cart -- expect: check=Cart.elm::check


check item =
    max 0 item


total cart =
    List.sum cart -- expect: sum=external
