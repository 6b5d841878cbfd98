((import_statement (expression_list [(identifier) (infix_expression) (prefix_expression)] @file)) @import
  (#not-match? @file "[\\[ ]") (#set! open) (#set! named))
(import_statement (expression_list (infix_expression left: (_) @file "as" right: (identifier) @alias))) @import
((import_from_statement module: (_) @file) @import (#set! named))
(import_from_statement module: (_) @file (expression_list (identifier) @member)) @import
((include_statement (expression_list (_) @file)) @import (#set! open) (#set! exported))

(type_declaration (type_symbol_declaration name: (_) @name) (enum_declaration)) @definition.enum
(type_declaration (type_symbol_declaration name: (_) @name)) @definition.class
([(proc_declaration name: (_) @name body: (_) @body) (func_declaration name: (_) @name body: (_) @body)
 (method_declaration name: (_) @name body: (_) @body) (iterator_declaration name: (_) @name body: (_) @body)
 (converter_declaration name: (_) @name body: (_) @body)] @definition.function (#set! doc "inside"))
[(template_declaration name: (_) @name body: (_) @body) (macro_declaration name: (_) @name body: (_) @body)] @definition.macro
(variable_declaration (symbol_declaration_list (symbol_declaration name: (_) @name)) value: (_)? @value) @definition.variable

(parameter_declaration (symbol_declaration_list (symbol_declaration name: (_) @local)))

(object_declaration inherits: (_) @inherits)

(call function: (identifier) @name) @call
(call function: (dot_expression left: (_) @receiver right: (identifier) @name)) @call

(argument_list (identifier) @reference)
(type_expression (identifier) @type_ref)
