defmodule Shop.Cart do
  @behaviour Shop.Priced # expect: implements:Priced=Shop.Priced

  @doc "Adds an item."
  def add(cart, item) when is_list(cart) do
    [check(item) | cart] # expect: check=Shop.Cart.check
  end

  def add(cart, item, count), do: add(cart, {item, count}) # expect: add=Shop.Cart.add

  def total([]), do: 0
  def total([_ | rest]), do: 1 + total(rest) # expect: total=Shop.Cart.total

  def empty, do: []

  defp check(item), do: item
end

defmodule Shop.Priced do
  @callback total(list) :: integer
end
