((import_directive import_name: (_) @member . alias: (_) @alias source: (_) @file) @import (#set! exported))
((import_directive import_name: (_) @member source: (_) @file) @import (#set! exported))
(import_directive !import_name alias: (_) @alias source: (_) @file) @import
(import_directive !import_name source: (_) @file alias: (_) @alias) @import
((import_directive source: (_) @file) @import (#set! open) (#set! exported))

(contract_declaration name: (_) @name) @definition.class
(library_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(struct_declaration name: (_) @name) @definition.class
(enum_declaration name: (_) @name) @definition.enum
(user_defined_type_definition name: (_) @name) @definition.type
(event_definition name: (_) @name) @definition.type
(error_declaration name: (_) @name) @definition.type
(constructor_definition "constructor" @name body: (_) @body) @definition.constructor
(modifier_definition name: (_) @name body: (_)? @body) @definition.function
(function_definition name: (_) @name . "(" @parameters body: (_)? @body) @definition.function
(function_definition name: (_) @name (return_type_definition . (parameter type: (_) @type) .)) @definition.function
((function_definition name: (_) @name !body) @definition.function (#set! abstract))
(state_variable_declaration type: (_) @type name: (_) @name) @definition.variable
(struct_member type: (_) @type name: (_) @name) @definition.field

(parameter type: (_) @type name: (_) @name) @local
(variable_declaration type: (_) @type name: (_) @name) @local

(inheritance_specifier ancestor: (_) @inherits)

(call_expression function: (expression (identifier) @name) "(" @arguments) @call
; The grammar reads `a - B.f()` as `(a - B).f()`.
(call_expression function: (expression (member_expression
  object: (expression [(binary_expression right: (_) @receiver) (unary_expression argument: (_) @receiver)])
  property: (_) @name))) @call
(call_expression function: (expression (member_expression object: (_) @receiver property: (_) @name)) "(" @arguments) @call
(call_expression function: (expression (new_expression name: (type_name (user_defined_type) @name)))) @call
(modifier_invocation . (identifier) @call)
(emit_statement name: (_) @call)
(revert_statement error: (expression [(identifier) (member_expression)] @call))

(user_defined_type) @type_ref
