name: shop
dependencies:
  other: any
