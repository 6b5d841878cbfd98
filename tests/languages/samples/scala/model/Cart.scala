package shop.model

trait Priced {
  def total(): Int
}

case class Item(name: String, price: Int)

class Cart extends Priced { // expect: implements:Priced=Priced
  private var items: List[Item] = Nil

  /** Adds an item. */
  def add(item: Item): Cart = {
    items = item :: items
    this
  }

  def total(): Int = items.map(item => item.price).sum // expect: overrides:total=Priced.total
}

object Cart {
  def empty(): Cart = new Cart()
}
