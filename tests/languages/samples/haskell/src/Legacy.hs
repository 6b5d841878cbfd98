module Legacy where

total xs = length xs

check x = x
