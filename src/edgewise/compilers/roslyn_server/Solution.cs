/// <summary>One compilation for each project, and one for the files that belong to none. Each is made when first needed.</summary>
sealed class Solution(string root, List<string> sources, List<string> projectPaths)
{
    static readonly string[] Symbols =
    [
        "DEBUG", "TRACE", "NET", "NETCOREAPP", $"NET{Environment.Version.Major}_0",
        .. new[] { "1_0", "2_0", "2_1", "2_2", "3_0", "3_1" }.Select(version => $"NETCOREAPP{version}_OR_GREATER"),
        .. Enumerable.Range(5, Environment.Version.Major - 4).Select(version => $"NET{version}_0_OR_GREATER"),
    ];
    const string Loose = "";

    readonly Dictionary<string, ProjectFile> projects = projectPaths.ToDictionary(path => path, path => new ProjectFile(path, root));
    readonly Dictionary<string, string> texts = [];
    readonly Dictionary<(string, string), SyntaxTree> trees = [];
    readonly Dictionary<string, CSharpCompilation> compilations = [];
    readonly Dictionary<string, SemanticModel> models = [];
    Dictionary<string, string>? homes;

    public IReadOnlyList<string> Sources => sources;

    /// <summary>Takes a file as changed. `text` stands in place of what is on disk.</summary>
    public void Change(string path, string? text, bool exists = true)
    {
        if (!exists) sources.Remove(path);
        else if (!sources.Contains(path)) sources.Add(path);
        if (text != null) texts[path] = text;
        foreach (var key in trees.Keys.Where(key => key.Item2 == path).ToList()) trees.Remove(key);
        compilations.Clear();
        models.Clear();
        homes = null;
    }

    public SemanticModel? Model(string path)
    {
        if (models.TryGetValue(path, out var known)) return known;
        if (!Homes().TryGetValue(path, out var home)) return null;
        if (models.Count > 32) models.Clear();
        return models[path] = Compilation(home, []).GetSemanticModel(Tree(home, path), ignoreAccessibility: false);
    }

    /// <summary>A file's project: the nearest above it unless that removes it, or else one that names it.</summary>
    Dictionary<string, string> Homes()
    {
        if (homes != null) return homes;
        var byFolder = projects.Values.GroupBy(project => project.Folder).ToDictionary(group => group.Key, group => group.MinBy(p => p.Location.Length)!);
        var removes = projects.Values.ToDictionary(project => project, project => project.Compiles("Remove"));
        var includes = projects.Values.Select(project => (project.Location, Test: project.Compiles("Include"))).ToList();
        return homes = sources.ToDictionary(path => path, path =>
        {
            var folder = Path.GetDirectoryName(path);
            while (folder != null && !byFolder.ContainsKey(folder)) folder = Path.GetDirectoryName(folder);
            if (folder != null && !removes[byFolder[folder]](path)) return byFolder[folder].Location;
            return includes.FirstOrDefault(each => each.Test(path)).Location ?? Loose;
        });
    }

    CSharpCompilation Compilation(string home, HashSet<string> waiting)
    {
        if (compilations.TryGetValue(home, out var known)) return known;
        waiting.Add(home);
        var project = projects.GetValueOrDefault(home);
        var includes = project?.Compiles("Include") ?? (_ => false);
        var own = sources.Where(path => Homes()[path] == home || includes(path)).Select(path => Tree(home, path)).ToList();
        var used = Reached(project == null ? projects.Keys : project.References).Where(other => !waiting.Contains(other.Location)).ToList();
        var references = used.Select(other => (MetadataReference)Compilation(other.Location, waiting).ToMetadataReference()).ToList();
        var names = projects.Values.Select(each => each.Name).ToHashSet();
        references.AddRange(Libraries.For(project == null ? used : used.Prepend(project), names));
        own.Add(CSharpSyntaxTree.ParseText(project?.GlobalUsings() ?? LooseUsings(own), Options(home)));
        waiting.Remove(home);
        // Every project may see the others' internals, as most tests are allowed to by a setting that is not read.
        var friends = projects.Keys.Append(Loose).Select(other => $"[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"{AssemblyName(other)}\")]\n");
        own.Add(CSharpSyntaxTree.ParseText(string.Concat(friends), Options(home)));
        var options = new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true);
        return compilations[home] = CSharpCompilation.Create(AssemblyName(home), own, references, options);
    }

    string AssemblyName(string home) => $"project{projectPaths.IndexOf(home) + 1}";

    List<ProjectFile> Reached(IEnumerable<string> direct)
    {
        var found = direct.Where(projects.ContainsKey).Distinct().ToList();
        for (var number = 0; number < found.Count; number++)
            found.AddRange(projects[found[number]].References.Where(projects.ContainsKey).Except(found).ToList());
        return found.Select(path => projects[path]).ToList();
    }

    /// <summary>Without a project file, code that is written in the manner of C# 10 is taken to have its implicit usings.</summary>
    static string LooseUsings(List<SyntaxTree> own)
    {
        var tops = own.SelectMany(tree => tree.GetCompilationUnitRoot().Members).ToList();
        if (!tops.Any(top => top is GlobalStatementSyntax or FileScopedNamespaceDeclarationSyntax)) return "";
        var isWeb = tops.Any(top => top is GlobalStatementSyntax && top.ToString().Contains("WebApplication"));
        return ProjectFile.AsCode(ProjectFile.ImplicitUsings(isWeb ? ".Web" : ""));
    }

    CSharpParseOptions Options(string home) =>
        new(LanguageVersion.Preview, DocumentationMode.None, preprocessorSymbols: Symbols.Concat(projects.GetValueOrDefault(home)?.Symbols ?? []));

    SyntaxTree Tree(string home, string path)
    {
        if (trees.TryGetValue((home, path), out var known)) return known;
        var text = texts.GetValueOrDefault(path) ?? (File.Exists(path) ? File.ReadAllText(path) : "");
        // C# also ends a line at these, and the protocol does not.
        text = text.Replace('\u0085', ' ').Replace('\u2028', ' ').Replace('\u2029', ' ');
        return trees[(home, path)] = CSharpSyntaxTree.ParseText(text, Options(home), path);
    }
}
