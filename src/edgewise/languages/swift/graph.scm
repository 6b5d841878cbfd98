((import_declaration (identifier) @module) @import (#set! open))

(class_declaration declaration_kind: "extension" name: (_) @name) @extension
(class_declaration declaration_kind: "enum" name: (_) @name) @definition.enum
(class_declaration name: (_) @name) @definition.class
(protocol_declaration name: (_) @name) @definition.interface
(typealias_declaration "typealias" . (type_identifier) @name) @definition.type
(init_declaration "init" @name "(" @parameters body: (_)? @body) @definition.constructor
(function_declaration "func" . (simple_identifier) @name "(" @parameters body: (_) @body) @definition.function
(function_declaration "func" . (simple_identifier) @name "->" . (_) @type) @definition.function
((function_declaration (modifiers (visibility_modifier) @_access) "func" . (simple_identifier) @name)
  @definition.function (#match? @_access "private") (#set! private))
((protocol_function_declaration "func" . (simple_identifier) @name "(" @parameters) @definition.function (#set! abstract))
(property_declaration name: (pattern bound_identifier: (_) @name) (type_annotation)? @type value: (_)? @value)
  @definition.variable
(enum_entry name: (_) @name) @definition.constant

[(lambda_literal) (computed_property) (for_statement) (if_statement) (switch_entry) (subscript_declaration)] @scope
(parameter (simple_identifier) @name . ":" [(user_type) (optional_type)] @type) @local
(parameter (simple_identifier) @name . ":") @local
(lambda_parameter . (simple_identifier) @local)
(pattern bound_identifier: (_) @local)
(if_statement bound_identifier: (_) @local)
(guard_statement bound_identifier: (_) @local)

(inheritance_specifier inherits_from: (_) @inherits)

((call_expression . (simple_identifier) @name (call_suffix (value_arguments)? @arguments (lambda_literal)? @argument) @_suffix)
  @call (#not-match? @_suffix "^\\[") (#not-eq? @name "defer"))
((call_expression
  . (navigation_expression target: (_) @receiver suffix: (navigation_suffix suffix: (simple_identifier) @name))
  (call_suffix (value_arguments)? @arguments (lambda_literal)? @argument) @_suffix) @call (#not-match? @_suffix "^\\["))
(constructor_expression constructed_type: (user_type) @name) @call

(value_argument value: (simple_identifier) @reference)
(user_type) @type_ref
