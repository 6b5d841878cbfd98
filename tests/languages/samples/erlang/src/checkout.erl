-module(checkout).
-include("shop.hrl").
-import(priced, [total/1]).

run(Module) ->
    Module:add([], tea), % expect: add=?cart.erl::add
    Cart = cart:add([], tea, 2), % expect: add=add#2
    lists:map(fun priced:check/1, Cart), % expect: map=external reference:check=priced.erl::check
    total(Cart). % expect: total=priced.erl::total
