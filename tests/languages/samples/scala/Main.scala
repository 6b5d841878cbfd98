package shop

import shop.model.{Cart, Item} // expect: import:Item=Item
import shop.legacy.{Cart => OldCart}
import shop.legacy.Audit._

object Main {
  def run(old: OldCart): Unit = {
    val cart = Cart.empty() // expect: empty=Cart.empty
    cart.add(Item("tea", 2)).total() // expect: add=Cart.add Item=Item total=model/Cart.scala::Cart.total
    record[Int](old.total()) // expect: record=Audit.record total=legacy/Cart.scala::Cart.total
  }
}
