(namespace_definition name: (_) @name body: (_)) @namespace
((namespace_definition name: (_) @name !body) @namespace (#set! extent "rest"))

(namespace_use_declaration (namespace_use_clause . [(name) (qualified_name)] @module alias: (_)? @alias)) @import
(namespace_use_declaration (namespace_name) @module
  body: (namespace_use_group (namespace_use_clause . (_) @member alias: (_)? @alias))) @import
[(require_expression (_) @file) (require_once_expression (_) @file)
 (include_expression (_) @file) (include_once_expression (_) @file)] @import

(class_declaration name: (_) @name) @definition.class
(trait_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
((method_declaration name: (_) @name body: (_)? @body) @definition.constructor (#eq? @name "__construct"))
(method_declaration name: (_) @name return_type: (_)? @type body: (_)? @body) @definition.function
((method_declaration name: (_) @name !body) @definition.function (#set! abstract))
(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
(const_element . (name) @name) @definition.constant
(property_declaration type: (_)? @type (property_element name: (variable_name (name) @name))) @definition.field
((property_promotion_parameter type: (_)? @type name: (variable_name (name) @name)) @definition.field (#set! member))

[(anonymous_function) (arrow_function)] @scope
((anonymous_class) @scope (#set! object))
(simple_parameter type: (_)? @type name: (_) @name) @local
(assignment_expression left: (variable_name) @name right: (_) @value) @local
(foreach_statement "as" . [(variable_name) @local (pair (variable_name) @local)])

(base_clause (_) @inherits)
(class_interface_clause (_) @implements)
(use_declaration [(name) (qualified_name)] @inherits)

(function_call_expression function: [(name) (qualified_name)] @name) @call
(member_call_expression object: (_) @receiver name: (name) @name) @call
(nullsafe_member_call_expression object: (_) @receiver name: (name) @name) @call
(scoped_call_expression scope: (_) @receiver name: (name) @name) @call
(object_creation_expression . [(name) (qualified_name)] @name) @call

(named_type) @type_ref
(class_constant_access_expression . [(name) (qualified_name)] @type_ref)
