// Usage: server.dll serve|judge PROJECT.json. It parses and binds, and loads no analyser, generator or build task.
global using System;
global using System.Collections.Generic;
global using System.IO;
global using System.Linq;
global using System.Text.Json.Nodes;
global using Microsoft.CodeAnalysis;
global using Microsoft.CodeAnalysis.CSharp;
global using Microsoft.CodeAnalysis.CSharp.Syntax;
global using Microsoft.CodeAnalysis.Text;

var listed = JsonNode.Parse(args[1] == "" ? """{"root": "/", "sources": [], "projects": []}""" : File.ReadAllText(args[1]))!;
List<string> Paths(string key) => listed[key]!.AsArray().Select(path => Path.Combine((string)listed["root"]!, (string)path!)).ToList();
var solution = new Solution((string)listed["root"]!, Paths("sources"), Paths("projects"));
// Long chains of operators make deep trees.
var work = new System.Threading.Thread(args[0] == "judge" ? new Judge(solution).Print : new Server(solution).Serve, 256 << 20);
work.Start();
work.Join();
