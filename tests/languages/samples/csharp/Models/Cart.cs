using System.Collections.Generic;

namespace Shop.Models;

public interface IPriced { decimal Total(); }

public record Item(string Name, decimal Price);

public class Cart : IPriced // expect: implements:IPriced=IPriced
{
    private readonly List<Item> items = new List<Item>();
    public Item Last { get; set; } // expect: type_ref:Item=Item

    public Cart() { }

    /// <summary>Adds an item.</summary>
    public Cart Add(Item item)
    {
        items.Add(item); // expect: Add=external
        return this;
    }

    public Cart Add(Item item, int count) => Add(item); // expect: Add=Models/Cart.cs::Cart.Add

    public virtual decimal Total() => 0; // expect: overrides:Total=IPriced.Total
}

public static class Extras
{
    public static bool IsEmpty(this Cart cart) => cart?.Total() == 0; // expect: Total=Models/Cart.cs::Cart.Total
}
