(command (command_invokation_operator ".") command_name: (_) @file) @import
((command command_name: (_) @_load command_elements: (command_elements . (command_argument_sep) . (_) @file)) @import
  (#match? @_load "^[Ii]mport-[Mm]odule$") (#not-match? @file "^-"))

(class_statement . (simple_name) @name) @definition.class
(enum_statement (simple_name) @name) @definition.enum
(class_method_definition (type_literal (type_spec) @type)? (simple_name) @name) @definition.function
(function_statement (function_name) @name) @definition.function

(script_parameter (attribute_list (attribute (type_literal (type_spec) @type))) (variable) @name) @local
(class_method_parameter (type_literal (type_spec) @type) (variable) @name) @local
((assignment_expression (left_assignment_expression) @name value: (_) @value) @local (#match? @name "^[$]\\w+$"))

(class_statement ":" (simple_name) @inherits)

(command command_name: (command_name) @name) @call
(invokation_expression . (type_literal (type_spec) @receiver) (member_name (simple_name) @name)) @call
(invokation_expression . (_) @receiver (member_name (simple_name) @name)) @call

((type_name) @type_ref (#set! tentative))
