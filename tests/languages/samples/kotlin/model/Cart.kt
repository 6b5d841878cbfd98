package shop.model

interface Priced {
    fun total(): Int
}

data class Item(val name: String, val price: Int = 0)

open class Cart : Priced { // expect: implements:Priced=Priced
    private val items = mutableListOf<Item>()

    /** Adds an item. */
    fun add(item: Item): Cart {
        items.add(item) // expect: add=none
        return this
    }

    override fun total(): Int = items.sumOf { it.price } // expect: overrides:total=Priced.total

    companion object {
        fun empty(): Cart = Cart()
    }
}

fun Cart.isFree() = total() == 0 // expect: total=model/Cart.kt::Cart.total

fun format(amount: Int) = "$amount"
