((open_module module: (module_path) @module) @import (#set! open))
((local_open_expression . (module_path) @module) @import (#set! open))
(module_binding (module_name) @alias body: (module_path) @module) @import

(module_binding (module_name) @name) @definition.module
(type_binding name: (type_constructor) @name) @definition.type
(external (value_name) @name) @definition.function
(value_definition "rec"? @recursive
  [(let_binding pattern: (value_name) @name . (parameter) body: (_) @body)
   (let_binding pattern: (value_name) @name body: [(fun_expression) (function_expression)] @body)] @definition.function)
(let_binding pattern: (value_name) @name body: (_) @value @body) @definition.variable

[(fun_expression) (match_case) (let_expression)] @scope
(value_pattern) @local
(let_binding pattern: (_ (value_name) @local))

(application_expression function: (value_path) @call)
((infix_expression operator: (_) @_pipe right: (value_path) @call) (#eq? @_pipe "|>"))
((infix_expression left: (value_path) @call operator: (_) @_apply) (#eq? @_apply "@@"))

(value_path) @reference
((type_constructor_path) @type_ref (#set! tentative))
