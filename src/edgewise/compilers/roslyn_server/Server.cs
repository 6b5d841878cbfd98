using System.Text;

/// <summary>As much of the language server protocol as go-to-definition needs.</summary>
sealed class Server(Solution solution)
{
    readonly Stream input = new BufferedStream(Console.OpenStandardInput()), output = Console.OpenStandardOutput();

    public void Serve()
    {
        while (Receive() is { } message && (string?)message["method"] != "exit")
        {
            var reply = new JsonObject { ["jsonrpc"] = "2.0", ["id"] = message["id"]?.DeepClone() };
            try
            {
                reply["result"] = Handle((string?)message["method"], message["params"]!);
            }
            catch (Exception error)
            {
                reply["error"] = new JsonObject { ["code"] = -32603, ["message"] = error.Message };
            }
            if (message["id"] == null) continue;
            var body = Encoding.UTF8.GetBytes(reply.ToJsonString());
            output.Write([.. Encoding.ASCII.GetBytes($"Content-Length: {body.Length}\r\n\r\n"), .. body]);
        }
    }

    JsonNode? Handle(string? method, JsonNode given)
    {
        switch (method)
        {
            case "initialize":
                return new JsonObject { ["capabilities"] = new JsonObject { ["definitionProvider"] = true } };
            case "textDocument/didOpen":
                solution.Change(PathOf(given["textDocument"]!), (string)given["textDocument"]!["text"]!);
                return null;
            case "workspace/didChangeWatchedFiles":
                foreach (var change in given["changes"]!.AsArray().Where(each => PathOf(each!).EndsWith(".cs", StringComparison.OrdinalIgnoreCase)))
                    solution.Change(PathOf(change!), null, exists: (int)change!["type"]! != 3);
                return null;
            case "textDocument/definition":
                var position = new LinePosition((int)given["position"]!["line"]!, (int)given["position"]!["character"]!);
                return new JsonArray(Definitions(PathOf(given["textDocument"]!), position).ToArray());
            default:
                return null;
        }
    }

    IEnumerable<JsonNode> Definitions(string path, LinePosition position)
    {
        if (solution.Model(path) is not { } model) return [];
        var offset = model.SyntaxTree.GetText().Lines.GetPosition(position);
        var token = model.SyntaxTree.GetRoot().FindToken(offset);
        // Code that an `#if` leaves out is no token.
        if (token.SpanStart != offset || Binding.Symbol(model, Binding.Bound(token.Parent!), lenient: true) is not { } symbol) return [];
        if (symbol is INamespaceSymbol or ITypeSymbol { TypeKind: TypeKind.Error or TypeKind.Dynamic }) return [];
        if (symbol is IMethodSymbol { MethodKind: MethodKind.Constructor }) symbol = symbol.ContainingType;
        var places = Binding.Declarations(symbol).Select(place => place.GetLineSpan()).ToList();
        return places.Count == 0 ? [Place("metadata:" + symbol.Name, default)] : places.Select(place => Place(UriOf(place.Path), place.StartLinePosition));
    }

    static JsonNode Place(string uri, LinePosition at)
    {
        JsonObject Position() => new() { ["line"] = at.Line, ["character"] = at.Character };
        return new JsonObject { ["uri"] = uri, ["range"] = new JsonObject { ["start"] = Position(), ["end"] = Position() } };
    }

    static string UriOf(string path) => "file://" + string.Join('/', path.Split('/').Select(Uri.EscapeDataString));

    static string PathOf(JsonNode document) => Uri.UnescapeDataString(((string)document["uri"]!)["file://".Length..]);

    JsonNode? Receive()
    {
        var header = new StringBuilder();
        while (header.Length < 4 || header.ToString(header.Length - 4, 4) != "\r\n\r\n")
        {
            var next = input.ReadByte();
            if (next < 0) return null;
            header.Append((char)next);
        }
        var length = header.ToString().Split("\r\n").First(line => line.StartsWith("Content-Length:"))["Content-Length:".Length..];
        var body = new byte[int.Parse(length)];
        input.ReadExactly(body);
        return JsonNode.Parse(body);
    }
}
