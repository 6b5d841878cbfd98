(ns shop.legacy)

(defn add [cart item] cart)
(defn total [cart] 1)
(defn check [item] item)
