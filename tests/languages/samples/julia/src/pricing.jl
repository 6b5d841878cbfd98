discount(price::T) where {T} = price / 2

macro logged(call)
    call
end
