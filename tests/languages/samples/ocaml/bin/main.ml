open Legacy (* expect: import:Legacy=legacy.ml *)
module T = Cart.Tax

let run check =
  let cart = Cart.add Cart.empty 2 in (* expect: add=cart.ml::add *)
  (let total n = n in total 1); (* expect: total=run.total *)
  check cart; (* expect: check=none *)
  ignore (total cart); (* expect: total=legacy.ml::total *)
  cart |> T.total (* expect: total=Tax.total *)
