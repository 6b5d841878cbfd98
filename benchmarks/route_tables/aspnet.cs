// Compiled into the application, whose `app.Run()` is replaced by `app.Print()`.
using System;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Mvc.Controllers;
using Microsoft.AspNetCore.Routing;

static class RouteTable
{
    public static void Print(this WebApplication app)
    {
        foreach (var endpoint in ((IEndpointRouteBuilder)app).DataSources.SelectMany(each => each.Endpoints).OfType<RouteEndpoint>())
        {
            var handler = endpoint.Metadata.GetMetadata<ControllerActionDescriptor>()?.MethodInfo ?? endpoint.Metadata.GetMetadata<MethodInfo>();
            if (handler == null) continue;
            // A conventional route stands once for each action, whose names it requires.
            var pattern = Regex.Replace(endpoint.RoutePattern.RawText, @"\{\**(\w+)[^}]*\}", parameter =>
                endpoint.RoutePattern.RequiredValues.TryGetValue(parameter.Groups[1].Value, out var value) && value is string required
                    ? required
                    : $"{{{parameter.Groups[1].Value}}}");
            foreach (var method in endpoint.Metadata.GetMetadata<HttpMethodMetadata>()?.HttpMethods ?? ["*"])
                Console.WriteLine($"{method} /{pattern.Trim('/')} {handler.DeclaringType.Name}:{handler.Name}");
        }
    }
}
