((const_statement name: (_) @alias value: (call (identifier) @_load arguments: (arguments (string) @file))) @import
  (#any-of? @_load "preload" "load") (#match? @file "[.]gd.$"))
(class_name_statement name: (_) @export)

((class_name_statement name: (_) @name) @definition.class (#set! extent "file") (#set! global))
(class_definition name: (_) @name) @definition.class
(enum_definition name: (_) @name) @definition.enum
((function_definition name: (_) @name) @definition.function
  (#match? @name "^_(ready|process|physics_process|input|unhandled_input|draw|enter_tree|exit_tree)$") (#set! special))
(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
(constructor_definition "_init" @name body: (_) @body) @definition.constructor
(signal_statement name: (_) @name) @definition.field
(const_statement name: (_) @name) @definition.constant
(variable_statement name: (_) @name type: (type)? @type value: (_)? @value) @definition.variable

(lambda) @scope
(parameters (identifier) @local)
(typed_parameter (identifier) @name type: (_) @type) @local
(default_parameter . (identifier) @local)
(for_statement left: (identifier) @local)

(extends_statement (type) @inherits)

(call . (identifier) @name) @call
(attribute (attribute_call . (identifier) @call) @selector)

(arguments (identifier) @reference)
(type) @type_ref
