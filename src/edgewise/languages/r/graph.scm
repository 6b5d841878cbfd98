((call function: (identifier) @_load arguments: (arguments . (argument value: [(identifier) (string)] @module)))
  @import (#any-of? @_load "library" "require") (#set! open))
((call function: (identifier) @_load arguments: (arguments . (argument value: (string) @file))) @import
  (#eq? @_load "source"))

(binary_operator lhs: [(identifier) (string)] @name operator: ["<-" "=" "<<-"] rhs: (function_definition body: (_) @body))
  @definition.function
((binary_operator lhs: (identifier) @name operator: ["<-" "="] rhs: (call function: (_) @_maker)) @definition.class
  (#match? @_maker "R6Class$|^setRefClass$"))
((call function: (_) @_maker arguments: (arguments (argument value: (call arguments: (arguments
  (argument name: (identifier) @name value: (function_definition body: (_) @body)) @definition.function)))))
  (#match? @_maker "R6Class$|^setRefClass$"))
((argument name: (identifier) @_key value: (identifier) @inherits) (#eq? @_key "inherit"))

(function_definition) @scope
(parameter name: (identifier) @local)
(binary_operator lhs: (identifier) @name operator: ["<-" "="] rhs: (call function: (extract_operator)) @value) @local

(call function: (identifier) @name) @call
(call function: (namespace_operator lhs: (_) @module rhs: (identifier) @name)) @call
(call function: (extract_operator lhs: (_) @receiver rhs: (identifier) @name)) @call

(argument value: (identifier) @reference)
