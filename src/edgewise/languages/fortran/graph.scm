(use_statement (module_name) @module (included_items (identifier) @member)) @import
(use_statement (module_name) @module (included_items (use_alias (local_name) @alias (identifier) @member))) @import
((use_statement (module_name) @module) @import (#set! open))

(module (module_statement (name) @name)) @definition.module
(program (program_statement (name) @name)) @definition.function
(subroutine (subroutine_statement name: (_) @name)) @definition.function
(function (function_statement name: (_) @name)) @definition.function
(interface (interface_statement (name) @name) @definition.function)
(derived_type_definition (derived_type_statement (type_name) @name)) @definition.class

(variable_declaration type: (derived_type name: (_) @type) declarator: (_) @definition.variable)
(variable_declaration declarator: (_) @definition.variable)

(base_type_specifier (identifier) @inherits)

(subroutine_call subroutine: (_) @call)
; Indexing an array is written like a call.
((call_expression . (identifier) @call) (#set! tentative))

(procedure_statement (method_name) @reference)
(argument_list (identifier) @reference)
(derived_type name: (_) @type_ref)
