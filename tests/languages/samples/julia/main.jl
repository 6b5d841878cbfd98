module Legacy
total(cart; tax=0) = 1
total(cart, other) = total(cart, tax=1) # expect: total=Legacy.total
check(item) = item
end

using Shop: Cart, add!
import Shop

function run()
    cart = Cart([]) # expect: Cart=Shop.Cart
    @logged add!(cart, 2) # expect: add!=Shop.add! logged=logged
    Shop.total(cart) # expect: total=Shop.total
    Legacy.check.([1]) # expect: check=Legacy.check
end
