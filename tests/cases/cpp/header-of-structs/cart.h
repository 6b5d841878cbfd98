struct Cart {
  int total;
  int price(int tax) { return tax + total; }
};
