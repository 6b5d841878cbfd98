module Shop

include("pricing.jl") # expect: import:pricing.jl=pricing.jl

abstract type Priced end

struct Cart <: Priced # expect: inherits:Priced=Priced
    items::Vector{Int}
end

"Adds an item."
function add!(cart::Cart, item)
    push!(cart.items, check(item)) # expect: push!=external check=Shop.check
    discount(item) # expect: discount=discount
end

check(item) = max(item, 0)

function total(cart::Cart)::Int
    sum(cart.items)
end

end
