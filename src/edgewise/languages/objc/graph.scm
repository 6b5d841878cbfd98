(preproc_include path: (_) @file) @import

(class_interface . (identifier) @name category: (_)) @extension
(class_implementation . (identifier) @name category: (_)) @extension
(class_interface . (identifier) @name) @definition.class
(class_implementation . (identifier) @name) @definition.class
(protocol_declaration . (identifier) @name) @definition.interface
; A method goes by the first part of its selector.
(method_definition (method_type (type_name) @type) . (identifier) @name (compound_statement) @body) @definition.function
((protocol_declaration (method_declaration (method_type) . (identifier) @name) @definition.function) (#set! abstract))
(property_declaration (struct_declaration (type_identifier) @type
  (struct_declarator (pointer_declarator declarator: (identifier) @name)))) @definition.field
((function_definition (storage_class_specifier) @_storage
  declarator: [(function_declarator declarator: (identifier) @name)
               (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))])
  @definition.function (#eq? @_storage "static") (#set! private))
(function_definition
  declarator: [(function_declarator declarator: (identifier) @name)
               (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))]
  body: (_) @body) @definition.function

(block_literal) @scope
(method_parameter (method_type (type_name) @type) (identifier) @name) @local
(parameter_declaration type: (_) @type declarator: [(identifier) @name (pointer_declarator declarator: (identifier) @name)]) @local
(declaration type: (type_identifier) @type
  declarator: [(pointer_declarator declarator: (identifier) @name)
               (init_declarator declarator: (pointer_declarator declarator: (identifier) @name))]) @local

(class_interface superclass: (_) @inherits)
(class_interface (parameterized_arguments (type_name) @implements))

(message_expression receiver: (_) @receiver . method: (identifier) @name) @call
(call_expression function: (identifier) @name) @call

(argument_list (identifier) @reference)
(type_identifier) @type_ref
