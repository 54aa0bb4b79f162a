(comment) @comment
(class_declaration name: (_) @name body: (_)? @body) @type
(struct_declaration name: (_) @name body: (_)? @body) @type
(record_declaration name: (_) @name body: (_)? @body) @type
(interface_declaration name: (_) @name body: (_)? @body) @type
(enum_declaration name: (_) @name body: (_)? @body) @type
(method_declaration name: (_) @name body: (_) @body) @function
(constructor_declaration name: (_) @name body: (_) @body) @function
(destructor_declaration name: (_) @name body: (_) @body) @function
(local_function_statement name: (_) @name body: (_) @body) @function
(operator_declaration "operator" @name body: (_) @body) @function
(conversion_operator_declaration "operator" @name body: (_) @body) @function
(property_declaration name: (_) @name) @function
(event_declaration name: (_) @name) @function
(indexer_declaration "this" @name) @function
(variable_declarator name: (_) @name (lambda_expression body: (_) @body)) @function
(variable_declarator name: (_) @name (anonymous_method_expression (block) @body)) @function
(assignment_expression
  left: [(identifier) @name (member_access_expression name: (_) @name)]
  operator: "="
  right: (lambda_expression body: (_) @body)) @function
(global_statement (local_declaration_statement (variable_declaration (variable_declarator name: (_) @name) @variable)))
