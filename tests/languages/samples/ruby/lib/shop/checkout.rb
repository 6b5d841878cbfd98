require "json" # expect: import:json=external
require_relative "cart" # expect: import:cart=shop/cart.rb

class Shop::GiftCart < Shop::Cart # expect: inherits:Cart=Shop.Cart
  def wrap(recount)
    recount # expect: recount=none
    rounded # expect: rounded=Priced.rounded
  end
end

module Shop
  class Checkout
    def initialize
      @old = Legacy::Cart.new # expect: new=Legacy.Cart
    end

    def run(gift_cart)
      cart = Cart.new # expect: new=Shop.Cart
      %w[tea].each { |name| cart.add(name) } # expect: add=Shop.Cart.add
      @old.add("tea") # expect: add=Legacy.Cart.add
      gift_cart.wrap(1) # expect: wrap=?GiftCart.wrap
    end
  end
end
