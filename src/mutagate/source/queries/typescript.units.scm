(program [(abstract_class_declaration name: (_) @name) (enum_declaration name: (_) @name)] @declaration)
(program (export_statement [(abstract_class_declaration name: (_) @name) (enum_declaration name: (_) @name)]) @declaration)
(program [(interface_declaration) (type_alias_declaration) (function_signature) (ambient_declaration)] @unused)
(program (export_statement [(interface_declaration) (type_alias_declaration) (function_signature)]) @unused)
