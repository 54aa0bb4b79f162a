(program [(class_declaration name: (_) @name) (_ (variable_declarator name: (identifier) @name))] @declaration)
(program (export_statement [(class_declaration name: (_) @name) (_ (variable_declarator name: (identifier) @name))]) @declaration)
