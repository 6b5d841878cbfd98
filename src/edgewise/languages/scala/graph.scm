(package_clause name: (_) @name body: (_)) @namespace
((package_clause name: (_) @name) @namespace (#set! extent "file"))
(package_object name: (_) @name) @namespace

; The path's parts are siblings, so the module is read from the first one onwards.
((import_declaration . (identifier) @module (namespace_wildcard)) @import (#set! open))
((import_declaration . (identifier) @module (namespace_selectors (namespace_wildcard))) @import (#set! open "always"))
(import_declaration . (identifier) @module (namespace_selectors (identifier) @member)) @import
(import_declaration . (identifier) @module (namespace_selectors (_ name: (_) @member alias: (identifier) @alias))) @import
(import_declaration . (identifier) @module (as_renamed_identifier name: (_) @member alias: (identifier) @alias)) @import
(import_declaration . (identifier) @module) @import

(class_definition name: (_) @name) @definition.class
(object_definition name: (_) @name) @definition.class
(trait_definition name: (_) @name) @definition.interface
(enum_definition name: (_) @name) @definition.enum
(type_definition name: (_) @name) @definition.type
(function_definition name: (_) @name . (type_parameters)? . (parameters) @parameters) @definition.function
(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
((function_declaration name: (_) @name return_type: (_)? @type) @definition.function (#set! abstract))
(val_definition pattern: (identifier) @name type: (_)? @type value: (_) @value) @definition.variable
(var_definition pattern: (identifier) @name type: (_)? @type value: (_) @value) @definition.variable
(val_declaration name: (_) @name type: (_) @type) @definition.variable
(class_parameter name: (_) @name type: (_) @type) @definition.field

[(block) (lambda_expression) (case_clause) (for_expression)] @scope
((instance_expression (template_body)) @scope (#set! object))
(parameter name: (_) @name type: (_) @type) @local
(lambda_expression parameters: (identifier) @local)
(binding name: (_) @local)
(enumerator . (identifier) @local)
(case_clause pattern: (identifier) @local)
(case_class_pattern pattern: (identifier) @local)
(tuple_pattern (identifier) @local)
(typed_pattern pattern: (identifier) @local type: (_) @type)

(instance_expression . [(type_identifier) (stable_type_identifier) (generic_type)] @inherits (template_body))
(extends_clause type: [(type_identifier) (stable_type_identifier) (generic_type)] @inherits)

(call_expression function: [(identifier) @name (generic_function function: (identifier) @name)]
  arguments: (arguments)? @arguments) @call
(call_expression
  function: [(field_expression value: (_) @receiver field: (_) @name)
             (generic_function function: (field_expression value: (_) @receiver field: (_) @name))]
  arguments: (arguments)? @arguments) @call
(instance_expression . [(type_identifier) (stable_type_identifier) (generic_type)] @name) @call
((field_expression value: (_) @receiver field: (_) @name) @call (#set! tentative))
(infix_expression left: (_) @receiver operator: (identifier) @name) @call

(arguments (identifier) @reference)
[(stable_type_identifier) (type_identifier)] @type_ref
