package shop.legacy

enum class State { OPEN, PAID }

class Cart {
    fun total() = 1
}

object Audit {
    fun record() {}
}

fun format(amount: Int) = "old"
