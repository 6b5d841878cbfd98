import Foundation

protocol Priced {
    func total() -> Int
}

struct Item {
    let price: Int
}

class Cart: Priced { // expect: implements:Priced=Priced
    var items: [Item] = []

    init() {}

    /// Adds an item.
    func add(_ item: Item) -> Cart {
        items.append(item) // expect: append=none
        return self
    }

    func total() -> Int { items.count } // expect: overrides:total=Priced.total
}
