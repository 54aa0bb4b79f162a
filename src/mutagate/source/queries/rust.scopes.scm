[(line_comment) (block_comment)] @comment
(function_item name: (_) @name body: (_) @body) @function
(impl_item
  type: [
    (type_identifier) @name
    (primitive_type) @name
    (scoped_type_identifier name: (_) @name)
    (generic_type type: (_) @name)
    (reference_type type: [(type_identifier) @name (generic_type type: (_) @name)])]
  body: (_) @body) @type
(trait_item name: (_) @name body: (_) @body) @type
(let_declaration pattern: (identifier) @name value: (closure_expression body: (_) @body)) @function
(source_file (const_item name: (_) @name value: (_) @body) @variable)
(source_file (static_item name: (_) @name value: (_) @body) @variable)
