((module_attribute name: (_) @name) @namespace (#set! extent "file"))

(import_attribute module: (_) @module funs: (fa fun: (_) @member)) @import
(pp_include file: (_) @file) @import
(pp_include_lib file: (_) @file) @import

(function_clause name: (atom) @name args: (_) @parameters body: (_) @body) @definition.function
(record_decl name: (atom) @name) @definition.variable
(pp_define lhs: (macro_lhs name: (_) @name)) @definition.macro

[(spec) (type_alias) (opaque) (callback) (field_type)] @ignore
(behaviour_attribute name: (_) @implements)

(call expr: (atom) @name args: (_) @arguments) @call
((call expr: (remote module: (remote_module module: (_) @_module) fun: (atom) @name) args: (_) @arguments) @call
  (#eq? @_module "?MODULE"))
(call expr: (remote module: (remote_module module: (atom) @module) fun: (atom) @name) args: (_) @arguments) @call
((call expr: (remote fun: (atom) @name) args: (_) @arguments) @call (#set! dynamic))
((macro_call_expr name: (_) @call) (#not-any-of? @call "MODULE" "LINE" "FILE" "FUNCTION_NAME"))

(internal_fun fun: (atom) @reference)
(external_fun module: (module name: (atom) @module) fun: (atom) @reference)
