module Shop
  module Priced
    def rounded
      total.round(2)
    end
  end

  class Cart
    include Priced # expect: inherits:Priced=Shop.Priced
    attr_reader :items
    LIMIT = 20

    def self.empty
      new
    end

    # Adds an item.
    def add(item, count = 1)
      items.push(item) # expect: push=none
      recount # expect: recount=Shop.Cart.recount
    end

    def total = 0

    def recount; end
  end
end
