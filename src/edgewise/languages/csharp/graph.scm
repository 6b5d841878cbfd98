(namespace_declaration name: (_) @name) @namespace
((file_scoped_namespace_declaration name: (_) @name) @namespace (#set! extent "rest"))

(using_directive name: (identifier) @alias (_) @module .) @import
((using_directive "global" !name [(identifier) (qualified_name)] @module) @import (#set! open) (#set! everywhere))
((using_directive !name [(identifier) (qualified_name) (generic_name)] @module) @import (#set! open))

; Definitions
[(class_declaration name: (_) @name (type_parameter_list)? @type_parameters)
 (struct_declaration name: (_) @name (type_parameter_list)? @type_parameters)
 (record_declaration name: (_) @name (type_parameter_list)? @type_parameters)] @definition.class
[(class_declaration name: (_) @name (parameter_list) @parameters)
 (struct_declaration name: (_) @name (parameter_list) @parameters)
 (record_declaration name: (_) @name (parameter_list) @parameters)] @definition.class
(interface_declaration name: (_) @name (type_parameter_list)? @type_parameters) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(delegate_declaration name: (_) @name (type_parameter_list)? @type_parameters) @definition.type
(constructor_declaration name: (_) @name parameters: (_) @parameters body: (_)? @body) @definition.constructor
(method_declaration returns: (_) @type name: (_) @name type_parameters: (_)? @type_parameters parameters: (_) @parameters
  body: (_)? @body) @definition.function
((method_declaration name: (_) @name !body) @definition.function (#set! abstract))
((method_declaration (explicit_interface_specifier) name: (_) @name) @definition.function (#set! explicit))
((method_declaration name: (_) @name parameters: (parameter_list . (parameter (modifier) @_this type: (_) @extends)))
  @definition.function (#eq? @_this "this"))
(local_function_statement type: (_) @type name: (_) @name parameters: (_) @parameters body: (_)? @body) @definition.function
((property_declaration type: (_) @type name: (_) @name) @definition.field (#set! accessor))
((property_declaration (explicit_interface_specifier) name: (_) @name) @definition.field (#set! explicit))
(event_declaration type: (_) @type name: (_) @name) @definition.field
(record_declaration (parameter_list (parameter type: (_) @type name: (_) @name) @definition.field))
(enum_declaration name: (_) @type body: (_ (enum_member_declaration name: (_) @name) @definition.constant))
(enum_member_declaration name: (_) @name) @definition.constant
(variable_declaration type: (implicit_type) (variable_declarator name: (_) @name "=" @value) @definition.variable)
((variable_declaration type: (_) @type (variable_declarator name: (_) @name) @definition.variable) (#not-eq? @type "var"))
(type_parameter name: (_) @type_variable)
(type_parameter_constraints_clause . (identifier) @type_variable (type_parameter_constraint type: (_) @type))

; Locals
[(lambda_expression) (anonymous_method_expression) (accessor_declaration) (block) (foreach_statement) (for_statement)
 (using_statement) (catch_clause) (switch_section) (switch_expression_arm) (query_expression) (indexer_declaration)
 (operator_declaration) (conversion_operator_declaration) (destructor_declaration)] @scope
(parameter type: (_) @type name: (_) @name) @local
(parameter_list type: (_) @type name: (_) @local)
(invocation_expression function: (member_access_expression expression: (_) @each)
  arguments: (argument_list (argument (lambda_expression (implicit_parameter) @local))))
(parameter name: (_) @name) @local
(implicit_parameter) @local
((property_declaration type: (_) @type accessors: (_ (accessor_declaration) @local)) (#set! name "value"))
((accessor_declaration) @local (#set! name "value"))
((foreach_statement type: (_) @type left: (identifier) @local) (#not-eq? @type "var"))
(foreach_statement left: (identifier) @local right: (_) @each)
((declaration_pattern type: (_) @type name: (_) @local) (#not-eq? @type "var"))
((declaration_expression type: (_) @type name: (identifier) @local) (#not-eq? @type "var"))
(recursive_pattern type: (_) @type name: (_) @local)
(catch_declaration type: (_) @type name: (_) @local)
(from_clause name: (_) @local . (_) @each)
[(declaration_pattern name: (identifier) @local) (declaration_expression name: (identifier) @local)
 (recursive_pattern name: (identifier) @local) (parenthesized_variable_designation (identifier) @local)
 (var_pattern (identifier) @local) (let_clause . (identifier) @local)
 (join_clause . (identifier) @local) (join_into_clause (identifier) @local)]

; Values
[(cast_expression type: (_) @type) (as_expression right: (_) @type) (default_expression type: (_) @type)
 (array_creation_expression type: (_) @type) (object_creation_expression type: (array_type) @type)] @cast
[(parenthesized_expression (_) @value) (postfix_unary_expression (_) @value)
 (prefix_unary_expression ["-" "~" "++" "--"] (_) @value) (binary_expression left: (_) @value operator: ["??" "|" "&" "<<" ">>"])
 (conditional_access_expression condition: (_) (_) @value) (with_expression . (_) @value)
 (assignment_expression left: (_) @value) (checked_expression (_) @value)] @same
((conditional_expression consequence: (_) @value) @same (#not-eq? @value "null"))
(element_access_expression expression: (_) @value) @element

(assignment_expression left: (_) @written operator: "=")
(assignment_expression left: (tuple_expression (argument (_) @written)))
(assignment_expression left: (_) @updated operator: ["+=" "-=" "*=" "/=" "%=" "&=" "|=" "^=" "<<=" ">>=" "??="])
(postfix_unary_expression (_) @updated ["++" "--"])
(prefix_unary_expression ["++" "--"] (_) @updated)
(argument "out" (_) @written)
(argument "ref" (_) @updated)
[(with_initializer . (identifier) @written) (attribute_argument name: (identifier) @written)
 (argument name: (_) @written)]

; Uses
[(labeled_statement . (identifier) @ignore) (goto_statement . (identifier) @ignore)
 (tuple_element name: (_) @ignore) (anonymous_object_creation_expression (identifier) @ignore . "=")
 (destructor_declaration name: (_) @ignore) (preproc_if condition: (_) @ignore) (preproc_pragma) @ignore
 (namespace_declaration name: (_) @ignore) (file_scoped_namespace_declaration name: (_) @ignore)]
(base_list [(identifier) (generic_name) (qualified_name)] @inherits)
(primary_constructor_base_type type: (_) @inherits)
((attribute name: (_) @type_ref) (#set! decorator) (#set! suffix "Attribute"))

((invocation_expression function: [(identifier) (generic_name)] @name arguments: (_) @arguments) @call
  (#not-eq? @name "nameof"))
(invocation_expression
  function: (member_access_expression expression: _ @receiver name: (_) @name) arguments: (_) @arguments) @call
((invocation_expression function: (member_binding_expression name: (_) @name) arguments: (_) @arguments) @call
  (#set! receiver "condition"))
((object_creation_expression type: [(identifier) (generic_name) (qualified_name)] @name arguments: (_)? @arguments) @call
  (#set! type))
((constructor_initializer ["base" "this"] @name (argument_list) @arguments) @call (#set! type))
(variable_declaration type: (_) @creates
  (variable_declarator (implicit_object_creation_expression "new" @name (argument_list) @arguments) @call))
(property_declaration type: (_) @creates
  value: [(implicit_object_creation_expression "new" @name (argument_list) @arguments) @call
          (arrow_expression_clause (implicit_object_creation_expression "new" @name (argument_list) @arguments) @call)])
(method_declaration returns: (_) @creates
  body: [(arrow_expression_clause (implicit_object_creation_expression "new" @name (argument_list) @arguments) @call)
         (block (return_statement (implicit_object_creation_expression "new" @name (argument_list) @arguments) @call))])
((implicit_object_creation_expression "new" @name (argument_list) @arguments) @call (#set! dynamic) (#set! unnamed))

(_ type: [(identifier) (generic_name) (qualified_name)] @type_ref)
(method_declaration returns: [(identifier) (generic_name) (qualified_name)] @type_ref)
[(type_argument_list [(identifier) (generic_name) (qualified_name)] @type_ref)
 (as_expression right: [(identifier) (generic_name) (qualified_name)] @type_ref)
 (explicit_interface_specifier [(identifier) (generic_name) (qualified_name)] @type_ref)]

(object_creation_expression type: (_) @type initializer: (_ (assignment_expression left: (identifier) @read)))
(variable_declaration type: (_) @type (variable_declarator
  (implicit_object_creation_expression (initializer_expression (assignment_expression left: (identifier) @read)))))
((object_creation_expression type: (_) @type arguments: (_ (argument name: (_) @read))) (#set! tentative))
((argument name: (_) @read) (#set! dynamic) (#set! tentative))
(with_expression . (_) @receiver (with_initializer . (identifier) @read))
(recursive_pattern type: (_) @type (property_pattern_clause (subpattern . (identifier) @read)))
([(initializer_expression (assignment_expression left: (identifier) @read)) (subpattern . (identifier) @read)
  (attribute_argument name: (identifier) @read)] (#set! dynamic))
(member_access_expression expression: _ @receiver name: (_) @name) @read
((member_binding_expression name: (_) @name) @read (#set! receiver "condition"))
(qualified_name) @read
[(identifier) (generic_name)] @read
