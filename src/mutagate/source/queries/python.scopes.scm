(comment) @comment
(function_definition name: (_) @name body: (_) @body) @function
(class_definition name: (_) @name body: (_) @body) @type
(assignment left: [(identifier) @name (attribute attribute: (_) @name)] right: (lambda body: (_) @body)) @function
(module (expression_statement (assignment left: (identifier) @name right: (_) @body) @variable))
