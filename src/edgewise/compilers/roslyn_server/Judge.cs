/// <summary>Prints each site that the compiler binds without an error, as a line of JSON. Columns are in UTF-16 units.</summary>
sealed class Judge(Solution solution)
{
    readonly StreamWriter output = new(Console.OpenStandardOutput());
    int unjudged;

    public void Print()
    {
        foreach (var model in solution.Sources.Select(path => solution.Model(path)!))
            foreach (var node in model.SyntaxTree.GetRoot().DescendantNodes())
                Visit(model, node);
        var version = typeof(Compilation).Assembly.GetName().Version!.ToString(3);
        output.WriteLine(new JsonObject { ["oracle"] = "Roslyn " + version, ["unjudged"] = unjudged }.ToJsonString());
        output.Flush();
    }

    void Visit(SemanticModel model, SyntaxNode node)
    {
        switch (node)
        {
            case SimpleNameSyntax { IsVar: false } name:
                Name(model, name);
                break;
            case ImplicitObjectCreationExpressionSyntax creation:
                Call(creation.NewKeyword, Binding.Symbol(model, node, lenient: false));
                break;
            case ConstructorInitializerSyntax initializer:
                Call(initializer.ThisOrBaseKeyword, Binding.Symbol(model, node, lenient: false));
                break;
            case MethodDeclarationSyntax declaration when model.GetDeclaredSymbol(declaration) is { } method:
                var implemented = method.ContainingType.AllInterfaces.SelectMany(each => each.GetMembers())
                    .Where(each => SymbolEqualityComparer.Default.Equals(method.ContainingType.FindImplementationForInterfaceMember(each), method));
                var above = (method.OverriddenMethod is { } overridden ? [overridden] : implemented).ToList();
                if (above.Count > 0) Write("overrides", declaration.Identifier, above);
                break;
        }
    }

    void Name(SemanticModel model, SimpleNameSyntax name)
    {
        var (whole, bound) = (Binding.Whole(name), Binding.Bound(name));
        var symbol = Binding.Symbol(model, bound, lenient: false);
        var isCalled = bound != name || (whole.Parent is InvocationExpressionSyntax call && call.Expression == whole && name.Identifier.Text != "nameof");
        if (isCalled && symbol is null or IMethodSymbol or INamedTypeSymbol)
            Call(name.Identifier, symbol);
        else if (symbol is INamedTypeSymbol { TypeKind: not TypeKind.Error } && whole.Parent is BaseTypeSyntax)
            Write("inherits", name.Identifier, [symbol]);
        else if (symbol is INamedTypeSymbol { TypeKind: not TypeKind.Error } && whole.Parent is not (UsingDirectiveSyntax or MemberAccessExpressionSyntax or QualifiedNameSyntax))
            Write("type_ref", name.Identifier, [symbol]);
        else if (symbol is IMethodSymbol { MethodKind: not MethodKind.Constructor })
            Write("reference", name.Identifier, [symbol]);
        else if (symbol is IFieldSymbol or IPropertySymbol or IEventSymbol)
        {
            // The members of tuples and anonymous types are no symbols.
            ISymbol[] meant = symbol.ContainingType is { IsAnonymousType: true } or { IsTupleType: true } ? [] : [symbol];
            var (reads, writes) = Access(whole);
            if (reads) Write("read", name.Identifier, meant);
            if (writes) Write("write", name.Identifier, meant);
        }
    }

    static (bool Reads, bool Writes) Access(SyntaxNode whole) => whole.Parent switch
    {
        AssignmentExpressionSyntax assignment when assignment.Left == whole => (!assignment.IsKind(SyntaxKind.SimpleAssignmentExpression), true),
        PrefixUnaryExpressionSyntax { OperatorToken.Text: "++" or "--" } or PostfixUnaryExpressionSyntax { OperatorToken.Text: "++" or "--" } => (true, true),
        ArgumentSyntax { RefKindKeyword.Text: "out" } => (false, true),
        ArgumentSyntax { RefKindKeyword.Text: "ref" } => (true, true),
        ArgumentSyntax { Parent: TupleExpressionSyntax tuple } => Access(tuple),
        NameEqualsSyntax => (false, true),
        _ => (true, false),
    };

    void Call(SyntaxToken name, ISymbol? symbol)
    {
        if (symbol is null or ITypeSymbol { TypeKind: TypeKind.Error }) unjudged++;
        else Write("call", name, symbol is IMethodSymbol { MethodKind: MethodKind.Constructor } ? [symbol.ContainingType, symbol] : [symbol]);
    }

    void Write(string kind, SyntaxToken name, IEnumerable<ISymbol> meant)
    {
        var place = name.GetLocation().GetLineSpan();
        var targets = meant.SelectMany(symbol => Binding.Declarations(symbol).Select(each => each.GetLineSpan()).Select(each => (JsonNode)new JsonArray(
            each.Path, each.StartLinePosition.Line + 1, symbol is IMethodSymbol { MethodKind: MethodKind.Constructor } ? symbol.ContainingType.Name : symbol.Name.Split('.')[^1])));
        var at = place.StartLinePosition;
        output.WriteLine(new JsonArray(kind, place.Path, at.Line + 1, at.Character, name.Text, new JsonArray(targets.ToArray())).ToJsonString());
    }
}
