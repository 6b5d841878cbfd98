(namespace name: (_) @name) @namespace
(named_module name: (_) @name) @namespace

((import_decl (long_identifier) @module) @import (#set! open))

(module_defn (identifier) @name) @definition.module
(anon_type_defn (type_name type_name: (_) @name)) @definition.class
(record_type_defn (type_name type_name: (_) @name)) @definition.type
(union_type_defn (type_name type_name: (_) @name)) @definition.type
(member_defn (method_or_prop_defn name: (property_or_ident (identifier) @name .))) @definition.function
(function_or_value_defn "rec"? @recursive (function_declaration_left (identifier) @name) body: (_) @body) @definition.function
(function_or_value_defn (value_declaration_left (identifier_pattern . (_) @name .)) body: (_) @value @body) @definition.variable

[(fun_expression) (rule)] @scope
(argument_patterns (long_identifier) @local)
(typed_pattern (identifier_pattern) @name (simple_type) @type) @local
((identifier_pattern . (long_identifier_or_op) @local) (#match? @local "^[a-z_]"))

(class_inherits_decl (simple_type) @inherits)
(interface_implementation (simple_type) @implements)

(application_expression . (long_identifier_or_op) @name) @call
(application_expression . (dot_expression base: (_) @receiver field: (_) @name)) @call
((infix_expression (infix_op) @_pipe . (long_identifier_or_op) @call) (#eq? @_pipe "|>"))

(application_expression (long_identifier_or_op) @reference)
(simple_type) @type_ref
