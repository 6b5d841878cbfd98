((call !receiver method: (identifier) @_require arguments: (argument_list . (string) @file .)) @import
  (#any-of? @_require "require" "require_relative" "load"))

(class name: (_) @name) @definition.class
(module name: (_) @name) @definition.module
((method name: (_) @name body: (_)? @body) @definition.constructor (#eq? @name "initialize"))
((method name: (setter) @name) @definition.function (#set! special))
(method name: (_) @name body: (_)? @body) @definition.function
(singleton_method name: (_) @name body: (_)? @body) @definition.function
((call !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) @definition.field))
  (#any-of? @_macro "attr_reader" "attr_accessor"))
(assignment left: (constant) @name right: (_) @value) @definition.constant
((assignment left: (instance_variable) @name right: (_) @value) @definition.field (#set! member))

[(block) (do_block) (lambda)] @scope
(assignment left: (identifier) @name right: (_) @value) @local
(operator_assignment left: (identifier) @local)
(left_assignment_list (identifier) @local)
(method_parameters (identifier) @local)
(block_parameters (identifier) @local)
(lambda_parameters (identifier) @local)
(destructured_parameter (identifier) @local)
(optional_parameter name: (_) @local)
(keyword_parameter name: (_) @local)
(splat_parameter name: (_) @local)
(hash_splat_parameter name: (_) @local)
(block_parameter name: (_) @local)
(exception_variable (identifier) @local)
(for pattern: (identifier) @local)

; Included modules come before the superclass in Ruby's order, but after it here.
(superclass [(constant) (scope_resolution)] @inherits)
((call !receiver method: (identifier) @_mixin arguments: (argument_list [(constant) (scope_resolution)] @inherits))
  (#any-of? @_mixin "include" "extend" "prepend"))

(assignment left: (call method: (_) @ignore))
(call receiver: (_) @receiver method: [(identifier) (constant)] @name) @call
(call !receiver method: [(identifier) (constant)] @name) @call
; A name alone is a call if it is no local variable.
((identifier) @call (#set! tentative))

((scope_resolution) @type_ref (#set! tentative))
((constant) @type_ref (#set! tentative))
