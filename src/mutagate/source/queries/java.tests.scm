((method_declaration (modifiers (_ name: (_) @_mark))) @test (#match? @_mark "Test$"))
((class_declaration body: (_ (method_declaration (modifiers (_ name: (_) @_mark))))) @test (#match? @_mark "Test$"))
(package_declaration) @import
(import_declaration) @import @binding
