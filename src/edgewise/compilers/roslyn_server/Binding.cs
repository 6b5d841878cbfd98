/// <summary>What the name at a place means, and where that is declared.</summary>
static class Binding
{
    /// <summary>The node that has the symbol. For the type after `new`, that is the whole creation.</summary>
    public static SyntaxNode Bound(SyntaxNode node)
    {
        var whole = Whole(node);
        return whole.Parent is ObjectCreationExpressionSyntax creation && creation.Type == whole ? creation : node;
    }

    /// <summary>The dotted name or member access that a name ends.</summary>
    public static SyntaxNode Whole(SyntaxNode node) => node.Parent switch
    {
        QualifiedNameSyntax outer when outer.Right == node => outer,
        AliasQualifiedNameSyntax outer when outer.Name == node => outer,
        MemberAccessExpressionSyntax outer when outer.Name == node => outer,
        MemberBindingExpressionSyntax outer => outer,
        _ => node,
    };

    /// <summary>With `lenient`, the only candidate counts too, as when an argument has the type of a missing package.</summary>
    public static ISymbol? Symbol(SemanticModel model, SyntaxNode node, bool lenient)
    {
        var info = model.GetSymbolInfo(node);
        if (info.Symbol != null || !lenient) return info.Symbol;
        if (node is BaseObjectCreationExpressionSyntax) return model.GetTypeInfo(node).Type is { TypeKind: not TypeKind.Error } type ? type : null;
        var candidates = info.CandidateSymbols.ToList();
        if (candidates.Count > 1 && Whole(node).Parent is InvocationExpressionSyntax call)
            candidates.RemoveAll(each => each is IMethodSymbol method && !Takes(method, call.ArgumentList.Arguments.Count));
        if (candidates.Count > 0 && candidates.All(each => !Declarations(each).Any()) && !IsExtensible(model, node)) return candidates[0];
        return candidates.Count == 1 && Declarations(candidates[0]).Any() && info.CandidateReason != CandidateReason.Ambiguous ? candidates[0] : null;
    }

    /// <summary>The places of a symbol's name in the project. A partial method's body comes first.</summary>
    public static IEnumerable<Location> Declarations(ISymbol symbol)
    {
        if (symbol is IMethodSymbol method)
            symbol = (method.ReducedFrom ?? method).OriginalDefinition is var declared ? declared.PartialImplementationPart ?? declared : method;
        // What the compiler adds to a record or a delegate has the place of its type.
        if (symbol.IsImplicitlyDeclared && symbol is not INamedTypeSymbol) return [];
        return symbol.OriginalDefinition.Locations.Where(place => place.IsInSource && place.SourceTree!.FilePath != "");
    }

    static bool Takes(IMethodSymbol method, int count) =>
        count >= method.Parameters.Count(p => !p.IsOptional && !p.IsParams) && (count <= method.Parameters.Length || method.Parameters.Any(p => p.IsParams));

    /// <summary>Whether the project has an extension method of the name, which might have fitted.</summary>
    static bool IsExtensible(SemanticModel model, SyntaxNode node) =>
        node is SimpleNameSyntax name && model.Compilation.References.OfType<CompilationReference>().Select(r => r.Compilation).Append(model.Compilation)
            .Any(each => each.GetSymbolsWithName(name.Identifier.ValueText, SymbolFilter.Member).Any(s => s is IMethodSymbol { IsExtensionMethod: true }));
}
