module Shop.Cart

type Item = { Price: int }

type Basket() =
    member this.Total() = 0
    member this.IsFree() = this.Total() = 0 // expect: Total=Basket.Total

let check item = max 0 item

/// Adds an item.
let add cart item =
    check item :: cart // expect: check=Cart.fs::check
