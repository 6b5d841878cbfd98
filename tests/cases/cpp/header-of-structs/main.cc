#include "till.h"

int price(int tax) { return tax; }
int run() {
  Cart cart;
  return cart.price(1);
}
