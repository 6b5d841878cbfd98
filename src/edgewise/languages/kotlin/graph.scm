((package_header (identifier) @name) @namespace (#set! extent "rest"))

((import_header (identifier) @module (wildcard_import)) @import (#set! open))
(import_header (identifier) @module (import_alias (type_identifier) @alias)?) @import

(class_declaration "interface" (type_identifier) @name) @definition.interface
(class_declaration (type_identifier) @name (enum_class_body)) @definition.enum
(class_declaration (type_identifier) @name) @definition.class
(object_declaration (type_identifier) @name) @definition.class
(type_alias (type_identifier) @name) @definition.type
(function_declaration (simple_identifier) @name (function_value_parameters) @parameters (function_body)? @body)
  @definition.function
(function_declaration (simple_identifier) @name (function_value_parameters) . [(user_type) (nullable_type)] @type)
  @definition.function
(function_declaration receiver: (_) @extends (simple_identifier) @name) @definition.function
(property_declaration (variable_declaration (simple_identifier) @name (_)? @type) "="? @value) @definition.variable
(class_parameter (binding_pattern_kind) (simple_identifier) @name . (_) @type) @definition.field
(enum_entry (simple_identifier) @name) @definition.constant

[(lambda_literal) (anonymous_function) (anonymous_initializer) (secondary_constructor) (getter) (setter)
 (for_statement) (control_structure_body) (catch_block)] @scope
((object_literal) @scope (#set! object))
(parameter (simple_identifier) @name . (_) @type) @local
(class_parameter (simple_identifier) @name . (_) @type) @local
(variable_declaration (simple_identifier) @name (_)? @type) @local

; A companion's members count as its class's, but its bases do not.
(companion_object (delegation_specifier [(user_type) (constructor_invocation)] @type_ref))
(delegation_specifier [(user_type) (constructor_invocation) (explicit_delegation)] @inherits)

(call_expression . (simple_identifier) @name (call_suffix (value_arguments)? @arguments (annotated_lambda)? @argument)) @call
(call_expression
  . (navigation_expression . (_) @receiver (navigation_suffix (simple_identifier) @name))
  (call_suffix (value_arguments)? @arguments (annotated_lambda)? @argument)) @call

(callable_reference . (simple_identifier) @reference)
(user_type) @type_ref
