((package_header (identifier) @name) @namespace (#set! extent "rest"))

((import_header (identifier) @module (wildcard_import)) @import (#set! open))
(import_header (identifier) @module (import_alias (type_identifier) @alias)?) @import

; Definitions
(class_declaration "interface" (type_identifier) @name) @definition.interface
(class_declaration (type_identifier) @name (enum_class_body)) @definition.enum
(class_declaration (type_identifier) @name (primary_constructor) @parameters) @definition.class
(class_declaration (type_identifier) @name) @definition.class
(object_declaration (type_identifier) @name) @definition.class
(type_alias (type_identifier) @name [(user_type) (nullable_type)]? @type) @definition.type
(secondary_constructor "constructor" @name (function_value_parameters) @parameters) @definition.constructor
(function_declaration (simple_identifier) @name (function_value_parameters) @parameters (function_body)? @body)
  @definition.function
(function_declaration (simple_identifier) @name ":" . (_) @type) @definition.function
(function_declaration (type_parameters) @type_parameters (simple_identifier) @name) @definition.function
(function_declaration receiver: (_) @extends (simple_identifier) @name) @definition.function
((function_declaration (modifiers (member_modifier)) (simple_identifier) @name) @definition.function (#set! inherits_defaults))
((function_declaration (modifiers (function_modifier) @_modifier) (simple_identifier) @name) @definition.function
  (#eq? @_modifier "operator") (#set! special))
((function_declaration (simple_identifier) @name (function_value_parameters) . [(user_type) (nullable_type)]? .)
  @definition.function (#set! abstract))
(source_file ([(function_declaration (modifiers (visibility_modifier "private")) (simple_identifier) @name) @definition.function
               (property_declaration (modifiers (visibility_modifier "private")) (variable_declaration (simple_identifier) @name))
                 @definition.variable] (#set! private)))
; An accessor on a line of its own is the sibling of its property.
(((property_declaration (variable_declaration (simple_identifier) @name)) @definition.variable . (getter) . (setter) @body)
  (#set! accessor))
(((property_declaration (variable_declaration (simple_identifier) @name)) @definition.variable
  . [(getter (function_body)) (setter (function_body))] @body) (#set! accessor))
((property_declaration (variable_declaration (simple_identifier) @name) [(getter) (property_delegate)]) @definition.variable
  (#set! accessor))
(property_declaration receiver: (_) @extends (variable_declaration (simple_identifier) @name)) @definition.variable
(property_declaration (variable_declaration (simple_identifier) @name (_)? @type) "="? @value) @definition.variable
((property_declaration (variable_declaration (simple_identifier) @name)
  (property_delegate (call_expression . (simple_identifier) @_lazy (_ (_ (lambda_literal (statements (_) @value .)))))))
  @definition.variable (#eq? @_lazy "lazy"))
(class_parameter (binding_pattern_kind) (simple_identifier) @name . (_) @type) @definition.field
(class_declaration (type_identifier) @type (enum_class_body (enum_entry (simple_identifier) @name) @definition.constant))
(type_parameter (type_identifier) @type_variable (user_type)? @type)

; Locals. A lambda may be run on another receiver, unless it is given to one of the standard functions that do not.
((call_expression [(navigation_expression (navigation_suffix (simple_identifier) @_plain))
                   (simple_identifier) @_plain] (call_suffix (annotated_lambda (lambda_literal) @scope)))
  (#any-of? @_plain "let" "also" "takeIf" "use" "forEach" "map" "flatMap" "mapNotNull" "filter" "any" "all" "none" "first"
    "firstOrNull" "find" "lazy" "require" "check" "synchronized" "joinToString" "repeat"))
((lambda_literal) @scope (#set! lambda) (#set! dynamic))
[(anonymous_function) (anonymous_initializer) (getter) (setter) (for_statement) (control_structure_body) (catch_block)
 (when_expression)] @scope
([(object_literal) @scope (enum_entry (class_body) @scope)] (#set! object))
((call_expression (navigation_expression . (_) @value (navigation_suffix (simple_identifier) @_function))
  (call_suffix (annotated_lambda (lambda_literal) @local))) (#any-of? @_function "apply" "run" "runCatching") (#set! name "<receiver>"))
((call_expression . (simple_identifier) @_function
  (call_suffix (value_arguments (value_argument) @value) (annotated_lambda (lambda_literal) @local)))
  (#eq? @_function "with") (#set! name "<receiver>"))
((call_expression (navigation_expression . (_) @value (navigation_suffix (simple_identifier) @_function))
  (call_suffix (annotated_lambda (lambda_literal . (statements)) @local)))
  (#any-of? @_function "let" "also" "takeIf" "takeUnless" "use") (#set! name "it"))
((call_expression (navigation_expression . (_) @value (navigation_suffix (simple_identifier) @_function))
  (call_suffix (annotated_lambda (lambda_literal (lambda_parameters . (variable_declaration . (_) @local .) .)))))
  (#any-of? @_function "let" "also" "takeIf" "takeUnless" "use"))
((call_expression (navigation_expression . (_) @each (navigation_suffix (simple_identifier) @_function))
  (call_suffix (annotated_lambda (lambda_literal . (statements)) @local)))
  (#match? @_function "^(forEach|onEach|map|flatMap|mapNotNull|filter|filterNot|any|all|none|count|find|first|last|single|sumOf|joinToString|associate|partition|\\w+(OrNull|By))$")
  (#set! name "it"))
((call_expression (navigation_expression . (_) @each (navigation_suffix (simple_identifier) @_function))
  (call_suffix (annotated_lambda (lambda_literal (lambda_parameters (variable_declaration . (_) @local .) .)))))
  (#match? @_function "^((forEach|onEach|map|flatMap|filter)(Indexed)?|mapNotNull|any|all|none|find|first|\\w+(OrNull|By))$"))
((lambda_literal . (statements)) @local (#set! name "it"))
(for_statement (variable_declaration . (simple_identifier) @local .) . (_) @each)
(parameter (simple_identifier) @name . (_) @type) @local
(parameter_with_optional_type (simple_identifier) @local)
((class_parameter (simple_identifier) @name . (_) @type) @local (#set! outside_functions))
(catch_block (simple_identifier) @local . (_) @type)
(when_subject (variable_declaration (simple_identifier) @local) . (_) @value)
(variable_declaration (simple_identifier) @name (_)? @type) @local

; Values
[(as_expression (_) @type .) (this_expression (type_identifier) @type) (super_expression (user_type) @type)] @cast
[(parenthesized_expression (_) @value) (postfix_expression . (_) @value) (elvis_expression . (_) @value)] @same
(indexing_expression . (_) @value) @element
(function_body "=" (_) @result)
(assignment . (_) @written "=")
(assignment . (_) @updated ["+=" "-=" "*=" "/=" "%="])
[(postfix_expression (_) @updated ["++" "--"]) (prefix_expression ["++" "--"] (_) @updated)]

; Uses
(package_header) @ignore
; A keyword of a constructor or of `copy` writes the property of its name.
(value_argument . (simple_identifier) @written . "=")
((call_expression . (simple_identifier) @type (_ (value_arguments (value_argument . (simple_identifier) @read . "="))))
  (#match? @type "^[A-Z]") (#set! tentative))
((call_expression . (navigation_expression . (_) @receiver (navigation_suffix (simple_identifier) @_copy))
  (_ (value_arguments (value_argument . (simple_identifier) @read . "=")))) (#eq? @_copy "copy") (#set! tentative))
((value_argument . (simple_identifier) @read . "=") (#set! dynamic) (#set! tentative))
((annotation [(user_type) @type_ref (constructor_invocation (user_type) @type_ref)]) (#set! decorator))
; A companion's members count as its class's, but its bases do not.
(companion_object (delegation_specifier [(user_type) @type_ref (_ . (user_type) @type_ref)]))
(delegation_specifier [(user_type) @inherits (_ . (user_type) @inherits)])

(call_expression . (simple_identifier) @name
  (call_suffix (type_arguments)? @type_arguments (value_arguments)? @arguments (annotated_lambda)? @argument)) @call
(call_expression
  . (navigation_expression . (_) @receiver (navigation_suffix (simple_identifier) @name))
  (call_suffix (type_arguments)? @type_arguments (value_arguments)? @arguments (annotated_lambda)? @argument)) @call
(infix_expression . (_) @receiver . (simple_identifier) @name . (_) @operand) @call
((constructor_delegation_call ["this" "super"] @name (value_arguments) @arguments) @call (#set! type))

((callable_reference . (simple_identifier) @reference) (#set! guessed))
((callable_reference (type_identifier) @receiver (simple_identifier) @reference) (#set! guessed))
((navigation_expression . (_) @receiver (navigation_suffix "::" (simple_identifier) @reference)) (#set! guessed))
(user_type) @type_ref
(navigation_expression . (_) @receiver (navigation_suffix (simple_identifier) @name)) @read
(directly_assignable_expression . (_) @receiver . (navigation_suffix (simple_identifier) @read))
(directly_assignable_expression (navigation_suffix (simple_identifier) @read) @selector)
(callable_reference (type_identifier) @read)
[(simple_identifier) (interpolated_identifier)] @read
