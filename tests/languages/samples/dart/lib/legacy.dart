class Cart {
  int total() => 1;
}
