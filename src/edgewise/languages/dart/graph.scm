(import_specification (configurable_uri) @file (identifier) @alias) @import
(import_specification (configurable_uri) @file . (combinator "show" (identifier) @member)) @import
((import_specification (configurable_uri) @file) @import (#set! open))
((library_export (configurable_uri) @file) @import (#set! open) (#set! exported))
((part_directive (uri) @file) @import (#set! open) (#set! exported))
((part_of_directive (uri) @file) @import (#set! open))

(class_definition name: (_) @name) @definition.class
(mixin_declaration (identifier) @name) @definition.class
(enum_declaration name: (_) @name) @definition.enum
(extension_declaration name: (_) @name) @definition.class
(type_alias "typedef" . (type_identifier) @name) @definition.type
(extension_declaration class: (type_identifier) @extends
  (extension_body (method_signature (function_signature name: (_) @name)) @definition.function . (function_body) @body))
; A body is the sibling of its signature.
((method_signature [(function_signature name: (_) @name) (getter_signature name: (_) @name)
                    (setter_signature name: (_) @name)]) @definition.function . (function_body) @body)
((method_signature [(constructor_signature (identifier) @name . (formal_parameter_list))
                    (factory_constructor_signature (identifier) @name . (formal_parameter_list))])
  @definition.constructor . (function_body) @body)
((function_signature name: (_) @name) @definition.function . (function_body) @body)
((declaration (function_signature name: (_) @name)) @definition.function (#set! abstract))
(declaration [(constructor_signature (identifier) @name . (formal_parameter_list))
              (constant_constructor_signature (identifier) @name . (formal_parameter_list))]) @definition.constructor
((function_signature . (type_identifier) @_future . (type_arguments (type_identifier) @type) name: (_) @name)
  @definition.function (#eq? @_future "Future"))
(function_signature . (type_identifier) @type name: (_) @name) @definition.function
(getter_signature . (type_identifier) @type name: (_) @name) @definition.function
(declaration (type_identifier) @type (initialized_identifier_list (initialized_identifier . (identifier) @name)))
  @definition.variable
(initialized_identifier . (identifier) @name "="? @value) @definition.variable
(static_final_declaration . (identifier) @name "=" @value) @definition.constant

[(function_expression) (block) (for_statement)] @scope
(initialized_variable_definition (type_identifier)? @type name: (_) @name "="? @value) @local
(formal_parameter (type_identifier)? @type (identifier) @name) @local
(for_loop_parts name: (_) @local)

(superclass (type_identifier) @inherits)
(mixins (type_identifier) @inherits)
(interfaces (type_identifier) @implements)

((identifier) @call . (selector (argument_part)))
((selector [(unconditional_assignable_selector (identifier) @call) (conditional_assignable_selector (identifier) @call)])
  @selector . (selector (argument_part)))
((unconditional_assignable_selector (identifier) @call) @selector . (selector (argument_part)))
(cascade_section (cascade_selector (identifier) @call) . (argument_part)) @selector
(new_expression (type_identifier) @name) @call
(const_object_expression (type_identifier) @name) @call

(argument . (identifier) @reference .)
(named_argument (label) . (identifier) @reference .)
(type_identifier) @type_ref
