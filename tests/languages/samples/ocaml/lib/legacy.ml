let add a b = a + b
let total _ = 1
let length _ = 0
let check = fun x -> x
