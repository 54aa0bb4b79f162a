((method_declaration (attribute_list (attribute name: (_) @_mark))) @test
  (#match? @_mark "^(Fact|Theory|Test|TestCase|TestMethod|DataTestMethod)$"))
((class_declaration body: (_ (method_declaration (attribute_list (attribute name: (_) @_mark))))) @test
  (#match? @_mark "^(Fact|Theory|Test|TestCase|TestMethod|DataTestMethod)$")
  (#not-match? @test "ModuleInitializer|AssemblyInitialize"))
(file_scoped_namespace_declaration "namespace" @import ";" @import)
((using_directive) @import @binding (#not-match? @import "^global"))
((attribute_list (attribute name: (_) @_mark)) @row (#match? @_mark "^(InlineData|TestCase|DataRow|Arguments)$"))
