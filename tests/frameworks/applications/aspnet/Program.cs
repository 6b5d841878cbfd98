using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Routing;
using Microsoft.Extensions.DependencyInjection;

var builder = WebApplication.CreateBuilder(args);
builder.Services.AddControllers();
var app = builder.Build();

app.MapGet("/ping", Health.Ping);
app.MapMethods("/probe", new[] { "HEAD", "OPTIONS" }, Health.Ping);
app.Map("/hook", Health.Hook);
var api = app.MapGroup(Paths.Api).WithName("api");
api.MapGroup("/todos").MapTodos();
api.MapGet($"/files/{{*path}}", Health.File);
foreach (var side in new[] { "north", "south" })
    app.MapGet("/shore/" + side, Health.Ping);
app.MapControllers();
app.MapControllerRoute("default", "{controller=Home}/{action=Index}/{id?}");
app.Run();

static class Paths
{
    public const string Api = "/api/v1";
}

static class Health
{
    public static string Ping() => "pong";
    public static string Hook() => "hook";
    public static string File(string path) => path;
}

static class Todos
{
    public static RouteGroupBuilder MapTodos(this RouteGroupBuilder group)
    {
        group.MapGet("/", List);
        group.MapPut("/{id:int}", Save).WithName("save");
        group.MapDelete("{id:int:min(1)}", Remove);
        return group;
    }

    static string List() => "";
    static void Save(int id) {}
    static void Remove(int id) {}
}
