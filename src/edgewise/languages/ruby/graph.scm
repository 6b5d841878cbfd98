((call !receiver method: (identifier) @_require arguments: (argument_list . (string) @file .)) @import
  (#any-of? @_require "require" "require_relative" "load"))

; Definitions
(class name: (_) @name) @definition.class
(module name: (_) @name) @definition.module
((method name: (_) @name body: (_)? @body) @definition.constructor (#eq? @name "initialize"))
((method name: (setter) @name) @definition.function (#set! special))
(method name: (_) @name body: (_)? @body) @definition.function
((singleton_method object: (self) name: (_) @name body: (_)? @body) @definition.function (#set! static))
((singleton_method object: [(constant) (identifier)] @owner name: (_) @name body: (_)? @body) @definition.function (#set! static))
((method name: (_) @name parameters: (_) @parameters) @definition.constructor (#eq? @name "initialize"))
[(method name: (_) @name parameters: (_) @parameters) (singleton_method name: (_) @name parameters: (_) @parameters)]
  @definition.function
([(method name: (_) @name !parameters) (singleton_method name: (_) @name !parameters)] @definition.function (#set! no_parameters))
((alias name: (_) @name alias: (_) @renames) @definition.function)
((call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name . (simple_symbol) @renames))
  @definition.function (#eq? @_macro "alias_method"))
((call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name .) block: (_) @body)
  @definition.function (#eq? @_macro "define_method"))
((call !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) @definition.field))
  (#eq? @_macro "attr_reader") (#set! backed_by "@{}"))
((call !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) @definition.field))
  (#any-of? @_macro "attr_accessor" "attr_writer") (#set! backed_by "@{}") (#set! settable))
; `Point = Struct.new(:x) do ... end` is a class.
((assignment left: (constant) @name right: (call receiver: (constant) @_maker method: (identifier) @_new)) @definition.class
  (#any-of? @_maker "Struct" "Class" "Data") (#any-of? @_new "new" "define"))
(assignment left: (constant) @name right: (_) @value) @definition.constant
([(assignment left: (instance_variable) @name right: (_) @value)
  (operator_assignment left: (instance_variable) @name operator: "||=" right: (_) @value)] @definition.field (#set! member))
; A macro in a class's body may make a method of each name that it is given, and a table's row has one for each column.
(class body: (body_statement (call !receiver arguments: (argument_list (simple_symbol) @generated))))
((call method: (identifier) @_macro arguments: (argument_list . (string (string_content) @owner))
  block: (_ body: (_ (call arguments: (argument_list . (string (string_content) @generated)))))) (#eq? @_macro "create_table"))

; Locals
((singleton_class value: (self)) @scope (#set! static))
((singleton_class) @scope (#set! object) (#set! dynamic))
((call !receiver method: (identifier) @_macro block: (_) @scope) (#eq? @_macro "class_methods") (#set! static))
((assignment left: (constant) right: (call receiver: (constant) @_maker block: (_) @scope))
  (#any-of? @_maker "Struct" "Class" "Data") (#set! transparent))
([(block) (do_block) (lambda)] @scope (#set! lambda))
(assignment left: (identifier) @name right: (_) @value) @local
(operator_assignment left: (identifier) @name operator: "||=" right: (_) @value) @local
(operator_assignment left: (identifier) @local)
((call receiver: (_) @value method: (identifier) @_method block: (_ parameters: (_ . (identifier) @local .)))
  (#any-of? @_method "tap" "then"))
(rescue exceptions: (exceptions . (_) @type .) variable: (_ (identifier) @local))
[(left_assignment_list (identifier) @local) (rest_assignment (identifier) @local) (destructured_left_assignment (identifier) @local)
 (method_parameters (identifier) @local) (block_parameters (identifier) @local) (lambda_parameters (identifier) @local)
 (destructured_parameter (identifier) @local) (splat_parameter name: (_) @local) (hash_splat_parameter name: (_) @local)
 (block_parameter name: (_) @local) (exception_variable (identifier) @local) (for pattern: (identifier) @local)
 (keyword_pattern key: (_) @local !value) (keyword_pattern value: (identifier) @local) (array_pattern (identifier) @local)
 (as_pattern name: (_) @local) (in_clause pattern: (identifier) @local)]
[(optional_parameter name: (_) @name value: (_) @value) (keyword_parameter name: (_) @name value: (_)? @value)] @local

; Values
[(parenthesized_statements (_) @value .) (operator_assignment left: (_) @value operator: "||=") (assignment right: (_) @value)
 (binary operator: "||" right: (_) @value)] @same
((call receiver: (constant) @_maker arguments: (argument_list . (_) @value .)) @same (#eq? @_maker "Class"))
[(method body: (body_statement (_) @result .)) (singleton_method body: (body_statement (_) @result .))
 (return (argument_list . (_) @result .))]
(assignment left: (_) @written)
(left_assignment_list (_) @written)
(operator_assignment left: (_) @updated)

; Uses
(superclass [(constant) (scope_resolution)] @inherits)
((call !receiver method: (identifier) @_mixin arguments: (argument_list [(constant) (scope_resolution)] @inherits))
  (#any-of? @_mixin "include" "prepend") (#set! mixin))
((call !receiver method: (identifier) @_mixin arguments: (argument_list [(constant) (scope_resolution)] @inherits))
  (#eq? @_mixin "extend") (#set! mixin) (#set! static))

((call method: (super) @name arguments: (_) @arguments) @call (#set! same_name))
((super) @call (#set! same_name))
(call receiver: (_) @receiver method: [(identifier) (constant)] @name arguments: (_)? @arguments) @call
(call !receiver method: [(identifier) (constant)] @name arguments: (_)? @arguments) @call
((block_argument (simple_symbol) @reference) (#set! dynamic) (#set! guessed))
((call receiver: (_)? @receiver method: (identifier) @_send arguments: (argument_list . (simple_symbol) @reference))
  (#any-of? @_send "send" "public_send" "__send__" "method" "try" "instance_method"))
[(alias alias: (_) @reference)]
((call !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) . (simple_symbol) @reference))
  (#eq? @_macro "alias_method"))
(setter (identifier) @ignore)
; A name alone is a call if it is no local variable.
((identifier) @call (#set! maybe_local))

((instance_variable) @read (#set! tentative))
((scope_resolution) @type_ref (#set! tentative))
((constant) @type_ref (#set! tentative))
