(ns shop.main
  (:require [shop.cart :as cart] ; expect: import:shop.cart=cart.clj
            [shop.legacy :refer [total check]]))

(defn run [check]
  (check 1) ; expect: check=none
  (let [items (cart/add [] "tea")] ; expect: add=cart.clj::add
    (map cart/total [items]) ; expect: reference:total=cart.clj::total
    (total items))) ; expect: total=legacy.clj::total
