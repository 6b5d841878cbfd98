module Program

open Shop
open Shop.Cart

type Gift() =
    inherit Basket() // expect: inherits:Basket=Basket

let run check =
    let cart = add [] 2 // expect: add=Cart.fs::add
    let basket = Basket()
    basket.Total() |> ignore // expect: Total=Basket.Total
    check cart // expect: check=none
    Legacy.add cart 3 // expect: add=Legacy.add
