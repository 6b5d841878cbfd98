library(dplyr) # expect: import:dplyr=external
source("R/cart.R") # expect: import:cart.R=R/cart.R

run <- function(check) {
  cart <- add_item(c(), 2) # expect: add_item=add_item
  check(cart) # expect: check=none
  dplyr::filter(cart) # expect: filter=external
  cart$print()
  sapply(list(cart), cart.total) # expect: reference:cart.total=cart.total
}
