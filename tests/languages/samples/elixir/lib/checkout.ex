defmodule Legacy.Cart do
  def total(_cart), do: 1
  def check(item), do: item
end

defmodule Shop.Checkout do
  alias Shop.{Cart, Priced} # expect: import:Cart=Shop.Cart
  alias Legacy.Cart, as: Old
  import Legacy.Cart

  def run do
    Cart.empty() |> Cart.add("tea", 2) # expect: empty=Cart.empty add=Cart.add#2
    Old.total([]) # expect: total=Legacy.Cart.total
    Enum.map([], &check/1) # expect: map=external reference:check=Legacy.Cart.check
  end
end
