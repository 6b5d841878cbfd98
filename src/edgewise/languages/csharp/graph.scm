(namespace_declaration name: (_) @name) @namespace
((file_scoped_namespace_declaration name: (_) @name) @namespace (#set! extent "rest"))

(using_directive name: (identifier) @alias (_) @module .) @import
((using_directive !name [(identifier) (qualified_name)] @module) @import (#set! open))

(class_declaration name: (_) @name) @definition.class
(struct_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(delegate_declaration name: (_) @name) @definition.type
(constructor_declaration name: (_) @name body: (_)? @body) @definition.constructor
(method_declaration returns: (_) @type name: (_) @name parameters: (_) @parameters body: (_)? @body) @definition.function
((method_declaration name: (_) @name !body) @definition.function (#set! abstract))
((method_declaration name: (_) @name parameters: (parameter_list . (parameter (modifier) @_this type: (_) @extends)))
  @definition.function (#eq? @_this "this"))
(local_function_statement type: (_) @type name: (_) @name body: (_)? @body) @definition.function
(property_declaration type: (_) @type name: (_) @name) @definition.field
(enum_member_declaration name: (_) @name) @definition.constant
(variable_declaration type: (implicit_type) (variable_declarator name: (_) @name "=" @value) @definition.variable)
(variable_declaration
  type: [(identifier) (generic_name) (qualified_name) (nullable_type) (predefined_type) (array_type) (tuple_type)] @type
  (variable_declarator name: (_) @name) @definition.variable)

[(lambda_expression) (anonymous_method_expression) (accessor_declaration) (block) (foreach_statement)] @scope
(parameter type: (_) @type name: (_) @name) @local
(parameter name: (_) @name) @local
(implicit_parameter) @local
((foreach_statement type: (_) @type left: (identifier) @local) (#not-eq? @type "var"))
(foreach_statement left: (identifier) @local)
((declaration_pattern type: (_) @type name: (_) @local) (#not-eq? @type "var"))
((declaration_expression type: (_) @type name: (_) @local) (#not-eq? @type "var"))
(catch_declaration type: (_) @type name: (_) @local)

(base_list [(identifier) (generic_name) (qualified_name)] @inherits)
(primary_constructor_base_type type: (_) @inherits)

((invocation_expression function: [(identifier) (generic_name)] @name arguments: (_) @arguments) @call
  (#not-eq? @name "nameof"))
(invocation_expression
  function: (member_access_expression expression: _ @receiver name: (_) @name) arguments: (_) @arguments) @call
(conditional_access_expression condition: (_) @receiver
  (invocation_expression function: (member_binding_expression name: (_) @name) arguments: (_) @arguments)) @call
((invocation_expression function: (member_binding_expression name: (_) @name) arguments: (_) @arguments) @call
  (#set! dynamic))
(object_creation_expression type: (_) @name) @call

(argument . (identifier) @reference .)
(assignment_expression right: (identifier) @reference)
(parameter type: [(identifier) (generic_name) (qualified_name) (nullable_type)] @type_ref)
(variable_declaration type: [(identifier) (generic_name) (qualified_name) (nullable_type)] @type_ref)
(property_declaration type: [(identifier) (generic_name) (qualified_name) (nullable_type)] @type_ref)
(method_declaration returns: [(identifier) (generic_name) (qualified_name) (nullable_type)] @type_ref)
(type_argument_list (identifier) @type_ref)
(typeof_expression type: (identifier) @type_ref)
