local Cart = {}
Cart.__index = Cart

local function check(item)
  assert(item) -- expect: assert=external
end

function Cart.new()
  return setmetatable({ items = {} }, Cart)
end

--- Adds an item.
function Cart:add(item)
  check(item) -- expect: check=cart.lua::check
  self:recount() -- expect: recount=Cart.recount
end

Cart.recount = function(self) end

return Cart
