((call target: (identifier) @_form (arguments . (alias) @module (keywords (pair key: (_) @_as value: (alias) @alias))))
  @import (#any-of? @_form "alias" "require") (#match? @_as "^as:"))
((call target: (identifier) @_form (arguments . (alias) @module)) @import (#eq? @_form "alias"))
((call target: (identifier) @_form (arguments . (dot left: (alias) @module right: (tuple (alias) @member)))) @import
  (#eq? @_form "alias"))
((call target: (identifier) @_form (arguments . (alias) @module)) @import (#any-of? @_form "import" "use") (#set! open))

((call target: (identifier) @_form (arguments . (alias) @name) (do_block) @body) @definition.module
  (#any-of? @_form "defmodule" "defprotocol"))
((call target: (identifier) @_form
  (arguments . [(identifier) @name
                (call target: (identifier) @name (arguments) @parameters)
                (binary_operator left: (call target: (identifier) @name (arguments) @parameters) operator: "when")
                (binary_operator left: (identifier) @name operator: "when")]
             (keywords)? @body)
  (do_block)? @body) @definition.function
  (#any-of? @_form "def" "defp" "defdelegate" "defguard" "defguardp" "defmacro" "defmacrop"))
((unary_operator operand: (call target: (identifier) @_doc (arguments [(string) (sigil)] @doc)))
  . (unary_operator)* .
  (call (arguments . [(identifier) @name (call target: (identifier) @name)
                      (binary_operator left: (call target: (identifier) @name))])) @definition.function
  (#eq? @_doc "doc") (#match? @definition.function "^def"))

((call target: (identifier) @_form) @scope (#eq? @_form "defimpl"))
((unary_operator operator: "@" operand: (call target: (identifier) @_attribute)) @ignore
  (#any-of? @_attribute "spec" "type" "typep" "opaque" "callback" "macrocallback"))
(unary_operator operator: "@" operand: (call target: (identifier) @ignore))
((unary_operator operator: "@" operand: (call target: (identifier) @_attribute (arguments (alias) @implements)))
  (#eq? @_attribute "behaviour"))

(binary_operator operator: "|>" @argument
  right: (call target: [(identifier) @name (dot left: (_) @receiver right: (identifier) @name)] (arguments)? @arguments) @call)
((call target: (identifier) @name (arguments)? @arguments (do_block)? @argument) @call
  (#not-match? @name "^(def.*|alias|import|require|use|if|unless|case|cond|with|for|try|quote|unquote|receive)$"))
(call target: (dot left: [(alias) (atom)] @receiver right: (identifier) @name) (arguments)? @arguments (do_block)? @argument) @call
(call target: (dot left: (_) @receiver right: (identifier) @name) (arguments) @arguments) @call

(unary_operator operator: "&" operand: (binary_operator left: (identifier) @reference operator: "/"))
