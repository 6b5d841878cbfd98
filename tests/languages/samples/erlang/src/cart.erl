-module(cart).
-behaviour(priced). % expect: implements:priced=priced.erl
-export([add/2, add/3, total/1]).
-record(item, {price}).
-define(LIMIT, 20).

%% Adds an item.
-spec add(list(), term()) -> list().
add(Cart, Item) -> [check(Item) | Cart]. % expect: check=cart.erl::check

add(Cart, Item, Count) -> add(Cart, {Item, Count}). % expect: add=cart.erl::add

total([]) -> 0;
total([_ | Rest]) -> ?LIMIT + total(Rest). % expect: total=cart.erl::total LIMIT=LIMIT

check(Item) -> Item.
