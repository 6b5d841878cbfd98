#include <algorithm>
#include <iostream>

struct Money {
  Money operator+(const Money& other) const { return other; }
  Money& operator+=(int cents) { return *this; }
  Money& operator++() { return *this; }
  Money operator++(int) { return *this; }
};
struct Weight {};
bool operator==(const Money& one, const Money& other) { return true; }
bool operator==(const Weight& one, const Weight& other) { return true; }
std::ostream& operator<<(std::ostream& out, const Money& money) { return out; }

struct Cart {
  virtual ~Cart() {}
  int* begin() { return nullptr; }
  int* end() { return nullptr; }
  int operator[](int place) { return place; }
};
struct Cheaper {
  bool operator()(int one, int other) const { return one < other; }
};

void serve(Money price, Money tax, Cart* kept, int count) {
  price + tax;
  price += 1;
  ++price;
  price++;
  if (price == tax) return;
  if (count == 1) return;
  std::cout << price;
  Cart cart;
  cart[0];
  for (int item : cart) count += item;
  std::sort(cart.begin(), cart.end(), Cheaper());
  delete kept;
}
