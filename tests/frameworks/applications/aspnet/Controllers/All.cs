using Microsoft.AspNetCore.Mvc;

[ApiController]
[Route("api/[controller]")]
public abstract class ApiBase : ControllerBase
{
    [HttpGet("count")] public int Count() => 0;
}

public class PetsController : ApiBase
{
    [HttpGet] public int All() => 0;
    [HttpGet("{id:int}", Name = "pet")] public int One(int id) => id;
    [HttpPut("{id}")] [HttpPatch("{id}")] public void Change(int id) {}
    [HttpPost] [Route("/adopt")] public void Adopt() {}
    [HttpDelete("~/purge")] public void Purge() {}
    [HttpPost("[action]")] public void FeedAsync() {}
    [HttpPost("[action]")] [ActionName("Stroll")] public void Walk() {}
    [Route("any")] public void Any() {}
    [AcceptVerbs("GET", "POST", Route = "both")] public void Both() {}
    [NonAction] public void Helper() {}
    private void Hidden() {}
}

[Route(Paths.Api + "/vets")]
[Route("doctors")]
public class VetsController : Controller
{
    [HttpGet("{name?}")] public int Find(string name) => 0;
}

[Area("Admin")]
[Route("[area]/[controller]/[action]")]
public class BillsController : Controller
{
    public int Open() => 0;
    [HttpPost] public void Pay() {}
}

public class HomeController : Controller
{
    public int Index() => 0;
    [HttpPost] public void Save() {}
}
