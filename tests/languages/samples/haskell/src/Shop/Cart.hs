module Shop.Cart (Cart (..), add, total) where

data Cart = Cart [Int] | Empty

class Priced a where
  price :: a -> Int

instance Priced Cart where
  price cart = total cart -- expect: total=Shop/Cart.hs::total

-- | Adds an item.
add :: Int -> Cart -> Cart
add item Empty = Cart [item]
add item (Cart items) = Cart (check item : items) -- expect: check=add.check
  where
    check x = max 0 x -- expect: max=external

total :: Cart -> Int
total _ = 0
