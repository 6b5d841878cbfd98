type t = { items : int list }

let check item = max 0 item

(** Adds an item. *)
let add cart item = { items = check item :: cart.items } (* expect: check=cart.ml::check *)

module Tax = struct
  let total cart = List.length cart.items (* expect: length=external *)
end

let empty = { items = [] }
