(ns shop.cart)

(defprotocol Priced
  (price [this]))

(defrecord Item [amount])

(def limit 20)

(defn- check [item] item)

(defn add
  "Adds an item."
  [cart item]
  (conj cart (check item))) ; expect: check=cart.clj::check conj=external

(defn total [cart] (count cart))
