module Legacy
  class Cart
    def add(item); end
    def push(item); end
    def recount; end
  end
end
