local Cart = require("shop.cart") -- expect: import:cart=shop/cart.lua
local legacy = require "shop.legacy"
local json = require("json")

local function run(check)
  local cart = Cart.new() -- expect: new=Cart.new
  for _, name in ipairs({ "tea" }) do
    cart:add(name) -- expect: add=Cart.add
  end
  legacy.add("tea") -- expect: add=M.add
  json.add("tea") -- expect: add=external
  check() -- expect: check=none
  report("done") -- expect: report=report
end

run({ done = function() end })
