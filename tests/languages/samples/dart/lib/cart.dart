export 'item.dart';

abstract class Priced {
  int total();
}

mixin Logs {
  void log(String line) {}
}

class Cart with Logs implements Priced { // expect: inherits:Logs=Logs implements:Priced=Priced
  final List<Object> items = [];

  Cart();
  Cart.empty();

  /// Adds an item.
  Cart add(Object item) {
    log('added'); // expect: log=Logs.log
    items.add(item); // expect: add=external
    return this;
  }

  @override
  int total() => items.length; // expect: overrides:total=Priced.total
  int get size => this.total(); // expect: total=cart.dart::Cart.total
}
