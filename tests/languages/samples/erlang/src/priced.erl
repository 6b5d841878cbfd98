-module(priced).
-export([total/1, check/1]).

total(_) -> 1.
check(_) -> ok.
