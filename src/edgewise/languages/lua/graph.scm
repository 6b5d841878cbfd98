((assignment_statement (variable_list . (identifier) @alias .)
  (expression_list . (function_call name: (identifier) @_require arguments: (arguments . (string) @file .)) .))
  @import (#eq? @_require "require") (#set! dotted))
((assignment_statement (variable_list . (identifier) @alias .)
  (expression_list . (dot_index_expression
    table: (function_call name: (identifier) @_require arguments: (arguments . (string) @file .)) field: (_) @member) .))
  @import (#eq? @_require "require") (#set! dotted))
((function_call name: (identifier) @_require arguments: (arguments . (string) @file .)) @import
  (#eq? @_require "require") (#set! dotted))
(chunk (return_statement (expression_list . (identifier) @export .)))

((function_declaration "local" name: (_) @name body: (_)? @body) @definition.function (#set! private))
(function_declaration name: (_) @name body: (_)? @body) @definition.function
((variable_declaration (assignment_statement (variable_list . (identifier) @name .)
  (expression_list . (function_definition body: (_)? @body) .))) @definition.function (#set! private))
(assignment_statement (variable_list . [(identifier) (dot_index_expression)] @name .)
  (expression_list . (function_definition body: (_)? @body) .)) @definition.function
(assignment_statement (variable_list . [(identifier) (dot_index_expression)] @owner .)
  (expression_list . (table_constructor
    (field . name: (identifier) @name value: (function_definition body: (_)? @body)) @definition.function)))
((chunk (return_statement (expression_list (table_constructor
  (field name: (identifier) @name value: (function_definition body: (_)? @body)) @definition.function))))
  (#set! private))
((variable_declaration (assignment_statement (variable_list (identifier) @name) (expression_list) @value))
  @definition.variable (#set! private) (#set! parallel))
(variable_declaration (variable_list (identifier) @local))

[(function_definition) (for_statement) (do_statement) (while_statement)] @scope
(parameters (identifier) @local)
(for_generic_clause (variable_list (identifier) @local))
(for_numeric_clause name: (_) @local)

((function_call name: (identifier) @name) @call (#not-eq? @name "require"))
(function_call name: (dot_index_expression table: (_) @receiver field: (_) @name)) @call
(function_call name: (method_index_expression table: (_) @receiver method: (_) @name)) @call

(arguments [(identifier) (dot_index_expression)] @reference)
(field value: [(identifier) (dot_index_expression)] @reference)
(expression_list [(identifier) (dot_index_expression)] @reference)
