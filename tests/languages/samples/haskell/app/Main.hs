module Main where

import Shop.Cart (add, total) -- expect: import:add=::add
import qualified Legacy as Old

apply check x = check x -- expect: check=none

main :: IO ()
main = do
  print $ total (add 1 undefined) -- expect: total=Shop/Cart.hs::total add=::add
  print (map Old.total []) -- expect: reference:total=Legacy.hs::total
  Old.check $ pure () -- expect: check=Legacy.hs::check
