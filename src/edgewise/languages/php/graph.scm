(namespace_definition name: (_) @name body: (_)) @namespace
((namespace_definition name: (_) @name !body) @namespace (#set! extent "rest"))

(namespace_use_declaration (namespace_use_clause . [(name) (qualified_name)] @module alias: (_)? @alias)) @import
(namespace_use_declaration (namespace_name) @module
  body: (namespace_use_group (namespace_use_clause . (_) @member alias: (_)? @alias))) @import
[(require_expression (_) @file) (require_once_expression (_) @file)
 (include_expression (_) @file) (include_once_expression (_) @file)] @import

; Definitions
(class_declaration name: (_) @name) @definition.class
(trait_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
((method_declaration name: (_) @name parameters: (_) @parameters body: (_)? @body) @definition.constructor
  (#eq? @name "__construct"))
(method_declaration name: (_) @name parameters: (_) @parameters return_type: (_)? @type body: (_)? @body) @definition.function
((method_declaration name: (_) @name !body) @definition.function (#set! abstract))
(function_definition name: (_) @name parameters: (_) @parameters return_type: (_)? @type body: (_) @body) @definition.function
(const_element . (name) @name) @definition.constant
(enum_declaration name: (_) @type body: (_ (enum_case name: (_) @name) @definition.constant))
(property_declaration type: (_)? @type (property_element name: (variable_name (name) @name))) @definition.field
((property_promotion_parameter type: (_)? @type name: (variable_name (name) @name)) @definition.field (#set! member))

; Locals
[(anonymous_function) (arrow_function)] @scope
((anonymous_class) @scope (#set! object))
[(simple_parameter type: (_)? @type name: (_) @name) (property_promotion_parameter type: (_)? @type name: (_) @name)
 (variadic_parameter name: (_) @name)] @local
(assignment_expression left: (variable_name) @name right: (_) @value) @local
(foreach_statement . (_) @each "as" . [(variable_name) @local (pair (_) (variable_name) @local)])
(foreach_statement "as" . (pair . (variable_name) @local))
(catch_clause type: (type_list . (_) @type .) name: (_) @local)
(list_literal (variable_name) @local)

; Values
[(parenthesized_expression (_) @value) (clone_expression (_) @value) (assignment_expression right: (_) @value)
 (binary_expression operator: "??" right: (_) @value) (conditional_expression !body alternative: (_) @value)] @same
(subscript_expression . (_) @value) @element
(return_statement (_) @result)
((assignment_expression left: (member_access_expression object: (_) @_this name: (name) @name) right: (_) @value) @assigned
  (#eq? @_this "$this"))
(assignment_expression left: (scoped_property_access_expression name: (variable_name (name) @name)) right: (_) @value) @assigned
[(assignment_expression left: (_) @written) (argument name: (_) @written)]
[(augmented_assignment_expression left: (_) @updated) (update_expression argument: (_) @updated)]

; Uses
(base_clause (_) @inherits)
(class_interface_clause (_) @implements)
((use_declaration [(name) (qualified_name)] @inherits) (#set! mixin))
((attribute . [(name) (qualified_name)] @type_ref) (#set! decorator))

(function_call_expression function: [(name) (qualified_name)] @name arguments: (_) @arguments) @call
(member_call_expression object: (_) @receiver name: (name) @name arguments: (_) @arguments) @call
(nullsafe_member_call_expression object: (_) @receiver name: (name) @name arguments: (_) @arguments) @call
(scoped_call_expression scope: (_) @receiver name: (name) @name arguments: (_) @arguments) @call
((object_creation_expression . [(name) (qualified_name)] @name (arguments)? @arguments) @call (#set! type))
; A callable is written as `[$this, 'name']` or `[Cart::class, 'name']`.
((array_creation_expression
  . (array_element_initializer . [(variable_name) @receiver (class_constant_access_expression . (_) @receiver (name) @_class)] .)
  . (array_element_initializer . (_ . (string_content) @reference .) .) .))

((object_creation_expression . [(name) (qualified_name)] @type (arguments (argument name: (_) @read))) (#set! tentative))
(member_access_expression object: (_) @receiver name: (name) @name) @read
(nullsafe_member_access_expression object: (_) @receiver name: (name) @name) @read
(scoped_property_access_expression scope: (_) @receiver name: (variable_name (name) @name)) @read
((class_constant_access_expression . (_) @receiver (name) @name .) @read (#not-eq? @name "class"))

(named_type) @type_ref
(class_constant_access_expression . [(name) (qualified_name)] @type_ref)
(binary_expression operator: "instanceof" right: [(name) (qualified_name)] @type_ref)
[(scoped_call_expression scope: [(name) (qualified_name)] @type_ref)
 (scoped_property_access_expression scope: [(name) (qualified_name)] @type_ref)]
