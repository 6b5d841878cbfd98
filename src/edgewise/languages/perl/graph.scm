((package_statement name: (_) @name (block)) @definition.class)
((package_statement name: (_) @name) @definition.class (#set! extent "rest"))
(subroutine_declaration_statement name: (_) @name body: (_) @body) @definition.function

((use_statement module: (_) @_pragma [(_ content: (_) @inherits) (list_expression (_ content: (_) @inherits))])
  (#any-of? @_pragma "parent" "base"))
((use_statement module: (_) @module) @import (#match? @module "^[A-Z]") (#set! open))
((require_expression (bareword) @module) @import (#set! open))

(anonymous_subroutine_expression) @scope
(assignment_expression left: (variable_declaration variable: (scalar) @name) right: (_) @value) @local
(variable_declaration (scalar) @local)

(function_call_expression function: (function) @name) @call
(ambiguous_function_call_expression function: (function) @name) @call
((method_call_expression invocant: (_) @receiver method: (method) @name) @call (#not-match? @name "^[$]"))
