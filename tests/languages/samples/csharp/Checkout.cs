using Shop.Models;
using Old = Shop.Legacy.Cart;
using static System.Math;

namespace Shop.App
{
    class GiftCart : Cart // expect: inherits:Cart=Models/Cart.cs::Cart
    {
        public override decimal Total() => base.Total() + 1; // expect: Total=Models/Cart.cs::Cart.Total
    }

    class Checkout
    {
        static void Main(Old old, System.Action Log)
        {
            var cart = new Cart(); // expect: Cart=Models/Cart.cs::Cart
            cart.Add(new Item("tea", 2), 3).Total(); // expect: Add=Cart.Add#2 Total=Models/Cart.cs::Cart.Total dispatch:Total=GiftCart.Total
            cart.IsEmpty(); // expect: IsEmpty=Extras.IsEmpty
            old.Total(); // expect: Total=Legacy/Cart.cs::Cart.Total
            System.Array.Find(Load<Cart>(), null).IsEmpty(); // expect: IsEmpty=?Extras.IsEmpty
            Log(); // expect: Log=none
            foreach (Cart each in Load<Cart>()) each.Total(); // expect: Load=Checkout.Load Total=Models/Cart.cs::Cart.Total
        }

        static T[] Load<T>() => System.Array.ConvertAll(new T[0], x => x);
        static void Log() { }
    }
}
