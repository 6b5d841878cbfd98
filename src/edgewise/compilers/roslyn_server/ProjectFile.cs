using System.Text.RegularExpressions;
using System.Xml.Linq;

/// <summary>What a .csproj and the Directory.*.props above it say literally. No condition or task is evaluated.</summary>
sealed class ProjectFile
{
    static readonly string[] Implicit =
        ["System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Net.Http", "System.Threading", "System.Threading.Tasks"];
    static readonly string[] ImplicitInWorkers =
        [.. new[] { "Configuration", "DependencyInjection", "Hosting", "Logging" }.Select(name => "Microsoft.Extensions." + name)];
    static readonly string[] ImplicitInWeb =
        ["System.Net.Http.Json", .. new[] { "Builder", "Hosting", "Http", "Routing" }.Select(name => "Microsoft.AspNetCore." + name)];

    public readonly string Location, Folder;
    readonly List<XElement> elements = [];
    readonly string sdk;

    public ProjectFile(string location, string root)
    {
        Location = location;
        Folder = Path.GetDirectoryName(location)!;
        var own = Read(location);
        sdk = own.FirstOrDefault()?.Attribute("Sdk")?.Value ?? "";
        elements.AddRange(own);
        for (var folder = Folder; folder != null && folder.StartsWith(root); folder = Path.GetDirectoryName(folder))
            foreach (var name in new[] { "Directory.Build.props", "Directory.Build.targets", "Directory.Packages.props" })
                elements.AddRange(Read(Path.Combine(folder, name)));
    }

    public string Name => Named("AssemblyName").Select(e => e.Value).FirstOrDefault(name => !name.Contains('$')) ?? Path.GetFileNameWithoutExtension(Location);

    public IEnumerable<string> References => Items("ProjectReference", "Include").Select(Resolved);

    public IEnumerable<string> Libraries => Named("HintPath").Select(e => Resolved(e.Value.Trim()));

    public IEnumerable<string> Symbols =>
        Named("DefineConstants").Where(e => e.Attribute("Condition") == null && e.Parent?.Attribute("Condition") == null)
            .SelectMany(e => e.Value.Split(';', StringSplitOptions.TrimEntries)).Where(SyntaxFacts.IsValidIdentifier);

    public IEnumerable<(string Name, string? Version)> Packages =>
        Named("PackageReference").Where(e => e.Attribute("Include") != null).Select(e => (e.Attribute("Include")!.Value, VersionOf(e)));

    /// <summary>The files that `Compile` items add or remove, as a test of a path.</summary>
    public Func<string, bool> Compiles(string attribute)
    {
        var patterns = Items("Compile", attribute).Select(Resolved).ToList();
        var plain = patterns.ToHashSet();
        var globs = patterns.Where(p => p.Contains('*')).Select(p => Regex.Escape(p).Replace(@"\*\*/", "(?:.*/)?").Replace(@"\*\*", ".*").Replace(@"\*", "[^/]*"));
        var any = new Regex($"^(?:{string.Join('|', globs)})$", RegexOptions.NonBacktracking);
        return path => plain.Contains(path) || any.IsMatch(path);
    }

    public string GlobalUsings()
    {
        var isImplicit = Named("ImplicitUsings").FirstOrDefault()?.Value is "enable" or "true";
        var names = isImplicit ? ImplicitUsings(sdk).Except(Items("Using", "Remove")) : [];
        var stated = Named("Using").Where(e => e.Attribute("Include") != null).Select(e =>
            (e.Attribute("Static")?.Value.ToLower() == "true" ? "static " : e.Attribute("Alias") is { } alias ? alias.Value + " = " : "") + e.Attribute("Include")!.Value);
        return AsCode(names.Concat(stated));
    }

    public static IEnumerable<string> ImplicitUsings(string sdk) =>
        sdk.EndsWith(".Web") ? [.. Implicit, .. ImplicitInWorkers, .. ImplicitInWeb] : sdk.EndsWith(".Worker") ? [.. Implicit, .. ImplicitInWorkers] : Implicit;

    public static string AsCode(IEnumerable<string> usings) => string.Concat(usings.Select(name => $"global using {name};\n"));

    public static List<XElement> Read(string path)
    {
        try
        {
            if (new FileInfo(path) is not { Exists: true, Length: > 0 }) return [];
            using var stream = File.OpenRead(path);
            using var reader = System.Xml.XmlReader.Create(stream, new() { DtdProcessing = System.Xml.DtdProcessing.Ignore });
            return XDocument.Load(reader).Descendants().ToList();
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException or System.Xml.XmlException)
        {
            return [];
        }
    }

    string? VersionOf(XElement package) =>
        package.Attribute("Version")?.Value
        ?? Named("PackageVersion").FirstOrDefault(e => e.Attribute("Include")?.Value == package.Attribute("Include")!.Value)?.Attribute("Version")?.Value;

    IEnumerable<XElement> Named(string name) => elements.Where(e => e.Name.LocalName == name);

    IEnumerable<string> Items(string name, string attribute) =>
        Named(name).SelectMany(e => (e.Attribute(attribute)?.Value ?? "").Split(';', StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries));

    string Resolved(string path) => Path.GetFullPath(Path.Combine(Folder, path.Replace('\\', '/')));
}
