import 'package:shop/cart.dart'; // expect: import:cart.dart=lib/cart.dart
import 'package:other/item.dart' show Thing; // expect: import:Thing=external
import '../lib/legacy.dart' as legacy;

class GiftCart extends Cart {} // expect: inherits:Cart=cart.dart::Cart

Future<Cart> load() async => Cart();

void main(Priced priced) async {
  var saved = await load();
  saved.total(); // expect: total=cart.dart::Cart.total
  final cart = Cart.empty(); // expect: empty=Cart.empty
  cart.add(new Item()).total(); // expect: add=Cart.add Item=Item total=cart.dart::Cart.total
  legacy.Cart().total(); // expect: total=legacy.dart::Cart.total
  priced.total(); // expect: total=Priced.total
}
