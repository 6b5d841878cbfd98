((using_statement [(identifier) (import_path)] @module) @import (#set! open) (#set! named))
(import_statement [(identifier) (import_path)] @module) @import
(selected_import . (_) @module (identifier) @member) @import
(import_statement (import_alias . (_) @module (identifier) @alias .)) @import
((call_expression . (identifier) @_include (argument_list . (string_literal) @file .)) @import (#eq? @_include "include"))

(module_definition name: (_) @name) @definition.module
(struct_definition (type_head) @name) @definition.class
(abstract_definition (type_head) @name) @definition.type
(macro_definition (signature) @name) @definition.macro
(function_definition
  (signature [(call_expression . [(identifier) (field_expression)] @name (argument_list) @parameters)
              (_ . (call_expression . [(identifier) (field_expression)] @name (argument_list) @parameters))
              (_ . (_ . (call_expression . [(identifier) (field_expression)] @name (argument_list) @parameters)))]))
  @definition.function
(assignment
  . [(call_expression . [(identifier) (field_expression)] @name (argument_list) @parameters)
     (where_expression . (call_expression . [(identifier) (field_expression)] @name (argument_list) @parameters))]
  (_) @body .) @definition.function
((string_literal) @doc . [(function_definition (signature) @name) (struct_definition (type_head) @name)] @definition.function)

[(arrow_function_expression) (do_clause) (let_statement)] @scope
(signature (call_expression (argument_list [(identifier) @local (_ . (identifier) @local)])))
(signature (_ . (call_expression (argument_list [(identifier) @local (_ . (identifier) @local)]))))
(assignment . (call_expression (argument_list [(identifier) @local (_ . (identifier) @local)])))
(arrow_function_expression . [(identifier) @local (argument_list (identifier) @local)])
(assignment . (identifier) @name (_) @value .) @local

(type_head (binary_expression (operator) . (_) @inherits))

(call_expression . [(identifier) @name (field_expression value: (_) @receiver (identifier) @name .)]
  (argument_list) @arguments (do_clause)? @argument) @call
(broadcast_call_expression . [(identifier) @name (field_expression value: (_) @receiver (identifier) @name .)]) @call
(macro_identifier (identifier) @call)

(argument_list (identifier) @reference)
((typed_expression (_) @type_ref .) (#set! tentative))
