package shop

import shop.legacy.Cart as OldCart
import shop.legacy.Audit // expect: import:Audit=Audit
import shop.model.*

class GiftCart(private val old: OldCart) : Cart() { // expect: inherits:Cart=model/Cart.kt::Cart
    override fun total() = super.total() + 1 // expect: total=model/Cart.kt::Cart.total
    fun before() = old.total() // expect: total=legacy/Cart.kt::Cart.total
    val free = object : Priced {
        override fun total() = 0 // expect: overrides:total=Priced.total
        fun twice() = 2 * total() // expect: total=<anonymous>.total
    }
    fun after() = total() // expect: total=GiftCart.total
}

fun main() {
    val cart = Cart.empty() // expect: empty=Cart.empty
    cart.add(Item("tea"))?.isFree() // expect: add=Cart.add Item=Item isFree=isFree
    println(format(2)) // expect: format=model/Cart.kt::format println=external
    listOf(1).forEach { record -> Audit.record() } // expect: record=Audit.record
}
