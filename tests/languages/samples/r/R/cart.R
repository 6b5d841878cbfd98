#' Adds an item.
add_item <- function(cart, item) {
  check <- function(x) stopifnot(x > 0)
  check(item) # expect: check=add_item.check
  c(cart, item) # expect: c=external
}

cart.total = function(cart) sum(cart)
