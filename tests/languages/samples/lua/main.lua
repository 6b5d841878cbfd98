local Cart = require("shop.cart") -- expect: import:cart=shop/cart.lua
local legacy = require "shop.legacy"
local json = require("json")
local insert, add_old = table.insert, legacy.add
local print = print

local function run(check)
  local cart = Cart.new() -- expect: new=Cart.new
  for _, name in ipairs({ "tea" }) do
    cart:add(name) -- expect: add=Cart.add
  end
  legacy.add("tea") -- expect: add=M.add
  json.add("tea") -- expect: add=external
  add_old("tea") -- expect: add_old=M.add
  print("done") -- expect: print=external
  check() -- expect: check=none
  report("done") -- expect: report=report
end

run({ done = function() end })
