namespace Shop

module Legacy =
    let add cart item = cart
    let check item = item
