(comment) @comment
(function_declaration name: (_) @name body: (_) @body) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: [
    (type_identifier) @owner
    (generic_type type: (_) @owner)
    (pointer_type [(type_identifier) @owner (generic_type type: (_) @owner)])]))
  name: (_) @name
  body: (_) @body) @function
(type_spec name: (_) @name type: (_) @body) @type
(short_var_declaration
  left: (expression_list . (identifier) @name .)
  right: (expression_list . (func_literal body: (_) @body) .)) @function
(assignment_statement
  left: (expression_list . [(identifier) @name (selector_expression field: (_) @name)] .)
  right: (expression_list . (func_literal body: (_) @body) .)) @function
(var_spec . name: (_) @name value: (expression_list . (func_literal body: (_) @body) .)) @function
(keyed_element key: (literal_element (identifier) @name) value: (literal_element (func_literal body: (_) @body))) @function
(source_file (var_declaration (var_spec . name: (_) @name value: (_) @body) @variable))
(source_file (var_declaration (var_spec_list (var_spec . name: (_) @name value: (_) @body) @variable)))
(source_file (const_declaration (const_spec . name: (_) @name value: (_) @body) @variable))
