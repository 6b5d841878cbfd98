using System.Text.RegularExpressions;

/// <summary>The assemblies that a project may use: the SDK's, and the restored packages. Only their metadata is read.</summary>
static class Libraries
{
    static readonly Dictionary<string, MetadataReference> Loaded = [];
    static readonly string Packages = Environment.GetEnvironmentVariable("NUGET_PACKAGES") is { Length: > 0 } folder
        ? folder
        : Path.Combine(Environment.GetFolderPath(Environment.SpecialFolder.UserProfile), ".nuget", "packages");
    static readonly string Packs = Path.Combine(Path.GetDirectoryName(Environment.ProcessPath)!, "packs");

    /// <summary>One of each name. Those named like one of the `own` assemblies are left out.</summary>
    public static IEnumerable<MetadataReference> For(IEnumerable<ProjectFile> projects, ISet<string> own)
    {
        var framework = new[] { "Microsoft.NETCore.App.Ref", "Microsoft.AspNetCore.App.Ref" }
            .SelectMany(pack => Assemblies(Newest(Newest(Path.Combine(Packs, pack)) is { } version ? Path.Combine(version, "ref") : "")));
        var seen = new HashSet<string>();
        var restored = projects.SelectMany(project => project.Packages.SelectMany(p => Package(p.Name, p.Version, seen)).Concat(project.Libraries));
        return framework.Concat(restored).Where(path => new FileInfo(path) is { Exists: true, Length: > 0 })
            .Where(path => !own.Contains(Path.GetFileNameWithoutExtension(path))).DistinctBy(Path.GetFileName).Select(Load).ToList();
    }

    static MetadataReference Load(string path) => Loaded.TryGetValue(path, out var known) ? known : Loaded[path] = MetadataReference.CreateFromFile(path);

    /// <summary>A package in NuGet's cache with all that it depends on, in the stated version or else the newest there.</summary>
    static List<string> Package(string name, string? version, HashSet<string> seen)
    {
        name = name.ToLowerInvariant();
        if (!Regex.IsMatch(name, @"^\w[\w.-]*$") || !seen.Add(name)) return [];
        var stated = Path.Combine(Packages, name, Regex.Match(version ?? "", @"\d[\w.-]*") is { Success: true } number ? number.Value : "?");
        if ((Directory.Exists(stated) ? stated : Newest(Path.Combine(Packages, name))) is not { } home) return [];
        var found = Assemblies(BestTarget(Path.Combine(home, "ref")) ?? BestTarget(Path.Combine(home, "lib"))).ToList();
        foreach (var needed in ProjectFile.Read(Path.Combine(home, name + ".nuspec")).Where(e => e.Name.LocalName == "dependency"))
            found.AddRange(Package(needed.Attribute("id")?.Value ?? "", needed.Attribute("version")?.Value, seen));
        return found;
    }

    static string? BestTarget(string folder) =>
        Folders(folder).OrderBy(path => Path.GetFileName(path) switch
        {
            var name when Regex.IsMatch(name, @"^net\d+\.\d+$") => 3,
            var name when name.StartsWith("netcoreapp") => 2,
            var name when name.StartsWith("netstandard") => 1,
            _ => 0,
        }).LastOrDefault();

    static string? Newest(string folder) => Folders(folder).LastOrDefault();

    static IEnumerable<string> Folders(string folder) =>
        Directory.Exists(folder) ? Directory.GetDirectories(folder).OrderBy(path => Regex.Replace(path, @"\d+", n => n.Value.PadLeft(9, '0')), StringComparer.Ordinal) : [];

    static IEnumerable<string> Assemblies(string? folder) => folder == null ? [] : Directory.GetFiles(folder, "*.dll").Order();
}
