((source (list_lit . (sym_lit) @_form . (sym_lit name: (_) @name)) @namespace) (#eq? @_form "ns") (#set! extent "rest"))
((source (list_lit . (sym_lit) @_form) @ignore) (#eq? @_form "ns"))

((list_lit . (kwd_lit) @_clause (vec_lit . (sym_lit) @module (kwd_lit) @_option . (sym_lit) @alias)) @import
  (#eq? @_clause ":require") (#eq? @_option ":as"))
((list_lit . (kwd_lit) @_clause (vec_lit . (sym_lit) @module (kwd_lit) @_option . (vec_lit (sym_lit) @member))) @import
  (#eq? @_clause ":require") (#eq? @_option ":refer"))
((list_lit . (kwd_lit) @_clause (vec_lit . (sym_lit) @module (kwd_lit) @_all .)) @import
  (#eq? @_clause ":require") (#eq? @_all ":all") (#set! open "always"))

((list_lit . (sym_lit) @_form . (sym_lit name: (_) @name) . (str_lit)? @doc) @definition.function
  (#any-of? @_form "defn" "defn-" "defmulti"))
((list_lit . (sym_lit) @_form . (sym_lit name: (_) @name) . (str_lit)? . (vec_lit) . (_) @body) @definition.function
  (#any-of? @_form "defn" "defn-"))
((list_lit . (sym_lit) @_form . (sym_lit name: (_) @name) . (str_lit)? @doc) @definition.macro (#eq? @_form "defmacro"))
((list_lit . (sym_lit) @_form . (sym_lit name: (_) @name)) @definition.variable (#any-of? @_form "def" "defonce"))
((list_lit . (sym_lit) @_form . (sym_lit name: (_) @name) @definition.class) (#any-of? @_form "defrecord" "deftype"))
; A protocol's functions belong to the namespace, so the protocol is its name alone.
((list_lit . (sym_lit) @_form . (sym_lit name: (_) @name) @definition.interface) (#eq? @_form "defprotocol"))
((list_lit . (sym_lit) @_form (list_lit . (sym_lit name: (_) @name)) @definition.function)
  (#eq? @_form "defprotocol") (#set! abstract))

((list_lit . (sym_lit) @_form) @scope
  (#match? @_form "^(fn|let|letfn|loop|for|doseq|dotimes|(if|when)-(let|some)|with-open|defmethod)$"))
((list_lit . (sym_lit) @_form (vec_lit [(sym_lit) @local (vec_lit (sym_lit) @local) (map_lit (vec_lit (sym_lit) @local))]))
  (#match? @_form "^(defn-?|defmacro|defmethod|fn|let|loop|for|doseq|dotimes|(if|when)-(let|some)|with-open)$"))
((list_lit . (sym_lit) @_form (list_lit . (vec_lit (sym_lit) @local))) (#match? @_form "^(defn-?|defmacro|fn)$"))
(quoting_lit) @ignore

((list_lit . (sym_lit) @call)
  (#not-match? @call "^(def(n-?|macro|multi|method|once|record|type|protocol)?|ns|fn|let|if|do|loop|recur|try|catch|[.].*)$"))
(sym_lit) @reference
