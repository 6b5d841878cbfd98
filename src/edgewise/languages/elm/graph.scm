((module_declaration name: (_) @name) @namespace (#set! extent "file"))

((import_clause moduleName: (_) @module (exposing_list (double_dot))) @import (#set! open "always"))
(import_clause moduleName: (_) @module (as_clause name: (_) @alias)?) @import
(import_clause moduleName: (_) @module (exposing_list [(exposed_value) (exposed_type)] @member)) @import

(type_alias_declaration name: (_) @name) @definition.type
(type_declaration name: (_) @name) @definition.type
(port_annotation name: (_) @name) @definition.function
((type_annotation) @signature . (value_declaration (function_declaration_left . (_) @name)) @definition.function)
(value_declaration (function_declaration_left . (lower_case_identifier) @name) body: (_) @body) @definition.function

[(anonymous_function_expr) (case_of_branch) (let_in_expr)] @scope
(lower_pattern) @local

(function_call_expr target: (value_expr name: (value_qid) @call))
((bin_op_expr (operator) @_pipe . (value_expr name: (value_qid) @call)) (#eq? @_pipe "|>"))
((bin_op_expr (value_expr name: (value_qid) @call) . (operator) @_pipe) (#eq? @_pipe "<|"))

(value_qid) @reference
(type_ref . (upper_case_qid) @type_ref)
