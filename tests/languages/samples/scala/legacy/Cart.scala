package shop.legacy

class Cart {
  def total(): Int = 1
}

object Audit {
  def record[A](value: A): Unit = ()
}
