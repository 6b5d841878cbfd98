enum State { case open, paid }

class Invoice {
    func total() -> Int { 1 }
    func append(_ line: String) {}
}

extension Cart {
    func isFree() -> Bool { total() == 0 } // expect: total=Cart.total
}

func checkout(invoice: Invoice?) {
    let cart = Cart() // expect: Cart=::Cart
    cart.add(Item(price: 2)).isFree() // expect: add=Cart.add Item=Item isFree=Cart.isFree
    invoice?.total() // expect: total=Invoice.total
    [1].forEach { count in print(count) } // expect: print=external
}
